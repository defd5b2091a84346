"""What model calls cost before a budget was set, so that it does not start from nothing."""

from collections import defaultdict
from decimal import Decimal

from agents.billing.models import ModelCall
from agents.billing.totals import total_of, totals_by
from tenants.budgets.meters import Scope, period_of, window_of
from tenants.models import Budget


def spent_before(budget: Budget) -> dict[str, Decimal]:
    """By meter: so far in this period, or so far in each run that is going."""
    calls = ModelCall.objects.all()
    if budget.member_id:
        calls = calls.filter(member_id=budget.member_id)
    if budget.repository_id:
        calls = calls.filter(repo_id=budget.repository_id)
    if budget.scope == Scope.RUN:
        spent = defaultdict[str, Decimal](Decimal)
        going = calls.filter(run__isnull=False, run__ended_at=None)
        for (run_id, origin_id), totals in totals_by(going, "run", "run__origin_id"):
            spent[origin_id or run_id] += totals.priced
        return spent
    if period := period_of(budget):
        return {window_of(budget): total_of(calls.filter(time__gte=period[0])).priced}
    return {}
