"""The bars around the pages: the open patient, notices, and progress."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QProgressBar, QStatusBar, QToolButton, QWidget

from app.cases.fields import NewField
from app.exchange.names import safe_stem
from app.files import write_file
from app.gui.intake import Intake
from app.gui.live.capture import NOT_CAPTURED
from app.gui.session import Session
from app.gui.widgets import VERDICT_COLOURS, Chip, OneLine, button, column, having, label, row, styled
from models.classes import Verdict
from pipeline.summary import NOT_A_DEVICE

_WARNING, _ALARM = VERDICT_COLOURS[Verdict.REVIEW], VERDICT_COLOURS[Verdict.CANCER]


class PatientBar(QWidget):
    """Always in view while a case is open."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name = styled(OneLine(), scale=1.3, bold=True)
        self.facts = OneLine()
        self.practice = Chip()
        self.status = Chip()
        self.before = row()
        self.after = row()
        layout = row(
            self.before,
            column(self.name, self.facts, spacing=0),
            self.practice,
            self.status,
            self.after,
            spacing=10,
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.case_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if not (case := self._session.case):
            self.name.setText("No case is open")
            self.facts.setText("Scan a slide's barcode at any time to open or start its case.")
            self.status.set("")
            return
        patient = case.patient
        slide = case.slides.get(self._session.slide_id or 0)
        self.name.setText(f"{patient.name or 'Patient not entered'}  ·  {case.accession}")
        facts = [
            patient.identifier or "Press Ctrl+D to enter the patient's details.",
            f"born {patient.birth_date}" if patient.birth_date else "",
            patient.sex,
            f"slide {slide}" if slide and len(case.slides) > 1 else "",
        ]
        self.facts.setText("  ·  ".join(filter(None, facts)))
        self.status.set(
            "Being amended" if case.amendment_reason else case.status.value.capitalize(),
            VERDICT_COLOURS[Verdict.UNASSESSABLE],
        )


class Notices(QWidget):
    """A problem stays until it is dismissed. Unsaved fields stay until they are safe."""

    def __init__(self, session: Session, intake: Intake) -> None:
        super().__init__()
        self._session, self._intake = session, intake
        self.problem, self.unsaved = Chip(wrap=True), Chip(wrap=True)
        self._dismiss = button("Dismiss (Esc)", self.dismiss)
        self._rescue = button("Save as files…", self._ask_folder)
        lines = row(self.problem, self._dismiss), row(self.unsaved, self._rescue)
        for line in lines:
            line.setStretch(0, 1)
        self.setLayout(column(*lines, spacing=2))
        session.problem.connect(self._show_problem)
        intake.changed.connect(self._refresh)
        self._refresh()

    def dismiss(self) -> None:
        self._show_problem("")

    def drop_failed_captures(self) -> None:
        kept = [line for line in self.problem.text().splitlines() if not line.startswith(NOT_CAPTURED)]
        self.problem.set("\n".join(kept), _WARNING)
        self._refresh()

    def _show_problem(self, text: str) -> None:
        """Problems add up, so that one bad file does not hide another."""
        earlier = [line for line in self.problem.text().splitlines() if line != text]
        self.problem.set("\n".join([*earlier[-3:], text]) if text else "", _WARNING)
        self._refresh()

    def _refresh(self) -> None:
        stuck = [waiting for waiting in self._intake.unsaved.values() if waiting.why]
        count = f"{len(stuck)} captured fields are" if len(stuck) > 1 else "A captured field is"
        self.unsaved.set(
            f"{count} not saved yet. {stuck[-1].why} Saving is tried again every few seconds."
            if stuck
            else "",
            _ALARM,
        )
        self._rescue.setVisible(bool(stuck))
        self._dismiss.setVisible(bool(self.problem.text()))
        self.setHidden(not stuck and not self.problem.text())

    def _ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Save the unsaved fields in"):
            self.rescue_to(Path(folder))

    def rescue_to(self, folder: Path) -> None:
        for waiting in list(self._intake.unsaved.values()):
            self._session.viewing.run(
                partial(_rescue, waiting.field, waiting.accession, folder), self._intake.give_up
            )


def _rescue(field: NewField, accession: str, folder: Path) -> str:
    path = (
        folder / f"{safe_stem(accession)}_{field.origin.time.astimezone():%Y%m%d-%H%M%S}_{field.uid[:6]}.png"
    )
    write_file(path, field.content(), private=True)
    write_file(path.with_suffix(".json"), field.origin.model_dump_json().encode(), private=True)
    return field.uid


class StatusBar(QStatusBar):
    def __init__(self, session: Session, intake: Intake) -> None:
        super().__init__(sizeGripEnabled=False)
        self.setContentsMargins(6, 0, 6, 2)
        self._intake, self._job = intake, session.job
        self.remark, self.user = styled(OneLine(), bold=True), label(scale=0.9)
        self.progress = having(QProgressBar(), minimumWidth=260, maximumWidth=260, maximumHeight=18)
        self.cancel = having(QToolButton(), text="Cancel", focusPolicy=Qt.FocusPolicy.NoFocus)
        self.cancel.clicked.connect(lambda: session.job.cancel() if session.job.doing else intake.cancel())
        self._fade = QTimer(self, singleShot=True, interval=8000)
        self._fade.timeout.connect(lambda: self._say(""))
        self._standing = styled(OneLine(), scale=0.9, quiet=True)
        self._standing.setText(NOT_A_DEVICE)
        for widget in (self.remark, self._standing):
            self.addPermanentWidget(widget, 1)
        for other in (self.progress, self.cancel, self.user):
            self.addPermanentWidget(other)
        session.remark.connect(self._say)
        session.actor_changed.connect(
            lambda: self.user.setText(
                session.actor.account.name if session.actor and not session.locked else ""
            )
        )
        intake.changed.connect(self._refresh)
        session.job.changed.connect(self._refresh)
        self._say("")
        self._refresh()

    def _say(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setVisible(bool(text))
        self._standing.setVisible(not text)
        self._fade.start() if text else self._fade.stop()

    def _refresh(self) -> None:
        """The long job's progress, or else that of the fields being analysed."""
        job, intake = self._job, self._intake
        done, steps = (job.done, job.steps) if job.doing else (intake.done, intake.done + intake.waiting)
        self.progress.setFormat(f"{job.doing.replace('%', '') or 'Analysed'} %v of %m")
        self.progress.setRange(0, steps)
        self.progress.setValue(done)
        for widget in (self.progress, self.cancel):
            widget.setVisible(bool(job.doing or intake.waiting))
