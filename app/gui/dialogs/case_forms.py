"""The dialogs that start a case, and that correct what went into the wrong one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.cases import cases, corrections
from app.cases.reading import Case, Field
from app.gui.dialogs.form import Form
from app.gui.session import Session
from app.words import counted
from models.errors import InputError


def new_case(parent: QWidget, session: Session, accession: str = "") -> Form:
    form = Form(
        parent,
        session,
        "Start a case",
        "Type or scan the accession number on the slide. A known one opens its case.",
        "Start",
    )
    box = form.barcode("Accession number", accession)

    def start() -> None:
        if not box.text().strip():
            raise InputError("A case needs an accession number.")
        session.open_barcode(box.text())
        form.accept()

    form.on_submit = start
    return form


def add_slide(parent: QWidget, session: Session, case: Case) -> Form:
    intro = f"Another slide of {case.title}. Its barcode will open this case."
    form = Form(parent, session, "Add a slide", intro, "Add")
    box = form.barcode("Slide barcode")

    def add() -> None:
        barcode = box.text()
        form.act(
            lambda actor: cases.add_slide(actor, case.id, barcode), lambda _: session.open_barcode(barcode)
        )

    form.on_submit = add
    return form


class MoveFields(Form):
    def __init__(self, parent: QWidget, session: Session, case: Case, field: Field) -> None:
        intro = (
            f"From {case.title}. Results and decisions go with a field, and both cases record the move. "
            "A new number starts a case."
        )
        super().__init__(parent, session, "Move fields", intro, "Move")
        self._case = case
        self._choices = {f"Field {field.number}": [field.id]}
        if len(case.fields) > 1:
            self._choices[f"All {len(case.fields):,} fields"] = [field.id for field in case.fields]
        self.target = self.barcode("To the case or slide")
        self.reason = self.line("Reason")
        self.which = self.choice("Move", list(self._choices))

    def submit(self) -> None:
        session, ids = self.session, self._choices[self.which.currentText()]
        move = partial(
            corrections.move_fields,
            seen=self._case,
            field_ids=ids,
            barcode=self.target.text(),
            reason=self.reason.text(),
        )
        self.act(move, lambda to: session.remark.emit(f"Moved {counted(len(ids), 'field')} to {to.title}."))


def remove_slide(parent: QWidget, session: Session, case: Case) -> Form:
    intro = f"For a slide that does not belong to {case.title}. Its barcode will no longer open this case."
    form = Form(parent, session, "Remove a slide", intro, "Remove")
    _, *added = case.slides
    box = form.choice(
        "Slide", [case.slides[slide] for slide in added], case.slides.get(session.slide_id or 0, "")
    )
    form.on_submit = lambda: form.act(
        partial(corrections.remove_slide, slide_id=added[box.currentIndex()]),
        lambda _: session.open_case(case.id),
    )
    return form


def discard(parent: QWidget, session: Session, case: Case, then: Callable[[Case], object]) -> Form:
    intro = f"If {case.title} was started by mistake, this takes it off the worklist and frees its barcode."
    form = Form(parent, session, "Discard this case", intro, "Discard")
    form.on_submit = lambda: form.act(partial(corrections.discard, case_id=case.id), lambda _: then(case))
    return form
