"""CSV that opens rightly in a spreadsheet."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence

BYTE_ORDER_MARK = codecs.BOM_UTF8  # tells a spreadsheet that the text is UTF-8


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="replace")


def as_text(text: str) -> str:
    """A spreadsheet would run what begins like a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text
