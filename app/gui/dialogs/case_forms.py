"""The dialogs that start a case, and that add a slide to one."""

from PySide6.QtWidgets import QWidget

from app.cases import cases
from app.cases.reading import Case
from app.gui.dialogs.form import Form
from app.gui.session import Session
from models.errors import InputError


def new_case(parent: QWidget, session: Session, accession: str = "") -> Form:
    form = Form(
        parent,
        session,
        "Start a case",
        "Type or scan the accession number on the slide. A known one opens its case.",
        "Start",
    )
    box = form.barcode("Accession number", accession, submits=True)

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
    box = form.barcode("Slide barcode", submits=True)

    def add() -> None:
        barcode = box.text()
        form.act(
            lambda actor: cases.add_slide(actor, case.id, barcode), lambda _: session.open_barcode(barcode)
        )

    form.on_submit = add
    return form
