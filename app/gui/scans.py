"""What a scanned barcode does. It never passes unnoticed: the next capture would go into the wrong case."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from app.cases.reading import Case, find_case
from app.gui.dialogs.details import Details
from app.gui.dialogs.form import Form
from app.gui.keys import Keys
from app.gui.session import Session
from app.gui.tasks import Latest
from app.gui.widgets import WARNING


class Scans(QObject):
    """Over a dialog only a known barcode counts. Other fast typing may be a password, and is not shown."""

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session)
        self._session, self._waiting = session, ""
        self._retry = QTimer(self, interval=20)
        self._retry.timeout.connect(self._open)
        self._lookups = Latest(session.records)
        session.actor_changed.connect(self._forget)
        keys.scanned.connect(self._on_scan)
        keys.scanned_into_dialog.connect(self._on_scan_into_box)

    def _forget(self) -> None:
        """An earlier scan must not open its case after a later one, or after a lock."""
        self._retry.stop()
        self._lookups.cancel()

    def _doubt(self) -> None:
        self._session.doubt_slide("a barcode was scanned while a dialog was open")

    def _on_scan(self, barcode: str) -> None:
        self._forget()
        while popup := QApplication.activePopupWidget():
            popup.close()
        if QApplication.activeModalWidget():
            self._doubt()
            _warn(
                "If you scanned a new barcode, close this and scan it again. To type, click in a box first."
            )
            self._look_up(barcode)
        else:
            self._open_soon(barcode)

    def _on_scan_into_box(self, text: str, take_back: Callable[[], None]) -> None:
        self._forget()
        dialog, case = QApplication.activeModalWidget(), self._session.case
        form = dialog if isinstance(dialog, Form) else None
        first_details = isinstance(form, Details) and case and not case.patient.identifier
        if form and (form.takes_barcode or first_details):
            form.rejected.connect(self._doubt)  # the scan was expected, but may not have been meant for it
        else:
            self._doubt()
        if form and form.submits_on_scan:
            form.ok.click()
        elif not (form and form.takes_barcode):
            self._look_up(text, take_back)

    def _look_up(self, text: str, take_back: Callable[[], None] = lambda: None) -> None:
        def found(case: Case | None) -> None:
            if case:
                take_back()
                _warn(f"{text} was scanned. Its case opens when you close this.")
                self._doubt()
                self._open_soon(text)

        self._lookups.run(partial(find_case, self._session.database, text), found, lambda _: None)

    def _open_soon(self, barcode: str) -> None:
        """A dialog may hold typed work, so the case waits for it."""
        self._waiting = barcode
        self._retry.start()
        self._open()

    def _open(self) -> None:
        if not QApplication.activeModalWidget():
            self._retry.stop()
            self._session.open_barcode(self._waiting)


def _warn(text: str) -> None:
    QApplication.beep()
    if isinstance(dialog := QApplication.activeModalWidget(), Form):
        dialog.say(dialog.notice, text, WARNING)
