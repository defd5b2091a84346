"""Verifies all that is stored of a tenant's log: the chain, its head, the tree and the checkpoints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from audit.models import Subtree
from audit.reading import batches, check_end, head_of
from audit.tree import LOWEST_LEVEL, checkpoints_of
from audit.verifier import Rejected
from audit.verifier.links import Chain, Entry, Fault
from audit.verifier.merkle import Frontier
from audit.verifier.notes import Checkpoint, Key, origin_of


@dataclass(frozen=True)
class Verdict:
    records: int  # that were found whole
    fault: Fault | None = None


def verify(
    tenant_id: str, keys: Callable[[], Sequence[Key]], progress: Callable[[int], None] = lambda _: None
) -> Verdict:
    # What covers the records is read before them, and the keys after what they signed. So the log may grow meanwhile.
    tree = _Tree(tenant_id, dict(checkpoints_of(tenant_id).values_list("size", "note")), keys())
    head, chain = head_of(tenant_id), Chain()
    for batch in batches(tenant_id):
        for entry in batch:
            if fault := chain.add(entry) or check_end(entry, head):
                return Verdict(fault.seq - 1, fault)
        tree.add(batch)
        progress(chain.size)
    if chain.size < max(head.seq, tree.signed_size):
        fault = Fault(chain.size + 1, "was removed")
    elif chain.size > (last := head_of(tenant_id).seq):
        fault = Fault(last + 1, "lies past the chain's head: it was added, or the head was set back")
    else:
        fault = tree.fault or chain.end()
    return Verdict(fault.seq - 1 if fault else chain.size, fault)


class _Tree:
    """Rebuilds the tree, and notes the first place where what is stored or signed differs."""

    def __init__(self, tenant_id: str, notes: dict[int, str], keys: Sequence[Key]) -> None:
        self._tenant_id, self._notes, self._keys = tenant_id, notes, keys
        self._tree, self._agreed = Frontier(), 0
        self.signed_size = max((size for size in notes if type(size) is int), default=0)
        self.fault: Fault | None = None

    def add(self, batch: list[Entry]) -> None:
        tree = self._tree
        rows = Subtree.objects.filter(tenant_id=self._tenant_id, end__range=(tree.size + 1, tree.size + len(batch)))
        stored = {(end, level): hash for end, level, hash in rows.values_list("end", "level", "hash")}
        for entry in batch:
            if self.fault or tree.size >= self.signed_size:
                return
            for level, hash in enumerate(tree.add(bytes.fromhex(entry.hash))[LOWEST_LEVEL:], LOWEST_LEVEL):
                if not self.fault and stored.get((tree.size, level)) != hash.hex():
                    self._differs(tree.size - 2**level + 1, "the stored tree")
            if not self.fault and tree.size in self._notes:
                self._check_signed()

    def _check_signed(self) -> None:
        tree = self._tree
        try:
            signed = Checkpoint.open(str(self._notes[tree.size]), self._keys)
        except Rejected:
            self.fault = Fault(tree.size, "is the last of a stored checkpoint that was changed")
            return
        if signed != Checkpoint(origin_of(self._tenant_id), tree.size, tree.root):
            self._differs(self._agreed + 1, "a signed checkpoint")
        self._agreed = tree.size

    def _differs(self, first: int, witness: str) -> None:
        self.fault = Fault(first, f"and those up to {self._tree.size} do not match {witness}: one side was rewritten")
