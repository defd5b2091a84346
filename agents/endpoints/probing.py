"""The calls of a connection test. Each is billed for what it used, however it ended."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from django.db import transaction

from agents.billing.calls import Payer
from agents.billing.models import ModelCall
from agents.endpoints.bills import Bill
from agents.endpoints.connecting import connection_of, keys_of
from agents.endpoints.models import Endpoint
from agents.endpoints.waiting import wait_for
from agents.engine.messages import Answer, Message, Reply, Text, ToolResult, Usage
from agents.providers.base import Call, Effort, ModelError, ToolSpec
from agents.providers.embedding import embed
from agents.providers.opening import open_provider
from tenants.models import Member

CALL_SECONDS = 60
WORD = "marmalade"
TOOL = ToolSpec(
    "ping",
    "Pings a service, and returns its word of the day.",
    {"type": "object", "properties": {"service": {"type": "string"}}, "required": ["service"]},
)
_OPENING = (
    Text("system", "You are testing a connection. Use the tool that you are given."),
    Text("user", 'Call the tool ping for the service "kitchen". Then tell me the word that it returns.'),
)
_TEXTS = ("def add(a, b): return a + b", "A function that adds two numbers.")


@dataclass
class Probe:
    key: str
    reply: Reply = field(default_factory=lambda: Reply(Answer(""), Usage()))
    error: ModelError | None = None
    dimensions: int = 0
    warnings: dict[str, str] = field(default_factory=dict)
    milliseconds: int = 0


class Prober:
    """Settings that are not `saved` are billed to no model, and say nothing of any one's health."""

    def __init__(self, endpoint: Endpoint, *, saved: bool, actor: Member) -> None:
        self.connection, self._keys, self._converses = connection_of(endpoint), keys_of(endpoint), endpoint.converses
        self._effort = cast(Effort | None, endpoint.reasoning_effort or None)
        self._most_output = endpoint.max_output_tokens
        if self._most_output and endpoint.context_window:
            self._most_output = min(self._most_output, endpoint.context_window // 2 + 1)
        billed = endpoint if saved else Endpoint(id="", model=endpoint.model, prices=endpoint.prices)
        self._new_bill = partial(Bill, billed, Payer(actor.id), ModelCall.Purpose.TEST, actor=actor)
        self._providers = {key: open_provider(self.connection, [TOOL]) for key in self._keys if self._converses}
        self.made: list[Probe] = []

    def with_each_key(self) -> list[Probe]:
        return self._probe(self._keys, _OPENING)

    def replay(self, first: Probe) -> Probe:
        """Many endpoints take the first request, and refuse their own answer when it comes back."""
        answer = first.reply.answer
        results = [ToolResult(call.id, f"The word of the day is {WORD}.", True) for call in answer.calls]
        return self._probe([first.key], [*_OPENING, answer, *results])[0]

    def _probe(self, keys: list[str], history: Sequence[Message]) -> list[Probe]:
        probes = self._side_by_side(keys, history)
        adapted = [key for key, p in probes.items() if p.error and p.error.code == "model_refused" and p.error.retry]
        return [*(probes | self._side_by_side(adapted, history) if adapted else probes).values()]

    def _side_by_side(self, keys: list[str], history: Sequence[Message]) -> dict[str, Probe]:
        probes, bills = {key: Probe(key) for key in keys}, {key: self._new_bill() for key in keys}
        with transaction.atomic():
            for key, bill in bills.items():
                bill.open(Usage(self._guess(key, history)))

        async def attempt_all() -> None:
            await asyncio.gather(*(self._attempt(probe, history) for probe in probes.values()))

        wait_for(attempt_all())
        for key, probe in probes.items():
            reply, took = probe.reply, probe.milliseconds
            bills[key].close(
                reply.usage, probe.error, estimated=reply.estimated, milliseconds=took, cut_off=reply.cut_off
            )
        self.made += probes.values()
        return probes

    def _guess(self, key: str, history: Sequence[Message]) -> int:
        return (self._providers[key].size(history) if self._converses else sum(map(len, _TEXTS))) // 4

    async def _attempt(self, probe: Probe, history: Sequence[Message]) -> None:
        call, started = Call(probe.key, self._most_output, self._effort, warnings=probe.warnings), time.monotonic()
        try:
            async with asyncio.timeout(CALL_SECONDS):
                if self._converses:
                    probe.reply = await self._providers[probe.key].complete(history, call)
                else:
                    made = await embed(self.connection, probe.key, _TEXTS)
                    probe.reply, probe.dimensions = Reply(Answer(""), made.usage, made.estimated), len(made.vectors[0])
        except TimeoutError:
            advice = "A local server may still be loading the model: test again. If not, check its load and firewall."
            probe.error = ModelError("model_timeout", f"No whole reply came in {CALL_SECONDS} s. {advice}")
        except ModelError as error:
            probe.error = error
        if probe.error and probe.error.billed:
            usage = call.reported or Usage(self._guess(probe.key, history), 0, 0, call.output_tokens)
            probe.reply = Reply(Answer(""), usage, estimated=True)
        probe.milliseconds = round((time.monotonic() - started) * 1000)
