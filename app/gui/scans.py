"""What a scanned barcode does. It is never lost: the next capture would go into the wrong case."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from app.cases.reading import find_case
from app.gui.dialogs.details import Details
from app.gui.dialogs.form import Form
from app.gui.keys import Keys
from app.gui.session import Session
from models.errors import InputError

_SCANNED = "a barcode was scanned while a dialog was open"


class Scans(QObject):
    def __init__(self, session: Session, keys: Keys) -> None:
        super().__init__(session)
        self._session, self._waiting = session, ""
        self._retry = QTimer(self, interval=20)
        self._retry.timeout.connect(self._open)
        keys.scanned.connect(self._on_scan)
        keys.scanned_into_dialog.connect(self._look_up)

    def _on_scan(self, barcode: str) -> None:
        """A menu is closed. A dialog may hold typed work, so the case waits for it."""
        while popup := QApplication.activePopupWidget():
            popup.close()
        if dialog := QApplication.activeModalWidget():
            QApplication.beep()
            self._session.doubt_slide(_SCANNED)
            if isinstance(dialog, Form):
                dialog.warn(InputError(f"{barcode} was scanned. Its case opens when you close this."))
        self._waiting = barcode
        self._retry.start()
        self._open()

    def _open(self) -> None:
        if not QApplication.activeModalWidget() and not self._session.locked:
            self._retry.stop()
            self._session.open_barcode(self._waiting)

    def _look_up(self, text: str) -> None:
        """It may be a patient's number, so only another case's barcode counts as a scan."""
        dialog, case = QApplication.activeModalWidget(), self._session.case

        def is_another_case() -> bool:
            found = find_case(self._session.database, text)
            return bool(found and not (case and found.id == case.id))

        if isinstance(dialog, Form) and dialog.takes_barcode:
            if dialog.submits_on_scan:
                dialog.ok.click()
            return
        if not (isinstance(dialog, Details) and case and not case.patient.identifier):
            self._session.doubt_slide(_SCANNED)
        self._session.records.run(
            is_another_case, lambda other: self._on_scan(text) if other else None, lambda _: None
        )
