"""One request for embeddings: allowed, paid for and on the record before it starts, and billed however it ends."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models.functions import Now

from agents.billing.calls import Payer
from agents.billing.models import ModelCall
from agents.endpoints.bills import Bill
from agents.endpoints.connecting import connection_of
from agents.endpoints.models import Endpoint
from agents.endpoints.waiting import wait_for
from agents.engine.messages import Usage
from agents.engine.weights import weigh_text
from agents.providers.base import Connection, ModelError
from agents.providers.embedding import Embedded, embed
from agents.routing.allowed import may_receive, not_allowed
from tenants.budgets import ledger
from tenants.models import Job, Member, Reservation
from tenants.problems import Conflict, TooMany
from tenants.queue.leases import Lease
from tenants.queue.working import handles

HOLD_JOB = "embedding-call"
_MARGIN = 60  # seconds that a reservation outlasts its call's deadline
_FRAME = 4  # tokens that a model may put around a text


@dataclass(frozen=True)
class Asker:
    member: Member
    repository_id: str = ""  # whose code the texts may hold
    session_id: str = ""
    run_id: str | None = None
    origin_id: str | None = None  # of the run whose budget that one draws on


def request_vectors(
    endpoint: Endpoint, key: str, asker: Asker, texts: Sequence[str], *, files: Sequence[str], seconds: float
) -> list[list[float]]:
    """`files` are those that the texts come from."""
    if not may_receive(asker.repository_id, endpoint.id):
        raise not_allowed(endpoint)
    connection, guess = connection_of(endpoint), Usage(sum(weigh_text(text) + 1 for text in texts))
    most = Usage(sum(len(text.encode()) + _FRAME for text in texts))
    with _reserved(endpoint, asker, most, seconds) as reservation:
        payer = Payer(asker.member.id, asker.repository_id, asker.session_id, asker.run_id)
        bill = Bill(endpoint, payer, ModelCall.Purpose.EMBEDDING, actor=asker.member)
        bill.open(guess, texts=len(texts), files_sent=files)
        started = time.monotonic()

        def close(usage: Usage, error: ModelError | None, *, estimated: bool) -> None:
            took = round((time.monotonic() - started) * 1000)
            if reservation:
                ledger.settle(reservation, endpoint.cost_of(usage) or Decimal())
            bill.close(usage, error, estimated=estimated, milliseconds=took)

        try:
            answer = wait_for(_embed_within(seconds, connection, key, texts))
        except ModelError as error:
            close(guess if error.billed else Usage(), error, estimated=error.billed)
            raise
        close(answer.usage, None, estimated=answer.estimated)
        return answer.vectors


async def _embed_within(seconds: float, connection: Connection, key: str, texts: Sequence[str]) -> Embedded:
    try:
        async with asyncio.timeout(seconds):
            return await embed(connection, key, texts)
    except TimeoutError:
        raise ModelError("model_timeout", "The endpoint did not answer in time.", retry=True) from None


@contextmanager
def _reserved(endpoint: Endpoint, asker: Asker, most: Usage, seconds: float) -> Iterator[Reservation | None]:
    """A reservation needs a job that is held, and a request may have none. So each call holds one of its own."""
    member, amount = asker.member, endpoint.cost_of(most)
    spender = ledger.Spender(member.id, asker.repository_id, asker.origin_id or asker.run_id or "")
    if amount == 0 or not spender.budgets:
        yield None
        return
    if amount is None:
        detail = f"The model {endpoint.name} has no prices, so its cost cannot be kept within the budget."
        raise Conflict("model_unpriced", f"{detail} An admin can enter them under Models; a free model's are 0.")
    until = Now() + timedelta(seconds=seconds + _MARGIN)
    job = Job.objects.create(kind=HOLD_JOB, subject_id=asker.run_id or "", turn=0, held_until=until)
    try:
        with transaction.atomic():
            reservation = ledger.hold(spender, amount, amount, job)
        yield reservation
    except ledger.Exhausted as refusal:
        refusal.raise_alert(member.id)
        raise
    except ledger.Crowded:
        raise TooMany("budget_exceeded", "What is left of the budget is set aside for calls in flight.") from None
    finally:
        job.delete()


@handles(HOLD_JOB)
def forget_call(lease: Lease) -> None:
    """Its process died, and the sweeper charges what it had reserved."""
