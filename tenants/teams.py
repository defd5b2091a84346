"""Teams: named sets of members that grants and path rules can name."""

from collections import defaultdict
from collections.abc import Sequence

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet

from tenants import caps
from tenants.access import active_members
from tenants.models import Member, PathRule, Team, User
from tenants.problems import Conflict
from tenants.recording import record


def members_of(team: Team) -> QuerySet[Member]:
    return active_members().filter(user__groups=team.group_id).order_by("created_at")


def member_ids_of(teams: Sequence[Team]) -> defaultdict[int, list[str]]:
    """By the id of each team's group."""
    joins = User.groups.through.objects.filter(group__in=[team.group_id for team in teams])
    groups, found = defaultdict(list), defaultdict(list)
    for user_id, group_id in joins.values_list("user", "group"):  # in one join, SQLite tries each member in each team
        groups[user_id].append(group_id)
    members = active_members().filter(user__in=joins.values("user")).order_by("created_at")
    for user_id, id in members.values_list("user", "id"):
        for group_id in groups[user_id]:
            found[group_id].append(id)
    return found


@transaction.atomic
def save_team(team: Team, name: str, members: Sequence[Member], *, actor: Member) -> Team:
    if Team.objects.filter(name=name).exclude(pk=team.pk).exists():
        raise Conflict("name_taken", f"A team named {name} exists already.")
    new = team.group_id is None
    if new:
        team.group = Group.objects.create(name=f"team:{team.id}")
    team.name = name
    team.save()
    team.group.user_set.set([member.user_id for member in members])
    detail = {"team_id": team.id, "name": name, "member_ids": [member.id for member in members]}
    record("team:create" if new else "team:update", detail, actor=actor)
    caps.TEAMS.check(Team.objects.count())
    return team


@transaction.atomic
def delete_team(team: Team, *, actor: Member) -> None:
    if PathRule.objects.filter(team=team).exists():
        raise Conflict("team_in_use", "Path rules name this team, and deleting it would lift them. Delete them first.")
    team.group.delete()
    record("team:delete", {"team_id": team.id, "name": team.name}, actor=actor)
