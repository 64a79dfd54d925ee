"""The dialogs that follow a signed report with an addendum or an amendment."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from app.cases import signing
from app.cases.amending import abandon_amendment, begin_amendment
from app.cases.reading import Case
from app.gui.dialogs.form import Form
from app.gui.session import Session
from app.reports.pdf import render_pdf
from models.errors import InputError


class Addendum(Form):
    def __init__(self, parent: QWidget, session: Session, case: Case, then: Callable[[], object]) -> None:
        diagnosis = case.draft.diagnosis.wording if case.draft.diagnosis else ""
        intro = f"Later results for {case.title}. The diagnosis stays: {diagnosis}."
        super().__init__(parent, session, "Addendum", intro, "Sign")
        self._case, self._then, self._given_up = case, then, ""
        self.words, self.password = self.text("Text"), self.secret("Your password")

    def submit(self) -> None:
        then = self._then
        sign = partial(
            signing.sign_addendum,
            seen=self.session.case or self._case,
            text=self.words.toPlainText(),
            password=self.password.text(),
            render=render_pdf,
        )
        self.act(sign, lambda _: then())

    def reject(self) -> None:
        if (text := self.words.toPlainText().strip()) in ("", self._given_up):
            super().reject()
        else:
            self._given_up = text
            self.warn(InputError("An addendum is kept only once it is signed. Cancel again to discard it."))


def amendment(parent: QWidget, session: Session, case: Case, then: Callable[[], object]) -> Form:
    intro = (
        f"This opens {case.title} again. The signed report is kept, and stands until the amendment is signed."
    )
    form = Form(parent, session, "Amend", intro, "Save" if case.amendment_reason else "Begin")
    reason = form.text("Reason, as it will be printed", case.amendment_reason)
    form.on_submit = lambda: form.act(
        partial(begin_amendment, case_id=case.id, reason=reason.toPlainText()), lambda _: then()
    )
    if case.amendment_reason:
        form.intro.setText("Abandoning the amendment discards its draft, and the signed report stands.")
        form.buttons.addButton(
            "Abandon the amendment", QDialogButtonBox.ButtonRole.ResetRole
        ).clicked.connect(
            lambda: form.act(partial(abandon_amendment, seen=session.case or case), lambda _: then())
        )
    return form
