"""A backup is a zip of the records as one SQLite file, with the bench's settings and wording."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sql

from app.cases import schema, wording
from app.cases.database import Database
from app.cases.errors import Refused, Unavailable
from app.cases.integrity import check, stream
from app.cases.workspace import RECORDS_FILE, SETTINGS_FILE, Bench, Workspace
from app.files import replacing, write_file


def back_up(workspace: Workspace, path: Path) -> list[str]:
    """Writes a backup, while others may go on working. Returns what `check` finds in it."""
    if path.exists():
        raise Refused(f"{path} already exists. Give the backup a new name.")
    bench = workspace.read_bench().model_copy(update={"database_url": ""})  # it may hold a password
    with closing(workspace.open_database()) as source, _scratch(workspace.folder) as folder:
        with closing(Database(folder / RECORDS_FILE)) as copy:
            _copy(source, copy)
            problems = check(copy)
        with replacing(path, private=True) as file, zipfile.ZipFile(file, "w") as archive:
            archive.write(folder / RECORDS_FILE, RECORDS_FILE)
            archive.writestr(SETTINGS_FILE, bench.model_dump_json())
            if (own := workspace.folder / wording.FILE_NAME).exists():
                archive.writestr(wording.FILE_NAME, own.read_bytes())
    return problems


def restore(workspace: Workspace, path: Path) -> int:
    """Verifies a backup, then puts it into a workspace without cases. Returns how many it held."""
    nearest = next(
        folder for folder in (workspace.folder, *workspace.folder.absolute().parents) if folder.is_dir()
    )
    with _scratch(nearest) as folder:
        bench, own_wording = _unpack(path, folder)
        with (
            closing(_verified(folder / RECORDS_FILE, path.name)) as source,
            closing(workspace.open_database()) as target,
        ):
            count = _copy(source, target)
    if not workspace.read_bench().calibrations:
        workspace.save_bench(bench.model_copy(update={"database_url": workspace.read_bench().database_url}))
    if own_wording and not (workspace.folder / wording.FILE_NAME).exists():
        write_file(workspace.folder / wording.FILE_NAME, own_wording)
    return count


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """Private, and on the workspace's own disk: the system's temporary one may be small."""
    try:
        with TemporaryDirectory(dir=parent, prefix=".lcds-") as folder:
            yield Path(folder)
    except OSError as error:
        raise Unavailable(f"{error.filename or parent} cannot be used: {error.strerror}.") from error


def _unpack(path: Path, folder: Path) -> tuple[Bench, bytes | None]:
    try:
        with zipfile.ZipFile(path) as archive:
            with archive.open(RECORDS_FILE) as packed, (folder / RECORDS_FILE).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            own_wording = archive.read(wording.FILE_NAME) if wording.FILE_NAME in archive.namelist() else None
            return Bench.model_validate_json(archive.read(SETTINGS_FILE)), own_wording
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, ValueError):
        raise Refused(f"{path.name} is damaged, or is not an LCDS backup. Nothing was restored.") from None


def _verified(records: Path, name: str) -> Database:
    database = Database(records)
    if problems := check(database):
        database.close()
        raise Refused(f"{name} fails its check, so nothing was restored. {problems[0]}")
    return database


def _copy(source: Database, target: Database) -> int:
    """Replaces everything in a target that holds no cases, in one transaction."""
    count_cases = sql.select(sql.func.count()).select_from(schema.cases)
    with source.reading() as old, target.writing() as new:
        if new.scalar(count_cases):
            raise Refused("This workspace already holds cases. Restore into a new, empty one.")
        for table in reversed(schema.metadata.sorted_tables):
            new.execute(table.delete())
        for table in schema.metadata.sorted_tables:
            for rows in stream(old, table).partitions():
                new.execute(table.insert(), [dict(row) for row in rows])
        return int(new.scalar(count_cases) or 0)
