"""A repository's grants and path rules. Only its admins see them: a rule names what it hides."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenants import grants
from tenants.access import access_settings, active_members, find
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Level, Member, PathRule, Repository, Role, Team
from tenants.problems import Invalid


class SubjectSerializer(Fields):
    id = serializers.CharField(read_only=True)
    member_id = serializers.CharField(allow_null=True, default=None)
    team_id = serializers.CharField(allow_null=True, default=None)


class GrantSerializer(SubjectSerializer):
    level = serializers.ChoiceField(Level.choices)


class PathRuleSerializer(SubjectSerializer):
    pattern = serializers.CharField(max_length=500)
    effect = serializers.ChoiceField(PathRule.Effect.choices)
    access = serializers.ChoiceField(PathRule.Access.choices)
    role = serializers.ChoiceField(Role.choices, allow_null=True, default=None)

    def get_fields(self) -> dict[str, Any]:
        patterns = serializers.ListField(child=serializers.CharField(max_length=500), max_length=50, default=list)
        return {**super().get_fields(), "except": patterns}  # a keyword, so no attribute can declare it

    def to_representation(self, instance: PathRule) -> dict[str, Any]:
        return super().to_representation(grants.describe_rule(instance))


def _subjects(body: dict[str, Any]) -> tuple[Member | None, Team | None]:
    member_id, team_id = body["member_id"], body["team_id"]
    return (
        find(active_members(), member_id, "member") if member_id else None,
        find(Team.objects.all(), team_id, "team") if team_id else None,
    )


def fill_rule(rule: PathRule, body: dict[str, Any]) -> PathRule:
    rule.pattern, rule.effect, rule.access = body["pattern"], body["effect"], body["access"]
    rule.exceptions, rule.role = body["except"], body["role"] or ""
    rule.member, rule.team = _subjects(body)
    return rule


class RepositoryAdminView(TenantView):
    needs = "work"

    def repository(self) -> Repository:
        return access_settings(self.member, self.kwargs["id"])

    def save_rule(self, rule: PathRule) -> dict[str, Any]:
        fill_rule(rule, parse(PathRuleSerializer, self.request.data))
        return PathRuleSerializer(grants.save_path_rule(rule, actor=self.member)).data


class GrantList(RepositoryAdminView):
    @extend_schema(responses=GrantSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        found = grants.list_grants(self.repository())
        return Response({"results": GrantSerializer(found, many=True).data, "next": None})

    @extend_schema(request=GrantSerializer, responses={201: GrantSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Gives a member or a team a level, in place of any that they held."""
        repository, body = self.repository(), parse(GrantSerializer, request.data)
        holders = [holder for holder in _subjects(body) if holder]
        if len(holders) != 1:
            raise Invalid("invalid_subject", "A grant names exactly one of member_id and team_id.")
        grant = grants.set_grant(repository, holders[0], body["level"], actor=self.member)
        return Response(GrantSerializer(grant).data, 201)


class GrantDetail(RepositoryAdminView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str, grant_id: str) -> Response:
        grants.revoke_grant(self.repository(), grant_id, actor=self.member)
        return Response(status=204)


class PathRuleList(RepositoryAdminView):
    @extend_schema(responses=PathRuleSerializer(many=True))
    def get(self, request: Request, id: str) -> Response:
        return self.page(PathRule.objects.filter(repository=self.repository()), PathRuleSerializer)

    @extend_schema(request=PathRuleSerializer, responses={201: PathRuleSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Adds a rule. With no member, team or role it binds everyone, owners too."""
        return Response(self.save_rule(PathRule(repository=self.repository())), 201)


class PathRuleDetail(RepositoryAdminView):
    def rule(self) -> PathRule:
        return find(PathRule.objects.filter(repository=self.repository()), self.kwargs["rule_id"], "path rule")

    @extend_schema(request=PathRuleSerializer, responses=PathRuleSerializer)
    def put(self, request: Request, id: str, rule_id: str) -> Response:
        return Response(self.save_rule(self.rule()))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str, rule_id: str) -> Response:
        grants.delete_path_rule(self.rule(), actor=self.member)
        return Response(status=204)
