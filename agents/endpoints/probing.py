"""The calls of a connection test. Each is kept with what it used, however it ended."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from agents.endpoints.connecting import connection_of, keys_of
from agents.endpoints.models import Endpoint
from agents.engine.messages import Answer, Message, Reply, Text, ToolResult, Usage
from agents.providers.base import Call, Effort, ModelError, Provider, ToolSpec
from agents.providers.embedding import embed
from agents.providers.opening import open_provider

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
    """Made on a thread that may read the database, and then run on the event loop."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.connection, self._keys, self._converses = connection_of(endpoint), keys_of(endpoint), endpoint.converses
        self._effort = cast(Effort | None, endpoint.reasoning_effort or None)
        self._most_output = endpoint.max_output_tokens
        if self._most_output and endpoint.context_window:
            self._most_output = min(self._most_output, endpoint.context_window // 2 + 1)
        self._providers: dict[str, Provider] = {}
        self.made: list[Probe] = []

    async def with_each_key(self) -> list[Probe]:
        return await asyncio.gather(*(self._probe(key, _OPENING) for key in self._keys))

    async def replay(self, first: Probe) -> Probe:
        """Many endpoints take the first request, and refuse their own answer when it comes back."""
        answer = first.reply.answer
        results = [ToolResult(call.id, f"The word of the day is {WORD}.", True) for call in answer.calls]
        return await self._probe(first.key, [*_OPENING, answer, *results])

    async def _probe(self, key: str, history: Sequence[Message]) -> Probe:
        probe = await self._attempt(key, history)
        if probe.error and probe.error.code == "model_refused" and probe.error.retry:  # the provider has adapted
            return await self._attempt(key, history)
        return probe

    async def _attempt(self, key: str, history: Sequence[Message]) -> Probe:
        call, started, size = Call(key, self._most_output, self._effort), time.monotonic(), sum(map(len, _TEXTS))
        self.made.append(probe := Probe(key, warnings=call.warnings))
        try:
            async with asyncio.timeout(CALL_SECONDS):
                if self._converses:
                    provider = self._providers.get(key) or open_provider(self.connection, [TOOL])
                    self._providers[key], size = provider, provider.size(history)
                    probe.reply = await provider.complete(history, call)
                else:
                    made = await embed(self.connection, key, _TEXTS)
                    probe.reply, probe.dimensions = Reply(Answer(""), made.usage, made.estimated), len(made.vectors[0])
        except TimeoutError:
            advice = "A local server may still be loading the model: test again. If not, check its load and firewall."
            probe.error = ModelError("model_timeout", f"No whole reply came in {CALL_SECONDS} s. {advice}")
        except ModelError as error:
            probe.error = error
        if probe.error and probe.error.billed:
            probe.reply = Reply(Answer(""), call.reported or Usage(size // 4, 0, 0, call.output_tokens), estimated=True)
        probe.milliseconds = round((time.monotonic() - started) * 1000)
        return probe
