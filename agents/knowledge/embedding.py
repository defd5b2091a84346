"""Embeds a document in the background, on the bill of whoever uploaded it or, later, searched it."""

import time
from contextlib import nullcontext

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from agents.knowledge.access import GRANT, listed, readable
from agents.knowledge.indexing import drafts_of
from agents.knowledge.models import Document, DocumentVector
from agents.providers.base import ModelError
from agents.search.backlog import MOST_TEXTS, PATIENCE, REST, SECONDS_A_TURN, on_this_cpu
from agents.search.batches import Passage, embed_batch
from agents.search.calling import Asker
from agents.search.embedders import embedder_for
from changes.retrieval.store import passages_of
from tenants.models import Member
from tenants.problems import Conflict, Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import draining, handles
from tenants.vault import tenant_redactor

EMBED_JOB = "embed-document"


@transaction.atomic
def ask_for_vectors(document_id: str, space: str, *, payer: Member) -> None:
    """A job that has it in hand already goes on to any new version."""
    idle = Document.objects.filter(pk=document_id, embedding=False).exclude(embedded_in=space)
    if idle.update(embedding=True, payer=payer, problem=None, tried_at=timezone.now()):
        jobs.add(EMBED_JOB, document_id)


def ask_for_next(space: str, *, payer: Member) -> None:
    """Of those that the member may read, one at a time. Each that succeeds asks for another."""
    lacking = readable(payer).exclude(embedded_in=space)
    may_try = Q(problem__isnull=True) | ~Q(payer=payer) | Q(tried_at__lt=timezone.now() - REST)
    rested = lacking.filter(may_try, embedding=False)
    following = rested.order_by(F("tried_at").asc(nulls_first=True)).values_list("id", flat=True).first()
    if following and not lacking.filter(embedding=True, payer=payer).exists():
        ask_for_vectors(following, space, payer=payer)


@handles(EMBED_JOB)
def work(lease: Lease) -> None:
    row = Document.objects.filter(pk=lease.job.subject_id, embedding=True)
    if (document := row.first()) is None:
        return
    try:
        if lease.exhausted:
            raise Conflict("worker_lost", "Each worker died while embedding this document.")
        _take_turn(document, lease)
    except Problem as problem:
        patient = row.filter(tried_at__gt=timezone.now() - PATIENCE).exists()
        if isinstance(problem, ModelError) and problem.code == "model_rate_limited" and patient:
            raise Postponed(min(problem.wait or 5, PATIENCE.total_seconds())) from None
        row.update(embedding=False, problem=problem.as_failure(tenant_redactor().text), tried_at=timezone.now())


def _take_turn(document: Document, lease: Lease) -> None:
    if (embedder := embedder_for(None)) is None:
        Document.objects.filter(pk=document.id).update(embedding=False)
        return
    space, passages, deadline = embedder.space, _passages(document), time.monotonic() + SECONDS_A_TURN
    stored = DocumentVector.objects.filter(document=document.id)
    done = set(stored.filter(space=space).values_list("digest", flat=True))
    waiting = [each for digest, each in passages.items() if digest not in done]
    for start in range(0, len(waiting), MOST_TEXTS):
        current = embedder_for(None)
        if not current or current.space != space or draining.is_set() or time.monotonic() > deadline:
            raise Postponed
        with nullcontext() if current.endpoint else on_this_cpu:
            for found in embed_batch(current, Asker(_payer_now(document)), waiting[start : start + MOST_TEXTS]):
                _keep(document, lease, space, found)
    with transaction.atomic():
        _hold(document, lease).update(embedding=False, embedded_in=space)
        rows = stored.values_list("id", "space", "digest")
        stored.filter(
            pk__in=[id for id, made_in, digest in rows if made_in != space or digest not in passages]
        ).delete()
    ask_for_next(space, payer=_payer_now(document))


def _passages(document: Document) -> dict[str, Passage]:
    return {
        digest: Passage(digest, f"{GRANT}:{document.id}", draft.text[passage.start : passage.end].decode())
        for draft in drafts_of(document)
        for passage, _, digest in passages_of(draft)
        if digest
    }


def _payer_now(document: Document) -> Member:
    payer = Member.objects.filter(pk=document.payer_id or "", removed=False).first()
    if payer is None or not listed(payer).filter(pk=document.id).exists():
        raise Conflict("access_revoked", "You could no longer read it.")
    return payer


@transaction.atomic
def _keep(document: Document, lease: Lease, space: str, found: dict[str, bytes]) -> None:
    _hold(document, lease)
    lease.note_progress()
    rows = [DocumentVector(document=document, space=space, digest=d, values=v) for d, v in found.items()]
    DocumentVector.objects.bulk_create(rows, ignore_conflicts=True)


def _hold(document: Document, lease: Lease) -> QuerySet[Document]:
    row = Document.objects.filter(pk=document.id, version=document.version)
    if not row.update(tried_at=timezone.now()):
        raise Postponed  # it was replaced or deleted, which the next turn will see
    lease.check()
    return row
