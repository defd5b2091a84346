"""Reserves money before it is spent, and settles afterwards. Spent plus reserved never passes a limit.

Each function is a transaction of its own, and is called with no other lock held.
"""

from dataclasses import dataclass
from decimal import Decimal

from django.db import Error, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from tenants.budgets.meters import (
    Scope,
    alert,
    alert_if_crossed,
    dollars,
    lock_books,
    meters_of,
    name_of,
    plain,
    reserved_by_meter,
)
from tenants.models import Budget, Job, Meter, Reservation
from tenants.outages import database_up, is_outage
from tenants.problems import TooMany
from tenants.recording import record
from tenants.scoping import across_tenants, tenant_scope


@dataclass(frozen=True)
class Spender:
    member_id: str
    repository_id: str
    run_id: str  # the run whose budget it draws on, or empty outside a run

    @property
    def budgets(self) -> QuerySet[Budget]:
        own = Q(member=None) | Q(member=self.member_id), Q(repository=None) | Q(repository=self.repository_id)
        budgets = Budget.objects.filter(*own)
        return budgets if self.run_id else budgets.exclude(scope=Scope.RUN)


class Exhausted(TooMany):
    def __init__(self, meter: Meter, least: Decimal) -> None:
        budget = meter.budget
        later = f", or once the {budget.period} is over (UTC)" if budget.period else ""
        super().__init__(
            "budget_exceeded",
            f"{name_of(budget)} has {dollars(max(meter.left, Decimal()))} of {dollars(Decimal(budget.limit))} left, "
            f"and the next model call needs {dollars(least)}. The run can go on once an admin raises it{later}.",
            budget_id=budget.id,
        )


class Crowded(Exception):
    """The money is there, but others have reserved it. Some may come back when they settle."""


def reserve(spender: Spender, least: Decimal, most: Decimal, job: Job) -> Reservation | None:
    """Reserves `most`, or all that is unspent if that is less. None if no budget binds the spender.

    It is never cut down to fit beside other reservations, since a reply cut short for that would be money wasted.
    """
    with transaction.atomic():
        lock_books()
        if not (meters := meters_of(spender.budgets, spender.run_id)):
            return None
        tightest = min(meters, key=lambda meter: meter.left)
        if tightest.left >= least:
            return _hold(meters, min(most, tightest.left), spender, job)
        alert(tightest, 100, spender.member_id)
    raise Exhausted(tightest, least)


def _hold(meters: list[Meter], amount: Decimal, spender: Spender, job: Job) -> Reservation:
    reserved = reserved_by_meter()
    if any(meter.left - reserved[meter.id] < amount for meter in meters):
        raise Crowded
    for meter in meters:
        if meter.id is None:
            meter.save()
    return Reservation.objects.create(
        meter_ids=[meter.id for meter in meters],
        amount=plain(amount),
        member_id=spender.member_id,
        run_id=job.subject_id,
        job_id=job.id,
        fence=job.fence,
    )


def require_room(spender: Spender, least: Decimal) -> None:
    for meter in meters_of(spender.budgets, spender.run_id):
        if meter.left < least:
            raise Exhausted(meter, least)


@transaction.atomic
def settle(reservation: Reservation, cost: Decimal) -> bool:
    """Charges the periods in which it was reserved. False if it was settled before."""
    lock_books()
    if not Reservation.objects.filter(pk=reservation.pk).delete()[0]:
        return False
    for meter in Meter.objects.filter(pk__in=reservation.meter_ids if cost else []).select_related("budget"):
        before = Decimal(meter.spent)
        meter.spent = plain(before + cost)
        meter.save(update_fields=["spent"])
        alert_if_crossed(meter, before, reservation.member_id)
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
