"""Tells a barcode scanner from a person, so that a barcode never fires the one-key shortcuts.

A scanner is a keyboard that types fast and ends with Enter. So a printable key is held back for a
moment, and acts as a shortcut only when no burst follows it.
"""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QWidget

HOLD_MS = 100
_TYPING_GAP_MS = 35  # in a text box, only keys closer than this are a scanner's
_ENDINGS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
_MODIFIERS = (Qt.Key.Key_Shift, Qt.Key.Key_AltGr, Qt.Key.Key_CapsLock, Qt.Key.Key_Control, Qt.Key.Key_Alt)
_COMMAND = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.MetaModifier | Qt.KeyboardModifier.AltModifier
)
_INPUT = (QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)


class Keys(QObject):
    scanned = Signal(str)
    used = Signal()  # any key or click, for the idle lock

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.enabled = False
        self.shortcuts: list[tuple[str, QAction]] = []
        self._held: list[tuple[str, str]] = []  # each key's text and name
        self._typed, self._typed_at = "", 0
        self._just_scanned = False
        self._pedal = ""
        self._hold = QTimer(self, singleShot=True, interval=HOLD_MS)
        self._hold.timeout.connect(self._expire)
        # After a pause of the window, keys that are already waiting get their turn first.
        self._drain = QTimer(self, singleShot=True, interval=5)
        self._drain.timeout.connect(self._release)

    def use_pedal(self, key: str) -> None:
        """That key then does what Space does."""
        self._pedal = key

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        if event.type() not in _INPUT or not isinstance(target, QWidget):
            return False
        self.used.emit()
        if not isinstance(event, QKeyEvent) or event.key() in _MODIFIERS or not self.enabled:
            return False
        if target is not (target.window().focusWidget() or target.window()) and target is not target.window():
            return False  # a key that its first receiver passed on
        if isinstance(target.window().focusWidget(), QLineEdit | QPlainTextEdit | QAbstractSpinBox):
            return target is target.window().focusWidget() and self._while_typing(target, event)
        return target.window() is self._window and self._on_key(event)

    def _on_key(self, event: QKeyEvent) -> bool:
        name = _name(event)
        if event.key() in _ENDINGS and (len(self._held) >= 2 or self._just_scanned):
            self._scan()
            return True
        if _is_character(event) and not event.isAutoRepeat():
            self._held.append((event.text(), name))
            self._wait()
            return True
        if len(self._held) > 2:
            return True  # a control character inside a barcode
        self._release()
        return self._trigger(name, repeated=event.isAutoRepeat()) or _is_character(event)

    def _while_typing(self, box: QWidget, event: QKeyEvent) -> bool:
        """A scan into a dialog's box stays there, but its Enter does not press the dialog's button."""
        burst = (
            self._typed
            if event.timestamp() - self._typed_at <= _TYPING_GAP_MS and not event.isAutoRepeat()
            else ""
        )
        self._typed, self._typed_at = burst + event.text() if _is_character(event) else "", event.timestamp()
        if event.key() not in _ENDINGS or len(burst) < 4:
            return False
        if box.window() is self._window and isinstance(box, QLineEdit):
            box.clear()
            self._held = [(burst, "")]
            self._scan()
        return True

    def _wait(self) -> None:
        self._drain.stop()
        self._hold.start()

    def _expire(self) -> None:
        self._drain.start()

    def _scan(self) -> None:
        text, self._held = "".join(text for text, _ in self._held), []
        self._just_scanned = True  # some scanners end with two Enters
        self._wait()
        if text.strip():
            self.scanned.emit(text)

    def _release(self) -> None:
        self._just_scanned = False
        if len(self._held) >= 5:  # a scanner set to send no Enter
            self._scan()
        held, self._held = self._held, []
        if len(held) <= 2:
            for _, name in held:
                self._trigger(name, repeated=False)

    def _trigger(self, name: str, *, repeated: bool) -> bool:
        name = "Space" if name == self._pedal else name
        action = next((action for key, action in self.shortcuts if key == name and action.isEnabled()), None)
        if (
            action
            and self.enabled
            and (action.autoRepeat() or not repeated)
            and not QApplication.activeModalWidget()
        ):
            action.trigger()
        return bool(action)


def _is_character(event: QKeyEvent) -> bool:
    alt_gr = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier  # as Windows reports it
    plain = not event.modifiers() & _COMMAND or event.modifiers() & _COMMAND == alt_gr
    return bool(plain and event.text() and event.text().isprintable())


def _name(event: QKeyEvent) -> str:
    """Such as "N", "+" or "Shift+Return". A character is named the same with or without Shift."""
    key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else event.key()
    modifiers = 0 if _is_character(event) else (event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier).value
    return QKeySequence(int(key) | modifiers).toString()
