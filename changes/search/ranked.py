"""The files that are most about a query, each with the lines that show it best."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from changes import text
from changes.retrieval import keywords, vectors
from changes.retrieval.keywords import Hit
from changes.retrieval.store import Document, Store
from changes.retrieval.words import root_of, stems, words
from changes.search.index import Index
from changes.search.lines import LONGEST_EXCERPT, Findings, Match

MOST_FILES = 20
MOST_MERGED = 200
LINES_SHOWN = 3


@dataclass(frozen=True)
class Meaning:
    """The query as a vector."""

    space: str
    vector: bytes
    lacking: Container[int]  # documents that do not have all their vectors yet


def find_ranked(index: Index, query: str, path: str = "", meaning: Meaning | None = None) -> Findings:
    documents = index.beneath(path)
    hits = keywords.rank(index.store, documents, query)
    if meaning:
        hits = merge_with_meaning(index.store, documents, hits, meaning)
    roots = [root_of(stem) for stem in stems(query)]
    return Findings([_show(index, hit, roots) for hit in hits[:MOST_FILES]], truncated=len(hits) > MOST_FILES)


def merge_with_meaning(store: Store, documents: Mapping[str, Document], hits: list[Hit], meaning: Meaning) -> list[Hit]:
    ready = {name: document for name, document in documents.items() if document.id not in meaning.lacking}
    near = vectors.rank(store, ready, meaning.space, meaning.vector)[:MOST_MERGED]
    for place, hit in enumerate(hits[:MOST_MERGED]):
        if hit.name not in ready:  # or it would lose to any file that is embedded already
            near.insert(place, hit)
    return keywords.merge(hits[:MOST_MERGED], near)


def _show(index: Index, hit: Hit, roots: list[str]) -> Match:
    """From the line of its passage that has the most of the query's words."""
    first, passage = index.store.passage(hit.passage)
    lines = text.show(passage).split("\n")
    spelt = [f" {words(line)}" for line in lines]
    best = max(range(len(lines)), key=lambda at: (sum(f" {root}" in spelt[at] for root in roots), len(spelt[at]) > 1))
    shown = (_clip(line, roots) for line in lines[best : best + LINES_SHOWN])
    return Match(hit.name, first + best, "\n".join(shown).rstrip())


def _clip(line: str, roots: list[str]) -> str:
    if len(line) <= LONGEST_EXCERPT:
        return line
    at = min((at for root in roots if (at := line.lower().find(root)) >= 0), default=0)
    left = max(at - LONGEST_EXCERPT // 2, 0)
    right = left + LONGEST_EXCERPT
    return "[clipped] " * bool(left) + line[left:right] + " [clipped]" * (right < len(line))
