"""Brings the database's vectors into this machine's index, and says which files still lack theirs."""

import math
import time

from agents.search.models import Vector
from changes.retrieval import vectors
from changes.search.index import Index

_AT_ONCE = 2000


def lacking_vectors(index: Index, space: str, seconds: float = math.inf) -> set[int]:
    """The ids of the workspace's documents that do, once it has copied for up to `seconds`."""
    store, deadline = index.store, time.monotonic() + seconds
    stored = Vector.objects.filter(repository=index.workspace.mirror.repository.id, space=space).order_by("id")
    serial, digest = vectors.last_added(store, space)
    if serial and not stored.filter(id=serial, digest=digest).exists():  # the database was restored from a backup
        vectors.clear(store)
        serial, digest = 0, ""
    while time.monotonic() < deadline:
        if not (rows := list(stored.filter(id__gt=serial).values_list("digest", "id", "values")[:_AT_ONCE])):
            break
        vectors.add(store, space, [(digest, id, bytes(values)) for digest, id, values in rows])
        digest, serial, _ = rows[-1]
    view = index.view
    return view.remember("lacking", lambda: vectors.lacking(store, space) & view.paths.keys(), (space, serial, digest))
