"""Plays canned replies for the tour. Everything that they set off is real, and is checked as it happens."""

import asyncio
import json
import re
from collections.abc import Sequence
from typing import Any

from agents.engine.messages import Answer, Attached, Message, Reply, Text, ToolCall, ToolResult, Usage
from agents.providers.base import Call


class Scripted:
    """A step has `say`, and may have `call`, `arguments` and `ok`, the outcome that the next step assumes."""

    def __init__(self, script: dict[str, Any]) -> None:
        self._script = script

    def size(self, history: Sequence[Message]) -> int:
        return 0

    def unseen(self, history: Sequence[Message]) -> Sequence[Attached]:
        return ()

    async def complete(self, history: Sequence[Message], call: Call) -> Reply:
        answer = self._next(history)
        for word in re.findall(r"\s*\S+", answer.text):
            call.on_delta("text", word)
            await asyncio.sleep(self._script["seconds_a_word"])
        return Reply(answer, Usage())

    def _next(self, history: Sequence[Message]) -> Answer:
        steps = self._script["steps"]
        answers = [message for message in history if isinstance(message, Answer)]
        results = [message for message in history if isinstance(message, ToolResult)]
        if any(not answer.calls for answer in answers):
            return Answer(self._script["over"])
        if results and results[-1].ok != steps[len(results) - 1].get("ok", True):
            return Answer(self._script["astray"])
        step, steered = steps[len(answers)], answers and isinstance(history[-1], Text)
        calls = (
            (ToolCall(f"tour_{len(answers)}", step["call"], json.dumps(step["arguments"])),) if "call" in step else ()
        )
        return Answer(f"{self._script['steered']}\n\n{step['say']}" if steered else step["say"], calls)
