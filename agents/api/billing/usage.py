from typing import Any

from django.http import StreamingHttpResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from agents.api.billing.queries import UsageFilterSerializer, UsageGroupingSerializer, chosen_calls
from agents.api.runs import COST, TokenCountsSerializer
from agents.billing.exporting import calls_csv, groups_csv
from agents.billing.models import ModelCall
from agents.billing.reports import CALL_COLUMNS, call_rows, group_rows, groups_of
from agents.billing.totals import Totals, total_of
from tenants.api.base import Fields, ListPage, TenantView, parse
from tenants.api.downloads import CSV, download
from tenants.recording import record


class UsageTotalsSerializer(TokenCountsSerializer):
    cost = serializers.CharField(allow_null=True, help_text=COST)
    estimated_cost = serializers.CharField(allow_null=True, help_text="The part of `cost` that no endpoint reported.")
    cache_hit_rate = serializers.FloatField(allow_null=True, help_text="The share of all input read from a cache.")
    calls = serializers.IntegerField(help_text="All, whatever became of them.")
    failed_calls = serializers.IntegerField()
    aborted_calls = serializers.IntegerField()
    estimated_calls = serializers.IntegerField()
    unpriced_calls = serializers.IntegerField(help_text="Their tokens are counted, and their cost is not.")


class UsageSubjectSerializer(Fields):
    """An id is null for calls that had no such thing, as a connection test has no repository."""

    session_id = serializers.CharField(required=False, allow_null=True)
    session_name = serializers.CharField(required=False, allow_null=True, help_text="Its title, if you may see it.")
    session_deleted = serializers.BooleanField(required=False)
    member_id = serializers.CharField(required=False, allow_null=True)
    member_name = serializers.CharField(required=False, allow_null=True)
    member_deleted = serializers.BooleanField(required=False)
    repo_id = serializers.CharField(required=False, allow_null=True)
    repo_name = serializers.CharField(required=False, allow_null=True)
    repo_deleted = serializers.BooleanField(required=False)
    model_id = serializers.CharField(required=False)
    model_name = serializers.CharField(required=False, allow_null=True)
    model_deleted = serializers.BooleanField(required=False)
    model = serializers.CharField(required=False, help_text="As the vendor names it.")


class UsageRowSerializer(UsageSubjectSerializer, UsageTotalsSerializer):
    day = serializers.DateField(required=False)


@extend_schema_serializer(many=False)
class UsagePageSerializer(ListPage):
    results = UsageRowSerializer(many=True)
    total = UsageTotalsSerializer(help_text="Of all pages.")


class UsageQuerySerializer(UsageGroupingSerializer):
    limit = serializers.IntegerField(min_value=1, default=200, help_text="No more than 1,000 are given.")
    cursor = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class ModelCallSerializer(UsageSubjectSerializer, TokenCountsSerializer):
    time = serializers.DateTimeField()
    run_id = serializers.CharField(allow_null=True)
    purpose = serializers.ChoiceField(ModelCall.Purpose.choices)
    outcome = serializers.ChoiceField(ModelCall.Outcome.choices)
    error_code = serializers.CharField(allow_null=True)
    iteration = serializers.IntegerField()
    cost = serializers.CharField(allow_null=True, help_text="In USD. Null if the model had no prices.")
    estimated = serializers.BooleanField(help_text="The endpoint did not report all of these counts.")
    prices = serializers.DictField(
        child=serializers.CharField(), allow_null=True, help_text="Those in force then, in USD a million tokens."
    )
    milliseconds = serializers.IntegerField()


class Usage(TenantView):
    needs = "use"

    @extend_schema(parameters=[UsageQuerySerializer], responses=UsagePageSerializer)
    def get(self, request: Request) -> Response:
        """Tokens and cost: by day in order, by anything else the dearest first, or with no `group_by` in one row.

        Owners, admins and auditors get everyone's, and others their own.
        """
        query = parse(UsageQuerySerializer, request.query_params.dict())
        calls, group_by = chosen_calls(self.member, query), query.get("group_by")
        start, size = query["cursor"], min(query["limit"], 1000)
        groups = groups_of(calls, group_by, query["time_zone"], slice(start, start + size + 1))
        more = len(groups) > size
        total = total_of(calls) if start or more else sum((totals for _, totals in groups), Totals())
        figures, rows = UsageTotalsSerializer().to_representation, group_rows(groups[:size], group_by, self.member)
        for row in rows:
            row |= figures(row.pop("totals"))
        next = replace_query_param(request.build_absolute_uri(), "cursor", start + size) if more else None
        return Response({"results": rows, "next": next, "total": figures(total)})


class UsageCalls(TenantView):
    needs = "use"
    ordering = "-time"

    @extend_schema(parameters=[UsageFilterSerializer], responses=ModelCallSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Single model calls, the latest first."""
        calls = chosen_calls(self.member, parse(UsageFilterSerializer, request.query_params.dict()))
        page: Any = self.paginate_queryset(calls.values(*CALL_COLUMNS))
        return self.get_paginated_response(call_rows(page, self.member))


class UsageExport(TenantView):
    needs = "use"

    @extend_schema(parameters=[UsageGroupingSerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request) -> StreamingHttpResponse:
        """As CSV: a row for each group or, with no `group_by`, for each call. Exporting is recorded."""
        query, member = parse(UsageGroupingSerializer, request.query_params.dict()), self.member
        calls, group_by, zone = chosen_calls(member, query), query.get("group_by"), query["time_zone"]
        name = f"usage-by-{group_by or 'call'}-{timezone.now().astimezone(zone).date()}.csv"
        record("usage:export", {"name": name, **{key: str(value) for key, value in query.items()}}, actor=member)
        pieces = groups_csv(calls, group_by, zone, member) if group_by else calls_csv(calls, zone, member)
        return download(pieces, name, CSV)
