"""Checks records against their hashes and each other. Needs no database."""

from collections.abc import Iterable
from dataclasses import dataclass

from audit.leaf import NO_PREVIOUS, Leaf, digest_detail


@dataclass(frozen=True)
class Entry:
    leaf: Leaf
    hash: str
    salt: str
    detail: str


@dataclass(frozen=True)
class Fault:
    seq: int
    cause: str

    def __str__(self) -> str:
        return f"Record {self.seq} {self.cause}."


@dataclass(frozen=True)
class Verdict:
    records: int
    fault: Fault | None = None


def check_link(seq: int, prev_hash: str, previous_hash: str) -> Fault | None:
    if prev_hash != previous_hash:
        return Fault(seq, "does not follow from the record before it: one of the two was rewritten")
    return None


def check_end(seq: int, hash: str, head_seq: int, head_hash: str) -> Fault | None:
    if seq == head_seq and hash != head_hash:
        return Fault(seq, "was rewritten: the chain's head names another hash")
    return None


def check_entry(entry: Entry, previous_hash: str) -> Fault | None:
    """`previous_hash` is that of the record numbered one less."""
    seq = entry.leaf.seq
    try:
        hash, digest = entry.leaf.hash(), digest_detail(entry.salt, entry.detail)
    except (AttributeError, TypeError, ValueError):  # SQLite lets any column hold bytes
        return Fault(seq, "was changed: it holds a value that no record can")
    if hash != entry.hash:
        return Fault(seq, "was changed or moved: it does not match its hash")
    if digest != entry.leaf.detail_digest:
        return Fault(seq, "was changed: its detail does not match its digest")
    return check_link(seq, entry.leaf.prev_hash, previous_hash)


def check_chain(entries: Iterable[Entry], head_seq: int, head_hash: str) -> Verdict:
    """Walks a whole chain in order. The head, kept apart from the records, shows a cut-off end."""
    count, previous = 0, NO_PREVIOUS
    for entry in entries:
        seq = entry.leaf.seq
        if not isinstance(seq, int) or seq > count + 1:
            return Verdict(count, Fault(count + 1, "was removed"))
        if fault := check_entry(entry, previous) or check_end(seq, entry.hash, head_seq, head_hash):
            return Verdict(count, Fault(count + 1, fault.cause))
        count, previous = count + 1, entry.hash
    if count < max(head_seq, 1):  # a chain begins with its tenant, so an empty one was wiped
        return Verdict(count, Fault(count + 1, "was removed"))
    return Verdict(count)
