from collections import defaultdict
from collections.abc import Iterable
from typing import Any, cast

from django.db.models import Q
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import access_session
from agents.api.fields import Prose
from agents.billing.models import ModelCall
from agents.billing.totals import Totals, totals_by
from agents.models import Run
from agents.runs import RUN_JOB
from tenants.access import find
from tenants.api.base import FailureSerializer, Fields, TenantView
from tenants.queue.jobs import place_of, waiting
from tenants.scoping import across_tenants


class TokenCountsSerializer(Fields):
    input_tokens = serializers.IntegerField(help_text="Those not read from or written to a cache.")
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


COST = "In USD, of the calls that have a price. Null if nothing is known of it, which is not the same as free."


class GoalSerializer(Fields):
    text = Prose(max_length=10_000)
    checks = serializers.ListField(
        child=serializers.CharField(max_length=50), max_length=10, default=list, help_text="Commands that must pass."
    )
    rounds = serializers.IntegerField(min_value=1, max_value=10, default=3)


class GoalStandingSerializer(GoalSerializer):
    status = serializers.ChoiceField(["open", "met", "not_met"])
    last_round = serializers.DictField(allow_null=True, help_text="The evidence: its last `goal_round` event's data.")


class RunSerializer(Fields):
    id = serializers.CharField()
    session_id = serializers.CharField()
    change_id = serializers.CharField()
    status = serializers.ChoiceField(Run.Status.choices)
    waiting_for = serializers.SerializerMethodField(help_text="Why it is parked, if it is.")
    parent_run_id = serializers.CharField(source="parent_id", allow_null=True, help_text="If it is a subagent's.")
    goal = serializers.SerializerMethodField()
    queue_position = serializers.SerializerMethodField(help_text="From 1, while it waits for a worker.")
    error = FailureSerializer(allow_null=True)
    usage = TokenCountsSerializer(
        source="bill", help_text="Of all its model calls: failed, aborted and subagents' too."
    )
    cost = serializers.CharField(source="bill.cost", allow_null=True, help_text=COST)
    estimated_calls = serializers.IntegerField(source="bill.estimated_calls")
    unpriced_calls = serializers.IntegerField(source="bill.unpriced_calls")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(serializers.ChoiceField(Run.Wait.choices, allow_null=True))
    def get_waiting_for(self, run: Run) -> str | None:
        return run.parked_on or None

    @extend_schema_field(GoalStandingSerializer(allow_null=True))
    def get_goal(self, run: Run) -> dict[str, Any] | None:
        status = "open" if run.ended_at is None else "met" if run.status == Run.Status.SUCCEEDED else "not_met"
        return run.goal and {**run.goal, "status": status}

    def get_queue_position(self, run: Run) -> int | None:
        if "places" in self.context:
            return cast(int | None, self.context["places"].get(run.id))
        return None if run.ended_at else place_of(RUN_JOB, run.id)

    def to_representation(self, instance: Run) -> dict[str, Any]:
        if not hasattr(instance, "bill"):
            add_bills([instance])
        return super().to_representation(instance)


def add_bills(runs: Iterable[Run]) -> None:
    """In one query, for a list of runs that is about to be shown."""
    by_id = {run.id: run for run in runs}
    family = Run.objects.filter(Q(pk__in=by_id) | Q(parent__in=by_id)).values("id")
    bills = defaultdict[str, Totals](Totals)
    for ids, totals in totals_by(ModelCall.objects.filter(run__in=family), "run", "run__parent"):
        for id in ids:
            bills[id] += totals
    for id, run in by_id.items():
        vars(run)["bill"] = bills[id]


def places_of(runs: Iterable[Run]) -> dict[str, int]:
    """By id, for a list of runs: the place in the queue of each that waits there."""
    own = waiting().filter(kind=RUN_JOB, subject_id__in=[run.id for run in runs if not run.ended_at])
    if not (turns := dict(own.values_list("subject_id", "turn"))):
        return {}
    with across_tenants():
        line = waiting().filter(turn__lte=max(turns.values())).values_list("kind", "subject_id")
        return {id: place for place, (kind, id) in enumerate(line, 1) if kind == RUN_JOB and id in turns}


class RunDetail(TenantView):
    needs = "use"

    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, id: str) -> Response:
        run = find(Run.objects.all(), id, "run")
        access_session(self.member, run.session_id)
        return Response(RunSerializer(run).data)
