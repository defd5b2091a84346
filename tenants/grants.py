"""Changes who may use a repository, and which of its paths."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from guardian.shortcuts import assign_perm

from tenants import caps
from tenants.access import active_members, find
from tenants.models import Level, Member, MemberGrant, PathRule, Repository, Team, TeamGrant
from tenants.paths import check_pattern
from tenants.problems import Invalid, NotFound
from tenants.recording import record


@dataclass(frozen=True)
class Grant:
    id: str
    level: str
    member_id: str | None = None
    team_id: str | None = None


def list_grants(repository: Repository, **only: str) -> list[Grant]:
    own = repository.member_grants.filter(**only)
    members = dict(active_members().filter(user__in=own.values("user")).values_list("user_id", "id"))
    direct = own.values_list("id", "permission__codename", "user_id")
    by_team = repository.team_grants.filter(**only).values_list("id", "permission__codename", "group__team")
    return [
        *(Grant(id, name.removesuffix("_repository"), member_id=members[user]) for id, name, user in direct),
        *(Grant(id, name.removesuffix("_repository"), team_id=team) for id, name, team in by_team),
    ]


@transaction.atomic
def set_grant(repository: Repository, holder: Member | Team, level: Level, *, actor: Member | None) -> Grant:
    """Replaces whatever level the holder had."""
    row: Any
    # Under the holder's lock, so that a second grant replaces this one, and a removal finds it.
    if isinstance(holder, Member):
        find(active_members().select_for_update(no_key=True), holder.id, "member")
        repository.member_grants.filter(user=holder.user).delete()
        row = assign_perm(f"{level}_repository", holder.user, repository)
        grant = Grant(row.id, level, member_id=holder.id)
    else:
        find(Team.objects.select_for_update(no_key=True), holder.id, "team")
        repository.team_grants.filter(group=holder.group).delete()
        row = assign_perm(f"{level}_repository", holder.group, repository)
        grant = Grant(row.id, level, team_id=holder.id)
    record("grant:set", {"repo_id": repository.id, **vars(grant)}, actor=actor)
    return grant


@transaction.atomic
def revoke_grant(repository: Repository, grant_id: str, *, actor: Member) -> None:
    grant = next(iter(list_grants(repository, pk=grant_id)), None)
    if grant is None:
        raise NotFound("not_found", "There is no grant with that id on this repository.")
    (MemberGrant if grant.member_id else TeamGrant).objects.filter(pk=grant.id).delete()
    record("grant:revoke", {"repo_id": repository.id, **vars(grant)}, actor=actor)


def describe_rule(rule: PathRule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "repo_id": rule.repository_id,
        "pattern": rule.pattern,
        "effect": rule.effect,
        "access": rule.access,
        "except": rule.exceptions,
        "member_id": rule.member_id,
        "team_id": rule.team_id,
        "role": rule.role or None,
    }


def check_rule(rule: PathRule) -> PathRule:
    for pattern in (rule.pattern, *rule.exceptions):
        check_pattern(pattern)
    if sum(map(bool, (rule.member_id, rule.team_id, rule.role))) > 1:
        raise Invalid("invalid_subject", "A rule names at most one of member_id, team_id and role.")
    return rule


@transaction.atomic
def save_path_rule(rule: PathRule, *, actor: Member | None) -> PathRule:
    is_new = check_rule(rule)._state.adding
    rule.save()
    record("path_rule:set", describe_rule(rule), actor=actor)
    if is_new:
        caps.PATH_RULES.check(PathRule.objects.filter(repository=rule.repository_id).count())
    return rule


@transaction.atomic
def delete_path_rule(rule: PathRule, *, actor: Member) -> None:
    detail = describe_rule(rule)
    rule.delete()
    record("path_rule:delete", detail, actor=actor)
