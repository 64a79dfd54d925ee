"""Tells a barcode scanner from a person, so that a barcode never acts as keys.

A scanner is a keyboard that types fast and ends with Enter. So outside a text box a printable key is
held back for a moment, and reaches a shortcut, a menu or a dialog only when no burst follows it.
"""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QFileDialog,
    QKeySequenceEdit,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from app.gui.bursts import ENDINGS, Burst, is_character

HOLD_MS = 100
LOCK = "Ctrl+L"
_MODIFIERS = (Qt.Key.Key_Shift, Qt.Key.Key_AltGr, Qt.Key.Key_CapsLock, Qt.Key.Key_Control, Qt.Key.Key_Alt)
_INPUT = (QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)


class Keys(QObject):
    scanned = Signal(str)
    scanned_into_dialog = Signal(str, object)  # it is in a box, where it may belong; a function takes it out
    lock_wanted = Signal()  # menu shortcuts do not reach through a dialog
    used = Signal()  # any key or click, for the idle lock

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.enabled = False
        self.shortcuts: list[tuple[str, QAction]] = []
        self._held: list[QKeyEvent] = []
        self._held_at = 0  # in ms, on the window system's clock
        self._burst = Burst()
        self._released = (0, 0)  # the last key, and when
        self._just_scanned = self._replaying = False
        self._pedal = ""
        self._hold = QTimer(self, singleShot=True, interval=HOLD_MS)
        self._hold.timeout.connect(self._expire)
        # After a pause of the window, keys that are already waiting get their turn first.
        self._drain = QTimer(self, singleShot=True, interval=5)
        self._drain.timeout.connect(self._release)

    def use_pedal(self, key: str) -> None:
        """That key then captures. Where capture does not apply, a command of its own comes first."""
        self._pedal = key

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyRelease and isinstance(event, QKeyEvent):
            self._released = event.key(), event.timestamp()
        if event.type() not in _INPUT or not isinstance(target, QWidget) or self._replaying:
            return False
        self.used.emit()
        if not isinstance(event, QKeyEvent) or event.key() in _MODIFIERS or not self.enabled:
            return False
        if target is not (_receiver() or target):
            return False  # a key that its first receiver passed on
        if _name(event) == LOCK:
            self.lock_wanted.emit()
            return True
        if isinstance(QApplication.activeModalWidget(), QFileDialog):
            if burst := self._burst.ended_by(event, target):
                self.scanned_into_dialog.emit(burst, self._burst.take_back)
            return False  # its list of completions takes the keys of a typed path
        if isinstance(target, QLineEdit | QPlainTextEdit | QAbstractSpinBox | QKeySequenceEdit):
            return self._while_typing(target, event)
        return self._on_key(event)

    def _on_key(self, event: QKeyEvent) -> bool:
        if event.key() in ENDINGS and (len(self._held) >= 2 or self._just_scanned):
            self._scan("".join(held.text() for held in self._held))
            return True
        presses_a_button = _is_covered() and event.key() == Qt.Key.Key_Space and not self._held
        # A scanner's doubled character can come so fast that it passes for a repeat.
        in_burst = self._held and event.timestamp() - self._held_at <= HOLD_MS
        if is_character(event) and (in_burst or not self._repeats(event)) and not presses_a_button:
            self._held_at = event.timestamp()
            self._held.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
            self._wait()
            return True
        if len(self._held) > 2:
            return True  # a control character inside a barcode
        self._release()
        return not _is_covered() and (self._trigger(event) or is_character(event))

    def _repeats(self, event: QKeyEvent) -> bool:
        """X11 repeats a held key as a release and a press at one instant. Qt misses some of those."""
        return event.isAutoRepeat() or bool(
            event.timestamp() and self._released == (event.key(), event.timestamp())
        )

    def _while_typing(self, box: QWidget, event: QKeyEvent) -> bool:
        """A scan into a dialog's box stays there, and its Enter only goes on to the next box."""
        if not (burst := self._burst.ended_by(event, box)):
            return False
        if _is_covered():
            if isinstance(box, QLineEdit):
                box.focusNextChild()
            self.scanned_into_dialog.emit(burst, self._burst.take_back)
            return True
        if isinstance(box, QLineEdit):
            box.clear()
        self._scan(burst)
        return True

    def _wait(self) -> None:
        self._drain.stop()
        self._hold.start()

    def _expire(self) -> None:
        self._drain.start()

    def _scan(self, text: str) -> None:
        self._held, self._just_scanned = [], True  # some scanners end with two Enters
        self._wait()
        if text.strip():
            self.scanned.emit(text)

    def _release(self) -> None:
        held, self._held, self._just_scanned = self._held, [], False
        if len(held) >= 5:  # a scanner set to send no Enter
            self._scan("".join(event.text() for event in held))
        for event in held if len(held) <= 2 else ():
            if not _is_covered():
                self._trigger(event)
            elif receiver := _receiver():
                self._replaying = True
                QTimer.singleShot(0, self, self._stop_replaying)  # even if the key opens a dialog that waits
                QApplication.sendEvent(receiver, event)
                self._stop_replaying()

    def _stop_replaying(self) -> None:
        self._replaying = False

    def _trigger(self, event: QKeyEvent) -> bool:
        name = _name(event)
        actions = [action for key, action in self.shortcuts if key == name]
        if name == self._pedal:
            capture, *otherwise = (action for key, action in self.shortcuts if key == "Space")
            actions = [capture, *actions, *otherwise]
        action = next((action for action in actions if action.isEnabled()), None)
        if action and self.enabled and (action.autoRepeat() or not self._repeats(event)):
            action.trigger()
        return bool(action)


def _receiver() -> QWidget | None:
    """Not through QWidget.window(), whose result PySide takes for the widget's child and deletes with it."""
    focus = QApplication.focusWidget()
    popup = QApplication.activePopupWidget()
    if popup and not (focus and popup.isAncestorOf(focus)):
        return popup
    return focus or QApplication.activeWindow()


def _is_covered() -> bool:
    return bool(QApplication.activePopupWidget() or QApplication.activeModalWidget())


def _name(event: QKeyEvent) -> str:
    """Such as "N", "+" or "Shift+Return". A character is named the same with or without Shift."""
    key = Qt.Key.Key_Return if event.key() == Qt.Key.Key_Enter else event.key()
    modifiers = 0 if is_character(event) else (event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier).value
    return QKeySequence(int(key) | modifiers).toString()
