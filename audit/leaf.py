"""The bytes that are hashed. Stored records depend on them, so a change needs a new `v`."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import rfc8785

VERSION = 1
NO_PREVIOUS = "0" * 64
# With ASCII keys, and values that are text, null or whole numbers, this is RFC 8785 and several times quicker.
_flat = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode


def canonical(value: Any) -> bytes:
    return rfc8785.dumps(value)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def digest_detail(salt: str, detail: str) -> str:
    """The salt keeps a short detail from being guessed from its digest once both are erased."""
    return hashlib.sha256(salt.encode() + detail.encode()).hexdigest()


@dataclass(frozen=True)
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
        return _flat({"v": VERSION, **vars(self)}).encode()

    def hash(self) -> str:
        """The RFC 6962 leaf hash."""
        return hashlib.sha256(b"\x00" + self.encode()).hexdigest()
