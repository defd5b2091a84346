"""Vectors for texts, from an endpoint's /embeddings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from agents.engine.messages import Usage
from agents.providers.base import Connection
from agents.providers.failures import bad_reply
from agents.providers.sdk import fetch_json, url_of


@dataclass(frozen=True)
class Embedded:
    vectors: list[list[float]]  # in the order of the texts, and all of one length
    usage: Usage
    estimated: bool = False  # the endpoint reported no usage


async def embed(connection: Connection, key: str, texts: Sequence[str]) -> Embedded:
    """One request. The caller keeps to the endpoint's limits on the number and length of texts."""
    # OpenAI refuses an empty text, and not every server can answer in base64.
    body = {"model": connection.model, "input": [text or " " for text in texts], "encoding_format": "float"}
    answer = await fetch_json(connection, key, url_of(connection, "/embeddings"), body)
    try:
        rows = sorted(answer["data"], key=lambda row: row.get("index") or 0)
        vectors = [[*map(float, row["embedding"])] for row in rows]
        usage = answer.get("usage") or {}
        tokens = min(int(usage.get("prompt_tokens") or usage.get("total_tokens") or 0), 10**9)
    except (ValueError, TypeError, AttributeError, KeyError, OverflowError):
        raise bad_reply("did not answer with embeddings", retry=False) from None
    if len(vectors) != len(texts):
        raise bad_reply(f"sent {len(vectors)} vectors for {len(texts)} texts", retry=False)
    if not all(vector and len(vector) == len(vectors[0]) and math.isfinite(sum(vector)) for vector in vectors):
        raise bad_reply("sent vectors that are empty, not finite or of different lengths", retry=False)
    if tokens > 0:
        return Embedded(vectors, Usage(tokens))
    return Embedded(vectors, Usage(sum(len(text.encode(errors="replace")) // 4 + 1 for text in texts)), estimated=True)
