"""Who may query a database, and who may see what came from it."""

from collections.abc import Collection

from agents.sql.models import Database
from tenants.access import Rights, usable_repositories
from tenants.models import Member, Team
from tenants.prepared import Prepared

GRANT = "database"
_databases = Prepared(lambda: Database.objects.select_related("secret").order_by("name"))


def _names(database: Database, member: Member) -> bool:
    if database.all_members or member.id in database.member_ids:
        return True
    return Team.objects.filter(pk__in=database.team_ids, group__user=member.user_id).exists()


def granted(rights: Rights) -> list[Database]:
    """To this member, on this repository."""
    here = (each for each in _databases() if each.all_repos or rights.repository.id in each.repo_ids)
    return [each for each in here if _names(each, rights.member)]


def may_read(member: Member, ids: Collection[str]) -> bool:
    """Whether they are granted each of these, on some repository that is open to them. One that is gone is closed."""
    databases = Database.objects.filter(pk__in=ids)
    return len(databases) == len(set(ids)) and all(
        _names(each, member) and (each.all_repos or usable_repositories(member).filter(pk__in=each.repo_ids).exists())
        for each in databases
    )
