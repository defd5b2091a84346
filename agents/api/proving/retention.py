"""Erasure, retention and legal holds. Owners decide, and those who may read the record can look."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.erasing.models import Erasure
from agents.erasing.orders import order_erasure
from agents.erasing.retention import set_retention
from agents.models import Session
from tenants import holds
from tenants.access import find, require
from tenants.api.base import FailureSerializer, Fields, OptionalText, TenantView, parse
from tenants.models import Hold, Member, Tenant
from tenants.problems import Invalid


class SubjectSerializer(Fields):
    id = serializers.CharField(read_only=True)
    member_id = OptionalText(max_length=64, default=None)
    session_id = OptionalText(max_length=64, default=None)
    created_at = serializers.DateTimeField(read_only=True)


class HoldSerializer(SubjectSerializer):
    reason = serializers.CharField(max_length=500, help_text="It stays on the record for good.")
    placed_by_id = serializers.CharField(read_only=True)


class ErasureSerializer(SubjectSerializer):
    reason = serializers.CharField(max_length=500, default="", allow_blank=True, help_text="It stays on the record.")
    ordered_by_id = serializers.CharField(read_only=True)
    status = serializers.ChoiceField(Erasure.Status.choices, read_only=True)
    problem = FailureSerializer(allow_null=True, read_only=True)
    sessions = serializers.IntegerField(read_only=True, help_text="Erased so far.")
    records = serializers.IntegerField(read_only=True)
    ended_at = serializers.DateTimeField(read_only=True, allow_null=True)


class RetentionSerializer(Fields):
    days = serializers.IntegerField(min_value=1, max_value=36_500, allow_null=True, help_text="Null is for ever.")


class RetentionView(TenantView):
    needs = "audit"
    ordering = "-created_at"

    def ordered(self, fields: type[Fields]) -> dict[str, Any]:
        require(self.member, "own")
        body = parse(fields, self.request.data)
        if body.get("member_id") and body.get("session_id"):
            raise Invalid("invalid_subject", "Name a member or a session, and not both.")
        if body.get("member_id"):
            find(Member.objects.all(), body["member_id"], "member")
        if body.get("session_id"):
            find(Session.objects.all(), body["session_id"], "session")
        return body


class Retention(RetentionView):
    @extend_schema(responses=RetentionSerializer)
    def get(self, request: Request) -> Response:
        return Response({"days": Tenant.objects.get(pk=self.member.tenant_id).retention_days})

    @extend_schema(request=RetentionSerializer, responses=RetentionSerializer)
    def put(self, request: Request) -> Response:
        """How long content is kept. What is older is erased within the hour, unless it is held."""
        set_retention(**(body := self.ordered(RetentionSerializer)), actor=self.member)
        return Response(body)


class HoldList(RetentionView):
    @extend_schema(responses=HoldSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(Hold.objects.all(), HoldSerializer)

    @extend_schema(request=HoldSerializer, responses={201: HoldSerializer})
    def post(self, request: Request) -> Response:
        """Holds a member's content, a session's or, with neither, all of it."""
        return Response(HoldSerializer(holds.place(**self.ordered(HoldSerializer), actor=self.member)).data, 201)


class HoldDetail(TenantView):
    needs = "own"

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        holds.release(find(Hold.objects.all(), id, "hold"), actor=self.member)
        return Response(status=204)


class ErasureList(RetentionView):
    @extend_schema(responses=ErasureSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(Erasure.objects.all(), ErasureSerializer)

    @extend_schema(request=ErasureSerializer, responses={201: ErasureSerializer})
    def post(self, request: Request) -> Response:
        """Erases a member's content or a session's, in a worker. It cannot be undone."""
        body = self.ordered(ErasureSerializer)
        if not (body["member_id"] or body["session_id"]):
            raise Invalid("invalid_subject", "Name the member or the session whose content is to be erased.")
        return Response(ErasureSerializer(order_erasure(**body, actor=self.member)).data, 201)


class ErasureDetail(RetentionView):
    @extend_schema(responses=ErasureSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(ErasureSerializer(find(Erasure.objects.all(), id, "erasure")).data)
