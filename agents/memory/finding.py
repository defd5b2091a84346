"""Ranks memories by the words that code search uses. The index is made for one query, from what its asker may read."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from agents.memory.models import Memory
from changes.retrieval.words import TOKENIZER, query_words, words


def rank(memories: Sequence[Memory], query: str, most: int) -> list[Memory]:
    """Those with any of the query's words, best first. Ties keep their order, and so do all if it has no words."""
    if not (wanted := " OR ".join(f'"{word}"' for word in query_words(query))):
        return list(memories[:most])
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(f"CREATE VIRTUAL TABLE notes USING fts5(words, content='', tokenize='{TOKENIZER}')")
        index.executemany("INSERT INTO notes (rowid, words) VALUES (?, ?)", enumerate(words(m.text) for m in memories))
        found = index.execute("SELECT rowid FROM notes(?) ORDER BY rank, rowid LIMIT ?", [wanted, most])
        return [memories[place] for (place,) in found]
