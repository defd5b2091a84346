"""The inbox of approvals, and answering one."""

import json
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.access import is_guest, open_transcript
from agents.policy import deciding
from agents.policy.models import Approval, Approver
from agents.tools.executing import RunCommand
from tenants.access import find, may
from tenants.api.base import Fields, TenantView, parse
from tenants.problems import Forbidden
from tenants.vault import tenant_redactor

Status = Approval.Status
_RELATED = ("session__repository", "session__member", "decided_by")


class ApprovalSummarySerializer(Fields):
    id = serializers.CharField()
    session_id = serializers.CharField()
    run_id = serializers.CharField()
    repo_id = serializers.CharField(source="session.repository_id")
    repo_name = serializers.CharField(source="session.repository.name")
    member_id = serializers.CharField(source="session.member_id")
    member_name = serializers.CharField(source="session.member.username")
    tool = serializers.CharField()
    reason = serializers.CharField(help_text="What the rules that ask give as their reason.")
    approver = serializers.ChoiceField(Approver.choices)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()


class ApprovalSerializer(ApprovalSummarySerializer):
    status = serializers.ChoiceField(Status.choices)
    args = serializers.SerializerMethodField(help_text="Whole, as they were asked about.")
    edited_args = serializers.SerializerMethodField()
    command = serializers.SerializerMethodField(help_text="What a named command stands for, before `args`.")
    can_answer = serializers.SerializerMethodField()
    scope = serializers.ChoiceField(Approval.Scope.choices)
    comment = serializers.CharField()
    decided_by_id = serializers.CharField(allow_null=True)
    decided_by_name = serializers.CharField(source="decided_by.username", allow_null=True)
    decided_at = serializers.DateTimeField(allow_null=True)

    def get_args(self, approval: Approval) -> dict[str, Any]:
        return dict(self._shown(approval, approval.arguments))

    @extend_schema_field(serializers.DictField(allow_null=True))
    def get_edited_args(self, approval: Approval) -> Any:
        return self._shown(approval, approval.edited_arguments or "null")

    @extend_schema_field(serializers.ListField(child=serializers.CharField(), allow_null=True))
    def get_command(self, approval: Approval) -> Any:
        named = approval.tool == RunCommand.tool_name
        return approval.session.repository.commands.get(self.get_args(approval).get("name")) if named else None

    def get_can_answer(self, approval: Approval) -> bool:
        return approval.status == Status.WAITING and not deciding.refusal_to_answer(self.context["member"], approval)

    def _shown(self, approval: Approval, arguments: str) -> Any:
        """An auditor answers nothing, so gets them masked as the record is."""
        member, value = self.context["member"], json.loads(arguments)
        exact = approval.session.member_id == member.id or may(member, "administer")
        return value if exact else tenant_redactor().value(value)


class ApprovalAnswerSerializer(Fields):
    decision = serializers.ChoiceField([Status.APPROVED.value, Status.DENIED.value])
    scope = serializers.ChoiceField(Approval.Scope.choices, default=Approval.Scope.ONCE)
    args = serializers.DictField(default=None, allow_null=True, help_text="To make the call with these instead.")
    comment = serializers.CharField(max_length=4000, allow_blank=True, default="", help_text="The model is told it.")


def _approvals() -> QuerySet[Approval]:
    return Approval.objects.filter(session__deleted=False).select_related(*_RELATED)


class ApprovalView(TenantView):
    needs = "use"

    def show(self, approval: Approval) -> Response:
        return Response(ApprovalSerializer(approval, context={"member": self.member}).data)


class ApprovalList(ApprovalView):
    @extend_schema(responses=ApprovalSummarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those that wait for you, oldest first."""
        return self.page(deciding.waiting_for(self.member).select_related(*_RELATED), ApprovalSummarySerializer)


class ApprovalDetail(ApprovalView):
    @extend_schema(responses=ApprovalSerializer)
    def get(self, request: Request, id: str) -> Response:
        """The exact call. It is part of its session, and opens to those to whom that does."""
        approval = find(_approvals(), id, "approval")
        open_transcript(self.member, approval.session_id)
        if is_guest(self.member, approval.session):
            raise Forbidden("not_an_approver", "A guest sees a call only as the conversation shows it.")
        return self.show(approval)


class ApprovalDecision(ApprovalView):
    @extend_schema(request=ApprovalAnswerSerializer, responses=ApprovalSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Answers it, and the run goes on. Edited arguments that the guard denies are refused. Closed: 409."""
        approval, body = find(_approvals(), id, "approval"), parse(ApprovalAnswerSerializer, request.data)
        deciding.decide(approval, **body, actor=self.member)
        return self.show(approval)
