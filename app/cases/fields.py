"""Adds fields to cases, stores their results and decisions, and moves them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from uuid import uuid4

import numpy as np
import sqlalchemy as sql

from app.cases.accounts import BENCH, Actor, Role
from app.cases.cases import Case, Field, find_or_start, read_case, require_open, touch
from app.cases.database import Database
from app.cases.decisions import Decision
from app.cases.errors import Conflict, Refused
from app.cases.packing import pack, unpack
from app.cases.schema import cases, decisions, fields, images, results, viewings
from app.cases.trail import Change
from app.cases.values import Origin, Status, key_of, one_line
from hardware.calibration import FlatField
from pipeline.images import Rgb, contents_of, decode_image, encode_image, image_bytes, resized
from pipeline.results import Analysis
from pipeline.summary import Summary

MAX_FIELDS = 1000
_THUMBNAIL_PX = 240


@dataclass(frozen=True, eq=False)
class NewField:
    """A field on its way into the case that was open when it was taken."""

    case_id: int
    slide_id: int | None
    origin: Origin
    source: Rgb | Path  # a camera's uncorrected frame, or an image file
    uid: str = field(default_factory=lambda: uuid4().hex)  # lets a failed save be tried again safely

    def content(self) -> bytes:
        """A file is kept byte for byte, and a frame as PNG."""
        return (
            image_bytes(self.source) if isinstance(self.source, Path) else encode_image(self.source, ".png")
        )


@dataclass(frozen=True, eq=False)
class FieldImage:
    field_id: int
    origin: Origin
    rgb: Rgb  # with the flat-field correction, if there is one

    @classmethod
    def corrected(cls, field_id: int, origin: Origin, raw: Rgb) -> Self:
        flat_field = flat_field_of(origin.flat_field)
        return cls(field_id, origin, flat_field.correct(raw) if flat_field else raw)


def flat_field_of(gains: list[list[list[float]]] | None) -> FlatField | None:
    return FlatField(np.array(gains, np.float32)) if gains else None


def small_picture(rgb: Rgb) -> Rgb:
    return resized(rgb, min(1, _THUMBNAIL_PX / max(rgb.shape)))


def add_file(actor: Actor, new: NewField) -> list[int]:
    """Adds a field for each page, and returns their ids. A scale that the file states comes first."""
    content = new.content()
    found = contents_of(content)
    patient = read_case(actor.database, new.case_id).patient
    if found.patient_id and key_of(found.patient_id) != key_of(patient.identifier):
        whose = f"this case's is {patient.identifier}" if patient.identifier else "this case has none yet"
        raise Refused(f"The file names the patient identifier {one_line(found.patient_id)}, and {whose}.")
    origin = new.origin.model_copy(update={"um_per_px": found.um_per_px or new.origin.um_per_px})
    if len(found.pages) == 1:
        return [_add(actor, replace(new, origin=origin), content, found.pages[0]())]
    added = []
    for number, read in enumerate(found.pages, start=1):
        named = origin.model_copy(update={"source": f"page {number} of {origin.source}"})
        added.append(add_field(actor, NewField(new.case_id, new.slide_id, named, read())).field_id)
    return added


def add_field(actor: Actor, new: NewField) -> FieldImage:
    content = new.content()
    raw = decode_image(content) if isinstance(new.source, Path) else new.source
    return FieldImage.corrected(_add(actor, new, content, raw), new.origin, raw)


def _add(actor: Actor, new: NewField, content: bytes, raw: Rgb) -> int:
    thumbnail = encode_image(small_picture(raw), ".jpg")
    with actor.changing(BENCH) as change:
        field_id = change.connection.scalar(sql.select(fields.c.id).where(fields.c.uid == new.uid))
        if not field_id:
            number = _next_number(change, new.case_id)
            field_id = change.insert(
                fields,
                uid=new.uid,
                case_id=new.case_id,
                slide_id=new.slide_id,
                image_id=change.insert(images, content=content),
                number=number,
                origin=new.origin.model_dump_json(),
                thumbnail=thumbnail,
            )
            touch(change, new.case_id, f"Added field {number}")
    return int(field_id)


def _next_number(change: Change, case_id: int) -> int:
    if require_open(change, case_id).field_count >= MAX_FIELDS:
        raise Refused(f"A case holds at most {MAX_FIELDS:,} fields.")
    last = change.connection.scalar(
        sql.select(sql.func.max(fields.c.number)).where(fields.c.case_id == case_id)
    )
    return int(last or 0) + 1


def store_result(actor: Actor, field_id: int, analysis: Analysis) -> None:
    """The new result becomes the field's current one. Earlier results and all decisions stay."""
    summary, packed = Summary.of(analysis), pack(analysis)
    with actor.changing(BENCH) as change:
        row = change.get(fields, field_id)
        require_open(change, row.case_id)
        change.insert(
            results, field_id=field_id, time=change.time, summary=summary.model_dump_json(), analysis=packed
        )
        touch(change, row.case_id, f"Analysed field {row.number} with {summary.model}: {summary.headline}")


def read_image(database: Database, field_id: int) -> FieldImage:
    query = sql.select(fields.c.origin, images.c.content).join(images).where(fields.c.id == field_id)
    with database.reading() as connection:
        origin, content = connection.execute(query).one()
    return FieldImage.corrected(field_id, Origin.model_validate_json(origin), decode_image(content))


def read_analysis(database: Database, result_id: int) -> Analysis:
    with database.reading() as connection:
        return unpack(
            connection.execute(sql.select(results.c.analysis).where(results.c.id == result_id)).scalar_one()
        )


def read_origins(database: Database, case_id: int) -> dict[int, Origin]:
    with database.reading() as connection:
        rows = connection.execute(sql.select(fields.c.id, fields.c.origin).where(fields.c.case_id == case_id))
        return {field_id: Origin.model_validate_json(origin) for field_id, origin in rows}


def move_field(actor: Actor, field_id: int, barcode: str, reason: str) -> Case:
    """Moves a field, with its results and decisions, to the case with that barcode, or to a new one."""
    if not one_line(reason) or not one_line(barcode):
        raise Refused("Give the case to move the field to, and the reason.")
    with actor.changing(BENCH) as change:
        row = change.get(fields, field_id)
        (case_id, slide_id) = find_or_start(change, barcode)
        if case_id == row.case_id:
            raise Refused("The field is already in that case.")
        source = require_open(change, row.case_id)
        target = change.get(cases, case_id)
        number = _next_number(change, case_id)
        change.update(fields, field_id, case_id=case_id, slide_id=slide_id, number=number)
        action = (
            f"Moved field {row.number} of {source.accession} to field {number} of {target.accession}: "
            f"{one_line(reason)}"
        )
        touch(change, row.case_id, action)
        touch(change, case_id, action)
    return read_case(actor.database, case_id)


def decide(actor: Actor, seen: Field, decision: Decision) -> None:
    """Adds a decision, unless a colleague has made one on this field since it was `seen`."""
    with actor.changing(Role.PATHOLOGIST) as change:
        row = change.get(fields, seen.id)
        require_open(change, row.case_id)
        since = decisions.c.field_id == seen.id, decisions.c.id > seen.decisions.latest_id
        if change.connection.scalar(
            sql.select(decisions.c.id).where(*since, decisions.c.account_id != actor.account.id).limit(1)
        ):
            raise Conflict("A colleague has just decided on this field. Look at their decision first.")
        _add_decision(change, row, seen.result_id, decision)


def undo(actor: Actor, case_id: int) -> int:
    """Takes back the actor's latest standing decision in a case. Returns its field's id."""
    with actor.changing(Role.PATHOLOGIST) as change:
        require_open(change, case_id)
        own = (
            decisions.select()
            .join(fields)
            .where(fields.c.case_id == case_id, decisions.c.account_id == actor.account.id)
        )
        undone = set()
        for row in change.connection.execute(own.order_by(decisions.c.id.desc())).all():
            if target := Decision.model_validate_json(row.decision).undoes:
                undone.add(target)
            elif row.id not in undone:
                _add_decision(
                    change,
                    change.get(fields, row.field_id),
                    row.result_id,
                    Decision(scope="undo", undoes=row.id),
                )
                return int(row.field_id)
    raise Refused("You have no decision to undo in this case.")


def _add_decision(change: Change, row: sql.Row, result_id: int | None, decision: Decision) -> None:  # type: ignore[type-arg]
    change.insert(
        decisions,
        field_id=row.id,
        result_id=result_id,
        account_id=change.account_id,
        time=change.time,
        decision=decision.model_dump_json(),
    )
    touch(
        change,
        row.case_id,
        f"Decided on field {row.number}: {decision.title}",
        status=Status.AWAITING_REVIEW.value,
    )


def note_shown(actor: Actor, field_id: int) -> None:
    """Records that a field has been on a pathologist's screen."""
    with actor.changing(Role.PATHOLOGIST) as change:
        known = viewings.c.field_id == field_id, viewings.c.account_id == actor.account.id
        if not change.connection.scalar(sql.select(viewings.c.id).where(*known)):
            row = change.get(fields, field_id)
            change.insert(viewings, field_id=field_id, account_id=actor.account.id)
            change.record(f"Looked at field {row.number}", row.case_id)
