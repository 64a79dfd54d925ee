"""Analyses files on every core, in order, holding only a few fields at a time."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from models.errors import InputError
from models.model_file import Model
from pipeline.analysis import analyse
from pipeline.images import Rgb
from pipeline.results import Analysis
from pipeline.walk import Part, Place, parts_of

T = TypeVar("T")
R = TypeVar("R")
_MOST_WORKERS = 8  # beyond these, the network's own threads use the cores


@dataclass(frozen=True, eq=False)
class Judged:
    rgb: Rgb
    analysis: Analysis
    place: Place | None


def in_parallel(work: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
    """Like `map`. It takes a job only when a worker will soon be free for it."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    pool, waiting = ThreadPoolExecutor(workers), deque[Future[R]]()
    try:
        for job in jobs:
            waiting.append(pool.submit(work, job))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def analyse_files(files: Iterable[Path], model: Model, um_per_px: float | None) -> Iterator[Iterator[Judged]]:
    """Each file's fields in turn. Going through them raises the InputError of a file that cannot be read."""

    def jobs() -> Iterator[tuple[Path, Part | InputError]]:
        for file in files:
            try:
                yield from ((file, part) for part in parts_of(file, um_per_px))
            except InputError as error:
                yield file, error

    def judge(job: tuple[Path, Part | InputError]) -> tuple[Path, Judged | InputError]:
        file, part = job
        if isinstance(part, InputError):
            return file, part
        try:
            rgb = part.read()
            return file, Judged(rgb, analyse(rgb, model, part.um_per_px), part.place)
        except InputError as error:
            return file, error
        except MemoryError:
            return file, InputError("There is not enough memory to analyse the image.")

    for _, results in groupby(in_parallel(judge, jobs()), key=lambda result: result[0]):
        yield (_unless_failed(result) for _, result in results)


def _unless_failed(result: Judged | InputError) -> Judged:
    if isinstance(result, InputError):
        raise result
    return result
