"""Opens a signed case again, or closes it unchanged. Its reports stand until an amendment is signed."""

from app.cases.accounts import Actor, Role
from app.cases.cases import touch
from app.cases.drafting import field_line
from app.cases.errors import Conflict, Refused
from app.cases.issued import issued_reports, standing
from app.cases.reading import Case
from app.cases.report import Kind
from app.cases.schema import cases
from app.cases.values import Status, prose


def begin_amendment(actor: Actor, case_id: int, reason: str) -> None:
    """Or corrects the reason of one that has begun."""
    if not prose(reason):
        raise Refused("An amendment needs a reason, which is printed on it.")
    with actor.changing(Role.PATHOLOGIST) as change:
        row = change.get(cases, case_id)
        if not (Status(row.status).is_frozen or row.amendment_reason):
            raise Refused("Only a signed case can be amended.")
        verb = "Changed the amendment's reason" if row.amendment_reason else "Began an amendment"
        values = {"status": Status.AWAITING_REVIEW.value, "amendment_reason": prose(reason)}
        touch(change, case_id, f"{verb}: {prose(reason)}", **values)


def abandon_amendment(actor: Actor, seen: Case) -> None:
    """Only while the case is as it was signed. The draft goes back to the signed text."""
    if not seen.amendment_reason:
        raise Refused("No amendment has begun.")
    signed = standing(issued_reports(actor.database, seen.id))
    now = seen.patient, seen.specimen, tuple(map(field_line, seen.fields))
    if now != (signed.patient, signed.specimen, signed.fields):
        raise Refused("The details, fields or decisions have changed. Undo that, or sign the amendment.")
    status = Status.AMENDED if signed.kind is Kind.AMENDMENT else Status.SIGNED
    with actor.changing(Role.PATHOLOGIST) as change:
        if change.get(cases, seen.id).revision != seen.revision:
            raise Conflict("The case has changed since you last saw it. Look at it again.")
        values = {"status": status.value, "amendment_reason": "", "draft": signed.draft.model_dump_json()}
        touch(change, seen.id, "Abandoned the amendment", **values)
