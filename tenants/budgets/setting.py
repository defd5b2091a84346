"""Sets, changes and removes budgets."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from django.db import transaction

from tenants import caps
from tenants.access import find
from tenants.budgets.meters import Scope, alert, crossed, lock_books, meters_of, plain
from tenants.models import Budget, Member, Meter, Tenant
from tenants.recording import record
from tenants.scoping import own_tenant


def set_budget(
    budget: Budget, limit: Decimal, spent_before: Callable[[Budget], Mapping[str, Decimal]], *, actor: Member
) -> Budget:
    """One with the same scope, subject and period gets the new limit. `spent_before` opens a new one's meters."""
    twins = Budget.objects.filter(
        scope=budget.scope, period=budget.period, member=budget.member_id, repository=budget.repository_id
    )
    opening = {} if twins.exists() else spent_before(budget)  # slow, so before the lock
    with transaction.atomic():
        _lock()
        if twin := twins.first():
            return change_limit(twin.id, limit, actor=actor)
        budget.limit = plain(limit)
        budget.save()
        Meter.objects.bulk_create(Meter(budget=budget, window=key, spent=plain(sum)) for key, sum in opening.items())
        Tenant.objects.filter(pk=budget.tenant_id).update(budgeted=True)
        record("budget:create", _describe(budget), actor=actor)
        caps.BUDGETS.check(Budget.objects.count())
        _alert_if_near(budget)
    return budget


@transaction.atomic
def change_limit(budget_id: str, limit: Decimal, *, actor: Member) -> Budget:
    _lock()
    budget = find(Budget.objects.all(), budget_id, "budget")
    previous, budget.limit = budget.limit, plain(limit)
    budget.save(update_fields=["limit"])
    record("budget:update", {**_describe(budget), "previous_limit": previous}, actor=actor)
    _alert_if_near(budget)
    return budget


@transaction.atomic
def remove_budget(budget_id: str, *, actor: Member) -> None:
    _lock()
    budget = find(Budget.objects.all(), budget_id, "budget")
    detail = _describe(budget)
    budget.delete()
    Tenant.objects.filter(pk=budget.tenant_id).update(budgeted=Budget.objects.exists())
    record("budget:delete", detail, actor=actor)


def _lock() -> None:
    """The tenant's row comes before the audit chain."""
    Tenant.objects.select_for_update(no_key=True).get(pk=own_tenant())
    lock_books()


def _alert_if_near(budget: Budget) -> None:
    if budget.scope != Scope.RUN:
        meter = meters_of([budget])[0]
        if percent := crossed(Decimal(budget.limit), Decimal(), Decimal(meter.spent)):
            alert(meter, percent, None)


def _describe(budget: Budget) -> dict[str, Any]:
    subject = {"member_id": budget.member_id, "repo_id": budget.repository_id}
    return {
        "budget_id": budget.id,
        "scope": budget.scope,
        "period": budget.period or None,
        "limit": budget.limit,
        **subject,
    }
