"""One request for embeddings: allowed, paid for and on the record before it starts, and billed however it ends."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models.functions import Now

from agents.background import background_loop
from agents.billing.calls import Payer, priced_call
from agents.billing.models import ModelCall
from agents.endpoints.connecting import connection_of
from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from agents.engine.weights import weigh_text
from agents.providers.base import ModelError
from agents.providers.embedding import embed
from agents.routing.allowed import may_receive, not_allowed
from tenants.access import Rights
from tenants.budgets import ledger
from tenants.models import Job, Reservation
from tenants.outages import release_connection
from tenants.problems import Conflict, TooMany
from tenants.queue.leases import Lease
from tenants.queue.working import handles
from tenants.recording import record

HOLD_JOB = "embedding-call"
_MARGIN = 60  # seconds that a reservation outlasts its call's deadline
_FRAME = 4  # tokens that a model may put around a text
Outcome = ModelCall.Outcome


@dataclass(frozen=True)
class Asker:
    rights: Rights
    session_id: str = ""
    run_id: str | None = None
    origin_id: str | None = None  # of the run whose budget that one draws on


def request_vectors(
    endpoint: Endpoint, key: str, asker: Asker, texts: Sequence[str], *, files: Sequence[str], seconds: float
) -> list[list[float]]:
    """`files` are those that the texts come from."""
    if not may_receive(asker.rights.repository.id, endpoint.id):
        raise not_allowed(endpoint)
    connection, guess = connection_of(endpoint), Usage(sum(weigh_text(text) + 1 for text in texts))
    most = Usage(sum(len(text.encode()) + _FRAME for text in texts))
    with _reserved(endpoint, asker, most, seconds) as reservation:
        bill = _Bill(endpoint, asker, reservation)
        bill.open(guess, {"texts": len(texts), "files_sent": files})
        release_connection()
        future = asyncio.run_coroutine_threadsafe(embed(connection, key, texts), background_loop())
        try:
            try:
                answer = future.result(seconds)
            except TimeoutError:
                future.cancel()
                raise ModelError("model_timeout", "The endpoint did not answer in time.", retry=True) from None
        except ModelError as error:
            bill.close(guess if error.billed else Usage(), estimated=error.billed, error=error)
            raise
        bill.close(answer.usage, estimated=answer.estimated)
        return answer.vectors


class _Bill:
    def __init__(self, endpoint: Endpoint, asker: Asker, reservation: Reservation | None) -> None:
        self._endpoint, self._asker, self._reservation = endpoint, asker, reservation

    def open(self, guess: Usage, detail: dict[str, Any]) -> None:
        """The row says what is true if this process dies."""
        self._started = time.monotonic()
        self._row = self._priced(Outcome.ABORTED, guess, estimated=True, error_code="worker_lost")
        with transaction.atomic():
            self._row.save()
            self._record("model:request", detail)

    def close(self, usage: Usage, *, estimated: bool, error: ModelError | None = None) -> None:
        outcome, code = (Outcome.FAILED, error.code) if error else (Outcome.ANSWERED, "")
        row = self._priced(outcome, usage, estimated=estimated, error_code=code)
        if self._reservation:
            ledger.settle(self._reservation, self._endpoint.cost_of(usage) or Decimal())
        facts = {"cost": row.cost or None, "estimated": estimated, "milliseconds": row.milliseconds, **vars(usage)}
        changed = (*facts, "outcome", "error_code", "microdollars", "femtodollars")
        with transaction.atomic():
            ModelCall.objects.filter(pk=self._row.pk).update(**{name: getattr(row, name) for name in changed})
            cause = {"code": error.code, "reason": error.detail} if error else {}
            self._record("model:fail" if error else "model:call", facts | cause)

    def _priced(self, outcome: Outcome, usage: Usage, **facts: Any) -> ModelCall:
        asker, took = self._asker, round((time.monotonic() - self._started) * 1000)
        payer = Payer(asker.rights.member.id, asker.rights.repository.id, asker.session_id, asker.run_id)
        return priced_call(
            self._endpoint, payer, ModelCall.Purpose.EMBEDDING, outcome, usage, milliseconds=took, **facts
        )

    def _record(self, type: str, detail: dict[str, Any]) -> None:
        endpoint, rights = self._endpoint, self._asker.rights
        about = {"model_id": endpoint.id, "model": endpoint.model, "scripted": False, "repo_id": rights.repository.id}
        record(type, {**about, "purpose": "embedding", **detail}, actor=rights.member, run_id=self._asker.run_id)


@contextmanager
def _reserved(endpoint: Endpoint, asker: Asker, most: Usage, seconds: float) -> Iterator[Reservation | None]:
    """A reservation needs a job that is held, and a request may have none. So each call holds one of its own."""
    member, amount = asker.rights.member, endpoint.cost_of(most)
    spender = ledger.Spender(member.id, asker.rights.repository.id, asker.origin_id or asker.run_id or "")
    if amount == 0 or not spender.budgets.exists():
        yield None
        return
    if amount is None:
        detail = f"The model {endpoint.name} has no prices, so its cost cannot be kept within the budget."
        raise Conflict("model_unpriced", f"{detail} An admin can enter them under Models; a free model's are 0.")
    until = Now() + timedelta(seconds=seconds + _MARGIN)
    job = Job.objects.create(kind=HOLD_JOB, subject_id=asker.run_id or "", turn=0, held_until=until)
    try:
        yield ledger.reserve(spender, amount, amount, job)
    except ledger.Crowded:
        raise TooMany("budget_exceeded", "What is left of the budget is set aside for calls in flight.") from None
    finally:
        job.delete()


@handles(HOLD_JOB)
def forget_call(lease: Lease) -> None:
    """Its process died, and the sweeper charges what it had reserved."""
