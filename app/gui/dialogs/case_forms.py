"""The dialogs that start and edit a case."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from app.cases import cases, fields
from app.cases.accounts import BENCH
from app.cases.cases import Case, Field
from app.cases.errors import Conflict, SharedPatient
from app.cases.fields import MAX_FIELDS, NewField
from app.cases.trail import Event
from app.cases.values import Origin, Patient, Specimen, SpecimenType, one_line
from app.gui.dialogs.form import Form, read_date, read_number
from app.gui.intake import Intake
from app.gui.session import Session
from app.gui.widgets import Table
from models.errors import InputError


class Details(Form):
    def __init__(self, parent: QWidget, session: Session, case: Case) -> None:
        super().__init__(parent, session, "Patient and specimen", f"Case {case.accession}")
        self._seen, patient, specimen = case, case.patient, case.specimen
        self.identifier = self.line("Patient identifier", patient.identifier)
        self.name = self.line("Name", patient.name)
        self.born = self.line("Birth date", str(patient.birth_date or ""), "year-month-day")
        self.sex = self.choice("Sex", ["", "Female", "Male", "Other", "Unknown"], patient.sex)
        self.type = self.choice("Specimen", [kind.value for kind in SpecimenType], specimen.type.value)
        self.site = self.line("Site", specimen.site)
        self.side = self.choice("Side", ["", "Left", "Right"], specimen.side)
        self.requester = self.line("Requested by", specimen.requester)
        self.collected = self.line("Collected", str(specimen.collected or ""), "year-month-day")
        self.received = self.line("Received", str(specimen.received or ""), "year-month-day")
        self.everywhere = self.add("", QCheckBox("It is the same person: correct their other cases too"))
        self.rows.setRowVisible(self.everywhere, False)
        self.identifier.editingFinished.connect(self._look_up)

    def submit(self) -> None:
        patient = Patient(
            identifier=self.identifier.text(),
            name=self.name.text(),
            birth_date=read_date(self.born, "birth date"),
            sex=self.sex.currentText(),
        )
        specimen = Specimen(
            type=SpecimenType(self.type.currentText()),
            site=self.site.text(),
            side=self.side.currentText(),
            requester=self.requester.text(),
            collected=read_date(self.collected, "date of collection"),
            received=read_date(self.received, "date of receipt"),
        )
        self.act(
            partial(
                cases.save_details,
                seen=self._seen,
                patient=patient,
                specimen=specimen,
                everywhere=self.everywhere.isChecked(),
            )
        )

    def refuse(self, error: InputError) -> None:
        if self._is_open and isinstance(error, SharedPatient):
            self.rows.setRowVisible(self.everywhere, True)
            error = InputError(f"{error} Check the identifier.")
        if self._is_open and isinstance(error, Conflict):
            self.session.records.run(
                partial(cases.read_case, self.session.database, self._seen.id), self._show_theirs
            )
        super().refuse(error)

    def _show_theirs(self, case: Case) -> None:
        self._seen = case
        theirs = ", ".join(str(value) for _, value in (*case.patient, *case.specimen) if value)
        super().refuse(
            InputError(f"Someone else has just saved: {theirs}. Save again to replace that with yours.")
        )

    def _look_up(self) -> None:
        identifier = self.identifier.text()
        self.session.records.run(
            partial(cases.find_patient, self.session.database, identifier), partial(self._fill, identifier)
        )

    def _fill(self, identifier: str, known: Patient | None) -> None:
        if self._is_open and known and identifier == self.identifier.text() and not self.name.text():
            self.identifier.setText(known.identifier)
            self.name.setText(known.name)
            self.born.setText(str(known.birth_date or ""))
            self.sex.setCurrentText(known.sex)


class AddFiles(Form):
    """Says whose case the files will join, and asks for their scale."""

    def __init__(self, parent: QWidget, session: Session, intake: Intake, files: list[Path]) -> None:
        self._case = case = session.case if session.can_edit(BENCH) else None
        whose = case.title if case else "a case"
        super().__init__(
            parent,
            session,
            "Open images",
            (
                f"Add {len(files):,} image{'s' * (len(files) != 1)} to {whose}. "
                "Without a scale, none is cleared."
            ),
            "Add",
        )
        self._intake, self._files = intake, files
        self.accession = (
            None
            if case
            else self.barcode("Accession number", f"Images {datetime.now().astimezone():%Y-%m-%d %H:%M:%S}")
        )
        last = session.bench.file_um_per_px
        self.scale = self.line(
            "Micrometres per pixel",
            f"{last:g}" if last else "",
            "for files that do not state it",
        )

    def submit(self) -> None:
        scale = read_number(self.scale, "scale")
        if len(self._files) + (len(self._case.fields) if self._case else 0) > MAX_FIELDS:
            raise InputError(f"A case holds at most {MAX_FIELDS:,} fields. For more, use “lcds analyze”.")
        add = partial(_add_files, self.session, self._intake, self._files, scale)
        if self._case:
            add(self._case)
        elif self.accession:
            session = self.session
            session.open_barcode(self.accession.text(), lambda: add(session.case) if session.case else None)
        self.accept()


def _add_files(
    session: Session, intake: Intake, files: list[Path], um_per_px: float | None, case: Case
) -> None:
    assert session.actor
    session.remember(file_um_per_px=um_per_px)
    origins = (
        Origin(time=datetime.now(UTC), source=one_line(file.name[-150:]), um_per_px=um_per_px)
        for file in files
    )
    intake.add_files(
        session.actor,
        [NewField(case.id, None, origin, file) for origin, file in zip(origins, files, strict=True)],
    )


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


def move_field(parent: QWidget, session: Session, field: Field) -> Form:
    form = Form(
        parent,
        session,
        "Move a field",
        (
            f"Field {field.number} goes with its results and decisions. Both cases record the move. "
            "A new number starts a case."
        ),
        "Move",
    )
    barcode = form.barcode("To the case or slide")
    reason = form.line("Reason")
    form.on_submit = lambda: form.act(
        partial(fields.move_field, field_id=field.id, barcode=barcode.text(), reason=reason.text()),
        lambda case: session.remark.emit(f"The field is now in {case.title}."),
    )
    return form


def table_dialog(
    parent: QWidget, session: Session, title: str, header: list[str], rows: list[list[str]]
) -> Form:
    form = Form(parent, session, title, verb="Close")
    form.buttons.setStandardButtons(form.buttons.StandardButton.NoButton)
    form.on_submit = form.accept
    form.rows.addRow(table := Table())
    table.fill(header, rows)
    form.resize(860, 600)
    return form


def history(parent: QWidget, session: Session, events: list[Event]) -> Form:
    rows = [
        [f"{event.time.astimezone():%Y-%m-%d %H:%M:%S}", event.who, event.action]
        for event in reversed(events)
    ]
    return table_dialog(parent, session, "History of the case", ["When", "Who", "What"], rows)
