"""For a job that works off a table of rows, each of which has a `due_at`."""

from collections.abc import Iterator
from datetime import datetime
from typing import TypeVar

from django.db.models import Min, Model, Q, QuerySet
from django.utils import timezone

from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import draining

_Row = TypeVar("_Row", bound=Model)


def is_due() -> Q:
    return Q(due_at=None) | Q(due_at__lte=timezone.now())


def seconds_to(time: datetime) -> float:
    return max((time - timezone.now()).total_seconds(), 0)


def each_due(lease: Lease, rows: QuerySet[_Row]) -> Iterator[_Row]:
    """The caller takes each out of `rows`, or puts it off. If any are left, the job is postponed until the first."""
    while row := rows.filter(is_due()).first():
        lease.check()
        if draining.is_set():
            raise Postponed
        yield row
        lease.note_progress()
    if due_at := rows.aggregate(first=Min("due_at"))["first"]:
        raise Postponed(seconds_to(due_at))
