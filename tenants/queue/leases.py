"""A worker's hold on a job. One thread renews all that its process holds, and sweeps up those of the dead."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models import Case, F, QuerySet, When
from django.db.models.functions import Now

from tenants.models import Job
from tenants.prepared import Prepared
from tenants.queue.bell import ring
from tenants.scoping import across_tenants

logger = logging.getLogger(__name__)
MOST_LOSSES = 5
MOST_LOSSES_IN_ALL = 25
POKES_PASS_MS = 500  # less than it takes PostgreSQL to call a wait a deadlock
_holds = Prepared(lambda id, fence: Job.objects.filter(pk=id, fence=fence).values_list("id"))


class LeaseLost(Exception):
    """The job is no longer this worker's, so it must write nothing more."""


class Postponed(Exception):
    """Gives the job back, for any worker to go on with."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


@dataclass(eq=False)
class Lease:
    job: Job
    lost: bool = False
    setbacks: int = 0  # outages that cut its work short
    stirred: threading.Event = field(default_factory=threading.Event)  # for its thread to wait on
    owed: list[Callable[[], object]] = field(default_factory=list)  # payments, which must outlast a setback

    @property
    def exhausted(self) -> bool:
        """Its workers keep dying, so it is to be failed and not tried again."""
        return self.job.losses >= MOST_LOSSES or self.job.all_losses >= MOST_LOSSES_IN_ALL

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, fence=self.job.fence)

    def check(self) -> None:
        """In each write's transaction, under a lock that the next holder must also take before it reads."""
        if not _holds(self.job.pk, self.job.fence):
            self.lost = True
            raise LeaseLost

    def note_progress(self) -> None:
        self.setbacks = 0
        if self.job.losses:
            self.row.update(losses=0)
            self.job.losses = 0

    def give_back(self, seconds: float = 0) -> None:
        due_at = Case(When(poked=True, then=None), default=Now() + timedelta(seconds=seconds)) if seconds else None
        if self.row.update(held_until=None, fence=F("fence") + 1, due_at=due_at):
            ring()

    def finish(self) -> None:
        if not self.row.exclude(poked=True).delete()[0] and self.job.poked is not None:
            self.give_back()


held: set[Lease] = set()


def expiry(seconds: int) -> Any:
    return Now() + timedelta(seconds=seconds)


def renew() -> None:
    if not (leases := {(lease.job.pk, lease.job.fence): lease for lease in held.copy()}):
        return
    with across_tenants():
        rows = Job.objects.filter(pk__in=[id for id, _ in leases])
        # A locked row is about to go, or is being poked. To wait for it while holding the others could deadlock.
        with transaction.atomic():
            free = set(rows.select_for_update(skip_locked=True).values_list("id", "fence"))
            Job.objects.filter(pk__in=[id for id, _ in free & leases.keys()]).update(
                held_until=expiry(settings.LEASE_SECONDS)
            )
        _renew_between_pokes([leases[key] for key in leases.keys() - free if leases[key].job.poked is not None])
        for key in leases.keys() - set(rows.values_list("id", "fence")):
            leases[key].lost = True
            leases[key].stirred.set()


def _renew_between_pokes(leases: list[Lease]) -> None:
    """In a burst of pokes a row is never free, so this joins their line, for a short while."""
    if not leases or connection.vendor != "postgresql":
        return
    with suppress(OperationalError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL statement_timeout = {POKES_PASS_MS:d}")
        for lease in leases:
            lease.row.update(held_until=expiry(settings.LEASE_SECONDS))


def sweep(*, everything: bool = False) -> None:
    """Queues again what dead or frozen workers held. `everything` is for the only process there is, as it starts."""
    with across_tenants():
        lapsed = (
            Job.objects.filter(held_until__isnull=False) if everything else Job.objects.filter(held_until__lt=Now())
        )
        lapsed = lapsed.exclude(pk__in=[lease.job.pk for lease in held.copy()])
        if not lapsed.exists():
            return
        with transaction.atomic():
            ids = list(lapsed.select_for_update(skip_locked=True).values_list("id", flat=True))
            counts = {name: F(name) + 1 for name in ("fence", "losses", "all_losses")}
            Job.objects.filter(pk__in=ids).update(held_until=None, **counts)
    logger.warning("%d job(s) lost their worker, and are queued again.", len(ids))
    ring(len(ids))
