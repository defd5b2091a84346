"""Puts work in the queue, and says where it stands.

Tenants take turns. A job's turn is one after its tenant's last, or after the turn now being served if that is
later. So a tenant's first job waits for at most two of each other tenant's, however many those have queued.
"""

from datetime import timedelta
from functools import partial

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from tenants.models import Job
from tenants.prepared import Prepared, PreparedWrite, counting, insert, updating
from tenants.queue.bell import ring


def waiting() -> QuerySet[Job]:
    return Job.objects.filter(Q(due_at=None) | Q(due_at__lte=Now()), held_until=None).order_by("turn", "id")


_last_turn = Prepared(lambda: Job.objects.order_by("-turn").values_list("turn")[:1])
_first_turn = Prepared(lambda: waiting().values_list("turn")[:1], across=True)
_place = Prepared(lambda kind, id: waiting().filter(kind=kind, subject_id=id).values_list("turn", "id"))
_free = PreparedWrite(lambda id: updating(Job.objects.filter(subject_id=id, held_until=None), due_at=None, member=None))


@partial(Prepared, across=True)
def _up_to(turn: int, id: int) -> QuerySet[Job, tuple[int]]:
    return counting(waiting().filter(Q(turn__lt=turn) | Q(turn=turn, id__lte=id)))


def _next_turn() -> int:
    return max((turn for (turn,) in (*_last_turn(), *_first_turn())), default=0) + 1


def add(kind: str, subject_id: str, *, member_id: str | None = None, delay: float = 0) -> None:
    """Joins the caller's transaction. With a member, it counts against their runs at once and their tenant's."""
    job = Job(kind=kind, subject_id=subject_id, member_id=member_id, turn=_next_turn())
    if delay:
        job.due_at = Now() + timedelta(seconds=delay)
        job.save()
    else:
        insert([job])
        transaction.on_commit(ring)


def poke(kind: str, subject_id: str) -> None:
    """Its handler will begin after the caller's transaction, and never runs twice at once for one subject.

    It locks the job's row, which comes after the audit chain's lock.
    """
    row = Job.objects.filter(kind=kind, subject_id=subject_id, poked__isnull=False)
    while not row.update(poked=True, due_at=None):
        try:
            with transaction.atomic():
                Job.objects.create(kind=kind, subject_id=subject_id, turn=_next_turn(), poked=True)
            break
        except IntegrityError:  # someone else has just made it
            continue
    transaction.on_commit(ring)


def hasten(subject_id: str) -> None:
    """Makes a postponed job due now."""
    Job.objects.filter(subject_id=subject_id, held_until=None).update(due_at=None)
    transaction.on_commit(ring)


def expedite(subject_id: str) -> None:
    """For a job that has only to end: it is due now, and needs no place among the runs going at once."""
    if _free(subject_id):
        transaction.on_commit(ring)


def remove(kind: str, subject_id: str) -> None:
    """Whoever holds it can then write no more."""
    Job.objects.filter(kind=kind, subject_id=subject_id).delete()


def place_of(kind: str, subject_id: str) -> int | None:
    """From 1, among all that wait. None once a worker has it."""
    place = _place.first(kind, subject_id)
    return (_up_to(*place)[0][0] or None) if place else None
