"""This machine's index of a tenant's documents. It is made from the database, and may be thrown away at any time."""

import logging
import math
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from agents.knowledge.cutting import LONGEST_PIECE, stretches
from agents.knowledge.models import Document, DocumentVector, Section
from changes.retrieval import store as retrieval
from changes.retrieval import vectors
from changes.retrieval.store import Draft, Store
from changes.search.index import IndexLost
from changes.search.keeping import discard_store, open_store
from tenants.scoping import across_tenants, own_tenant, tenant_scope

logger = logging.getLogger(__name__)
Pieces = dict[str, retrieval.Document]  # by their keys


class Key(NamedTuple):
    document_id: str
    version: str
    section: str
    piece: str

    @classmethod
    def of(cls, key: str) -> "Key":
        return cls(*key.split())


def drafts_of(document: Document) -> list[Draft]:
    """Each opens with its document's name and its label, which so count as its words. None if it has been replaced."""
    sections = Section.objects.filter(document=document.id, document__version=document.version).order_by("place")
    drafts = []
    for place, label, text in sections.values_list("place", "label", "text"):
        title = f"{document.name} {label}" if document.kind == Document.Kind.MARKDOWN else document.name
        for number, (_, piece) in enumerate(stretches(text, LONGEST_PIECE)):
            key = " ".join(Key(document.id, document.version, str(place), str(number)))
            drafts.append(Draft(key, f"{title}\n{piece}".encode(), scope=document.id))
    return drafts


def text_of(store: Store, piece: retrieval.Document) -> str:
    return store.text(piece).decode().partition("\n")[2]


@contextmanager
def open_index() -> Iterator[Store]:
    try:
        with closing(open_store(_home() / own_tenant())) as store:
            yield store
    except sqlite3.DatabaseError as error:
        logger.warning("The index of documents could not be used, and is discarded: %s", error)
        discard_store(_home() / own_tenant())
        raise IndexLost from None


def catch_up(store: Store, documents: Sequence[Document], seconds: float = math.inf) -> dict[str, Pieces]:
    """Indexes those that it lacks, the smallest first. Gives the pieces of those that it then has, by their ids."""
    held, deadline = _held(store), time.monotonic() + seconds
    lacking = [each for each in documents if (each.id, each.version) not in held]
    for document in sorted(lacking, key=lambda each: each.room):
        if time.monotonic() < deadline:
            store.add(drafts_of(document))
    held = _held(store) if lacking else held
    return {each.id: pieces for each in documents if (pieces := held.get((each.id, each.version)))}


def copy_vectors(store: Store, space: str, embedded: dict[str, Pieces], seconds: float = math.inf) -> Pieces:
    """From the database, for documents that have all theirs there. Gives the pieces that then have theirs here."""
    lacking, deadline, ready = vectors.lacking(store, space), time.monotonic() + seconds, Pieces()
    for id, pieces in embedded.items():
        if any(piece.id in lacking for piece in pieces.values()):
            if time.monotonic() > deadline:
                continue
            rows = DocumentVector.objects.filter(document=id, space=space).values_list("digest", "id", "values")
            vectors.add(store, space, [(digest, serial, bytes(values)) for digest, serial, values in rows])
        ready |= pieces
    return ready


def refresh_indexes() -> None:
    """Keeps them ready for a search. One that holds what was deleted or replaced is built anew."""
    with across_tenants():
        tenants = set(Document.objects.values_list("tenant", flat=True).distinct())
    for tenant_id in tenants | {folder.name for folder in _home().glob("*")}:
        with tenant_scope(tenant_id), suppress(IndexLost):
            with open_index() as store:
                held = _held(store)  # before the database is read, or a new document would look like a deleted one
            documents = list(Document.objects.all())
            if held.keys() - (current := {(each.id, each.version) for each in documents}):
                discard_store(_home() / tenant_id)
            if held.keys() != current:
                with open_index() as store:
                    catch_up(store, documents)


def _home() -> Path:
    return Path(settings.DATA_DIR / "knowledge")


def _held(store: Store) -> dict[tuple[str, str], Pieces]:
    """By a document's id and version. Its pieces were added in one transaction, so all are there or none."""
    held = defaultdict[tuple[str, str], Pieces](dict)
    for key, piece in store.documents_after(0):
        id, version, _ = key.split(" ", 2)
        held[id, version][key] = piece
    return dict(held)
