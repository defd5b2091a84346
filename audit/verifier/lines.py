"""One record as one line of JSON, which shows each field beside the bytes that were hashed."""

import json
from collections.abc import Sequence
from typing import Any

import orjson

from audit.verifier import Rejected
from audit.verifier.leaf import VERSION, Leaf, canonical, digest_detail, nearly_canonical
from audit.verifier.links import Entry
from audit.verifier.notes import decode, encode

_SHOWN = ("seq", "time", "type", "actor", "run_id", "tool", "prev_hash")
_NEEDED = frozenset({*_SHOWN, "hash", "leaf"})
_ALLOWED = _NEEDED | {"detail", "salt", "proof"}


def write_record(entry: Entry, proof: Sequence[bytes] | None = None, *, withhold: bool = False) -> bytes:
    """Whatever is stored gets a line, so that a spoilt record is found by whoever checks it."""
    row = {name: getattr(entry.leaf, name) for name in _SHOWN}
    if not withhold:
        row |= {"detail": _readable(entry.detail), "salt": entry.salt}
    row |= {"hash": entry.hash, "leaf": encode(_leaf_bytes(entry.leaf))}
    if proof is not None:
        row["proof"] = list(map(encode, proof))
    return orjson.dumps(row, default=repr, option=orjson.OPT_APPEND_NEWLINE)


def write_checkpoint(note: str) -> bytes:
    return orjson.dumps({"checkpoint": note}, option=orjson.OPT_APPEND_NEWLINE)


def _readable(detail: str | None) -> Any:
    try:
        return detail and orjson.loads(detail)
    except ValueError:
        return detail


def _leaf_bytes(leaf: Leaf) -> bytes:
    try:
        return leaf.encode()
    except TypeError:
        return b""


def read_row(line: bytes) -> dict[str, Any]:
    try:
        row = orjson.loads(line)
        if orjson.dumps(row) != line:
            json.loads(line, object_pairs_hook=_refuse_twins)
    except (ValueError, TypeError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise Rejected(f"It is cut short, or is not JSON in UTF-8 ({cause}).") from None
    if not isinstance(row, dict):
        raise Rejected("It is neither a record nor a checkpoint.")
    return row


def _refuse_twins(pairs: list[tuple[str, Any]]) -> None:
    """A reader might see the one, and the check the other."""
    if len(dict(pairs)) < len(pairs):
        raise Rejected("It has two fields of one name.")


def read_record(row: dict[str, Any]) -> Entry:
    """Each readable field must be what the leaf holds. `check_entry` must follow."""
    if not _NEEDED <= row.keys() <= _ALLOWED or ("detail" in row) != ("salt" in row):
        odd = (_NEEDED - row.keys()) | (row.keys() - _ALLOWED) or {"detail", "salt"} - row.keys()
        raise Rejected(f"It is not a record: the field {min(odd)!a:.40} is missing or unknown.")
    try:
        orjson.dumps(hashed := orjson.loads(raw := decode(row["leaf"])))  # which refuses what is nested too deep
        version, tenant, digest = hashed["v"], hashed["tenant"], hashed["detail_digest"]
    except (KeyError, TypeError, ValueError):
        raise Rejected(f"Record {row['seq']!a:.20} was changed: its leaf cannot be read.") from None
    if version != VERSION:
        raise Rejected(f"Its leaf is of version {version!a:.20}, and this verifier knows {VERSION}.")
    leaf = Leaf(tenant=tenant, detail_digest=digest, **{name: row[name] for name in _SHOWN})
    if leaf.encode() != raw or type(leaf.seq) is not int:
        name = next((name for name in _SHOWN if repr(row[name]) != repr(hashed.get(name))), "form")
        raise Rejected(f"Record {hashed.get('seq')!a:.20} was changed: its {name} is not what its leaf holds.")
    if (detail := row.get("detail")) is not None and type(detail) is not dict:
        raise Rejected(f"Record {leaf.seq} was changed: its detail is not an object.")
    return Entry(leaf, row["hash"], row.get("salt"), _text_of(detail, row.get("salt"), digest))


def _text_of(detail: Any, salt: Any, digest: str) -> str | None:
    if detail is None:
        return None
    text = nearly_canonical(detail).decode()
    try:
        return text if digest_detail(salt, text) == digest else canonical(detail).decode()
    except (TypeError, ValueError):
        return text
