"""The shipped font, and whether some font can show a given text."""

from functools import cache

from PySide6.QtCore import QLoggingCategory
from PySide6.QtGui import QFont, QFontDatabase, QTextLayout

from resources import FOLDER


@cache
def _family() -> str:
    QLoggingCategory.setFilterRules("qt.text.font.db=false")  # a missing script is reported in words
    ids = [QFontDatabase.addApplicationFont(str(file)) for file in sorted((FOLDER / "fonts").glob("*.ttf"))]
    return QFontDatabase.applicationFontFamilies(ids[0])[0]


def report_font(size_px: int, *, bold: bool = False) -> QFont:
    """Scripts that the shipped font lacks fall back on the system's fonts."""
    font = QFont(_family())
    font.setPixelSize(size_px)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def unprintable(text: str) -> str:
    """The characters that would print as empty boxes."""
    return "".join(c for c in sorted(set(text)) if not c.isascii() and c.isprintable() and not _has_glyph(c))


def _has_glyph(character: str) -> bool:
    layout = QTextLayout(character, report_font(24))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return all(0 not in run.glyphIndexes() for run in layout.glyphRuns())
