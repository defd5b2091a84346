"""Checks records against their hashes and each other."""

from collections.abc import Iterable
from dataclasses import dataclass

import orjson

from audit.verifier.leaf import NO_PREVIOUS, Leaf, digest_detail

ERASURE, RESTORE = "audit:erase", "backup:restore"
UNACCOUNTED = "has lost its detail, and no erasure on the record accounts for that"


@dataclass
class Entry:
    leaf: Leaf
    hash: str
    salt: str | None  # both are None once erased
    detail: str | None


@dataclass(frozen=True)
class Fault:
    seq: int
    cause: str

    def __str__(self) -> str:
        return f"Record {self.seq} {self.cause}."


def as_ranges(seqs: Iterable[int]) -> list[list[int]]:
    """How one record names others: the first and the last number of each unbroken stretch."""
    ranges: list[list[int]] = []
    for seq in sorted(seqs):
        if ranges and ranges[-1][1] + 1 == seq:
            ranges[-1][1] = seq
        else:
            ranges.append([seq, seq])
    return ranges


def named_by(entry: Entry) -> list[range]:
    """The earlier records that it lists, each once. A list that is malformed names none."""
    stretches = [range(1)]
    try:
        for first, last in orjson.loads(entry.detail or "")["records"]:
            if stretch := range(max(first, stretches[-1].stop), min(last + 1, entry.leaf.seq)):
                stretches.append(stretch)
    except (KeyError, TypeError, ValueError):
        return []
    return stretches[1:]


def check_link(seq: int, prev_hash: str, previous_hash: str) -> Fault | None:
    if prev_hash != previous_hash:
        return Fault(seq, "does not follow from the record before it: one of the two was rewritten")
    return None


def check_entry(entry: Entry) -> Fault | None:
    leaf, salt, detail = entry.leaf, entry.salt, entry.detail
    try:
        erased = salt is None and detail is None
        hash, digest = leaf.hash(), leaf.detail_digest if erased else digest_detail(salt, detail)  # type: ignore[arg-type]
    except (AttributeError, TypeError, ValueError):  # SQLite lets any column hold bytes
        return Fault(leaf.seq, "was changed: it holds a value that no record can")
    if hash != entry.hash:
        return Fault(leaf.seq, "was changed or moved: it does not match its hash")
    if digest != leaf.detail_digest:
        return Fault(leaf.seq, "was changed: its detail does not match its digest")
    return None


class Chain:
    """Takes a whole chain in order, at one byte of memory a record."""

    def __init__(self) -> None:
        self.size, self.last_hash = 0, NO_PREVIOUS
        self._unaccounted = bytearray(1)

    def add(self, entry: Entry) -> Fault | None:
        seq, leaf = self.size + 1, entry.leaf
        if type(leaf.seq) is not int or leaf.seq != seq:
            return Fault(seq, "was removed or moved")
        if fault := check_entry(entry) or check_link(seq, leaf.prev_hash, self.last_hash):
            return fault
        self.size, self.last_hash = seq, entry.hash
        self._unaccounted.append(entry.detail is None)
        if leaf.type == ERASURE:
            for erased in named_by(entry):
                self._unaccounted[erased.start : erased.stop] = bytes(len(erased))
        return None

    def end(self) -> Fault | None:
        if not self.size:  # a chain begins with its tenant, so an empty one was wiped
            return Fault(1, "was removed")
        return Fault(seq, UNACCOUNTED) if (seq := self._unaccounted.find(1)) > 0 else None
