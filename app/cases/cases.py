"""Starts, finds, reads and edits cases."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql

from app.cases import schema
from app.cases.accounts import BENCH, Actor, Role
from app.cases.database import Database
from app.cases.decisions import Decision, Decisions
from app.cases.errors import Conflict, Refused, SharedPatient
from app.cases.schema import cases, fields, patients, results, slides
from app.cases.trail import Change
from app.cases.values import Draft, Patient, Specimen, Status, key_of, one_line, searchable
from models.classes import Verdict
from pipeline.summary import Summary

# An open case's priority is that of its most suspicious field. Signed cases come last.
PRIORITIES = {Verdict.NORMAL: 1, Verdict.UNASSESSABLE: 2, Verdict.REVIEW: 3, Verdict.CANCER: 4}


@dataclass(frozen=True)
class Field:
    id: int
    number: int
    thumbnail: bytes
    result_id: int | None
    summary: Summary | None  # None until it has been analysed
    decisions: Decisions
    shown_to: frozenset[int]  # account ids

    @property
    def needs_decision(self) -> bool:
        cleared = self.summary and self.summary.verdict is Verdict.NORMAL
        return not cleared and not self.decisions.on_field


@dataclass(frozen=True)
class Case:
    """A case as it was when read."""

    id: int
    accession: str
    patient: Patient
    specimen: Specimen
    status: Status
    draft: Draft
    amendment_reason: str
    revision: int
    slides: dict[int, str]  # barcodes by id
    fields: tuple[Field, ...]

    @property
    def title(self) -> str:
        return f"case {self.accession}, {self.patient.name or 'patient not entered'}"

    def field(self, field_id: int | None) -> Field | None:
        return next((field for field in self.fields if field.id == field_id), None)


def open_barcode(actor: Actor, barcode: str) -> tuple[int, int]:
    """The ids of the case and slide with this barcode or accession number. An unknown one starts a case."""
    if not key_of(barcode):
        raise Refused("A case needs a barcode or an accession number.")
    with actor.database.reading() as connection:
        if found := find_barcode(connection, barcode):
            return found
    with actor.changing(BENCH) as change:
        return find_or_start(change, barcode)


def find_or_start(change: Change, barcode: str) -> tuple[int, int]:
    return find_barcode(change.connection, barcode) or _start(change, one_line(barcode))


def find_barcode(connection: sql.Connection, barcode: str) -> tuple[int, int] | None:
    found = connection.execute(
        sql.select(slides.c.case_id, slides.c.id).where(slides.c.key == key_of(barcode))
    ).first()
    return (found.case_id, found.id) if found else None


def _start(change: Change, accession: str) -> tuple[int, int]:
    case_id = change.insert(
        cases,
        key=key_of(accession),
        accession=accession,
        specimen=Specimen().model_dump_json(),
        status=Status.CAPTURING.value,
        draft=Draft().model_dump_json(),
        amendment_reason="",
        started=change.time,
        revision=0,
        priority=PRIORITIES[Verdict.NORMAL],
        field_count=0,
        search=searchable(accession),
    )
    slide_id = change.insert(slides, case_id=case_id, key=key_of(accession), barcode=accession)
    change.record("Started the case", case_id)
    return case_id, slide_id


def add_slide(actor: Actor, case_id: int, barcode: str) -> int:
    with actor.changing(BENCH) as change:
        require_open(change, case_id)
        if not key_of(barcode) or find_barcode(change.connection, barcode):
            raise Refused("That barcode is empty, or already belongs to a case.")
        slide_id = change.insert(slides, case_id=case_id, key=key_of(barcode), barcode=one_line(barcode))
        touch(change, case_id, f"Added the slide {one_line(barcode)}")
        return slide_id


def save_details(
    actor: Actor, seen: Case, patient: Patient, specimen: Specimen, *, everywhere: bool = False
) -> None:
    """`everywhere` corrects the patient in their other cases too."""
    if patient != Patient() and not (patient.identifier and patient.name):
        raise Refused("A patient needs both a name and an identifier.")
    dates = [day for day in (patient.birth_date, specimen.collected, specimen.received) if day]
    if dates != sorted(dates):
        raise Refused("The dates are out of order: birth comes first, then collection, then receipt.")
    with actor.changing(BENCH) as change:
        row = require_open(change, seen.id)
        now = _patient(change.connection, row.patient_id), Specimen.model_validate_json(row.specimen)
        if now != (seen.patient, seen.specimen):
            raise Conflict("Someone else has changed these details. Look at theirs, then enter yours again.")
        action = (
            f"Saved the details, with the patient as {patient.name or 'unknown'} {patient.identifier}".strip()
        )
        touch(
            change,
            seen.id,
            action,
            patient_id=_patient_id(change, row, patient, everywhere),
            specimen=specimen.model_dump_json(),
        )


def _patient_id(change: Change, case: sql.Row[Any], patient: Patient, everywhere: bool) -> int | None:
    """An identifier that other cases use must come with the same person, or one is mistyped."""
    if not patient.identifier:
        return None
    key, person = key_of(patient.identifier), patient.model_dump_json()
    row = change.connection.execute(patients.select().where(patients.c.key == key)).first()
    if not row:
        return change.insert(patients, key=key, person=person)
    known = Patient.model_validate_json(row.person)
    if known != patient:
        others = sql.select(cases.c.accession).where(cases.c.patient_id == row.id, cases.c.id != case.id)
        if not everywhere and (other := change.connection.scalar(others.limit(1))):
            born = f", born {known.birth_date}," if known.birth_date else ""
            raise SharedPatient(
                f"The identifier {known.identifier} belongs to {known.name}{born} in case {other}."
            )
        change.update(patients, row.id, person=person)
        for (other_id,) in change.connection.execute(others.with_only_columns(cases.c.id)).all():
            touch(change, other_id, f"Corrected the patient's details, from case {case.accession}")
    return int(row.id)


def find_patient(database: Database, identifier: str) -> Patient | None:
    with database.reading() as connection:
        person = connection.scalar(sql.select(patients.c.person).where(patients.c.key == key_of(identifier)))
        return Patient.model_validate_json(person) if person else None


def send_for_review(actor: Actor, case_id: int) -> None:
    with actor.changing(BENCH) as change:
        require_open(change, case_id)
        touch(change, case_id, "Sent the case for review", status=Status.AWAITING_REVIEW.value)


def save_draft(actor: Actor, case_id: int, seen: Draft, draft: Draft) -> None:
    with actor.changing(Role.PATHOLOGIST) as change:
        stored = Draft.model_validate_json(require_open(change, case_id).draft)
        if stored not in (seen, draft):
            raise Conflict("Someone else has changed this report's draft. Yours was not saved.")
        if stored != draft:
            touch(change, case_id, "Edited the draft report", draft=draft.model_dump_json())


def require_open(change: Change, case_id: int) -> sql.Row[Any]:
    row = change.get(cases, case_id)
    if Status(row.status).is_frozen:
        raise Refused(f"Case {row.accession} is signed. A pathologist must begin an amendment to change it.")
    return row


def touch(change: Change, case_id: int, action: str, **values: Any) -> None:
    """Ends an action on a case: stores `values`, refreshes what the worklist shows, and records it."""
    connection = change.connection
    row = {**change.get(cases, case_id)._mapping, **values}
    summaries = [field.summary for field in connection.execute(_fields_of(case_id))]
    verdicts = [Summary.model_validate_json(text).verdict if text else Verdict.REVIEW for text in summaries]
    patient = _patient(connection, row["patient_id"])
    barcodes = connection.scalars(sql.select(slides.c.barcode).where(slides.c.case_id == case_id)).all()
    change.update(
        cases,
        case_id,
        **values,
        revision=row["revision"] + 1,
        priority=0 if Status(row["status"]).is_frozen else max((PRIORITIES[v] for v in verdicts), default=1),
        field_count=len(verdicts),
        search=searchable(
            " ".join([*barcodes, patient.name, patient.identifier, str(patient.birth_date or "")])
        ),
    )
    change.record(action, case_id)


def read_case(database: Database, case_id: int) -> Case:
    with database.reading() as connection:
        row = connection.execute(cases.select().where(cases.c.id == case_id)).one()
        its_slides = connection.execute(
            slides.select().where(slides.c.case_id == case_id).order_by(slides.c.id)
        )
        return Case(
            id=row.id,
            accession=row.accession,
            slides={slide.id: slide.barcode for slide in its_slides},
            patient=_patient(connection, row.patient_id),
            specimen=Specimen.model_validate_json(row.specimen),
            status=Status(row.status),
            draft=Draft.model_validate_json(row.draft),
            amendment_reason=row.amendment_reason,
            revision=row.revision,
            fields=_read_fields(connection, case_id),
        )


def read_if_changed(database: Database, seen: Case) -> Case | None:
    with database.reading() as connection:
        revision = connection.scalar(sql.select(cases.c.revision).where(cases.c.id == seen.id))
    return None if revision == seen.revision else read_case(database, seen.id)


def _read_fields(connection: sql.Connection, case_id: int) -> tuple[Field, ...]:
    made, shown = defaultdict(list), defaultdict(set)
    in_case = fields.c.case_id == case_id
    decisions, viewings = schema.decisions, schema.viewings
    for row in connection.execute(decisions.select().join(fields).where(in_case).order_by(decisions.c.id)):
        made[row.field_id].append((row.id, Decision.model_validate_json(row.decision)))
    for row in connection.execute(viewings.select().join(fields).where(in_case)):
        shown[row.field_id].add(row.account_id)
    rows = connection.execute(_fields_of(case_id, fields.c.id, fields.c.number, fields.c.thumbnail))
    return tuple(
        Field(
            id=row.id,
            number=row.number,
            thumbnail=row.thumbnail,
            result_id=row.result_id,
            summary=Summary.model_validate_json(row.summary) if row.summary else None,
            decisions=Decisions.replay(made[row.id]),
            shown_to=frozenset(shown[row.id]),
        )
        for row in rows
    )


def _fields_of(case_id: int, *columns: sql.ColumnElement[Any]) -> sql.Select[Any]:
    """A case's fields in order, each with its latest result."""
    every = results.alias()
    latest = sql.select(sql.func.max(every.c.id)).where(every.c.field_id == fields.c.id).correlate(fields)
    query = sql.select(*columns, results.c.id.label("result_id"), results.c.summary)
    joined = query.outerjoin_from(fields, results, results.c.id == latest.scalar_subquery())
    return joined.where(fields.c.case_id == case_id).order_by(fields.c.number)


def _patient(connection: sql.Connection, patient_id: int | None) -> Patient:
    person = connection.scalar(sql.select(patients.c.person).where(patients.c.id == patient_id))
    return Patient.model_validate_json(person or "{}")
