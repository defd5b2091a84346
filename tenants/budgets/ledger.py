"""Reserves money before it is spent, and settles afterwards. Spent plus reserved never passes a limit.

`hold` and `settle` join their caller's transaction, which takes no lock afterwards that comes before the audit chain's.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db import Error, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from tenants.budgets.meters import (
    Scope,
    alert,
    crossed,
    dollars,
    fits,
    lock_books,
    meter_of,
    name_of,
    plain,
)
from tenants.models import Budget, Job, Meter, Reservation
from tenants.outages import database_up, is_outage
from tenants.prepared import Prepared, PreparedWrite, deleting, insert, updating
from tenants.problems import TooMany
from tenants.recording import record
from tenants.remembering import Remembered
from tenants.scoping import across_tenants, tenant_scope

_reading = Prepared(lambda id: Meter.objects.filter(pk=id).values_list("id", "spent", "budget__limit"))
_charge = PreparedWrite(lambda id, spent: updating(Meter.objects.filter(pk=id), spent=spent))
_release = PreparedWrite(lambda id: deleting(Reservation.objects.filter(pk=id)))


@Prepared
def _budgets(member_id: str, repository_id: str) -> QuerySet[Budget]:
    return Budget.objects.filter(Q(member=None) | Q(member=member_id), Q(repository=None) | Q(repository=repository_id))


@dataclass(frozen=True)
class Spender:
    member_id: str
    repository_id: str
    run_id: str  # the run whose budget it draws on, or empty outside a run

    @property
    def budgets(self) -> list[Budget]:
        return [each for each in _budgets(self.member_id, self.repository_id) if self.run_id or each.scope != Scope.RUN]

    def meters(self, version: Hashable = None) -> list[Meter]:
        return [meter_of(budget, self.run_id) for budget in self._remembered.under(version)]

    @cached_property
    def _remembered(self) -> Remembered[list[Budget]]:
        return Remembered(lambda: self.budgets)


class Exhausted(TooMany):
    def __init__(self, meter: Meter, least: Decimal) -> None:
        self.meter, self.least, budget = meter, least, meter.budget
        later = f", or once the {budget.period} is over (UTC)" if budget.period else ""
        super().__init__(
            "budget_exceeded",
            f"{name_of(budget)} has {dollars(max(meter.left, Decimal()))} of {dollars(Decimal(budget.limit))} left, "
            f"and the next model call needs {dollars(least)}. The run can go on once an admin raises it{later}.",
            budget_id=budget.id,
        )

    @transaction.atomic
    def raise_alert(self, member_id: str) -> None:
        """Once the transaction that was refused has been undone."""
        lock_books()
        alert(self.meter, 100, member_id)


class Crowded(Exception):
    """The money is there, but others have reserved it. Some may come back when they settle."""


def hold(spender: Spender, least: Decimal, most: Decimal, job: Job) -> Reservation | None:
    """Reserves `most`, or all that is unspent if that is less. None if no budget binds the spender.

    It is never cut down to fit beside other reservations, since a reply cut short for that would be money wasted.
    """
    if not (meters := spender.meters(lock_books())):
        return None
    if (tightest := min(meters, key=lambda meter: meter.left)).left < least:
        raise Exhausted(tightest, least)
    if not fits(amount := min(most, tightest.left), meters):
        raise Crowded
    for meter in meters:
        if meter.id is None:
            meter.save()
    reservation = Reservation(
        meter_ids=[meter.id for meter in meters],
        amount=plain(amount),
        member_id=spender.member_id,
        run_id=job.subject_id,
        job_id=job.id,
        fence=job.fence,
    )
    insert([reservation])
    return reservation


def require_room(spender: Spender, least: Decimal) -> None:
    for meter in spender.meters():
        if meter.left < least:
            raise Exhausted(meter, least)


@transaction.atomic(savepoint=False)
def settle(reservation: Reservation, cost: Decimal) -> bool:
    """Charges the periods in which it was reserved. False if it was settled before."""
    lock_books()
    if not _release(reservation.pk):
        return False
    for id, before, limit in filter(None, map(_reading.first, reservation.meter_ids if cost else [])):
        _charge(id, plain(spent := Decimal(before) + cost))
        if percent := crossed(Decimal(limit), Decimal(before), spent):
            alert(Meter.objects.get(pk=id), percent, reservation.member_id)
    return True


def forfeit(reservations: QuerySet[Reservation]) -> None:
    """Nobody knows what became of their calls, so each is charged in full."""
    with across_tenants():
        lost = list(reservations)
    for reservation in lost:
        with tenant_scope(reservation.tenant_id), transaction.atomic():
            if settle(reservation, Decimal(reservation.amount)):
                record("budget:forfeit", {"charged": reservation.amount}, actor=None, run_id=reservation.run_id or None)


def settle_orphans() -> None:
    """Those of workers that no longer hold their job."""
    try:
        if database_up.is_set():
            with across_tenants():
                holder = Job.objects.filter(pk=OuterRef("job_id"), fence=OuterRef("fence"))
                orphans = Reservation.objects.filter(~Exists(holder))
            forfeit(orphans)
    except Error as error:
        if not is_outage(error):
            raise
