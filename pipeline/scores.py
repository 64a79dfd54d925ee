"""A table of scores: a row for each data set, a column for each method."""

from pathlib import Path

import numpy as np

from models.arrays import Floats
from pipeline.tables import NUMBER, Row, TableError, names_rows, read_cells

MAX_METHODS = 100
_SUMMARIES = {"mean", "average", "avg", "total", "median", "rank", "mean rank", "average rank"}


def read_scores(path: Path) -> tuple[list[str], Floats]:
    """The methods, as spelt, and their scores. Leading columns of text name the data sets."""
    (_, header), *lines = read_cells(path)
    lines = [
        (place, cells) for place, cells in lines if cells != header and cells[0].casefold() not in _SUMMARIES
    ]
    rows = [
        Row(place, {str(at): cell.removesuffix("%").strip() for at, cell in enumerate(cells)})
        for place, cells in lines
    ]
    if wide := next(
        (row for row, (_, cells) in zip(rows, lines, strict=True) if any(cells[len(header) :])), None
    ):
        raise wide.error("it has more cells than the header.")
    names = 0
    while names < len(header) and (
        names_rows(header[names]) or not any(NUMBER.fullmatch(row[str(names)]) for row in rows)
    ):
        names += 1
    used = [at for at in range(names, len(header)) if header[at] or any(row[str(at)] for row in rows)]
    methods = [header[at] for at in used]
    if len(rows) < 2 or not 2 <= len(methods) <= MAX_METHODS:
        raise TableError(f"{path.name} needs at least two data sets, and from 2 to {MAX_METHODS} methods.")
    if "" in methods or len(set(methods)) < len(methods):
        raise TableError(f"{path.name} needs a different name at the head of each method's column.")
    return methods, np.array([[_score(row, str(at), header[at]) for at in used] for row in rows])


def _score(row: Row, column: str, method: str) -> float:
    if not NUMBER.fullmatch(row[column]):
        raise row.error(f"the score of {method} is “{row[column]}”, but should be a number.")
    return float(row[column].replace(",", "."))
