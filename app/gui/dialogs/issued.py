"""A case's signed reports: to read, save and print, or to follow with an addendum or amendment."""

from functools import partial

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QListWidget, QWidget

from app.cases import signing
from app.cases.accounts import Role
from app.cases.database import Database
from app.cases.reading import Case
from app.cases.signing import Issued
from app.gui.dialogs.form import Form
from app.gui.dialogs.preview import Preview, rendered
from app.gui.session import Session
from app.gui.tasks import Latest
from app.gui.widgets import button, panel, row
from app.reports import printing
from app.reports.document import moment
from app.reports.pdf import render_pdf
from models.errors import InputError


class IssuedReports(Form):
    def __init__(self, parent: QWidget, session: Session, case: Case) -> None:
        super().__init__(
            parent, session, "Signed reports", f"The reports on {case.title}, as they were signed.", "Print"
        )
        self._case = case
        self._issued: list[Issued] = []
        self._previews = Latest(session.viewing)
        self.rows.setRowWrapPolicy(self.rows.RowWrapPolicy.WrapAllRows)
        self.reports = self.add("Reports", QListWidget())
        self.addendum = button("Add an addendum…", self._ask_addendum)
        self.amend = button("Amend…", self._ask_amendment)
        self.rows.addRow(panel(row(button("Save as PDF…", self._save), self.addendum, self.amend, None)))
        for widget in (self.addendum, self.amend):
            widget.setEnabled(session.has_role(Role.PATHOLOGIST) and case.status.is_frozen)
        self.printer = self.choice("Printer", [])
        self.preview = self.put_beside(Preview(session))
        self.buttons.setStandardButtons(self.buttons.StandardButton.Close)
        self.reports.currentRowChanged.connect(self._choose)
        session.viewing.run(printing.printers, self._show_printers)
        self._load()

    def _load(self) -> None:
        self.session.records.run(
            partial(signing.issued_reports, self.session.database, self._case.id), self._show, self.refuse
        )

    def _show_printers(self, names: list[str]) -> None:
        if self._is_open:
            self.printer.addItems(names)
            self.printer.setPlaceholderText("No printer is set up on this computer")

    def _show(self, issued: list[Issued]) -> None:
        if self._is_open:
            self._issued = issued
            self.reports.clear()
            self.reports.addItems(
                [f"{i.report.number}. {i.report.kind}, {moment(i.report.created)}" for i in issued]
            )
            self.reports.setCurrentRow(len(issued) - 1)

    def _choose(self, place: int) -> None:
        self.preview.show_pdf(b"", [])
        if place >= 0:
            work = partial(_prepare, self.session.database, self._issued[place].id, self.devicePixelRatioF())
            self._previews.run(
                work, lambda ready: self.preview.show_pdf(*ready) if self._is_open else None, self.refuse
            )

    def _save(self) -> None:
        self.preview.ask_to_save(f"{self._case.accession} report {self.reports.currentRow() + 1}")

    def submit(self) -> None:
        if not self.printer.currentText() or not self._issued:
            raise InputError("There is no printer to send it to. Save it as a PDF instead.")
        send = partial(printing.send, self.printer.currentText())
        session = self.session
        work = partial(
            signing.print_report,
            case_id=self._case.id,
            issued=self._issued[self.reports.currentRow()],
            send=send,
        )
        self.act(work, lambda job: session.remark.emit(f"The report was sent to print as {job}."))

    def _ask_addendum(self) -> None:
        form = Form(
            self,
            self.session,
            "Addendum",
            "An addendum adds later results. It does not change the diagnosis.",
            "Sign",
        )
        text, password = form.text("Text"), form.secret("Your password")

        def sign() -> None:
            seen = self.session.case or self._case
            work = partial(
                signing.sign_addendum,
                seen=seen,
                text=text.toPlainText(),
                password=password.text(),
                render=render_pdf,
            )
            form.act(work, lambda _: self._load())

        form.on_submit = sign
        form.open()

    def _ask_amendment(self) -> None:
        form = Form(
            self,
            self.session,
            "Amend",
            "The case opens again. The signed report is kept, and stands until the amendment is signed.",
            "Begin",
        )
        reason = form.text("Reason, as it will be printed")
        form.on_submit = lambda: form.act(
            partial(signing.begin_amendment, case_id=self._case.id, reason=reason.toPlainText()),
            lambda _: self.accept(),
        )
        form.open()


def _prepare(database: Database, report_id: int, density: float) -> tuple[bytes, list[QImage]]:
    pdf = signing.signed_pdf(database, report_id)
    return pdf, rendered(pdf, density)
