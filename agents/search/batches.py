"""Sends passages to an embedder. Endpoints differ in how many texts they take and how long, so it feels its way."""

from collections.abc import Iterator
from typing import NamedTuple

from agents.providers.base import ModelError
from agents.search.calling import Asker
from agents.search.copying import lacking_vectors
from agents.search.embedders import Embedder
from changes import text
from changes.retrieval import vectors
from changes.retrieval.store import PASSAGE_BITS
from changes.search.index import Index
from tenants.paths import spell

SHORTEST_CUT = 400  # characters
SECONDS_A_CALL = 120


class Passage(NamedTuple):
    digest: str
    path: str
    text: str


def unembedded_passages(index: Index, space: str) -> Iterator[Passage]:
    ids, seen = lacking_vectors(index, space), set[str]()
    for passage, digest in vectors.unembedded(index.store, space, ids):
        if digest not in seen:
            seen.add(digest)
            path = index.view.paths[passage >> PASSAGE_BITS][0]
            yield Passage(digest, spell(path), text.show(index.store.passage(passage)[1]))


def embed_batch(embedder: Embedder, asker: Asker, batch: list[Passage]) -> Iterator[dict[str, bytes]]:
    """Each request's vectors by digest."""
    files = sorted({passage.path for passage in batch})
    try:
        found = embedder.embed(asker, [passage.text for passage in batch], files=files, seconds=SECONDS_A_CALL)
    except ModelError as error:
        first, filtered = batch[0], error.code == "model_filtered"
        if not (filtered or error.code in ("model_refused", "context_overflow") or "too large" in error.detail):
            raise
        if half := len(batch) // 2:
            yield from embed_batch(embedder, asker, batch[:half])
            yield from embed_batch(embedder, asker, batch[half:])
        elif filtered:
            yield {first.digest: b""}
        elif len(first.text) > SHORTEST_CUT:
            yield from embed_batch(embedder, asker, [first._replace(text=first.text[: len(first.text) * 2 // 3])])
        else:
            raise
    else:
        yield {passage.digest: vector for passage, vector in zip(batch, found, strict=True)}
