"""RFC 6962's Merkle tree. A span is the leaves from `start` up to `end`, counted from 0."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

Span = tuple[int, int]


def hash_leaf(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def hash_pair(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def fold(subtrees: Sequence[bytes]) -> bytes:
    """The hash of a span, from those of its full subtrees, largest first."""
    root = subtrees[-1] if subtrees else sha256().digest()
    for left in reversed(subtrees[:-1]):
        root = hash_pair(left, root)
    return root


def full_subtrees(start: int, end: int) -> list[Span]:
    spans = []
    while start < end:
        spans.append((start, start := start + (1 << (end - start).bit_length() - 1)))
    return spans


class Frontier:
    """A tree that grows leaf by leaf, and keeps only its full subtrees."""

    def __init__(self, size: int = 0, subtrees: Iterable[bytes] = ()) -> None:
        self.size, self.subtrees = size, list(subtrees)

    def add(self, leaf_hash: bytes) -> list[bytes]:
        """Returns the subtrees that end with this leaf. The one at index N has 2**N leaves."""
        self.size += 1
        ended = [leaf_hash]
        while not self.size % (1 << len(ended)):
            ended.append(hash_pair(self.subtrees.pop(), ended[-1]))
        self.subtrees.append(ended[-1])
        return ended

    @property
    def root(self) -> bytes:
        return fold(self.subtrees)


def _descend(size: int, to_end: int, *, to_leaf: bool) -> tuple[Span, list[Span]]:
    """From the root to a subtree that ends at `to_end`. Also gives the siblings on the way, lowest first."""
    start, end, siblings = 0, size, list[Span]()
    while end - start > 1 and (to_leaf or end != to_end):
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        siblings.insert(0, (middle, end) if to_end <= middle else (start, middle))
        start, end = (start, middle) if to_end <= middle else (middle, end)
    return (start, end), siblings


def inclusion_spans(index: int, size: int) -> list[Span]:
    """Those whose hashes make up the proof."""
    return _descend(size, index + 1, to_leaf=True)[1]


def consistency_spans(old_size: int, size: int) -> list[Span]:
    last, siblings = _descend(size, old_size, to_leaf=False)
    return [last, *siblings] if last[0] else siblings  # one that starts at 0 is the old root, which the checker has


def is_included(leaf_hash: bytes, index: int, size: int, root: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 <= index < size or len(spans := inclusion_spans(index, size)) != len(proof):
        return False
    for (start, _), sibling in zip(spans, proof, strict=True):
        leaf_hash = hash_pair(leaf_hash, sibling) if start > index else hash_pair(sibling, leaf_hash)
    return leaf_hash == root


def is_consistent(old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 < old_size <= size:
        return False
    last, spans = _descend(size, old_size, to_leaf=False)
    hashes = proof if last[0] else [old_root, *proof]
    if len(hashes) != len(spans) + 1:
        return False
    old = new = hashes[0]
    for (start, _), sibling in zip(spans, hashes[1:], strict=True):
        if start >= old_size:
            new = hash_pair(new, sibling)
        else:
            old, new = hash_pair(sibling, old), hash_pair(sibling, new)
    return (old, new) == (old_root, root)
