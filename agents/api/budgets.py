from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.billing.spending import spent_before
from tenants.access import active_members, find, may, usable_repositories
from tenants.api.base import Fields, TenantView, parse
from tenants.budgets.meters import Period, Scope, meters_of, period_of, plain, reserved_by_meter
from tenants.budgets.setting import change_limit, remove_budget, set_budget
from tenants.models import Budget, Repository

_SUBJECTS = {"tenant": set(), "member": {"member_id"}, "repo": {"repo_id"}}


class BudgetLimitSerializer(Fields):
    limit = serializers.DecimalField(24, 15, min_value=Decimal(), normalize_output=True, help_text="In USD.")


class NewBudgetSerializer(BudgetLimitSerializer):
    scope = serializers.ChoiceField(Scope.choices, help_text="`run` gives each run this much.")
    period = serializers.ChoiceField(
        Period.choices, default=None, allow_null=True, help_text="In UTC. With none it never renews, nor does a run's."
    )
    member_id = serializers.CharField(default=None, allow_null=True, help_text="Also narrows `run` to their runs.")
    repo_id = serializers.CharField(default=None, allow_null=True, help_text="Also narrows `run` to its runs.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name for name in ("member_id", "repo_id") if attrs[name]}
        if (wanted := _SUBJECTS.get(attrs["scope"], given)) != given:
            takes = f"{next(iter(wanted))}, and no other id" if wanted else "neither member_id nor repo_id"
            raise serializers.ValidationError(f"The scope {attrs['scope']} takes {takes}.")
        return attrs


class BudgetSerializer(Fields):
    id = serializers.CharField()
    scope = serializers.ChoiceField(Scope.choices)
    period = serializers.ChoiceField(Period.choices, allow_null=True)
    member_id = serializers.CharField(allow_null=True)
    repo_id = serializers.CharField(source="repository_id", allow_null=True)
    limit = serializers.CharField()
    spent = serializers.CharField(allow_null=True, help_text="In this period. Null for `run`.")
    reserved = serializers.CharField(allow_null=True, help_text="For model calls in flight. Null for `run`.")
    renews_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


def _shown(budgets: Sequence[Budget]) -> list[dict[str, Any]]:
    reserved, rows = reserved_by_meter(), list[dict[str, Any]]()
    for meter in meters_of(budgets):
        budget, period = meter.budget, period_of(meter.budget)
        standing = {"spent": meter.spent, "reserved": plain(reserved[meter.id])}
        timing = {"period": budget.period or None, "renews_at": period[1] if period else None}
        amounts = dict.fromkeys(standing) if budget.scope == Scope.RUN else standing
        rows.append(BudgetSerializer({**vars(budget), **timing, **amounts}).data)
    return rows


class BudgetView(TenantView):
    needs = "use"
    needs_to_write = "administer"

    def visible(self) -> QuerySet[Budget]:
        budgets, member = Budget.objects.exclude(member__removed=True), self.member
        if may(member, "audit"):
            return budgets
        on_theirs = Q(repository=None) | Q(repository__in=usable_repositories(member))
        return budgets.filter(Q(member=None) | Q(member=member), on_theirs)


class BudgetList(BudgetView):
    @extend_schema(responses=BudgetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Owners, admins and auditors get all, and others those that bind them."""
        return self.get_paginated_response(_shown(self.paginate_queryset(self.visible()) or []))

    @extend_schema(request=NewBudgetSerializer, responses={201: BudgetSerializer})
    def post(self, request: Request) -> Response:
        """Sets a budget. If one has this scope, subject and period already, it gets the new limit."""
        body = parse(NewBudgetSerializer, request.data)
        budget = Budget(
            scope=body["scope"],
            period="" if body["scope"] == Scope.RUN else body["period"] or "",
            member=body["member_id"] and find(active_members(), body["member_id"], "member"),
            repository=body["repo_id"] and find(Repository.objects.all(), body["repo_id"], "repository"),
        )
        return Response(_shown([set_budget(budget, body["limit"], spent_before, actor=self.member)])[0], 201)


class BudgetDetail(BudgetView):
    @extend_schema(responses=BudgetSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(_shown([find(self.visible(), id, "budget")])[0])

    @extend_schema(request=BudgetLimitSerializer, responses=BudgetSerializer)
    def patch(self, request: Request, id: str) -> Response:
        limit = parse(BudgetLimitSerializer, request.data)["limit"]
        return Response(_shown([change_limit(id, limit, actor=self.member)])[0])

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        remove_budget(id, actor=self.member)
        return Response(status=204)
