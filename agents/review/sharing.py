"""Whether a guest may read all that a shared session has drawn on."""

import json
from collections.abc import Container
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import re2

from agents.events import ToolAnswered
from agents.history import History
from agents.models import Event, Session
from agents.sources import holds_grants
from agents.tools.reading import ListFiles
from changes.git.mirror import Mirror
from changes.git.snapshot import Snapshot, readable_files
from changes.layout import folders_of
from changes.models import Change
from tenants.access import Rights, policy_of
from tenants.paths import PathPolicy, spell


@dataclass
class _Cleared:
    """How far the log is known to be within a policy. It only grows, so a watcher's checks start from here."""

    seq: int = 0
    grants: set[tuple[str, str]] = field(default_factory=set)  # that it drew on, which each guest must hold


@lru_cache(maxsize=1024)
def _cleared(session_id: str, policy: PathPolicy) -> _Cleared:
    return _Cleared()


def stays_within(session: Session, rights: Rights) -> bool:
    cleared = _cleared(session.id, rights.policy)
    return _catch_up(cleared, session, rights.policy) and holds_grants(rights.member, cleared.grants.copy())


def is_public_under(session: Session, policy: PathPolicy) -> bool:
    """For readers who hold no grant at all."""
    cleared = _cleared(session.id, policy)
    return _catch_up(cleared, session, policy) and not cleared.grants


def names_hidden(text: str, snapshot: Snapshot, policy: PathPolicy) -> bool:
    names = _hidden_names(snapshot, PathPolicy(), policy)
    return bool(names and names.search(json.dumps(text)))


def _catch_up(cleared: _Cleared, session: Session, policy: PathPolicy) -> bool:
    if (after := cleared.seq) >= session.last_seq:
        return True
    mirror = Mirror(session.repository)
    if not (sources := History.load(session.id, after).sources).within(policy, mirror):
        return False
    # A listing shows names without reading the files, and the model may repeat them.
    base = Change.objects.values_list("base_commit", flat=True).get(pk=session.change_id)
    if names := _hidden_names(mirror.snapshot(base), policy_of(session.member, session.repository), policy):
        events = Event.objects.filter(session=session, seq__gt=after).values_list("data", flat=True)
        if any(map(names.search, events)):
            return False
    if _has_listed(session, after, _closed_paths(mirror.snapshot(base), policy)):
        return False
    cleared.grants.update(sources.grants)
    cleared.seq = session.last_seq
    return True


def _has_listed(session: Session, after: int, closed: Container[str]) -> bool:
    """The host may have lost a path too since it was listed, so this does not ask what they may read now."""
    results = Event.objects.filter(session=session, seq__gt=after, type=ToolAnswered.type)
    listings = results.filter(data__contains=f'"tool": "{ListFiles.tool_name}"').exclude(private="")
    for private in listings.values_list("private", flat=True):
        rows = json.loads(private)["message"]["text"].split("\n")
        if any(row in closed or row.rpartition(" (")[0] in closed for row in rows):
            return True
    return False


@lru_cache(maxsize=32)
def _closed_paths(snapshot: Snapshot, guest: PathPolicy) -> frozenset[str]:
    """The files that the guest may not read, and the folders that hold no others, as a listing spells them."""
    visible = readable_files(snapshot, guest)
    hidden = [path for path in snapshot.files if path not in visible]
    folders = {folder for path in hidden for folder in folders_of(path)}
    folders.difference_update(folder for path in visible for folder in folders_of(path))
    return frozenset(map(spell, (*hidden, *(f"{folder}/" for folder in folders))))


@lru_cache(maxsize=32)
def _hidden_names(snapshot: Snapshot, host: PathPolicy, guest: PathPolicy) -> Any:
    """Finds, in JSON, a path that only the host may read, or the outermost folder that holds only such paths."""
    visible = readable_files(snapshot, guest)
    open_folders = {folder for path in visible for folder in folders_of(path)}
    names = {
        min((f"{folder}/" for folder in folders_of(path) if folder not in open_folders), key=len, default=path)
        for path in readable_files(snapshot, host)
        if path not in visible
    }
    if not names:
        return None
    options = re2.Options()
    options.max_mem = 2**28
    spelt = (re2.escape(json.dumps(spell(name))[1:-1]) + ("" if name.endswith("/") else r"(?:\W|$)") for name in names)
    return re2.compile(rf"(?:\W|\\[nt])(?:{'|'.join(spelt)})", options)
