from collections.abc import Iterable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import access_session
from agents.billing.models import ModelCall
from agents.billing.totals import Totals, totals_by
from agents.models import Run
from agents.runs import RUN_JOB
from tenants.access import find
from tenants.api.base import Fields, TenantView
from tenants.queue.jobs import place_of


class TokenCountsSerializer(Fields):
    input_tokens = serializers.IntegerField(help_text="Those not read from or written to a cache.")
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


COST = "In USD, of the calls that have a price. Null if nothing is known of it, which is not the same as free."


class FailureSerializer(Fields):
    code = serializers.CharField()
    detail = serializers.CharField()


class RunSerializer(Fields):
    id = serializers.CharField()
    session_id = serializers.CharField()
    change_id = serializers.CharField()
    status = serializers.ChoiceField(Run.Status.choices)
    queue_position = serializers.SerializerMethodField(help_text="From 1, while it waits for a worker.")
    error = FailureSerializer(allow_null=True)
    usage = TokenCountsSerializer(source="bill", help_text="Of all its model calls, failed and aborted ones too.")
    cost = serializers.CharField(source="bill.cost", allow_null=True, help_text=COST)
    estimated_calls = serializers.IntegerField(source="bill.estimated_calls")
    unpriced_calls = serializers.IntegerField(source="bill.unpriced_calls")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)

    def get_queue_position(self, run: Run) -> int | None:
        return None if run.ended_at else place_of(RUN_JOB, run.id)

    def to_representation(self, instance: Run) -> dict[str, Any]:
        if not hasattr(instance, "bill"):
            add_bills([instance])
        return super().to_representation(instance)


def add_bills(runs: Iterable[Run]) -> None:
    """In one query, for a list of runs that is about to be shown."""
    by_id = {run.id: run for run in runs}
    bills = dict(totals_by(ModelCall.objects.filter(run__in=by_id), "run"))
    for id, run in by_id.items():
        vars(run)["bill"] = bills.get((id,), Totals())


class RunDetail(TenantView):
    needs = "use"

    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, id: str) -> Response:
        run = find(Run.objects.all(), id, "run")
        access_session(self.member, run.session_id)
        return Response(RunSerializer(run).data)
