"""The steps of any erasure. Each is one transaction, which a legal hold undoes, and each may be done again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from agents.journal import writing
from agents.models import Run, Session
from agents.sessions import check_at_rest, remove_conversation
from audit import chain
from audit.erasing import erasable, erase
from audit.models import Record
from audit.reading import AT_ONCE, records_of
from changes.models import Blob, Change, ChangedFile, Look, Review, Waiver
from sandbox.models import Check
from tenants.holds import check_not_held
from tenants.models import Hold, Member, Repository
from tenants.recording import record
from tenants.scoping import own_tenant


@dataclass(frozen=True)
class Order:
    actor: Member | None  # or the retention period gave it
    why: Mapping[str, Any]


def of_sessions(sessions: QuerySet[Session]) -> list[Q]:
    """The three ways in which a record belongs to one. Each has its index, which their union might not use."""
    ids = sessions.values("id")
    return [
        Q(run_id__in=Run.objects.filter(session__in=ids).values("id")),
        Q(subject__in=Change.objects.filter(session_id__in=ids).values("id")),
        Q(subject__in=ids),
    ]


def held_sessions() -> QuerySet[Session]:
    people = Hold.objects.exclude(member=None).values("member")
    return Session.objects.filter(Q(member__in=people) | Q(pk__in=Hold.objects.values("session_id")))


def check_free(records: QuerySet[Record], sessions: QuerySet[Session]) -> None:
    """Raises if a hold covers one of the sessions, or anyone who wrote one of the records."""
    if Hold.objects.exists():
        check_not_held(sessions.values("member"), sessions.values("id"))
        check_not_held(records.values("actor"), ())
        for session in held_sessions():
            if any(records.filter(way).exists() for way in of_sessions(Session.objects.filter(pk=session.pk))):
                check_not_held([session.member_id], [session.id])


def check_session_free(session_id: str) -> None:
    session = Session.objects.filter(pk=session_id)
    for way in of_sessions(session):
        check_free(erasable(own_tenant()).filter(way), session)


def erase_session(session_id: str, order: Order, idle_since: datetime | None = None) -> Iterator[int]:
    """Its rows go first, so that nothing more is said in it. Yields the numbers of records erased."""
    with writing(session_id) as journal:
        session = journal.session
        if idle_since and session.updated_at >= idle_since:
            return
        changes = list(Change.objects.select_for_update(no_key=True).filter(session_id=session_id).order_by("id"))
        check_at_rest(session)
        held_files = Blob.objects.filter(change__in=changes).exists()
        remove_conversation(session)
        for model in (ChangedFile, Blob, Look, Review, Waiver, Check):
            model.objects.filter(change__in=changes).delete()
        Change.objects.filter(session_id=session_id).update(message="")
        Run.objects.filter(session=session).update(error_detail="")
        Repository.objects.filter(pk=session.repository_id).update(erasures=F("erasures") + int(held_files))
        record("erasure:session", {**order.why, "session_id": session_id}, actor=order.actor)
        check_session_free(session_id)
    for way in of_sessions(Session.objects.filter(pk=session_id)):
        yield from erase_records(erasable(own_tenant()).filter(way), order)
    Session.objects.filter(pk=session_id).update(erased=True)


def erase_records(records: QuerySet[Record], order: Order) -> Iterator[int]:
    rest = records = records.order_by("seq")
    while batch := list(rest[:AT_ONCE]):
        with transaction.atomic():
            erase(own_tenant(), batch, order.why, actor=order.actor.id if order.actor else chain.OPERATOR)
            check_free(records_of(own_tenant()).filter(seq__in=[each.seq for each in batch]), Session.objects.none())
        yield len(batch)
        rest = records.filter(seq__gt=batch[-1].seq)
