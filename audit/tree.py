"""A tenant's Merkle tree. It catches up with the chain when a checkpoint is made, so appending knows nothing of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from audit.models import SignedTree, Subtree
from audit.reading import AT_ONCE, BrokenChain, head_of, records_of
from audit.verifier import Rejected
from audit.verifier.leaf import NO_PREVIOUS
from audit.verifier.links import Fault, check_link
from audit.verifier.merkle import Frontier, Span, consistency_spans, fold, full_subtrees, hash_pair, inclusion_spans
from audit.verifier.notes import Checkpoint, Key, Signer, origin_of

LOWEST_LEVEL = 4  # smaller subtrees are worked out from their records, which leaves a row for every 8 records
LONGEST_STEP = 20_000  # records


def checkpoints_of(tenant_id: str) -> QuerySet[SignedTree]:
    return SignedTree.objects.filter(tenant_id=tenant_id).order_by("-size")


def sign(tenant_id: str, signer: Signer, keys: Callable[[], Sequence[Key]]) -> SignedTree:
    """A checkpoint over every record so far. Raises if the chain does not go on from the last one.

    Any number may do this at once: the same records give the same rows.
    """
    assert not connection.in_atomic_block, "what is signed must not be rolled back"
    last, head = checkpoints_of(tenant_id).first(), head_of(tenant_id)
    if last and head.seq < last.size:
        raise BrokenChain(Fault(head.seq + 1, f"was removed: a checkpoint covers {last.size} records"))
    while last is None or last.size < head.seq:
        size = min((last.size if last else 0) + LONGEST_STEP, max(head.seq, 1))
        last = _extend(tenant_id, last, size, signer, keys())
    if last.last_hash != head.hash:
        raise BrokenChain(Fault(last.size, "or one before it was rewritten: a checkpoint signs another hash"))
    return last


def _extend(tenant_id: str, last: SignedTree | None, size: int, signer: Signer, keys: Sequence[Key]) -> SignedTree:
    tree, previous = (_frontier_of(last, keys), last.last_hash) if last else (Frontier(), NO_PREVIOUS)
    fresh = records_of(tenant_id).filter(seq__gt=tree.size, seq__lte=size).order_by("seq")
    subtrees = list[Subtree]()
    for seq, prev_hash, hash in fresh.values_list("seq", "prev_hash", "hash"):
        if seq != tree.size + 1:
            break
        if fault := check_link(seq, prev_hash, previous):
            raise BrokenChain(fault)
        for level, ended in enumerate(tree.add(_as_hash(previous := hash, seq))[LOWEST_LEVEL:], LOWEST_LEVEL):
            subtrees.append(Subtree(tenant_id=tenant_id, end=seq, level=level, hash=ended.hex()))
    if tree.size < size:
        raise BrokenChain(Fault(tree.size + 1, "was removed"))
    signed = SignedTree(
        tenant_id=tenant_id,
        size=size,
        time=timezone.now(),
        note=Checkpoint(origin_of(tenant_id), size, tree.root).signed_by(signer),
        frontier=" ".join(each.hex() for each in tree.subtrees),
        last_hash=previous,
    )
    with transaction.atomic():
        Subtree.objects.bulk_create(subtrees, ignore_conflicts=True)
        SignedTree.objects.bulk_create([signed], ignore_conflicts=True)
        if last and last.time >= signed.time.replace(minute=0, second=0, microsecond=0):  # one an hour is kept
            checkpoints_of(tenant_id).filter(size=last.size).delete()
    return signed


def _frontier_of(signed: SignedTree, keys: Sequence[Key]) -> Frontier:
    """Only what was really signed is built on, so no two checkpoints can contradict each other."""
    tree = Frontier(signed.size, (_as_hash(each, signed.size) for each in signed.frontier.split()))
    try:
        stated = Checkpoint.open(signed.note, keys)
    except Rejected:
        stated = None
    if stated != Checkpoint(origin_of(signed.tenant_id), tree.size, tree.root) or (
        len(tree.subtrees) != tree.size.bit_count()
    ):
        raise BrokenChain(Fault(signed.size, "is the last of a stored checkpoint that was changed"))
    return tree


def _as_hash(text: str | None, seq: int) -> bytes:
    try:
        if len(hash := bytes.fromhex(text or "")) == 32:
            return hash
    except (TypeError, ValueError):
        pass
    raise BrokenChain(Fault(seq, "has lost its hash, or the tree's hash over it"))


def prove_inclusion(tenant_id: str, seqs: Iterable[int], size: int) -> list[list[bytes]]:
    """`size` is at most that of the last checkpoint."""
    paths = [inclusion_spans(seq - 1, size) for seq in seqs]
    hashes = _hashes_of(tenant_id, {span for path in paths for span in path})
    return [[hashes[span] for span in path] for path in paths]


def prove_consistency(tenant_id: str, old_size: int, size: int) -> list[bytes]:
    hashes = _hashes_of(tenant_id, spans := consistency_spans(old_size, size))
    return [hashes[span] for span in spans]


def _hashes_of(tenant_id: str, spans: Iterable[Span]) -> dict[Span, bytes]:
    parts = {span: full_subtrees(*span) for span in spans}
    full = {part for each in parts.values() for part in each}
    small = {(start, end) for start, end in full if end - start < 2**LOWEST_LEVEL}
    stored: dict[Span, str] = {}
    for seqs in _in_batches({seq for start, end in small for seq in range(start + 1, end + 1)}):
        rows = records_of(tenant_id).filter(seq__in=seqs).values_list("seq", "hash")
        stored |= {(seq - 1, seq): hash for seq, hash in rows}
    for ends in _in_batches({end for _, end in full - small}):
        subtrees = Subtree.objects.filter(tenant_id=tenant_id, end__in=ends).values_list("end", "level", "hash")
        stored |= {(end - 2**level, end): hash for end, level, hash in subtrees}

    def hash_of(start: int, end: int) -> bytes:
        if 1 < end - start < 2**LOWEST_LEVEL:
            return hash_pair(hash_of(start, middle := (start + end) // 2), hash_of(middle, end))
        return _as_hash(stored.get((start, end)), end)

    return {span: fold([hash_of(*part) for part in each]) for span, each in parts.items()}


def _in_batches(numbers: set[int]) -> Iterator[list[int]]:
    ordered = sorted(numbers)
    return (ordered[start : start + AT_ONCE] for start in range(0, len(ordered), AT_ONCE))
