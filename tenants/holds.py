"""Legal holds. While one stands, nothing that it covers is erased or deleted."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q

from tenants import caps
from tenants.models import Hold, Member
from tenants.problems import Conflict
from tenants.recording import record


class Held(Conflict):
    def __init__(self, hold_id: str) -> None:
        detail = "A legal hold covers this, so nothing was removed. An owner can release it under Retention."
        super().__init__("legal_hold", detail, hold_id=hold_id)


def _describe(hold: Hold) -> dict[str, Any]:
    return {"hold_id": hold.id, "member_id": hold.member_id, "session_id": hold.session_id or None}


@transaction.atomic
def place(reason: str, member_id: str | None, session_id: str | None, *, actor: Member) -> Hold:
    hold = Hold.objects.create(member_id=member_id, session_id=session_id or "", reason=reason, placed_by=actor)
    record("hold:place", {**_describe(hold), "reason": reason}, actor=actor)
    caps.HOLDS.check(Hold.objects.count())
    return hold


@transaction.atomic
def release(hold: Hold, *, actor: Member) -> None:
    detail = _describe(hold)
    hold.delete()
    record("hold:release", detail, actor=actor)


def check_not_held(member_ids: Iterable[Any], session_ids: Iterable[Any]) -> None:
    """Call it after the removal's own record: the chain's lock then keeps a hold from being placed in between."""
    covering = Q(member=None, session_id="") | Q(member__in=member_ids) | Q(session_id__in=session_ids)
    if hold_id := Hold.objects.filter(covering).values_list("id", flat=True).first():
        raise Held(hold_id)
