"""One run's records, with what became of its work, in a file that proves itself."""

from agents.provenance.stories import open_story
from audit.exporting import extract
from audit.reading import erasures_of, proved, records_with
from audit.verifier.files import BUNDLE, RECEIPT
from audit.verifier.links import as_ranges
from tenants.models import Member
from tenants.proving.checkpoints import checkpoint
from tenants.recording import record

_AFTERWARDS = (
    *("change:decide", "change:review", "check:start", "check:end", "secret:block", "secret:waive"),
    *("change:commit", "change:revert", RECEIPT),
)


def write_bundle(run_id: str, *, reader: Member) -> bytes:
    """Making it is recorded, with the list of its records. That record ends it, so none can be left out unseen."""
    story, tenant_id = open_story(run_id, reader=reader), reader.tenant_id
    later = records_with(tenant_id, subject__in=story.change_ids).filter(
        type__in=_AFTERWARDS, seq__gt=story.opening.seq
    )
    found = [*story.records, *proved(tenant_id, later)]
    by_seq = {each.seq: each for each in (*found, *erasures_of(tenant_id, found))}
    listing = record(BUNDLE, {"run_id": run_id, "records": as_ranges(by_seq)}, actor=reader)
    signed = checkpoint()
    return extract([*(by_seq[seq] for seq in sorted(by_seq)), listing], signed.size, signed.note)
