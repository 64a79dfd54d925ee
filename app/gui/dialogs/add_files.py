"""The dialog that adds image files to a case."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.cases.accounts import BENCH
from app.cases.fields import MAX_FIELDS, NewField
from app.cases.reading import Case
from app.cases.values import Origin, one_line
from app.gui.dialogs.form import Form, read_number
from app.gui.intake import Intake
from app.gui.session import Session
from app.words import counted
from models.errors import InputError
from pipeline.images import SUFFIXES

IMAGE_FILTER = f"Images ({' '.join(f'*{s} *{s.upper()}' for s in SUFFIXES)})"


class AddFiles(Form):
    """Says whose case the files will join, and asks for their scale."""

    def __init__(self, parent: QWidget, session: Session, intake: Intake, files: list[Path]) -> None:
        self._case = case = session.case if session.can_edit(BENCH) else None
        whose = case.title if case else "a case"
        super().__init__(
            parent,
            session,
            "Open images",
            (f"Add {counted(len(files), 'file')} to {whose}. Without a scale, no field is called normal."),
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
    slide_id = session.slide_id if session.slide_id in case.slides else None
    session.remember(file_um_per_px=um_per_px)
    origins = (
        Origin(time=datetime.now(UTC), source=one_line(file.name[-150:]), um_per_px=um_per_px)
        for file in files
    )
    intake.add_files(
        session.actor,
        [NewField(case.id, slide_id, origin, file) for origin, file in zip(origins, files, strict=True)],
    )
