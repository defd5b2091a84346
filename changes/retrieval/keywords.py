"""Ranks by BM25. SQLite's own would take its statistics from all documents, so it only says where a word occurs."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from changes.retrieval.store import PASSAGE_BITS, Document, Store
from changes.retrieval.words import query_words, root_of, stems

SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b, at their usual values
NAME_WEIGHT = 1.0  # of a word in a document's name
PASSAGE_WEIGHT = 0.5  # of words that stand close together
# Of reciprocal rank fusion. At the usual 60 and 1, files that both orders place low push out the best of each.
FUSION, MEANING_WEIGHT = 3, 0.5


class Hit(NamedTuple):
    name: str
    passage: int  # its best


def rank(store: Store, documents: Mapping[str, Document], query: str, *, by_name: bool = True) -> list[Hit]:
    """The documents, by their names, that have any of the query's words: best first."""
    named = {name: document for name, document in documents.items() if document.passages}
    sizes = {document.id: document.size for document in named.values()}
    usual, lowered = sum(sizes.values()) / max(len(sizes), 1), {name: name.lower() for name in named}
    wholes, passages, names = defaultdict[int, float](float), defaultdict[int, float](float), dict[str, float]()
    for stem in stems(query):
        here, counts = _occurrences(store, stem, sizes), Counter[int]()
        for passage, count in here.items():
            counts[passage >> PASSAGE_BITS] += count
        rarity = _rarity(len(counts), len(sizes))
        for id, count in counts.items():
            wholes[id] += rarity * _saturated(count, 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * sizes[id] / usual)
        for passage, count in here.items():
            passages[passage] += rarity * _saturated(count, 1)
        if by_name and len((root := root_of(stem)).encode()) >= 3:
            called = [name for name, lower in lowered.items() if root in lower]
            worth = NAME_WEIGHT * _rarity(len(called), len(named))
            names.update((name, names.get(name, 0) + worth) for name in called)
    best = {id >> PASSAGE_BITS: id for id in sorted(passages, key=lambda id: (passages[id], -id))}
    scored = [
        (-wholes[id] - PASSAGE_WEIGHT * passages[passage] - names.get(name, 0), Hit(name, passage))
        for name, (id, *_) in named.items()
        if id in best or name in names
        for passage in [best.get(id, id << PASSAGE_BITS)]
    ]
    return [hit for _, hit in sorted(scored)]


def holding_all(store: Store, text: str) -> set[int] | None:
    """The ids of documents in which one passage has all of its words. None if it has no words."""
    if not (wanted := " ".join(f'"{word}"' for word in query_words(text))):
        return None
    rows = store.db.execute(f"SELECT DISTINCT rowid >> {PASSAGE_BITS} FROM words(?)", [wanted])
    return {id for (id,) in rows}


def merge(by_words: Sequence[Hit], by_meaning: Sequence[Hit]) -> list[Hit]:
    """Each document keeps the passage of the order that gave it more."""
    scores, hits = defaultdict[str, float](float), dict[str, Hit]()
    orders = ((by_words, 1), (by_meaning, MEANING_WEIGHT))
    shares = [(weight / (FUSION + place), hit) for order, weight in orders for place, hit in enumerate(order, 1)]
    for share, hit in sorted(shares, key=lambda each: -each[0]):
        scores[hit.name] += share
        hits.setdefault(hit.name, hit)
    return sorted(hits.values(), key=lambda hit: -scores[hit.name])


def _occurrences(store: Store, stem: str, counted: Mapping[int, int]) -> dict[int, int]:
    rows = store.db.execute("SELECT doc, count(*) FROM occurrences WHERE term = ? GROUP BY doc", [stem])
    return {passage: count for passage, count in rows if passage >> PASSAGE_BITS in counted}


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def _saturated(count: int, length: float) -> float:
    return count * (SATURATION + 1) / (count + SATURATION * length)
