"""One attempt at a model call: allowed, paid for and on the record before it starts, and billed however it ends."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.utils import timezone

from agents.background import background_loop
from agents.billing.calls import priced_call
from agents.billing.models import ModelCall
from agents.endpoints.models import Endpoint
from agents.engine.messages import Message, Reply, Usage
from agents.events import LONGEST_TEXT, Delta, ReasoningDelta, Shown, for_client, format_cost
from agents.journal import Journal
from agents.live import bus
from agents.providers.base import Call, Effort, ModelError, Provider
from agents.running.allowance import Allowance, Cover
from agents.running.billing import payer_of, store_call
from agents.running.estimates import Estimator, estimator_for
from agents.running.gauge import Gauge
from agents.running.log import RunLog, Write
from audit.redaction import Redactor
from tenants.models import Level
from tenants.problems import Forbidden

FASTEST_TOKENS_A_SECOND = 500
HANG_UP_SECONDS = 0.1
Outcome = ModelCall.Outcome


@dataclass(frozen=True)
class Request:
    purpose: ModelCall.Purpose
    endpoint: Endpoint
    provider: Provider
    messages: Sequence[Message]
    gauge: Gauge
    effort: Effort | None = None

    @property
    def estimator(self) -> Estimator:
        return estimator_for(self.endpoint.id, self.endpoint.model, self.effort)

    def estimate(self, call: Call) -> Usage:
        return self.estimator.estimate(self.purpose, self.gauge, call)


@dataclass(frozen=True)
class Answered:
    request: Request
    reply: Reply
    milliseconds: int
    cost: str | None


class Withdrawn(Exception):
    """The model was barred, changed or deleted while the call waited for money."""


class Caller:
    def __init__(self, log: RunLog, allowance: Allowance) -> None:
        self._log, self._allowance = log, allowance
        self.took = 0  # milliseconds, in the last attempt
        self._first_token_ms: int | None = None
        self._redactor, self._cautioned = Redactor(), set[str]()

    def attempt(self, request: Request, key: str, number: int, still_stands: Callable[[], bool]) -> Answered | None:
        """None if a person interrupted it, or the run's time ran out. Its outcome joins the log's next write."""
        gauge = request.gauge
        announce = partial(self._announce, request, number, still_stands)
        if (cover := self._allowance.reserve(request.endpoint, gauge.most, gauge.room, announce)) is None:
            return None
        call = Call(key, cover.output_tokens, request.effort)
        try:
            reply = self._call(request, call, cover.seconds)
        except ModelError as error:
            self._fail(request, call, cover, error)
            raise
        if reply is None:
            self._fail(request, call, cover, None)
            return None
        if reply.estimated:
            call.output_tokens = reply.usage.output_tokens
            reply = replace(reply, usage=request.estimate(call))
        else:
            request.estimator.learn(request.purpose, gauge, call, reply.usage)
        self._allowance.settle(cover, reply.usage)
        row = self._bill(request, Outcome.ANSWERED, reply.usage, {}, estimated=reply.estimated, cut_off=reply.cut_off)
        for code, detail in call.warnings.items():
            self.caution(code, detail)
        return Answered(request, reply, self.took, row.cost or None)

    def caution(self, code: str, detail: str) -> None:
        """Once in a run, however its detail varies."""
        if code not in self._cautioned:
            self._cautioned.add(code)
            self._log.caution(code, detail)

    def _announce(self, request: Request, number: int, still_stands: Callable[[], bool]) -> Write:
        if not still_stands():
            raise Withdrawn
        log, endpoint = self._log, request.endpoint
        rights = log.recall().rights
        if not rights.reaches(Level.PROPOSE):
            raise Forbidden("access_revoked", "You may no longer run agents on this repository. Ask an admin.")
        if not log.history.is_open_to(rights, log.mirror):
            raise Forbidden(
                "history_revoked",
                "This session has read files or documents that you may no longer read, so its history goes to no "
                "model again. Start a new session, which can take over its change.",
            )
        about = self._about(request)
        detail = {**about, "attempt": number, "messages": len(request.messages), "effort": request.effort}
        if_lost = {"about": about, "prices": endpoint.prices, "usage": vars(request.estimate(Call()))}

        def write(journal: Journal) -> None:
            journal.record("model:request", detail, actor=log.member)
            journal.session.call_in_flight, self._redactor = if_lost, journal.redactor

        return write

    def _call(self, request: Request, call: Call, seconds: float | None) -> Reply | None:
        log, after, iteration = self._log, self._log.last_seq, self._log.iteration
        started, self._first_token_ms = time.monotonic(), None

        def on_delta(kind: str, text: str) -> None:
            self._first_token_ms = self._first_token_ms or round((time.monotonic() - started) * 1000)
            if request.purpose == ModelCall.Purpose.STEP:
                data = json.dumps({"text": self._redactor.known(text)[:LONGEST_TEXT]})
                type = Delta.type if kind == "text" else ReasoningDelta.type
                event = Shown(0, type, timezone.now(), log.session.id, log.run_id, iteration, data)
                bus.stream_delta(log.session.id, after, for_client(event))

        call.on_delta = on_delta
        ended = threading.Event()

        async def complete() -> Reply:
            try:
                return await request.provider.complete(request.messages, call)
            finally:
                asyncio.get_running_loop().call_soon(ended.set)  # after the socket's closing, which is queued

        future = log.awaited_reply = asyncio.run_coroutine_threadsafe(complete(), background_loop())
        future.add_done_callback(lambda _: log.stir())
        try:
            answered = log.wait(future.done, seconds) and future.done() and not future.cancelled()
            return future.result() if answered else None
        finally:
            log.awaited_reply = None
            if future.cancel():  # closes the connection, so the vendor stops writing and billing
                ended.wait(HANG_UP_SECONDS)  # which the bookkeeping must not hold up
            self.took = round((time.monotonic() - started) * 1000)

    def _fail(self, request: Request, call: Call, cover: Cover, error: ModelError | None) -> None:
        """The bill gets our best guess. A budget is charged generously, since the model may have thought unseen."""
        billed = error is None or error.billed
        written = call.output_tokens + self.took * FASTEST_TOKENS_A_SECOND // 1000
        worst = Usage(cover.input_tokens, output_tokens=min(written, cover.output_tokens or written))
        detail = {"code": error.code, "reason": error.detail} if error else {"code": "interrupted"}
        if charged := self._allowance.settle(cover, worst if billed else Usage()):
            detail["charged"] = format_cost(charged) or ""
        outcome, usage = Outcome.FAILED if error else Outcome.ABORTED, request.estimate(call)
        self._bill(request, outcome, usage if billed else Usage(), detail, estimated=billed, error_code=detail["code"])

    def _bill(
        self, request: Request, outcome: Outcome, usage: Usage, detail: dict[str, Any], **facts: Any
    ) -> ModelCall:
        log = self._log
        facts |= {"iteration": log.iteration, "milliseconds": self.took, "first_token_ms": self._first_token_ms}
        row = priced_call(request.endpoint, payer_of(log.session), request.purpose, outcome, usage, **facts)
        detail = {**self._about(request), **detail}
        log.hold(lambda journal: store_call(journal, row, detail, actor=log.member))
        return row

    def _about(self, request: Request) -> dict[str, Any]:
        endpoint = request.endpoint
        about = {"model_id": endpoint.id, "model": endpoint.model, "scripted": endpoint.scripted}
        return {**about, "purpose": request.purpose.value, "iteration": self._log.iteration}
