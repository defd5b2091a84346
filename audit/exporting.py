"""Writes the log, or some records of it, in the forms that `audit.verifier.files` checks."""

from collections.abc import Callable, Iterator, Sequence

from django.db.models import Max

from audit import tree
from audit.models import Record, SignedTree
from audit.reading import BrokenChain, batches, records_of
from audit.verifier.lines import write_checkpoint, write_record
from audit.verifier.links import ERASURE


def export(tenant_id: str, sign: Callable[[], SignedTree]) -> Iterator[bytes]:
    """A chain that is too broken to sign is given as it is, under its last checkpoint."""
    done, needed = 0, 1
    while done < needed:  # a detail that is erased meanwhile needs its erasure in the export too
        try:
            signed = sign()
        except BrokenChain:
            yield from (b"".join(map(write_record, batch)) for batch in batches(tenant_id, done or None))
            yield from map(write_checkpoint, tree.checkpoints_of(tenant_id).values_list("note", flat=True)[:1])
            return
        yield from (b"".join(map(write_record, batch)) for batch in batches(tenant_id, done or None, signed.size))
        done = signed.size
        needed = records_of(tenant_id).filter(type=ERASURE).aggregate(last=Max("seq", default=0))["last"]
    yield write_checkpoint(signed.note)


def extract(records: Sequence[Record], size: int, note: str, *, withhold: bool = False) -> bytes:
    """The last record lists the others, and is the only one whose detail is never withheld."""
    proofs = tree.prove_inclusion(records[-1].tenant_id, (record.seq for record in records), size)
    lines = (
        write_record(record.entry(), proof, withhold=withhold and record is not records[-1])
        for record, proof in zip(records, proofs, strict=True)
    )
    return b"".join([*lines, write_checkpoint(note)])
