"""Notices a scanner's burst of keys in a text box, where keys cannot be held back."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget
from shiboken6 import isValid

_TYPING_GAP_MS = 35  # only keys closer than this are a scanner's
ENDINGS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
_COMMAND = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier | Qt.KeyboardModifier.AltModifier
)
_SHORTEST = 4


class Burst:
    def __init__(self) -> None:
        self._text, self._at = "", 0
        self.take_back: Callable[[], None] = lambda: None  # puts the box as it was before the burst

    def ended_by(self, event: QKeyEvent, box: QWidget) -> str:
        """Given each key in turn. What a scanner has just typed, if this key ends it."""
        text = self._text * (event.timestamp() - self._at <= _TYPING_GAP_MS)
        if not text:
            self.take_back = _restorer(box)
        self._text = text + event.text() if is_character(event) else ""
        self._at = event.timestamp()
        return text if event.key() in ENDINGS and len(text) >= _SHORTEST else ""


def is_character(event: QKeyEvent) -> bool:
    alt_gr = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier  # as Windows reports it
    plain = not event.modifiers() & _COMMAND or event.modifiers() & _COMMAND == alt_gr
    return bool(plain and event.text() and event.text().isprintable())


def _restorer(box: QWidget) -> Callable[[], None]:
    """A function that gives a text box back the text that it has now."""
    name = "plainText" if isinstance(box, QPlainTextEdit) else "text"
    text = box.property(name)

    def restore() -> None:
        if isValid(box):
            box.setProperty(name, text)

    return restore
