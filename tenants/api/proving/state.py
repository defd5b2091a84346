"""How the record stands, and its verification."""

from typing import Literal

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from audit import tree
from audit.reading import head_of
from tenants.api.base import Fields, TenantView
from tenants.api.proving.webhook import CheckpointHookSerializer
from tenants.models import CheckpointHook, Verification
from tenants.proving import keys, verifying


class VerdictSerializer(Fields):
    ok = serializers.BooleanField()
    records = serializers.IntegerField(help_text="How many records were found whole.")
    first_bad_seq = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField(allow_null=True)


class VerificationSerializer(Fields):
    id = serializers.CharField()
    status = serializers.SerializerMethodField()
    member_id = serializers.CharField(allow_null=True, help_text="Null if the schedule started it.")
    records = serializers.IntegerField(help_text="When it started.")
    checked = serializers.IntegerField()
    first_bad_seq = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField()
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)

    def get_status(self, verification: Verification) -> Literal["running", "whole", "broken"]:
        return "running" if verification.ended_at is None else "broken" if verification.reason else "whole"


class SignedTreeSerializer(Fields):
    size = serializers.IntegerField()
    time = serializers.DateTimeField()
    note = serializers.CharField()


class AuditStatusSerializer(Fields):
    records = serializers.IntegerField()
    verifier = serializers.CharField(help_text="The key that signs now.")
    last_checkpoint = SignedTreeSerializer(allow_null=True)
    verification = VerificationSerializer(allow_null=True, help_text="The last one.")
    webhook = CheckpointHookSerializer(allow_null=True)


class Status(TenantView):
    needs = "audit"

    @extend_schema(responses=AuditStatusSerializer)
    def get(self, request: Request) -> Response:
        status = {
            "verifier": str(keys.signer().key),
            "last_checkpoint": tree.checkpoints_of(self.member.tenant_id).first(),
            "verification": Verification.objects.first(),
            "webhook": CheckpointHook.objects.first(),
            "records": head_of(self.member.tenant_id).seq,
        }
        return Response(AuditStatusSerializer(status).data)


class Verify(TenantView):
    needs = "audit"

    @extend_schema(responses=VerdictSerializer)
    def get(self, request: Request) -> Response:
        """Walks the chain, the tree and the checkpoints, and names the first record that does not hold."""
        verdict = verifying.verify()
        fault = verdict.fault
        found = {"first_bad_seq": fault and fault.seq, "reason": fault and str(fault)}
        return Response({"ok": fault is None, "records": verdict.records, **found})


class Verifications(TenantView):
    needs = "audit"

    @extend_schema(request=None, responses={202: VerificationSerializer})
    def post(self, request: Request) -> Response:
        """The same in a worker, for a long record. `GET /api/audit/status` shows its progress."""
        return Response(VerificationSerializer(verifying.start(actor=self.member)).data, 202)
