"""lcds backup, lcds restore and lcds check. Each exits with 1 when it fails or finds damage."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from pathlib import Path
from typing import ParamSpec

from app.cases.backup import back_up, restore
from app.cases.integrity import check
from app.cases.worklist import count_cases
from app.cases.workspace import Workspace
from app.cli.console import remark
from models.errors import InputError

P = ParamSpec("P")


def _failing_with_one(command: Callable[P, int]) -> Callable[P, int]:
    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> int:
        try:
            return command(*args, **kwargs)
        except InputError as error:
            remark(f"Error: {error}")
            return 1

    return run


def _contents() -> str:
    """A mistyped workspace is a new, empty one, which should not pass for the real one."""
    with closing(Workspace.default().open_database()) as database:
        return f"Cases in the workspace {Workspace.default().folder}: {count_cases(database):,}."


@_failing_with_one
def run_backup(path: Path) -> int:
    problems = back_up(Workspace.default(), path)
    print(f"Wrote {path}.", _contents())
    if problems:
        print(*problems, "The records were already damaged, so this backup cannot be restored.", sep="\n")
    return int(bool(problems))


@_failing_with_one
def run_restore(path: Path) -> int:
    print(f"The backup is sound. Cases restored: {restore(Workspace.default(), path):,}.")
    return 0


@_failing_with_one
def run_check() -> int:
    with closing(Workspace.default().open_database()) as database:
        problems = check(database)
    print(*problems or ["The records, images and trail are intact."], _contents(), sep="\n")
    return int(bool(problems))
