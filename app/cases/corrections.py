"""Puts right what went into the wrong case. Nothing is erased, and each step is on record."""

from collections.abc import Sequence

import sqlalchemy as sql

from app.cases.accounts import BENCH, Actor
from app.cases.cases import find_or_start, require_open, touch
from app.cases.errors import Conflict, Refused
from app.cases.fields import new_numbers
from app.cases.reading import Case, read_case
from app.cases.schema import cases, fields, slides
from app.cases.trail import Change
from app.cases.values import Status, one_line
from app.words import numbered_fields


def move_fields(actor: Actor, seen: Case, field_ids: Sequence[int], barcode: str, reason: str) -> Case:
    """Moves fields, with their results and decisions, to the case with that barcode, or to a new one."""
    if not one_line(reason) or not one_line(barcode):
        raise Refused("Give the case to move to, and the reason.")
    with actor.changing(BENCH) as change:
        require_open(change, seen.id)
        case_id, slide_id = find_or_start(change, barcode)
        if case_id == seen.id:
            raise Refused("That barcode belongs to this case.")
        rows = [change.get(fields, field_id) for field_id in field_ids]
        if any(row.case_id != seen.id for row in rows):
            raise Conflict("Someone else has just moved a field of this case. Look at it again.")
        numbers = new_numbers(change, case_id, len(rows))
        for row, number in zip(rows, numbers, strict=True):
            change.update(fields, row.id, case_id=case_id, slide_id=slide_id, number=number)
        source = f"{numbered_fields([row.number for row in rows])} of {seen.accession}"
        target = f"{numbered_fields(numbers)} of {change.get(cases, case_id).accession}"
        for touched in (seen.id, case_id):
            touch(change, touched, f"Moved {source} to {target}: {one_line(reason)}")
    return read_case(actor.database, case_id)


def remove_slide(actor: Actor, slide_id: int) -> None:
    """Frees the barcode of a slide that was added to the wrong case."""
    with actor.changing(BENCH) as change:
        slide = change.get(slides, slide_id)
        if slide.key == require_open(change, slide.case_id).key:
            raise Refused("This barcode is the case's own accession number.")
        _require_no_fields(change, fields.c.slide_id == slide_id, "this slide")
        _free(change, slide_id)
        touch(change, slide.case_id, f"Removed the slide {slide.barcode}")


def discard(actor: Actor, case_id: int) -> None:
    """Takes a case without fields off the worklist. Its barcodes will start a new case."""
    with actor.changing(BENCH) as change:
        if require_open(change, case_id).amendment_reason:
            raise Refused("A case that has been signed cannot be discarded.")
        _require_no_fields(change, fields.c.case_id == case_id, "this case")
        for slide_id in change.connection.scalars(
            sql.select(slides.c.id).where(slides.c.case_id == case_id)
        ).all():
            _free(change, slide_id)
        values = {"key": _no_key(case_id), "patient_id": None, "status": Status.DISCARDED.value}
        touch(change, case_id, "Discarded the case", **values)


def _require_no_fields(change: Change, which: sql.ColumnElement[bool], whose: str) -> None:
    numbers = change.connection.scalars(sql.select(fields.c.number).where(which)).all()
    if numbers:
        raise Refused(f"First move {numbered_fields(sorted(numbers))} of {whose} to the right case (Ctrl+M).")


def _free(change: Change, slide_id: int) -> None:
    change.update(slides, slide_id, key=_no_key(slide_id), barcode="")


def _no_key(row_id: int) -> str:
    """Unique, and equal to no barcode, since those never begin with a space."""
    return f" {row_id}"
