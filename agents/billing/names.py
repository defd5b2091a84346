"""Names what a bill's rows know by id, also after it is gone."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from agents.endpoints.models import Endpoint
from agents.models import Session
from audit.models import Record
from tenants.access import may, usable_repositories
from tenants.models import Member, Repository
from tenants.recording import record

Row = dict[str, Any]
_Names = dict[str, tuple[str | None, bool]]  # by id: the name, and whether its bearer is gone


def add_names(rows: Sequence[Row], kinds: Collection[str], reader: Member) -> None:
    """Gives each row a `KIND_name` and a `KIND_deleted` beside its `KIND_id`."""
    for kind in kinds:
        names = _FINDERS[kind]({row[f"{kind}_id"] for row in rows} - {None}, reader)
        for row in rows:
            id = row[f"{kind}_id"]
            row[f"{kind}_name"], row[f"{kind}_deleted"] = names.get(id, (None, id is not None))


def _sessions(ids: set[str], reader: Member) -> _Names:
    """A title quotes its prompt, so it is shown, and recorded, as in the list of sessions."""
    sessions = Session.objects.filter(pk__in=ids, deleted=False)
    found = list(sessions.values_list("id", "title", "member_id", "repository_id"))
    if may(reader, "audit"):
        if others := [id for id, _, member_id, _ in found if member_id != reader.id]:
            record("session:list", {"session_ids": others}, actor=reader)
        return {id: (title, False) for id, title, _, _ in found}
    usable = set(usable_repositories(reader).values_list("id", flat=True))
    return {id: (title if by == reader.id and repo in usable else None, False) for id, title, by, repo in found}


def _members(ids: set[str], reader: Member) -> _Names:
    return {member.id: (member.username, member.removed) for member in Member.objects.filter(pk__in=ids)}


def _living_or_recorded(model: type[Repository | Endpoint], kind: str, ids: set[str], reader: Member) -> _Names:
    """These leave no row behind, but the record of their deletion has their last name."""
    names: _Names = {id: (name, False) for id, name in model.objects.filter(pk__in=ids).values_list("id", "name")}
    if gone := ids - set(names):
        deletions = Record.objects.filter(tenant_id=reader.tenant_id, type=f"{kind}:delete")
        for detail in (deletion.facts for deletion in deletions):
            if (id := detail.get(f"{kind}_id")) in gone:
                names[id] = (detail.get("name"), True)
    return names


_FINDERS: dict[str, Callable[[set[str], Member], _Names]] = {
    "session": _sessions,
    "member": _members,
    "repo": lambda ids, reader: _living_or_recorded(Repository, "repo", ids, reader),
    "model": lambda ids, reader: _living_or_recorded(Endpoint, "model", ids, reader),
}
