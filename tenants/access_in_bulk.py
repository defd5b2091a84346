"""The rights behind a page of rows, in as many queries as those behind one."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from tenants.access import RULE_COLUMNS, Rights, level_from, policy_among, role_may, teams_of
from tenants.models import Level, Member, MemberGrant, PathRule, Repository, TeamGrant

Levels = dict[tuple[Member, str], Level | None]


def levels_of(pairs: Collection[tuple[Member, str]]) -> Levels:
    """For each member with a repository's id."""
    granted = defaultdict[tuple[int | None, str], set[str]](set)
    if users := {member.user_id for member, _ in pairs if not role_may(member, "administer")}:
        ids, columns = {id for _, id in pairs}, ("content_object", "permission__codename")
        own = MemberGrant.objects.filter(user__in=users, content_object__in=ids).values_list("user", *columns)
        joint = TeamGrant.objects.filter(group__user__in=users, content_object__in=ids)
        for user_id, id, codename in own.union(joint.values_list("group__user", *columns)):
            granted[user_id, id].add(codename)
    return {(member, id): level_from(member, granted[member.user_id, id]) for member, id in pairs}


def rights_on(member: Member, repositories: Iterable[Repository]) -> dict[str, Rights]:
    """By each repository's id."""
    by_id, rules = {each.id: each for each in repositories}, defaultdict(list)
    if not by_id:
        return {}
    for row in PathRule.objects.filter(repository__in=by_id).values_list("repository", *RULE_COLUMNS):
        rules[row[0]].append(row[1:])
    levels, teams = levels_of([(member, id) for id in by_id]), teams_of(member)
    return {
        id: Rights(member, repository, levels[member, id], policy_among(member, teams, rules[id]))
        for id, repository in by_id.items()
    }
