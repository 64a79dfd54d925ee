"""What a scanned barcode does. It never passes unnoticed: the next capture would go into the wrong case."""

from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from app.cases.reading import Case, find_case
from app.gui.dialogs.details import Details
from app.gui.dialogs.form import Form
from app.gui.keys import Keys
from app.gui.session import Session
from models.errors import InputError

_SCANNED = "a barcode was scanned while a dialog was open"


class Scans(QObject):
    """Over a dialog only a known barcode counts. Other fast typing may be a password, and is not shown."""

    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session)
        self._session, self._waiting = session, ""
        self._retry = QTimer(self, interval=20)
        self._retry.timeout.connect(self._open)
        keys.scanned.connect(self._on_scan)
        keys.scanned_into_dialog.connect(self._on_scan_into_box)

    def _on_scan(self, barcode: str) -> None:
        while popup := QApplication.activePopupWidget():
            popup.close()
        if QApplication.activeModalWidget():
            self._session.doubt_slide(_SCANNED)
            _warn("That was typed outside any box. If it was a new barcode, close this and scan it again.")
            self._look_up(barcode)
        else:
            self._open_soon(barcode)

    def _on_scan_into_box(self, text: str) -> None:
        dialog, case = QApplication.activeModalWidget(), self._session.case
        if isinstance(dialog, Form) and dialog.takes_barcode:
            if dialog.submits_on_scan:
                dialog.ok.click()
            return
        if not (isinstance(dialog, Details) and case and not case.patient.identifier):
            self._session.doubt_slide(_SCANNED)
        self._look_up(text)

    def _look_up(self, text: str) -> None:
        session = self._session

        def found(case: Case | None) -> None:
            if case:
                session.doubt_slide(_SCANNED)
                _warn(f"{text} was scanned. Its case opens when you close this.")
                self._open_soon(text)

        session.records.run(partial(find_case, session.database, text), found, lambda _: None)

    def _open_soon(self, barcode: str) -> None:
        """A dialog may hold typed work, so the case waits for it."""
        self._waiting = barcode
        self._retry.start()
        self._open()

    def _open(self) -> None:
        if not QApplication.activeModalWidget() and not self._session.locked:
            self._retry.stop()
            self._session.open_barcode(self._waiting)


def _warn(text: str) -> None:
    QApplication.beep()
    if isinstance(dialog := QApplication.activeModalWidget(), Form):
        dialog.warn(InputError(text))
