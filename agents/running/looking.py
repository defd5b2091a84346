"""What a run needs to know at each step. While little changes, that takes one statement."""

import time
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from agents.models import InboxItem, Session
from agents.routing.lineup import Choice
from audit.redaction import Redactor
from changes.git.mirror import Mirror
from changes.models import Change
from changes.overlay import Overlay, caught_up, overlay_of
from changes.staging import workspace_with
from changes.workspace import Workspace
from tenants.access import Rights, rights_of
from tenants.prepared import Prepared
from tenants.queue.leases import LeaseLost
from tenants.remembering import Remembered, rights_version
from tenants.vault import tenant_redactor

_RELATED = ("member__user", "member__tenant", "repository")
_standing = Prepared(lambda id: Session.objects.select_related(*_RELATED).filter(pk=id))
_change = Prepared(lambda id: Session.objects.select_related("change").filter(pk=id))


@Prepared
def _versions(session_id: str) -> QuerySet[Session, tuple[Any, ...]]:
    inbox = Exists(InboxItem.objects.filter(session=OuterRef("pk")))
    change = ("change", "change__status", "change__revision")
    settings = ("route", "endpoint", "fallback_ids", "reasoning_effort", "compaction_wanted")
    return Session.objects.filter(pk=session_id).values_list(*change, rights_version(), inbox, *settings)


@dataclass(frozen=True)
class Sight:
    rights: Rights
    redactor: Redactor
    change: Change  # the open one
    overlay: Overlay
    inbox_filled: bool
    choice: Choice
    effort: str
    compaction_wanted: str | None
    taken_at: float = field(default_factory=time.monotonic)
    _opened: list[Workspace] = field(default_factory=list, init=False)

    def workspace(self, mirror: Mirror) -> Workspace:
        if not self._opened:
            self._opened.append(workspace_with(self.overlay, mirror, self.change, self.rights))
        return self._opened[0]


class Lookout:
    """Raises LeaseLost once the repository has been disconnected."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._rights, self._change = Remembered(self._read_rights), Remembered(self._read_change)
        self._overlay: Overlay | None = None

    def look(self) -> Sight:
        if (versions := _versions.first(self._session_id)) is None:
            raise LeaseLost
        *change, rights, inbox_filled, route_id, endpoint_id, fallback_ids, effort, compaction_wanted = versions
        standing = (*self._rights.under(rights), *self._change.under(tuple(change)))
        choice = Choice(route_id, endpoint_id, tuple(fallback_ids))
        return Sight(*standing, bool(inbox_filled), choice, effort, compaction_wanted)

    def _read_rights(self) -> tuple[Rights, Redactor]:
        session = self._session(_standing)
        return rights_of(session.member, session.repository), tenant_redactor()

    def _read_change(self) -> tuple[Change, Overlay]:
        change = self._session(_change).change
        self._overlay = caught_up(self._overlay, change) if self._overlay else overlay_of(change)
        return change, self._overlay

    def _session(self, query: Prepared[Session]) -> Session:
        if (session := query.first(self._session_id)) is None:
            raise LeaseLost
        return session
