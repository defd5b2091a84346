"""A commit's receipt: the records behind it, without their details, each proved to be under one checkpoint."""

from collections.abc import Collection
from datetime import timedelta
from io import BytesIO

from django.db import transaction
from django.utils import timezone

from audit.exporting import extract
from audit.models import Record
from audit.reading import AT_ONCE, BrokenChain, records_of
from audit.verifier import Rejected, files
from audit.verifier.links import Fault, as_ranges, named_by
from audit.verifier.notes import Checkpoint
from changes.git.mirror import Mirror
from changes.git.notes import push_note
from changes.git.pushing import Refused
from changes.models import Intent, Receipt
from tenants.models import Member, Repository
from tenants.problems import Conflict, Failure, Problem
from tenants.proving import keys
from tenants.proving.checkpoints import checkpoint
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.recording import record
from tenants.retrying import backing_off

RECEIPT_JOB = "receipt"
LEFT_ALONE_SECONDS = 10
PATIENCE = timedelta(days=1)
Status = Receipt.Status


def declare(intent: Intent, landed: Record, evidence: Collection[int]) -> None:
    """In the commit's own transaction. `publish` should follow, and a worker sees to it if not."""
    detail = {
        **{name: landed.facts[name] for name in ("commit", "parent", "diff_hash", "repo_id", "change_id")},
        **intent.credits,
        "records": as_ranges({*evidence, landed.seq}),
    }
    seq = record(files.RECEIPT, detail, actor=intent.actor).seq
    receipt = Receipt.objects.create(commit=intent.commit, repo_id=intent.change.repository_id, seq=seq)
    jobs.add(RECEIPT_JOB, str(receipt.pk), delay=LEFT_ALONE_SECONDS)


def records_in(receipt: Receipt) -> list[Record]:
    """In order, so its own comes last."""
    stored = records_of(receipt.tenant_id).order_by("seq")
    if (own := stored.filter(seq=receipt.seq).first()) is None:
        raise BrokenChain(Fault(receipt.seq, "was removed"))
    seqs = [seq for stretch in named_by(own.entry()) for seq in stretch]
    batches = (stored.filter(seq__in=seqs[start : start + AT_ONCE]) for start in range(0, len(seqs), AT_ONCE))
    return [*(each for batch in batches for each in batch), own]


def text_of(receipt: Receipt) -> bytes:
    """It is checked as an outsider would, so one that does not hold is never given out."""
    row = Receipt.objects.filter(pk=receipt.pk)
    if not receipt.checkpoint:
        row.filter(checkpoint="").update(checkpoint=checkpoint().note)
        receipt.refresh_from_db(fields=["checkpoint"])
    try:
        verifiers = keys.verifiers()
        size = Checkpoint.open(receipt.checkpoint, verifiers).size
        files.verify(BytesIO(text := extract(records_in(receipt), size, receipt.checkpoint, withhold=True)), verifiers)
    except Rejected as error:
        raise Conflict("audit_broken", f"The audit record is broken, so the receipt does not hold. {error}") from None
    return text


def publish(receipt: Receipt, *, actor: Member | None = None) -> Receipt:
    """Whatever comes of it, the commit stands. Returns the receipt as it then is."""
    status, problem = Status.PUSHED, None
    try:
        if (repository := Repository.objects.filter(pk=receipt.repo_id).first()) is None:
            raise Refused("repository_gone", "The repository is no longer connected.")
        push_note(Mirror(repository), receipt.commit, text_of(receipt))
    except (Problem, BrokenChain) as error:
        final = isinstance(error, Refused) or timezone.now() - receipt.created_at > PATIENCE
        status, problem = Status.REFUSED if final else Status.PENDING, Failure(code=error.code, detail=str(error))
    with transaction.atomic():
        unsettled = Receipt.objects.filter(pk=receipt.pk).exclude(status=Status.PUSHED)
        if status == Status.PENDING:
            unsettled.update(problem=problem)
        else:
            jobs.remove(RECEIPT_JOB, str(receipt.pk))
            unsettled.update(status=status, problem=problem)
            if actor or problem:  # the usual push is part of the commit
                reason = problem["detail"] if problem else ""
                detail = {"commit": receipt.commit, "repo_id": receipt.repo_id, "status": status, "reason": reason}
                record("receipt:push", detail, actor=actor)
    return Receipt.objects.get(pk=receipt.pk)


@handles(RECEIPT_JOB)
def publish_later(lease: Lease) -> None:
    for receipt in Receipt.objects.filter(pk=lease.job.subject_id, status=Status.PENDING):
        if publish(receipt).status == Status.PENDING:
            raise Postponed(backing_off(receipt.created_at))
