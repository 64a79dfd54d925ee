"""Sign-out. A signed report is frozen with its exact PDF; changes are amendments or addenda."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sql

from app.cases.accounts import ANYONE, Account, Actor, Role
from app.cases.cases import touch
from app.cases.database import Database
from app.cases.drafting import count_tumour, draft_report
from app.cases.errors import Conflict, Refused
from app.cases.integrity import require_intact
from app.cases.reading import Case, Field, read_case
from app.cases.report import Kind, Reference, Report, Signature
from app.cases.schema import cases, reports
from app.cases.values import Draft, Finding, Status, prose
from app.words import numbered_fields
from models.classes import CellClass, Verdict

Renderer = Callable[[Report], bytes]


@dataclass(frozen=True)
class Issued:
    id: int
    report: Report


def obstacles(case: Case, signer: Account) -> list[str]:
    """What must be done before this person can sign this case."""
    diagnosis, found = case.draft.diagnosis, []
    if Role.PATHOLOGIST not in signer.roles:
        found.append("Only a pathologist can sign.")
    if not case.patient.identifier:
        found.append("Enter the patient's name and identifier.")
    found += _about(case, lambda f: f.needs_decision, "Decide on {}.")
    if not diagnosis or not diagnosis.wording:
        return [*found, "Choose or write the diagnosis."]
    if diagnosis.needs_comment and not case.draft.comment:
        found.append("This diagnosis needs an explanation in the comment.")
    if diagnosis.finding is not Finding.MALIGNANT:
        unseen = "Look at {}: this diagnosis needs every field to have been shown to you."
        found += _about(case, lambda f: signer.id not in f.shown_to, unseen)
    if diagnosis.finding is Finding.NEGATIVE:
        found += _about(
            case,
            lambda f: f.decisions.finds_cancer,
            "Cancer was decided in {}, so the report cannot be negative.",
        )
        if not any(map(_is_benign, case.fields)):
            found.append("No field has been found benign. Too few cells is non-diagnostic, not negative.")
    return found


def _is_benign(field: Field) -> bool:
    if decision := field.decisions.on_field:
        blank = field.summary and field.summary.reason_code == "blank"
        return decision.kind is CellClass.NORMAL and not blank
    return bool(field.summary and field.summary.verdict is Verdict.NORMAL)


def _about(case: Case, applies: Callable[[Field], bool], sentence: str) -> list[str]:
    numbers = [field.number for field in case.fields if applies(field)]
    return [sentence.format(numbered_fields(numbers))] if numbers else []


def sign(actor: Actor, seen: Case, password: str, render: Renderer) -> None:
    """Signs the case exactly as it was `seen`, or not at all."""
    actor.confirm(password)
    case = read_case(actor.database, seen.id)
    if case.status.is_frozen:
        raise Refused("This case is already signed.")
    if found := obstacles(case, actor.account):
        raise Refused(" ".join(found))
    if case.draft.fraction and case.draft.fraction != count_tumour(actor.database, case):
        raise Refused("The tumour fraction has changed since it was confirmed. Confirm it again.")
    earlier = issued_reports(actor.database, case.id)
    kind, status = (Kind.AMENDMENT, Status.AMENDED) if earlier else (Kind.FINAL, Status.SIGNED)
    report = _signed(draft_report(actor.database, case), kind, actor.account, earlier)
    _issue(actor, seen, report, render(report), status=status.value, amendment_reason="")


def begin_amendment(actor: Actor, case_id: int, reason: str) -> None:
    """Opens a signed case again. Its reports stand until the amendment is signed."""
    if not prose(reason):
        raise Refused("An amendment needs a reason, which is printed on it.")
    with actor.changing(Role.PATHOLOGIST) as change:
        if not Status(change.get(cases, case_id).status).is_frozen:
            raise Refused("Only a signed case can be amended.")
        action = f"Began an amendment: {prose(reason)}"
        touch(change, case_id, action, status=Status.AWAITING_REVIEW.value, amendment_reason=prose(reason))


def sign_addendum(actor: Actor, seen: Case, text: str, password: str, render: Renderer) -> None:
    """Adds later results to a signed case, without changing its diagnosis."""
    actor.confirm(password)
    earlier = issued_reports(actor.database, seen.id)
    if not seen.status.is_frozen or not prose(text):
        raise Refused("An addendum needs a signed case and some text.")
    base = _standing(earlier)
    addendum = base.model_copy(
        update={
            "draft": Draft(diagnosis=base.draft.diagnosis),
            "fields": (),
            "synthetic": base.is_synthetic,
            "note": prose(text),
        }
    )
    report = _signed(addendum, Kind.ADDENDUM, actor.account, earlier)
    _issue(actor, seen, report, render(report))


def _standing(earlier: list[Issued]) -> Report:
    return next(issued.report for issued in reversed(earlier) if issued.report.kind is not Kind.ADDENDUM)


def _signed(report: Report, kind: Kind, signer: Account, earlier: list[Issued]) -> Report:
    now = datetime.now().astimezone()
    base = _standing(earlier) if earlier else None
    changes = {
        "kind": kind,
        "created": now,
        "number": len(earlier) + 1,
        "signature": Signature(name=signer.name, time=now),
        "refers_to": Reference(number=base.number, issued=base.created) if base else None,
    }
    return report.model_copy(update=changes)


def _issue(actor: Actor, seen: Case, report: Report, pdf: bytes, **case_values: Any) -> None:
    content = report.model_dump_json(exclude={"fields": {"__all__": {"picture"}}})  # the PDF has them
    with actor.changing(Role.PATHOLOGIST) as change:
        if change.get(cases, seen.id).revision != seen.revision:
            raise Conflict("The case has changed since you last saw it. Look at it again before signing.")
        change.insert(reports, case_id=seen.id, account_id=actor.account.id, content=content, pdf=pdf)
        touch(change, seen.id, f"Signed report {report.number}: {report.kind.lower()}", **case_values)


def issued_reports(database: Database, case_id: int) -> list[Issued]:
    query = (
        sql.select(reports.c.id, reports.c.content).where(reports.c.case_id == case_id).order_by(reports.c.id)
    )
    with database.reading() as connection:
        return [Issued(row.id, Report.model_validate_json(row.content)) for row in connection.execute(query)]


def signed_pdf(database: Database, report_id: int) -> bytes:
    """The stored PDF, once it has been checked against the trail."""
    with database.reading() as connection:
        row = connection.execute(reports.select().where(reports.c.id == report_id)).one()
        require_intact(connection, reports, row._mapping)
        return bytes(row.pdf)


def print_report(actor: Actor, case_id: int, issued: Issued, send: Callable[[bytes], str]) -> str:
    """`send` raises if the printer's queue refuses the job, and otherwise names it."""
    job = send(signed_pdf(actor.database, issued.id))
    with actor.changing(ANYONE) as change:
        change.record(f"Sent report {issued.report.number} to print: {job}", case_id)
    return job
