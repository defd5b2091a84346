"""Takes an owner's order to erase, and carries it out in a worker."""

from collections.abc import Iterator
from contextlib import suppress

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from agents.erasing.holding import check_free, check_session_free, with_subagents
from agents.erasing.models import Erasure
from agents.erasing.removing import Order, erase_records, erase_remarks, erase_session, overwrite_old_pages
from agents.models import Session
from agents.rewinding.family import with_forks
from agents.sessions import check_at_rest
from audit.erasing import erasable
from audit.models import Record
from audit.reading import BrokenChain
from tenants.holds import check_not_held
from tenants.idempotency import forget_answers
from tenants.models import Hold, Member
from tenants.problems import Failure, NotFound, Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import draining, handles
from tenants.recording import record

ERASE_JOB = "erase"


def _sessions(erasure: Erasure) -> QuerySet[Session]:
    """A session goes with its forks, which hold copies of it."""
    if erasure.member_id:
        return Session.objects.filter(member=erasure.member_id)
    return with_subagents(with_forks(erasure.session_id))


def _own_records(erasure: Erasure) -> list[QuerySet[Record]]:
    """What a member did outside their sessions, and the address that they were invited at."""
    if not (id := erasure.member_id):
        return []
    stored = erasable(erasure.tenant_id)
    return [
        stored.filter(actor=id).exclude(type="member:invite"),
        stored.filter(type="member:invite", detail__contains=id),
    ]


@transaction.atomic
def order_erasure(member_id: str | None, session_id: str | None, reason: str, *, actor: Member) -> Erasure:
    """What would stop it halfway is refused now."""
    erasure = Erasure.objects.create(member_id=member_id, session_id=session_id or "", reason=reason, ordered_by=actor)
    sessions = _sessions(erasure)
    for session in sessions.filter(Q(busy=True) | Q(change__intent__isnull=False)):
        check_at_rest(session)
    check_not_held([member_id], sessions.values("id"))
    if Hold.objects.exists():
        for id in sessions.values_list("id", flat=True):
            check_session_free(id)
        for records in _own_records(erasure):
            check_free(records)
    jobs.add(ERASE_JOB, erasure.id)
    detail = {"erasure_id": erasure.id, "member_id": member_id, "session_id": session_id, "reason": reason}
    record("erasure:request", detail, actor=actor)
    return erasure


@handles(ERASE_JOB)
def work(lease: Lease) -> None:
    row = Erasure.objects.filter(pk=lease.job.subject_id, status=Erasure.Status.RUNNING)
    if (erasure := row.select_related("ordered_by").first()) is None:
        return
    status, problem = Erasure.Status.DONE, None
    try:
        for sessions, records in _carry_out(erasure):
            row.update(sessions=F("sessions") + sessions, records=F("records") + records)
            lease.check()
            if draining.is_set():
                raise Postponed
    except (Problem, BrokenChain) as error:
        status = Erasure.Status.FAILED
        problem = Failure(code=error.code, detail=f"It stopped before its end. {error} Then order it again.")
    forget_answers()
    overwrite_old_pages()
    with transaction.atomic():
        row.update(status=status, problem=problem, ended_at=timezone.now())
        facts = {"erasure_id": erasure.id, "status": status, "reason": problem["detail"] if problem else ""}
        record("erasure:end", facts, actor=erasure.ordered_by)


def _carry_out(erasure: Erasure) -> Iterator[tuple[int, int]]:
    """Yields how many more sessions and records are erased."""
    order = Order(erasure.ordered_by, {"erasure_id": erasure.id})
    done = set[str]()
    while left := set(_sessions(erasure).values_list("id", flat=True)) - done:  # one may be forked meanwhile
        for id in left:
            with suppress(NotFound):  # its repository was disconnected meanwhile
                yield from ((0, count) for count in erase_session(id, order))
                yield 1, 0
        done |= left
    if erasure.member_id:
        erase_remarks(erasure.member_id, order)
    for records in _own_records(erasure):
        yield from ((0, count) for count in erase_records(records, order))
