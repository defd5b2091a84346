"""The bytes that are hashed. Stored records depend on them, so a change needs a new `v`."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
import rfc8785

from audit.verifier.merkle import hash_leaf

VERSION = 1
NO_PREVIOUS = "0" * 64


def canonical(value: Any) -> bytes:
    return rfc8785.dumps(value)


def nearly_canonical(value: Any) -> bytes:
    """Far quicker, and the same unless there is a fraction, or a key beyond the first 65,536 characters."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def digest_detail(salt: str, detail: str) -> str:
    """The salt keeps a short detail from being guessed from its digest once both are erased."""
    return hashlib.sha256((salt + detail).encode()).hexdigest()


@dataclass
class Leaf:
    tenant: str
    seq: int
    time: str
    type: str
    actor: str
    run_id: str | None
    tool: str | None
    detail_digest: str
    prev_hash: str

    def encode(self) -> bytes:
        return nearly_canonical({"v": VERSION, **vars(self)})

    def hash(self) -> str:
        return hash_leaf(self.encode()).hex()
