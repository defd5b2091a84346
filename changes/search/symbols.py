"""Where a name is defined and where it is used. Names are matched by their spelling: no types are worked out."""

import heapq
import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice

from audit.redaction import Redactor
from changes.retrieval.keywords import holding_all
from changes.retrieval.store import Document
from changes.search.building import searchable
from changes.search.index import Index
from changes.search.lines import DEADLINE, MOST_MATCHES, Findings, Match
from changes.syntax.languages import language_of
from changes.syntax.symbols import Symbol, outline, references
from changes.workspace import File

FIRST_FILES = 2000


@dataclass(frozen=True)
class Definition(Match):
    name: str
    kind: str
    owner: str


def find_definitions(index: Index, query: str, path: str = "") -> Findings:
    """Those of that name, or else of names that begin so. `Cart.total` and `Cart::total` also name its owner.

    Letter case counts only if the query has a capital.
    """
    within, db = index.beneath(path), index.store.db
    found = _among_first(index, query, within) or _among_all(index, query, within)
    columns = "SELECT line, text, name, kind, owner FROM symbols WHERE rowid = ?"
    matches = [Definition(file, *db.execute(columns, [id]).fetchone()) for file, id in found[:MOST_MATCHES]]
    return Findings([*matches], truncated=len(found) > MOST_MATCHES)


def _among_first(index: Index, name: str, within: Mapping[str, Document]) -> list[tuple[str, int]]:
    """A name as common as `__init__` fills the answer from the first files. For any other this finds nothing."""
    first = {file: document.id for file, document in islice(within.items(), FIRST_FILES)}
    rows = index.store.db.execute(
        "SELECT document, rowid FROM symbols WHERE name = ?1 AND name = ?1 COLLATE BINARY "
        "AND +document IN (SELECT value FROM json_each(?2))",
        (name, json.dumps(list(first.values()))),
    )
    found = sorted((file, id) for document, id in rows for file in index.view.paths[document] if file in first)
    return found if len(found) > MOST_MATCHES else []


def _among_all(index: Index, query: str, within: Mapping[str, Document]) -> list[tuple[str, int]]:
    (owner, name), paths = _split(query), index.view.paths
    spelt, found = str.lower if query == query.lower() else str, list[tuple[str, int]]()
    if not name:
        return []
    span = (name, f"{name}\U0010ffff")
    rows = index.store.db.execute(
        "SELECT name, owner, document, rowid FROM symbols WHERE name >= ? AND name < ? ORDER BY name", span
    )
    for lowered, alike in groupby(rows, lambda row: row[0].lower()):
        seen = [
            (its_name != name, file, id)
            for its_name, its_owner, document, id in alike
            if (its_name == name or spelt(its_name).startswith(name)) and (not owner or owner == spelt(its_owner))
            for file in paths.get(document, ())
            if file in within
        ]
        found += [(file, id) for _, file, id in heapq.nsmallest(MOST_MATCHES + 1, seen)]
        if (seen and lowered == name.lower()) or len(found) > MOST_MATCHES:
            break
    return found


def find_references(index: Index, query: str, path: str = "") -> Findings:
    (_, name), within, deadline = _split(query), index.beneath(path), time.monotonic() + DEADLINE
    ids, found = holding_all(index.store, name), list[Match]()
    likely = within if ids is None else sorted(each for id in ids for each in index.view.paths.get(id, ()))

    def uses(file: str) -> Iterator[Match]:
        if name and file in within and (language := language_of(file)):
            source = index.store.text(within[file])
            yield from (Match(file, line, text) for line, text in references(language, source, name))

    for file in likely:
        found += islice(uses(file), MOST_MATCHES + 1)
        if len(found) > MOST_MATCHES or time.monotonic() > deadline:
            return Findings(found[:MOST_MATCHES], truncated=True)
    return Findings(found)


def outline_of(file: File, masked_by: Redactor | None = None) -> list[Symbol] | None:
    """None if it is not parsed: its language is not known, or it is past a limit."""
    language = language_of(file.path)
    return outline(language, searchable(file.data, masked_by)) if language and file.kind == "text" else None


def _split(query: str) -> tuple[str, str]:
    *owners, name = re.split(r"\.|::", query.strip().removesuffix("()"))
    return "".join(owners[-1:]), name
