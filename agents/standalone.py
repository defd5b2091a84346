"""The loop from plain Python, on functions of your own. It has no database, and so no guard, budget or record."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import getdoc
from typing import Literal

import httpx2
from pydantic import TypeAdapter
from pydantic_core import to_json

from agents.background import background_loop
from agents.engine import loop
from agents.engine.messages import Answer, Ending, Message, Reply, Text, ToolCall, ToolResult, Usage
from agents.providers.base import Call, Connection, Provider, ToolSpec
from agents.providers.opening import open_provider
from agents.providers.presets import quirks_for


@dataclass(frozen=True)
class Result:
    ending: Ending
    text: str
    usage: Usage


class Agent:
    """Each run goes on from the last. A tool is a typed function, and its docstring is what the model is told."""

    def __init__(
        self,
        *,
        base_url: str,
        model: str,
        api_key: str = "",
        api: str = "openai-chat",
        instructions: str = "",
        tools: Sequence[Callable[..., object]] = (),
    ) -> None:
        typed = self._functions = {each.__name__: TypeAdapter[object](each) for each in tools}  # type: ignore[arg-type]
        specs = [ToolSpec(each.__name__, getdoc(each) or "", typed[each.__name__].json_schema()) for each in tools]
        quirks = quirks_for("", base_url, model, api)
        self._provider = open_provider(Connection(api, base_url, model, httpx2.AsyncHTTPTransport(), {}, quirks), specs)
        self._key = api_key
        self.messages: list[Message] = [Text("system", instructions)]

    def run(self, prompt: str, *, most_steps: int = 50) -> Result:
        """Raises ModelError if a call of the model fails. Nothing is tried again."""
        self.messages.append(Text("user", prompt))
        log = _Log(self.messages)
        loop.run(_Model(self._provider, self._key, log), _Functions(self._functions, log), log, most_steps)
        last = next((each.text for each in reversed(self.messages) if isinstance(each, Answer)), "")
        return Result(log.ending, last, log.usage)


class _Log:
    unfinished: Reply | None = None

    def __init__(self, messages: list[Message]) -> None:
        self.messages, self.iteration, self.usage, self.ending = messages, 0, Usage(), Ending("stopped")

    def take_inbox(self) -> Literal["nothing"]:
        return "nothing"

    def end_turn(self) -> None:
        pass

    def nudge(self, text: str) -> None:
        self.messages.append(Text("user", text))

    def finish(self, ending: Ending, *, unless_steered: bool = False) -> bool:
        self.ending = ending
        return True


@dataclass(frozen=True)
class _Model:
    provider: Provider
    key: str
    log: _Log

    def reply(self) -> Reply:
        asking = self.provider.complete(self.log.messages, Call(self.key))
        reply = asyncio.run_coroutine_threadsafe(asking, background_loop()).result()
        self.log.messages.append(reply.answer)
        self.log.iteration += 1
        self.log.usage += reply.usage
        return reply


class _Functions:
    editing = frozenset[str]()

    def __init__(self, functions: dict[str, TypeAdapter[object]], log: _Log) -> None:
        self._functions, self._log = functions, log

    def call_all(self, calls: Sequence[ToolCall]) -> list[ToolResult]:
        results = [self._call(call) for call in calls]
        self._log.messages += results
        return results

    def _call(self, call: ToolCall) -> ToolResult:
        try:
            if call.fault or call.name not in self._functions:
                raise ValueError(call.fault or f"The tools are: {', '.join(self._functions)}.")
            value = self._functions[call.name].validate_python(json.loads(call.arguments))
        except Exception as error:  # the model is told, and may try another way
            return ToolResult(call.id, f"Error: {error}", ok=False)
        return ToolResult(call.id, value if isinstance(value, str) else to_json(value, fallback=str).decode(), ok=True)
