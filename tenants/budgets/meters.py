"""What each budget has spent, a period or a run at a time. Whoever writes a meter first locks the books."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import FloatField, Func
from django.db.models.functions import Cast
from django.utils import timezone

from audit.models import Head
from tenants.alerts import raise_alert
from tenants.models import Budget, Meter, Reservation
from tenants.prepared import Prepared
from tenants.scoping import own_tenant

WARNING_SHARE = Decimal("0.8")
Scope, Period = Budget.Scope, Budget.Period

_head = Prepared(lambda: Head.objects.select_for_update().filter(pk=own_tenant()).values_list("last_outside_runs"))
_reserved = Prepared(lambda: Reservation.objects.values_list("meter_ids", "amount"))
_all_reserved = Prepared(lambda: Reservation.objects.values_list(Func(Cast("amount", FloatField()), function="SUM")))
_stored = Prepared(lambda id, window: Meter.objects.filter(budget=id, window=window).values_list("id", "spent"))


def lock_books() -> Hashable:
    """It is the audit chain's lock, so a step pays for its call in the transaction that records it.

    Returns the version of the tenant's budgets.
    """
    return _head.first()


def plain(amount: Decimal) -> str:
    return f"{amount.normalize():f}"


def dollars(amount: Decimal) -> str:
    """For a sentence. Most model calls cost less than a cent, and must not read as free."""
    whole, _, places = f"{amount:,.6f}".partition(".")
    return f"${whole}.{places.rstrip('0'):0<2}" if amount < 1 else f"${amount:,.2f}"


def period_of(budget: Budget) -> tuple[datetime, datetime] | None:
    """When the present one began and when it ends, in UTC."""
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    if budget.period == Period.DAY:
        return midnight, midnight + timedelta(days=1)
    if budget.period == Period.MONTH:
        return midnight.replace(day=1), (midnight.replace(day=1) + timedelta(days=31)).replace(day=1)
    return None


def window_of(budget: Budget, run_id: str = "") -> str:
    if budget.scope == Scope.RUN:
        return run_id
    return period[0].date().isoformat() if (period := period_of(budget)) else ""


def meter_of(budget: Budget, run_id: str) -> Meter:
    """One that has counted nothing yet is not saved."""
    id, spent = _stored.first(budget.id, window := window_of(budget, run_id)) or (None, "0")
    return Meter(id=id, budget=budget, window=window, spent=spent)


def meters_of(budgets: Iterable[Budget]) -> list[Meter]:
    """The same for many budgets, in order and in one query."""
    fresh = [Meter(budget=budget, window=window_of(budget)) for budget in budgets]
    rows = Meter.objects.filter(budget__in=[each.budget for each in fresh], window__in={each.window for each in fresh})
    stored = {(row.budget_id, row.window): row for row in rows}
    for meter in fresh:
        if row := stored.get((meter.budget_id, meter.window)):
            meter.id, meter.spent = row.id, row.spent
    return fresh


def reserved_by_meter() -> defaultdict[int, Decimal]:
    totals = defaultdict[int, Decimal](Decimal)
    for meter_ids, amount in _reserved():
        for id in meter_ids:
            totals[id] += Decimal(amount)
    return totals


def fits(amount: Decimal, meters: list[Meter]) -> bool:
    """Beside what others have reserved. Their rows, one for each call in flight, are read only near a limit."""
    [(roughly,)] = _all_reserved()
    if all(meter.left - amount >= 2 * Decimal(roughly or 0) for meter in meters):  # twice, since that sum is rounded
        return True
    reserved = reserved_by_meter()
    return all(meter.left - amount >= reserved[meter.id] for meter in meters)


def name_of(budget: Budget) -> str:
    """As the subject of a sentence."""
    kind = {"day": "daily budget", "month": "monthly budget", "": "budget"}[budget.period]
    if budget.scope == Scope.RUN:
        return "The budget for one run"
    if budget.member:
        return f"The {kind} of {budget.member.username}"
    return f"The {kind} of the repository {budget.repository.name}" if budget.repository else f"The tenant's {kind}"


def crossed(limit: Decimal, before: Decimal, spent: Decimal) -> int | None:
    """The percentage that calls for an alert."""
    return 100 if before < limit <= spent else 80 if before < limit * WARNING_SHARE <= spent else None


def alert(meter: Meter, percent: int, member_id: str | None) -> None:
    """Once for each meter, limit and level. `member_id` is whose run it is."""
    budget = meter.budget
    spent, limit = dollars(Decimal(meter.spent)), dollars(Decimal(budget.limit))
    state = "is used up" if percent == 100 else f"is {percent}% used"
    if Decimal(meter.spent) < Decimal(budget.limit) * WARNING_SHARE:  # one large call must not use up the real alert
        state = "could not pay for a model call"
    advice = "Runs that it cannot pay for stop until it is raised." if percent == 100 else "Runs stop at its limit."
    facts = {
        "budget_id": budget.id,
        "scope": budget.scope,
        "period": budget.period or None,
        "subject": budget.member.username if budget.member else budget.repository.name if budget.repository else None,
        "percent": percent,
        "limit": budget.limit,
        "spent": meter.spent,
        "run_id": meter.window if budget.scope == Scope.RUN else None,
    }
    raise_alert(
        "budget",
        f"{name_of(budget)} {state}. {spent} of {limit} is spent. {advice}",
        key=f"budget:{budget.id}:{meter.window}:{budget.limit}:{state}",
        member_id=member_id if budget.scope == Scope.RUN else budget.member_id,
        facts=facts,
    )
