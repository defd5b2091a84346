"""Ranks by the angle between vectors. Each is kept at a byte a dimension, under its passage's digest.

A space names the model that made them: those of two spaces cannot be compared.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from changes.retrieval.keywords import Hit
from changes.retrieval.store import PASSAGE_BITS, Document, Store

_AT_ONCE = 2000
_UNEMBEDDED = """FROM passages AS p WHERE digest NOT NULL
AND NOT EXISTS (SELECT 1 FROM vectors WHERE space = ? AND digest = p.digest)"""


def pack(vector: Sequence[float]) -> bytes:
    import numpy as np  # noqa: PLC0415

    values = np.nan_to_num(np.asarray(vector, np.float64))
    return bytes(np.rint(values / (np.abs(values).max() or 1) * 127).astype(np.int8).tobytes())


def last_added(store: Store, space: str) -> tuple[int, str]:
    """Its serial number and digest, for whoever copies vectors from elsewhere."""
    rows = store.db.execute("SELECT serial, digest FROM vectors WHERE space = ? ORDER BY serial DESC LIMIT 1", [space])
    return rows.fetchone() or (0, "")


def add(store: Store, space: str, rows: Iterable[tuple[str, int, bytes]]) -> None:
    """Each row is a digest, a serial number and a packed vector. Those of any other space go."""
    with store.writing():
        store.db.execute("DELETE FROM vectors WHERE space < ?1 OR space > ?1", [space])
        store.db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", [(space, *row) for row in rows])


def clear(store: Store) -> None:
    store.db.execute("DELETE FROM vectors")


def lacking(store: Store, space: str) -> set[int]:
    """The ids of documents in which a passage still needs one."""
    return {id for (id,) in store.db.execute(f"SELECT DISTINCT id >> {PASSAGE_BITS} {_UNEMBEDDED}", [space])}


def unembedded(store: Store, space: str, ids: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Those documents' passages that still need one, with their digests."""
    for id in sorted(ids):
        span = id << PASSAGE_BITS, (id + 1) << PASSAGE_BITS
        yield from store.db.execute(
            f"SELECT id, digest {_UNEMBEDDED} AND id >= ? AND id < ?", [space, *span]
        ).fetchall()


def rank(store: Store, documents: Mapping[str, Document], space: str, query: bytes) -> list[Hit]:
    """By each document's nearest passage. Sums are of integers, so none depends on what is worked out beside it."""
    import numpy as np  # noqa: PLC0415

    ids, best = {document.id for document in documents.values()}, dict[int, tuple[float, int]]()
    wanted = np.frombuffer(query, np.int8).astype(np.int32)
    rows = store.db.execute(
        "SELECT id, vector FROM passages CROSS JOIN vectors USING (digest) WHERE space = ? AND length(vector) = ?",
        [space, len(query)],
    )
    while some := rows.fetchmany(_AT_ONCE):
        some = [row for row in some if row[0] >> PASSAGE_BITS in ids]
        matrix = np.frombuffer(b"".join(row[1] for row in some), np.int8).reshape(-1, len(query)).astype(np.int32)
        distances = -(matrix @ wanted) / np.sqrt(np.maximum(np.einsum("ij,ij->i", matrix, matrix), 1))
        for (passage, _), distance in zip(some, distances.tolist(), strict=True):
            id = passage >> PASSAGE_BITS
            best[id] = min(best.get(id, (0, 0)), (distance, passage))
    near = [(best[id][0], Hit(name, best[id][1])) for name, (id, *_) in documents.items() if id in best]
    return [hit for distance, hit in sorted(near) if distance < 0]
