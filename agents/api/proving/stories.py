from typing import get_args

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.runs import COST, TokenCountsSerializer
from agents.provenance.bundles import write_bundle
from agents.provenance.stories import open_story
from audit.api import AuditRecordSerializer, RecordedTime
from changes.recorded import Omission
from tenants.api.base import FailureSerializer, Fields, TenantView
from tenants.api.downloads import JSON_LINES, attachment


class RecordedDiffSerializer(Fields):
    path = serializers.CharField()
    old_path = serializers.CharField()
    kind = serializers.ChoiceField(["add", "delete", "edit"])
    old_mode = serializers.CharField()
    new_mode = serializers.CharField()
    patch = serializers.CharField()
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    omitted = serializers.ChoiceField(
        get_args(Omission),
        allow_null=True,
        help_text="Why there is no patch. `hidden`: by a path rule. `altered`: the content does not match its record.",
    )


class StorySerializer(Fields):
    run_id = serializers.CharField()
    session_id = serializers.CharField(allow_null=True, help_text="Null once the session is deleted.")
    member_id = serializers.CharField(source="opening.actor")
    repo_id = serializers.CharField(source="asked.repo_id", allow_null=True)
    prompt = serializers.CharField(source="asked.prompt", help_text="Empty if the run only compacted.")
    erased = serializers.BooleanField(help_text="Then its records show only when they were written, and by whom.")
    status = serializers.ChoiceField(["running", "succeeded", "failed", "stopped"], allow_null=True)
    error = FailureSerializer(allow_null=True)
    started_at = RecordedTime(source="opening.time")
    ended_at = RecordedTime(source="ending.time", allow_null=True)
    steps = AuditRecordSerializer(many=True, help_text="Steers, tool calls, denials and failures, in order.")
    files_read = serializers.ListField(child=serializers.CharField())
    files = RecordedDiffSerializer(many=True, help_text="What the run staged.")
    models = serializers.ListField(child=serializers.CharField())
    scripted = serializers.BooleanField()
    model_calls = serializers.IntegerField(source="bill.calls", help_text="Failed and aborted ones too.")
    usage = TokenCountsSerializer(source="bill")
    cost = serializers.CharField(source="bill.cost", allow_null=True, help_text=COST)
    estimated_calls = serializers.IntegerField(source="bill.estimated_calls")
    unpriced_calls = serializers.IntegerField(source="bill.unpriced_calls")
    signings = AuditRecordSerializer(
        many=True, help_text="The session's later decisions, commits and reverts on the files that the run edited."
    )


class RunStory(TenantView):
    needs = "audit"

    @extend_schema(responses=StorySerializer)
    def get(self, request: Request, id: str) -> Response:
        """A run as one story, from proved records. Opening another member's is recorded."""
        return Response(StorySerializer(open_story(id, reader=self.member)).data)


class RunBundle(TenantView):
    needs = "audit"

    @extend_schema(responses={(200, "application/jsonl"): str})
    def get(self, request: Request, id: str) -> HttpResponse:
        """A run's records, and the later ones on its change, with their proofs. For `audit verify --file`."""
        bundle = write_bundle(id, reader=self.member)
        return HttpResponse(bundle, content_type=JSON_LINES, headers=attachment(f"run-{id}.bundle.jsonl"))
