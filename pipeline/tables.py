"""Reads a CSV table as people and spreadsheets really save it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from models.errors import InputError

MAX_TABLE_BYTES = 200_000_000
_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 30


class TableError(InputError):
    """A table cannot be read. The message names the file, and the line if there is one."""


@dataclass(frozen=True)
class Row:
    place: str  # file and line, for messages
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float | None:
        """A number with a decimal point or comma; None for an empty cell."""
        text = self[column]
        if not text:
            return None
        if not re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", text):
            raise self.error(f"{column} is “{text}”, but should be a plain number, such as 0.25.")
        return float(text.replace(",", "."))

    def error(self, message: str) -> TableError:
        return TableError(f"{self.place}: {message}")


def read_table(path: Path, required: tuple[str, ...]) -> list[Row]:
    """The rows below the first line that names all `required` columns, less the empty ones."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise TableError(f"{path.name} is larger than the limit of {MAX_TABLE_BYTES // 10**6} MB.")
        lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
        return _rows(path.name, lines, required)
    except UnicodeDecodeError as error:
        raise TableError(f"{path.name} is not UTF-8 text. Save it as “CSV UTF-8”.") from error
    except OSError as error:
        raise TableError(f"{path.name} cannot be read: {error.strerror}.") from error
    except csv.Error as error:
        raise TableError(f"{path.name} is not a valid CSV table: {error}.") from error


def _rows(name: str, lines: list[str], required: tuple[str, ...]) -> list[Row]:
    start, separator, header = _header(name, lines, required)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    rows = []
    for cells in reader:
        values = [cell.strip() for cell in cells]
        row = Row(f"{name}, line {start + reader.line_num}", dict(zip(header, values, strict=False)))
        if any(values[len(header) :]):
            raise row.error(f"it has more cells than the header. Put quotes around any “{separator}”.")
        if any(values) and list(map(_column, values)) != header:
            rows.append(row)
    return rows


def _header(name: str, lines: list[str], required: tuple[str, ...]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], start=1):
        for separator in _SEPARATORS:
            header = list(map(_column, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
            if set(required) <= set(header):
                if twice := {column for column in header if column and header.count(column) > 1}:
                    raise TableError(f"{name} has more than one column named {min(twice)}.")
                return number, separator, header
    raise TableError(f"{name} has no header row with the columns {' and '.join(required)}.")


def _column(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", title.strip().lower()).replace("µ", "u").replace("μ", "u")
