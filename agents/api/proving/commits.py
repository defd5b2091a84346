"""From a commit to its receipt, its people and its prompts."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.provenance.commits import describe, find_receipt
from audit.api import AuditRecordSerializer, RecordedTime
from changes import receipts
from changes.api.browsing import PathQuerySerializer
from changes.models import Receipt
from tenants.api.base import FailureSerializer, Fields, TenantView, parse, public_url
from tenants.api.downloads import JSON_LINES, attachment
from tenants.models import Level


class ReceiptSerializer(Fields):
    status = serializers.ChoiceField(
        Receipt.Status.choices,
        help_text="`pushed`: it is in `refs/notes/countersign`. `pending`: a worker tries again. "
        "`refused`: it can only be downloaded.",
    )
    problem = FailureSerializer(allow_null=True, help_text="Why it is not pushed.")
    url = serializers.SerializerMethodField(help_text="Where to download it.")

    def get_url(self, receipt: Receipt) -> str:
        return public_url(self.context["request"], f"/api/commits/{receipt.commit}/receipt")


class CreditedSerializer(Fields):
    id = serializers.CharField()
    username = serializers.CharField()


class RunBehindSerializer(Fields):
    id = serializers.CharField()
    time = RecordedTime(allow_null=True)
    session_id = serializers.CharField(allow_null=True, help_text="If you can open it.")
    prompt = serializers.CharField(allow_null=True)
    steers = serializers.ListField(child=serializers.CharField())
    withheld = serializers.ChoiceField(["private", "erased"], allow_null=True, help_text="Why there is no prompt.")
    edited = serializers.BooleanField(allow_null=True, help_text="Whether it edited the `path` that you named.")


class ProvenanceSerializer(Fields):
    commit = serializers.CharField()
    parent = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    diff_hash = serializers.CharField()
    repo_id = serializers.CharField()
    change_id = serializers.CharField()
    reverts = serializers.BooleanField(help_text="It undoes that change.")
    time = RecordedTime()
    committer = CreditedSerializer()
    requester = CreditedSerializer()
    reviewers = CreditedSerializer(many=True)
    runs = RunBehindSerializer(many=True)
    receipt = ReceiptSerializer()


class CommitStorySerializer(ProvenanceSerializer):
    records = AuditRecordSerializer(many=True, help_text="Those that its receipt binds, with their details.")
    checkpoint = serializers.CharField(help_text="Under which the receipt has just been verified.")


class Provenance(TenantView):
    needs = "use"

    @extend_schema(parameters=[PathQuerySerializer], responses=ProvenanceSerializer)
    def get(self, request: Request, id: str) -> Response:
        """Who asked for a commit, who reviewed it, and its runs. A prompt shows if you may open its session."""
        path = parse(PathQuerySerializer, request.query_params)["path"]
        told = describe(find_receipt(self.member, id), self.member, path)
        return Response(ProvenanceSerializer(told, context={"request": request}).data)


class CommitReceipt(TenantView):
    needs = "use"

    @extend_schema(responses={(200, "application/jsonl"): str})
    def get(self, request: Request, id: str) -> HttpResponse:
        """The same bytes as its note, for `countersign verify-commit --receipt`."""
        receipt = find_receipt(self.member, id)
        name = f"{receipt.commit}.receipt.jsonl"
        return HttpResponse(receipts.text_of(receipt), content_type=JSON_LINES, headers=attachment(name))

    @extend_schema(request=None, responses=ReceiptSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Pushes it again, for a host that has refused or lost it."""
        receipt = receipts.publish(find_receipt(self.member, id, Level.COMMIT), actor=self.member)
        return Response(ReceiptSerializer(receipt, context={"request": request}).data)


class CommitStory(TenantView):
    needs = "audit"

    @extend_schema(responses=CommitStorySerializer)
    def get(self, request: Request, id: str) -> Response:
        """A commit's whole story, from proved records. Opening it is recorded."""
        receipts.text_of(receipt := find_receipt(self.member, id))
        told = {**describe(receipt, self.member, recorded=True), "checkpoint": receipt.checkpoint}
        return Response(CommitStorySerializer(told, context={"request": request}).data)
