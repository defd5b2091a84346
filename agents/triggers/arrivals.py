"""Signed deliveries are stored and acknowledged at once. A worker then takes each source's in order, once each."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from agents.triggers.models import Arrival
from tenants import caps
from tenants.api.errors import record_denial
from tenants.outages import is_outage
from tenants.problems import Forbidden, Problem
from tenants.queue import jobs
from tenants.queue.leases import MOST_LOSSES, Lease, LeaseLost, Postponed
from tenants.queue.working import handles
from tenants.queue.working_off import each_due
from tenants.scoping import across_tenants
from tenants.vault import tenant_redactor

ARRIVALS_JOB = "arrivals"
KEPT_FOR = timedelta(days=30)
TRIED_FOR = timedelta(days=1)
Status = Arrival.Status
Handler = Callable[[Arrival, Any], str | None]
logger = logging.getLogger(__name__)
_handlers: dict[str, Handler] = {}


class HeldUp(Postponed):
    """Keeps an arrival and all behind it waiting, in order, for these seconds or until `wake`."""


def handles_arrivals(source_kind: str) -> Callable[[Handler], Handler]:
    """A handler gets the arrival and its payload. It acts inside `settling`, or returns why it ignores it.

    It may raise a Problem, HeldUp, or Postponed, which lets later arrivals pass. It sets `arrival.member` once it
    knows them, so that a denial is recorded.
    """

    def register(handler: Handler) -> Handler:
        _handlers[source_kind] = handler
        return handler

    return register


def log_of(source_id: str) -> QuerySet[Arrival]:
    return Arrival.objects.filter(source_id=source_id)


def _pending(source_id: str) -> QuerySet[Arrival]:
    return log_of(source_id).filter(status=Status.PENDING)


def receive(source_kind: str, source_id: str, key: str | bytes, payload: Any, *, event: str = "") -> bool:
    """False for a repeat. The signature must cover `key`, or a replay could bring a new one."""
    digest = sha256(ascii(key).encode()).hexdigest()
    if log_of(source_id).filter(key=digest).exists():
        return False
    caps.ARRIVALS.check(_pending(source_id).count() + 1)
    fields = {"source_kind": source_kind, "source_id": source_id, "event": ascii(event)[1:-1][:100]}
    try:
        with transaction.atomic():
            Arrival.objects.create(key=digest, payload=json.dumps(payload), **fields)
            jobs.poke(ARRIVALS_JOB, source_id)
    except IntegrityError:
        if not log_of(source_id).filter(key=digest).exists():
            raise
        return False
    return True


def wake(source_id: str) -> None:
    if _pending(source_id).exists():
        jobs.poke(ARRIVALS_JOB, source_id)


def count_pending(source_ids: Sequence[str]) -> dict[str, int]:
    pending = Arrival.objects.filter(source_id__in=source_ids, status=Status.PENDING)
    return dict(pending.values_list("source_id").annotate(Count("id")))


@contextmanager
def settling(arrival: Arrival, outcome: str = "", status: str = Status.DONE) -> Iterator[None]:
    """One transaction for what it causes and for its end. Inside, `outcome` and `session_id` may be set on it."""
    row = Arrival.objects.filter(pk=arrival.pk)
    with transaction.atomic():
        if not row.filter(status=Status.PENDING).update(status=status, payload=""):
            raise _Settled
        arrival.outcome = outcome
        yield
        said = tenant_redactor().text(arrival.outcome)[:1000]
        row.update(outcome=said, code=arrival.code, member=arrival.member_id, session_id=arrival.session_id)
    arrival.status = status


class _Settled(Exception):
    """By another worker, or its source was removed."""


def _settle(arrival: Arrival, status: str, outcome: str, code: str = "") -> None:
    """Unless it is settled: its handler may have failed afterwards, in telling someone."""
    arrival.code = code
    with suppress(_Settled), settling(arrival, outcome, status):
        pass


@handles(ARRIVALS_JOB)
def work_through(lease: Lease) -> None:
    for arrival in each_due(lease, _pending(lease.job.subject_id).order_by("created_at")):
        if lease.job.losses >= MOST_LOSSES:
            _settle(arrival, Status.FAILED, "Each worker died while it handled this.", "worker_lost")
        else:
            _handle(arrival)


def _handle(arrival: Arrival) -> None:
    try:
        reason = _handlers[arrival.source_kind](arrival, json.loads(arrival.payload))
        if arrival.status == Status.PENDING:
            _settle(arrival, Status.IGNORED, reason or "")
    except _Settled:
        pass
    except HeldUp:
        raise
    except Postponed as later:
        if timezone.now() - arrival.created_at > TRIED_FOR:
            _settle(arrival, Status.FAILED, "It was tried for a day, and its source kept it waiting.", "gave_up")
        Arrival.objects.filter(pk=arrival.pk).update(due_at=timezone.now() + timedelta(seconds=max(later.seconds, 1)))
    except Problem as problem:
        if isinstance(problem, Forbidden) and arrival.member:
            attempt = {"method": arrival.source_kind, "route": arrival.event, "reason": problem.detail}
            record_denial(arrival.member, problem.code, attempt)
        _settle(arrival, Status.REFUSED, problem.detail, problem.code)
    except Exception as error:
        if isinstance(error, LeaseLost) or is_outage(error):
            raise
        logger.exception("Delivery %s could not be handled", arrival.id)
        _settle(arrival, Status.FAILED, "The server hit a fault, which is in its log.", "internal_error")


def forget(source_id: str) -> None:
    """In the transaction that removes the source."""
    log_of(source_id).delete()


def forget_old() -> None:
    with across_tenants():
        Arrival.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
