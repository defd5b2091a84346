from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenants import caps
from tenants.access import active_members, find, not_found
from tenants.api.base import Fields, TenantView, parse
from tenants.models import Team
from tenants.teams import delete_team, member_ids_of, members_of, save_team


class TeamSerializer(Fields):
    id = serializers.CharField()
    name = serializers.CharField()
    member_ids = serializers.ListField(child=serializers.CharField())


def _shown(teams: Sequence[Team]) -> list[dict[str, Any]]:
    ids = member_ids_of(teams)
    return [{"id": team.id, "name": team.name, "member_ids": ids[team.group_id]} for team in teams]


class TeamInputSerializer(Fields):
    name = serializers.CharField(max_length=100)
    member_ids = serializers.ListField(child=serializers.CharField(), max_length=caps.MEMBERS.most, default=list)


class TeamView(TenantView):
    needs = "use"
    needs_to_write = "administer"

    def save(self, team: Team, *, partial: bool) -> Team:
        body = parse(TeamInputSerializer, self.request.data, partial=partial)
        if "member_ids" in body:
            members = list(active_members().filter(pk__in=body["member_ids"]).order_by("created_at"))
            if len(members) != len(set(body["member_ids"])):
                raise not_found("member")
        else:
            members = list(members_of(team))
        return save_team(team, body.get("name", team.name), members, actor=self.member)


class TeamList(TeamView):
    @extend_schema(responses=TeamSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.get_paginated_response(_shown(self.paginate_queryset(Team.objects.all()) or ()))

    @extend_schema(request=TeamInputSerializer, responses={201: TeamSerializer})
    def post(self, request: Request) -> Response:
        return Response(_shown([self.save(Team(), partial=False)])[0], 201)


class TeamDetail(TeamView):
    @extend_schema(request=TeamInputSerializer, responses=TeamSerializer)
    def patch(self, request: Request, id: str) -> Response:
        return Response(_shown([self.save(find(Team.objects.all(), id, "team"), partial=True)])[0])

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        delete_team(find(Team.objects.all(), id, "team"), actor=self.member)
        return Response(status=204)
