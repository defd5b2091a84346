"""Decides what a member may do: tenant, then repository, then path. Nothing here is remembered."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeVar

from django.db.models import Model, Q, QuerySet, TextField
from django.db.models.functions import Cast

from tenants.models import Level, Member, MemberGrant, PathRule, Repository, Role, Team, TeamGrant
from tenants.paths import PathPolicy, Rule
from tenants.prepared import Prepared
from tenants.problems import Forbidden, NotFound
from tenants.token_scopes import SCOPE_OF_PERMISSION

Permission = Literal["use", "work", "administer", "audit", "own"]
_Row = TypeVar("_Row", bound=Model)

RULE_COLUMNS = ("pattern", "effect", "access", Cast("exceptions", TextField()), "member_id", "team_id", "role")
_ADMINISTRATION: tuple[Permission, ...] = ("use", "work", "administer", "audit")
PERMISSIONS: dict[str, tuple[Permission, ...]] = {
    Role.OWNER: (*_ADMINISTRATION, "own"),
    Role.ADMIN: _ADMINISTRATION,
    Role.DEVELOPER: ("use", "work"),
    Role.VIEWER: ("use",),
    Role.AUDITOR: ("use", "audit"),
}


def role_may(member: Member, permission: Permission) -> bool:
    return permission in PERMISSIONS[member.role]


def _in_scope(member: Member, scope: str) -> bool:
    return member.token is None or scope in member.token.scopes


def may(member: Member, permission: Permission) -> bool:
    return role_may(member, permission) and _in_scope(member, SCOPE_OF_PERMISSION[permission])


def require_scope(member: Member, scope: str) -> None:
    if not _in_scope(member, scope):
        raise Forbidden("scope_missing", f"This needs a token with the scope {scope}. Create one that has it.")


def require(member: Member, permission: Permission) -> None:
    if not role_may(member, permission):
        roles = ", ".join(role for role, held in PERMISSIONS.items() if permission in held)
        raise Forbidden("role_forbids", f"Your role is {member.role}, and this needs one of: {roles}. Ask an admin.")
    require_scope(member, SCOPE_OF_PERMISSION[permission])


def find(rows: QuerySet[_Row], id: str | None, noun: str) -> _Row:
    """Looks up an id from outside. Another tenant's row is out of scope, and so is not found."""
    try:
        return rows.get(pk=id)
    except rows.model.DoesNotExist:  # type: ignore[attr-defined]
        raise not_found(noun) from None


def not_found(noun: str) -> NotFound:
    return NotFound("not_found", f"There is no {noun} with that id in this tenant.")


def active_members() -> QuerySet[Member]:
    return Member.objects.filter(removed=False)


@Prepared
def _grants(user_id: int, repository_id: str) -> QuerySet[Any, tuple[str]]:
    own = MemberGrant.objects.filter(user=user_id, content_object=repository_id)
    through_teams = TeamGrant.objects.filter(group__user=user_id, content_object=repository_id)
    return own.values_list("permission__codename").union(through_teams.values_list("permission__codename"))


@Prepared
def _rules(repository_id: str) -> QuerySet[Any, tuple[Any, ...]]:
    return PathRule.objects.filter(repository=repository_id).values_list(*RULE_COLUMNS)


@Prepared
def _teams(user_id: int) -> QuerySet[Any, tuple[str]]:
    return Team.objects.filter(group__user=user_id).values_list("id")


def teams_of(member: Member) -> list[str]:
    return [team_id for (team_id,) in _teams(member.user_id)]


def level_of(member: Member, repository: Repository) -> Level | None:
    rows = [] if role_may(member, "administer") else _grants(member.user_id, repository.id)
    return level_from(member, {codename for (codename,) in rows})


def level_from(member: Member, granted: Collection[str]) -> Level | None:
    """`granted` names their own and their teams' permissions on one repository."""
    level = _level_held(member, granted)
    if level is None or member.token is None:
        return level
    included = list(Level)[: Level.values.index(level) + 1]
    return next(each for each in reversed(included) if _in_scope(member, each))  # each level has a scope of its name


def _level_held(member: Member, granted: Collection[str]) -> Level | None:
    if member.removed:
        return None
    if role_may(member, "administer"):
        return Level.ADMIN
    held = [level for level in Level if f"{level}_repository" in granted]
    if not held:
        return None
    return held[-1] if role_may(member, "work") else Level.READ


def usable_repositories(member: Member) -> QuerySet[Repository]:
    if role_may(member, "administer"):
        return Repository.objects.all()
    own = MemberGrant.objects.filter(user=member.user_id).values("content_object")
    through_teams = TeamGrant.objects.filter(group__user=member.user_id).values("content_object")
    return Repository.objects.filter(Q(pk__in=own) | Q(pk__in=through_teams))


@lru_cache(maxsize=512)
def _compiled(rules: tuple[Rule, ...]) -> PathPolicy:
    return PathPolicy(rules)


def policy_from(rules: Iterable[Rule]) -> PathPolicy:
    return _compiled(tuple(sorted(rules, key=lambda rule: tuple(vars(rule).values()))))


def _binds(member: Member, teams: Collection[str], member_id: str | None, team_id: str | None, role: str) -> bool:
    return member_id in (None, member.id) and (team_id is None or team_id in teams) and role in ("", member.role)


def as_rule(row: PathRule) -> Rule:
    return Rule(row.pattern, row.effect, row.access, tuple(row.exceptions))  # type: ignore[arg-type]


def binding_rules(member: Member, rules: Iterable[PathRule]) -> list[PathRule]:
    teams = teams_of(member)
    return [rule for rule in rules if _binds(member, teams, rule.member_id, rule.team_id, rule.role)]


def policy_of(member: Member, repository: Repository) -> PathPolicy:
    rows = _rules(repository.id)
    return policy_among(member, teams_of(member) if any(team_id for *_, team_id, _ in rows) else (), rows)


def policy_among(member: Member, teams: Collection[str], rows: Iterable[tuple[Any, ...]]) -> PathPolicy:
    """Each row has a rule's `RULE_COLUMNS`."""
    return _parsed(tuple(row[:4] for row in rows if _binds(member, teams, *row[4:])))


@lru_cache(maxsize=512)
def _parsed(rows: tuple[tuple[Any, ...], ...]) -> PathPolicy:
    """Every request reads the rules, and parsing a thousand would take longer than the rest of it."""
    return policy_from(
        Rule(pattern, effect, access, tuple(json.loads(spared))) for pattern, effect, access, spared in rows
    )


_LEVELS = Level.values


@dataclass(frozen=True)
class Rights:
    """One member's rights on one repository, as they were when read."""

    member: Member
    repository: Repository
    level: Level | None
    policy: PathPolicy

    def reaches(self, level: Level) -> bool:
        return self.level is not None and _LEVELS.index(self.level) >= _LEVELS.index(level)

    def require(self, level: Level) -> "Rights":
        if not self.reaches(level):
            require_scope(self.member, level)
            raise Forbidden(
                "grant_missing",
                f"This needs the level {level} on the repository, and you hold {self.level or 'none'}. "
                "Ask one of its admins for a grant.",
            )
        return self


def rights_of(member: Member, repository: Repository) -> Rights:
    return Rights(member, repository, level_of(member, repository), policy_of(member, repository))


def access_settings(member: Member, repository_id: str) -> Repository:
    """For its admins. No path of it is touched, so its rules are not read."""
    repository = find(Repository.objects.all(), repository_id, "repository")
    return Rights(member, repository, level_of(member, repository), PathPolicy()).require(Level.ADMIN).repository


def access_repository(member: Member, repository_id: str, level: Level) -> Rights:
    return rights_of(member, find(Repository.objects.all(), repository_id, "repository")).require(level)
