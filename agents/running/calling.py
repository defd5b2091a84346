"""A run's model calls: allowed, paid for and on the record before they start, retried and interruptible."""

import asyncio
import json
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.utils import timezone

from agents.background import background_loop
from agents.billing.calls import Payer, priced_call
from agents.billing.models import ModelCall
from agents.endpoints.connecting import keys_of
from agents.endpoints.models import Endpoint
from agents.engine.messages import Reply, Usage
from agents.events import LONGEST_TEXT, Delta, Retry, Said, Shown, TurnEnd, clip, for_client, format_cost
from agents.history import Private
from agents.journal import Journal
from agents.live import bus
from agents.providers.base import Call, ModelError, Provider
from agents.running.allowance import Allowance, Cover
from agents.running.gauge import Gauge
from agents.running.log import RunLog
from audit.redaction import Redactor
from tenants.models import Level
from tenants.prepared import insert
from tenants.problems import Forbidden
from tenants.queue.working import draining

ATTEMPTS = 5
FIRST_WAIT = 0.5
LONGEST_WAIT = 60
FASTEST_TOKENS_A_SECOND = 500


class Caller:
    def __init__(self, log: RunLog, allowance: Allowance, endpoint: Endpoint, provider: Provider) -> None:
        self._log, self._allowance, self._endpoint, self._provider = log, allowance, endpoint, provider
        self._took, self._heard, self._redactor = 0, 0, Redactor()
        self._recalled, self._gauge, self._key = False, Gauge(), keys_of(endpoint)[0]

    def reply(self) -> Reply | None:
        log, attempt = self._log, 1
        log.iteration += 1
        if not self._recalled:
            self._recall_count()
        while cover := self._allowance.reserve(
            self._endpoint, self._gauge.most(self._provider.size(log.history.messages))
        ):
            try:
                return self._attempt(attempt, cover)
            except ModelError as error:
                wait = _backoff(attempt, error)
                with self._failing(cover, {"code": error.code, "reason": error.detail}, billed=error.billed) as journal:
                    if wait is not None:
                        waiting = round(wait, 1)
                        journal.add(
                            Retry(attempt=attempt, milliseconds=self._took, wait_seconds=waiting, detail=error.detail)
                        )
                if wait is None:
                    raise
            if not self._pause(wait):
                break
            attempt += 1
        return None

    def _recall_count(self) -> None:
        """Or a long session would have to afford a token for each of its bytes, about four times what it costs."""
        log, self._recalled = self._log, True
        tenant, messages = log.recall().rights.member.tenant, log.history.messages
        if not (tenant.budgeted or tenant.run_tokens):
            return
        answers = [place for place, message in enumerate(messages) if message.role == "assistant"]
        last = ModelCall.objects.filter(run__session=log.session.id).order_by("-id").first() if answers else None
        if last and last.endpoint_id == self._endpoint.id and not last.estimated:
            tools = self._provider.size([])
            self._gauge.note(self._provider.size(messages[: answers[-1]]) - tools, last.usage.asked)

    def _attempt(self, attempt: int, cover: Cover) -> Reply | None:
        try:
            self._begin(attempt)
            seconds = self._allowance.seconds_left()
        except Exception:
            self._allowance.settle(cover, Usage())
            raise
        if reply := self._call(cover, seconds):
            self._allowance.settle(cover, reply.usage)
            if not reply.estimated:
                self._gauge.note(self._provider.size(self._log.history.messages), reply.usage.asked)
            self._keep(reply)
        else:
            with self._failing(cover, {"code": "interrupted"}):
                pass
        return reply

    @contextmanager
    def _failing(self, cover: Cover, detail: dict[str, Any], *, billed: bool = True) -> Iterator[Journal]:
        """A call that broke off reports no usage, and may have been thinking unseen. So it is charged generously."""
        written = self._heard + self._took * FASTEST_TOKENS_A_SECOND // 1000
        usage = Usage(cover.input_tokens, output_tokens=min(written, cover.output_tokens or written))
        charged = self._allowance.settle(cover, usage if billed else Usage())
        with self._log.writing() as journal:
            self._record(journal, "model:fail", {**detail, "charged": format_cost(charged)} if charged else detail)
            yield journal

    def _begin(self, attempt: int) -> None:
        log = self._log
        rights = log.recall().rights
        if not rights.reaches(Level.PROPOSE):
            raise Forbidden("access_revoked", "You may no longer run agents on this repository. Ask an admin.")
        if not log.history.is_within(rights.policy, log.mirror):
            raise Forbidden(
                "history_revoked",
                "This session has read files that you may no longer read, so its history goes to no model again. "
                "Start a new session, which can take over its change.",
            )
        detail = {"attempt": attempt, "messages": len(log.history.messages)}
        log.hold(lambda journal: self._record(journal, "model:request", detail))
        with log.writing() as journal:
            self._redactor = journal.redactor

    def _call(self, cover: Cover, seconds: float | None) -> Reply | None:
        """None if a person interrupted it, or the run's time ran out."""
        log, after, iteration = self._log, self._log.last_seq, self._log.iteration

        def on_text(kind: str, text: str) -> None:
            self._heard += len(text)
            data = json.dumps({"text": self._redactor.known(text)[:LONGEST_TEXT]})
            event = Shown(0, Delta.type, timezone.now(), log.session.id, log.run_id, iteration, data)
            bus.stream_delta(log.session.id, after, for_client(event))

        started, self._heard = time.monotonic(), 0
        call = self._provider.complete(log.history.messages, Call(self._key, cover.output_tokens, None, on_text))
        future = asyncio.run_coroutine_threadsafe(call, background_loop())
        future.add_done_callback(lambda _: log.stir())
        try:
            return future.result() if log.wait(future.done, seconds) and future.done() else None
        finally:
            future.cancel()  # closes the connection, so the vendor stops writing and billing
            self._took = round((time.monotonic() - started) * 1000)

    def _pause(self, seconds: float) -> bool:
        return self._log.wait(draining.is_set, min(seconds, self._allowance.seconds_left() or seconds))

    def _keep(self, reply: Reply) -> None:
        endpoint, usage = self._endpoint, reply.usage
        cost = format_cost(endpoint.cost_of(usage))
        facts = {"estimated": reply.estimated, "milliseconds": self._took}
        log = self._log
        payer = Payer(log.member.id, log.session.repository_id, log.session.id, log.run_id)
        call = priced_call(
            endpoint,
            payer,
            ModelCall.Purpose.STEP,
            ModelCall.Outcome.ANSWERED,
            usage,
            iteration=log.iteration,
            cut_off=reply.cut_off,
            **facts,
        )
        text = clip(reply.answer.text, LONGEST_TEXT)
        said = Said(text=text, model=endpoint.name, scripted=endpoint.scripted, milliseconds=self._took)
        told = Private(reply.answer)

        def write(journal: Journal) -> None:
            insert([call])
            self._record(journal, "model:call", {**vars(usage), "cost": cost, **facts})
            journal.add(said, told)

        self._log.hold(write, told)
        self._log.turn = TurnEnd(usage=usage, cost=cost)

    def _record(self, journal: Journal, type: str, detail: dict[str, Any]) -> None:
        endpoint = self._endpoint
        about = {"model_id": endpoint.id, "model": endpoint.model, "scripted": endpoint.scripted}
        journal.record(type, {**about, "iteration": journal.iteration, **detail}, actor=self._log.member)


def _backoff(attempt: int, error: ModelError) -> float | None:
    """None if the call is not to be made again."""
    if not error.retry or attempt >= ATTEMPTS:
        return None
    doubling = FIRST_WAIT * 2.0 ** (attempt - 1) * random.uniform(1, 1.25)
    return min(max(doubling, error.wait or 0), LONGEST_WAIT)
