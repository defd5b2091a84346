"""A folder of documents: their texts end to end in one file, and all else in SQLite.

Documents are only ever added. A text is on the disk before its row is committed, so a process may be killed at any
moment, and any number may read and write at once. To start afresh, remove the folder and use one of another name.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from changes.retrieval.passages import Passage, cut
from changes.retrieval.words import TOKENIZER, words

LARGEST_RANKED = 2**20
LARGEST_EMBEDDED = 2**18  # what is longer, or has lines as long as a passage, was written by a program
PASSAGE_BITS = 12  # a passage's id is its document's, and then its place in that

_SCHEMA = f"""
PRAGMA synchronous = OFF;
BEGIN;
CREATE TABLE documents (id INTEGER PRIMARY KEY, start, size, passages, verbatim, key UNIQUE);
CREATE TABLE passages (id INTEGER PRIMARY KEY, line, start, end, digest);
CREATE VIRTUAL TABLE words USING fts5(spelt, content='', columnsize=0, tokenize='{TOKENIZER}');
CREATE VIRTUAL TABLE occurrences USING fts5vocab(words, instance);
CREATE TABLE symbols (document, name COLLATE NOCASE, kind, line, last_line, depth, owner, text);
CREATE INDEX symbols_by_name ON symbols (name, owner, document);
CREATE TABLE mentions (document INTEGER PRIMARY KEY, names);
CREATE TABLE vectors (space, digest, serial, vector, UNIQUE (space, digest));
CREATE INDEX vectors_by_serial ON vectors (space, serial);
COMMIT;
PRAGMA journal_mode = WAL;
"""


class Document(NamedTuple):
    id: int
    start: int
    size: int
    passages: int
    verbatim: bool


@dataclass(frozen=True)
class Draft:
    """A document to add. `symbols` are rows for that table, and `mentions` the names that it may refer to."""

    key: str
    text: bytes
    verbatim: bool = True  # or the original has something that `text` has not
    symbols: Sequence[tuple[Any, ...]] = ()
    mentions: str = ""
    scope: str = ""  # equal passages share a vector only within one


class Store:
    """For one thread. It goes on working if its folder is removed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._texts = (folder / "texts").open("r+b")
        try:
            self.db = sqlite3.connect(folder / "tables", timeout=60, isolation_level=None)
            self.db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            self._texts.close()
            raise

    @staticmethod
    def create(folder: Path) -> None:
        with closing(sqlite3.connect(folder / "tables", isolation_level=None)) as db:
            db.executescript(_SCHEMA)
        (folder / "texts").touch()

    @staticmethod
    def is_whole(folder: Path) -> bool:
        return (folder / "texts").exists() and (folder / "tables").exists()

    def close(self) -> None:
        self.db.close()
        self._texts.close()

    def read(self, start: int, size: int) -> bytes:
        """A line end stands between one text and the next."""
        if len(data := os.pread(self._texts.fileno(), size, start)) < size:
            raise sqlite3.DatabaseError("The file of texts has been cut short.")
        return data

    def text(self, document: Document) -> bytes:
        return self.read(document.start, document.size)

    def passage(self, id: int) -> tuple[int, bytes]:
        """Its first line's number, and its text."""
        line, start, end = self.db.execute("SELECT line, start, end FROM passages WHERE id = ?", [id]).fetchone()
        return line, self.read(start, end - start)

    def documents_after(self, id: int) -> Iterator[tuple[str, Document]]:
        for *fields, key in self.db.execute("SELECT * FROM documents WHERE id > ? ORDER BY id", [id]).fetchall():
            yield key, Document(*fields)

    def has(self, key: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM documents WHERE key = ?", [key]).fetchone())

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def add(self, drafts: Iterable[Draft]) -> None:
        if not (ready := [(draft, passages_of(draft)) for draft in drafts]):  # the slow part, before the lock
            return
        with self.writing():
            self._texts.seek(0, os.SEEK_END)
            for draft, passages in ready:
                if not self.has(draft.key):
                    self._insert(draft, passages)
            self._texts.flush()
            os.fsync(self._texts.fileno())

    def _insert(self, draft: Draft, passages: list[tuple[Passage, str, str | None]]) -> None:
        db, start = self.db, self._texts.tell()
        self._texts.write(draft.text + b"\n" if draft.text else b"")
        row = (start, len(draft.text), len(passages), draft.verbatim, draft.key)
        (id,) = db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", row).fetchone()
        for number, (passage, spelt, digest) in enumerate(passages, id << PASSAGE_BITS):
            place = (passage.line, start + passage.start, start + passage.end)
            db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", (number, *place, digest))
            db.execute("INSERT INTO words (rowid, spelt) VALUES (?, ?)", (number, spelt))
        db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [(id, *each) for each in draft.symbols])
        if draft.mentions:
            db.execute("INSERT INTO mentions VALUES (?, ?)", (id, draft.mentions))


def passages_of(draft: Draft) -> list[tuple[Passage, str, str | None]]:
    """Each with its words, and a digest to keep its vector under, unless it is worth none."""
    if len(text := draft.text) > LARGEST_RANKED:
        return []
    by_hand = len(text) <= min(LARGEST_EMBEDDED, 2000 * (text.count(b"\n") + 1))
    found = []
    for passage in cut(text):
        part = text[passage.start : passage.end]
        spelt = words(part.decode(errors="replace"))
        digest = hashlib.sha256(f"{draft.scope}:".encode() + part).hexdigest()[:32]
        found.append((passage, spelt, digest if by_hand and spelt else None))
    return found
