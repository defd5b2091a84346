"""Brings a repository's store up to a workspace. It goes by blob, so only what is new to it costs anything."""

import hashlib
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import re2

from audit.redaction import Redactor
from changes.git.snapshot import readable_files
from changes.retrieval.store import LARGEST_RANKED, Document, Draft, Store
from changes.search.background import index_later
from changes.search.building import draft_of, key_of, searchable
from changes.search.keeping import discard_store, is_overgrown, open_store
from changes.search.view import View, stretches
from changes.workspace import Workspace, kind_of
from tenants.problems import Conflict

FEW_FILES = 200  # are indexed sooner here than a process could be started
MOST_SECONDS_HERE = 0.5
WORTH_WAITING_FOR = 2000  # files
VIEWS_KEPT = 4

logger = logging.getLogger(__name__)


class IndexLost(Conflict):
    def __init__(self) -> None:
        super().__init__("index_lost", "The search index could not be read, and is being built anew. Try again.")


@dataclass(frozen=True)
class Index:
    workspace: Workspace
    store: Store
    view: View

    def beneath(self, path: str) -> Mapping[str, Document]:
        documents = self.view.documents
        return (
            {name: documents[name] for name in self.workspace.beneath(path) if name in documents} if path else documents
        )


@contextmanager
def open_index(
    workspace: Workspace, redactor: Redactor, *, effort: float = MOST_SECONDS_HERE, patience: float = 0
) -> Iterator[Index]:
    """What is not indexed in `effort` seconds is left to the background, and waited for up to `patience` seconds."""
    mirror, deadline = workspace.mirror.folder, time.monotonic() + patience
    try:
        with closing(open_store(mirror)) as store:
            shelf = _shelf(store.folder)
            view = shelf.view(workspace, store, redactor, effort)
            while 0 < len(view.missing) <= WORTH_WAITING_FOR and time.monotonic() < deadline:
                time.sleep(0.1)
                view = shelf.view(workspace, store, redactor, effort)
            yield Index(workspace, store, view)
    except sqlite3.DatabaseError as error:
        logger.warning("The index of %s could not be used, and is discarded: %s", mirror.stem, error)
        discard_store(mirror)
        raise IndexLost from None


class _Shelf:
    """What this process has learnt of one store."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._documents: dict[str, Document] = {}
        self._views: dict[Hashable, View] = {}
        self._asked: set[str] = set()  # of the background
        self._redactor: Redactor | None = None
        self._masked: dict[int, Document] = {}  # by a document's id: itself, or its twin without the known secrets

    def view(self, workspace: Workspace, store: Store, redactor: Redactor, effort: float) -> View:
        name = (workspace.commit, workspace.policy, tuple(workspace.staged.files.items()), redactor)
        with self._lock:
            view = self._views.pop(name, None) or self._assemble(workspace, store, redactor, effort)
            if not view.missing:
                self._views = dict([*self._views.items(), (name, view)][-VIEWS_KEPT:])
            return view

    def _assemble(self, workspace: Workspace, store: Store, redactor: Redactor, effort: float) -> View:
        files = {path: entry for path, entry in workspace.files.items() if kind_of(entry) == "file"}
        apart = _written_here(workspace)
        keys = {path: key_of(path, entry.oid, apart=path in apart) for path, entry in files.items()}
        self._catch_up(store)
        if new := {key: path for path, key in keys.items() if key not in self._documents}:
            self._add(workspace, store, new, _timer(effort))
            if is_overgrown(store, sum(1 for _ in workspace.every_path())):
                discard_store(workspace.mirror.folder)  # it still serves this search
        found = {path: document for path, key in keys.items() if (document := self._documents.get(key))}
        if redactor.values:
            found = self._mask(workspace, store, redactor, found, apart, _timer(effort))
        return View(found, [path for path in files if path not in found])

    def _catch_up(self, store: Store) -> None:
        last = next(reversed(self._documents.values())).id if self._documents else 0
        self._documents.update(store.documents_after(last))

    def _add(self, workspace: Workspace, store: Store, new: dict[str, str], in_time: Callable[[], bool]) -> None:
        files = workspace.files
        staged = {key: path for key, path in new.items() if path in workspace.staged.files}  # these are not in git
        fresh = [key for key in new if key not in self._asked and key not in staged]
        few = fresh if len(fresh) <= FEW_FILES else []
        small = [key for key in few if workspace.mirror.size(files[new[key]].oid) <= LARGEST_RANKED]
        store.add(
            draft_of(key, workspace.load(new[key], files[new[key]]).data) for key in (*staged, *small) if in_time()
        )
        self._catch_up(store)
        if later := [key for key in new if key not in self._documents and key not in staged]:
            self._asked = set(later)
            index_later(workspace.mirror.folder, store.folder, later)

    def _mask(
        self,
        workspace: Workspace,
        store: Store,
        redactor: Redactor,
        found: dict[str, Document],
        apart: set[str],
        in_time: Callable[[], bool],
    ) -> dict[str, Document]:
        """The store masks what the rules find. The tenant's own secrets change, so files with one get a twin."""
        if redactor is not self._redactor:
            self._redactor, self._masked = redactor, {}
        unchecked = {path: document for path, document in found.items() if document.id not in self._masked}
        pattern = _any_of(redactor)
        suspects = {path for stretch in stretches(unchecked.items()) for path in stretch.suspects(store, pattern)}
        twins = dict[int, Draft]()
        for path, document in unchecked.items():
            if not document.size or (document.verbatim and path not in suspects):
                self._masked[document.id] = document
            elif in_time():
                data = workspace.load(path, workspace.files[path]).data
                if not any(value in data or value in searchable(data, None) for value in redactor.values):
                    self._masked[document.id] = document
                    continue
                digest = hashlib.sha256(searchable(data, redactor)).hexdigest()
                twins[document.id] = draft_of(key_of(path, digest, apart=path in apart), data, redactor)
        if twins:
            store.add(twins.values())
            self._catch_up(store)
            self._masked.update((id, self._documents[twin.key]) for id, twin in twins.items())
        return {path: masked for path, document in found.items() if (masked := self._masked.get(document.id))}


_shelves = threading.Lock()
_recent_shelf: Callable[[Path], _Shelf] = lru_cache(maxsize=16)(lambda folder: _Shelf())


def _shelf(folder: Path) -> _Shelf:
    with _shelves:
        return _recent_shelf(folder)


def _written_here(workspace: Workspace) -> set[str]:
    """Staged files that are no copy of a readable one. They share nothing with other paths.

    Or a member could stage a guess at a hidden file, and know it for right by its having vectors already.
    """
    if not (staged := {path: entry.oid for path, entry in workspace.staged.files.items() if entry}):
        return set()
    base = readable_files(workspace.mirror.snapshot(workspace.commit), workspace.policy)
    known = {entry.oid for entry in base.values()}
    return {path for path, oid in staged.items() if oid not in known}


def _timer(seconds: float) -> Callable[[], bool]:
    deadline = time.thread_time() + seconds
    return lambda: time.thread_time() < deadline


def _any_of(redactor: Redactor) -> Any:
    """Matches wherever one of its secrets begins."""
    options = re2.Options()
    options.encoding, options.log_errors, options.max_mem = re2.Options.Encoding.LATIN1, False, 2**27
    starts = {value.splitlines()[0][:24] for value in redactor.values}
    return re2.compile(b"|".join(map(re2.escape, sorted(starts))), options)
