"""The matrix, the rules, and trying them on a sample call."""

import json
from typing import Any, get_args

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.engine.conditions import MATCHES
from agents.engine.guard import Capability
from agents.engine.messages import ToolCall
from agents.engine.policy import Policy
from agents.mcp.tools import McpCall
from agents.policy import editing, store
from agents.policy.deciding import LONGEST_VALUE
from agents.policy.judging import describe, joined
from agents.policy.models import Approver, Effect, PolicySettings, ToolRule
from agents.tools import catalog
from agents.tools.base import Tool
from tenants.access import access_repository, find, require
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level, Role

DRAFT = "draft"
LONGEST_WAIT = 30 * 24 * 3600


def _matrix(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=serializers.DictField(child=serializers.ChoiceField(Effect.choices)), **options)


class PolicyToolSerializer(Fields):
    name = serializers.CharField()
    capability = serializers.ChoiceField(get_args(Capability))
    arguments = serializers.ListField(child=serializers.CharField())
    sample = serializers.DictField(help_text="The arguments that a call must have, to fill in.")


class PolicySerializer(Fields):
    tools = PolicyToolSerializer(many=True)
    matrix = _matrix(help_text="By role, then by tool.")
    approval_seconds = serializers.IntegerField(help_text="How long an approval waits before it counts as denied.")


class PolicyInputSerializer(Fields):
    matrix = _matrix(default=dict, help_text="Cells that are left out stay as they are.")
    approval_seconds = serializers.IntegerField(min_value=1, max_value=LONGEST_WAIT, default=None)


class ConditionSerializer(Fields):
    argument = serializers.CharField(max_length=64, help_text="Its name, or `*` for any. `path` is every path touched.")
    match = serializers.ChoiceField(MATCHES)
    value = serializers.CharField(max_length=LONGEST_VALUE, allow_blank=True, trim_whitespace=False)


class CallFilterSerializer(Fields):
    id = serializers.CharField(read_only=True)
    repo_id = serializers.CharField(allow_null=True, default=None, help_text="Null for the whole tenant.")
    tool = serializers.CharField(max_length=64, allow_null=True, default=None)
    capability = serializers.ChoiceField(get_args(Capability), allow_null=True, default=None)


class ToolRuleSerializer(CallFilterSerializer):
    effect = serializers.ChoiceField(Effect.choices)
    role = serializers.ChoiceField(store.WORKING_ROLES, allow_null=True, default=None)
    conditions = serializers.ListField(child=ConditionSerializer(), max_length=10, default=list, help_text="All hold.")
    approver = serializers.ChoiceField(Approver.choices, default=Approver.MEMBER, help_text="Who may answer an ask.")
    reason = serializers.CharField(max_length=500, allow_blank=True, default="", help_text="The model is told it.")

    def to_representation(self, instance: ToolRule) -> dict[str, Any]:
        return super().to_representation(editing.describe_rule(instance))


class RuleQuerySerializer(Fields):
    repo_id = serializers.CharField(default=None, help_text="Only those that bind it: its own and the tenant's.")


class SampleCallSerializer(Fields):
    repo_id = serializers.CharField(allow_null=True, default=None)
    role = serializers.ChoiceField(store.WORKING_ROLES, default=Role.DEVELOPER)
    tool = serializers.CharField(max_length=64)
    args = serializers.DictField(default=dict)
    draft = ToolRuleSerializer(required=False, help_text="A rule that is not saved. Its id is `draft`.")
    replaces = serializers.CharField(allow_null=True, default=None, help_text="The id of a rule to leave out.")


class PolicyVerdictSerializer(Fields):
    effect = serializers.ChoiceField(Effect.choices)
    reason = serializers.CharField()
    deciding = serializers.ListField(child=serializers.CharField(), help_text="Ids of rules, or `matrix`.")
    matching = serializers.ListField(child=serializers.CharField())


def _describe_tool(tool: type[Tool]) -> dict[str, Any]:
    required = tool.spec().parameters.get("required", [])
    sample = {name: "src/app.py" if "path" in name else "example" for name in required}
    arguments = editing.arguments_of(tool)
    return {"name": tool.tool_name, "capability": tool.capability, "arguments": arguments, "sample": sample}


def _fill(rule: ToolRule, body: dict[str, Any]) -> ToolRule:
    rule.repository_id = body["repo_id"]
    for name in ("effect", "tool", "capability", "role", "approver", "reason"):
        setattr(rule, name, body[name] or "")
    rule.conditions = [dict(each) for each in body["conditions"]]
    return rule


class PolicyView(TenantView):
    needs = "work"

    def govern(self, repo_id: str | None) -> None:
        """A repository's admins govern it, and the tenant's admins govern everything."""
        if repo_id is None:
            require(self.member, "administer")
        else:
            access_repository(self.member, repo_id, Level.ADMIN)

    def save(self, rule: ToolRule) -> dict[str, Any]:
        body = parse(ToolRuleSerializer, self.request.data)
        self.govern(body["repo_id"])
        return ToolRuleSerializer(editing.save_rule(_fill(rule, body), actor=self.member)).data


class PolicyDetail(PolicyView):
    needs_to_write = "administer"

    def show(self, settings: PolicySettings) -> Response:
        tools = list(map(_describe_tool, editing.known_tools().values()))
        policy = {"tools": tools, "matrix": store.full_matrix(settings), "approval_seconds": settings.approval_seconds}
        return Response(PolicySerializer(policy).data)

    @extend_schema(responses=PolicySerializer)
    def get(self, request: Request) -> Response:
        return self.show(store.policy_settings())

    @extend_schema(request=PolicyInputSerializer, responses=PolicySerializer)
    def patch(self, request: Request) -> Response:
        body = parse(PolicyInputSerializer, request.data)
        return self.show(editing.update_settings(body["matrix"], body["approval_seconds"], actor=self.member))


class RuleList(PolicyView):
    @extend_schema(parameters=[RuleQuerySerializer], responses=ToolRuleSerializer(many=True))
    def get(self, request: Request) -> Response:
        self.govern(repo_id := parse(RuleQuerySerializer, request.query_params.dict())["repo_id"])
        return self.page(store.binding_rules(repo_id) if repo_id else ToolRule.objects.all(), ToolRuleSerializer)

    @extend_schema(request=ToolRuleSerializer, responses={201: ToolRuleSerializer})
    def post(self, request: Request) -> Response:
        """Adds a rule. A repository's admin may add asks and denies for it; all else takes an admin of the tenant."""
        return Response(self.save(ToolRule()), 201)


class RuleDetail(PolicyView):
    def rule(self) -> ToolRule:
        rule = find(ToolRule.objects.all(), self.kwargs["id"], "tool rule")
        self.govern(rule.repository_id)
        return rule

    @extend_schema(request=ToolRuleSerializer, responses=ToolRuleSerializer)
    def put(self, request: Request, id: str) -> Response:
        return Response(self.save(self.rule()))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        editing.delete_rule(self.rule(), actor=self.member)
        return Response(status=204)


class PolicyTest(PolicyView):
    @extend_schema(request=SampleCallSerializer, responses=PolicyVerdictSerializer)
    def post(self, request: Request) -> Response:
        """What the matrix and the rules say of a sample call. Nothing is run, and path rules are not asked."""
        body = parse(SampleCallSerializer, request.data)
        self.govern(body["repo_id"])
        rules = [rule for rule in store.load(body["repo_id"]).policy.rules if rule.id != body["replaces"]]
        if "draft" in body:
            rules.append(store.as_rule(editing.check_rule(_fill(ToolRule(id=DRAFT), body["draft"]))))
        tool = catalog.parse(ToolCall("", body["tool"], json.dumps(body["args"])), editing.known_tools())
        call = describe(tool, body["role"], None)
        verdict = (policy := Policy(rules)).decide(call)
        if isinstance(tool, McpCall) and (own := tool.own_rule()):
            verdict = joined(verdict, own)
        ids = {"deciding": verdict.rules, "matching": policy.matching(call)}
        named = {name: [rule.id for rule in found] for name, found in ids.items()}
        return Response({"effect": verdict.effect, "reason": verdict.reason, **named})
