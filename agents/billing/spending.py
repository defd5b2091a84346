"""What model calls cost before a budget was set, so that it does not start from nothing."""

from collections import defaultdict
from decimal import Decimal

from agents.billing.models import ModelCall
from tenants.budgets.meters import Scope, period_of, window_of
from tenants.models import Budget


def spent_before(budget: Budget) -> dict[str, Decimal]:
    """By meter: so far in this period, or so far in each run that is going."""
    calls = ModelCall.objects.exclude(cost="")
    if budget.member_id:
        calls = calls.filter(run__session__member=budget.member_id)
    if budget.repository_id:
        calls = calls.filter(run__session__repository=budget.repository_id)
    if budget.scope == Scope.RUN:
        totals = defaultdict[str, Decimal](Decimal)
        for run_id, origin_id, cost in calls.filter(run__ended_at=None).values_list("run", "run__origin_id", "cost"):
            totals[origin_id or run_id] += Decimal(cost)
        return totals
    if period := period_of(budget):
        costs = calls.filter(time__gte=period[0]).values_list("cost", flat=True)
        return {window_of(budget): sum(map(Decimal, costs.iterator()), Decimal())}
    return {}
