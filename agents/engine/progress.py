"""Notices an agent that is getting nowhere. It gets one nudge, and if it goes on the run ends."""

import json
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass

from agents.engine.messages import Reply, ToolResult

NUDGE_AT = 3
END_AT = 5
LONGEST_CYCLE = 8
_POLLING = "job_status"  # it is meant to be called again, for as long as it has something new to say


@dataclass(frozen=True)
class Nudge:
    text: str


@dataclass(frozen=True)
class Stuck:
    code: str
    detail: str


class Progress:
    def __init__(self, editing_tools: frozenset[str]) -> None:
        self._editing_tools = editing_tools
        self._failures: Counter[tuple[str, str]] = Counter()
        self._nudged: set[tuple[str, str]] = set()
        self._turns: deque[int] = deque(maxlen=LONGEST_CYCLE * END_AT)
        self._silences = self._leaks = 0

    def reset(self) -> None:
        self._forget_failures()
        self._turns.clear()
        self._silences = self._leaks = 0

    def observe(self, reply: Reply, results: Sequence[ToolResult]) -> Nudge | Stuck | None:
        """Takes each turn but a final answer."""
        if not reply.answer.calls:
            return self._leaked() if reply.leaked else self._unfinished(reply)
        self._silences = self._leaks = 0
        failing, circling = self._failing(reply, results), self._circling(reply, results)
        return next((each for each in (failing, circling) if isinstance(each, Stuck)), failing or circling)

    def _forget_failures(self) -> None:
        self._failures.clear()
        self._nudged.clear()

    def _leaked(self) -> Nudge | Stuck:
        self._leaks += 1
        if self._leaks > 1:
            return Stuck(
                "calls_as_text",
                "The model wrote its tool calls as text, twice, so none ran. Its server is not parsing them: check the "
                "chat template and tool parser (llama.cpp: --jinja; vLLM: --enable-auto-tool-choice and "
                "--tool-call-parser), or turn on the model's parse_text_calls quirk.",
            )
        return Nudge(
            "You wrote a tool call as text, so nothing ran. Make it as a real tool call. "
            "If you only meant to show it, put it in a code fence."
        )

    def _unfinished(self, reply: Reply) -> Nudge | Stuck:
        self._silences += 1
        cause = "was cut off at the output limit" if reply.cut_off else "was empty"
        if self._silences >= NUDGE_AT:
            return Stuck(
                "unfinished_reply",
                f"The model's reply {cause} {NUDGE_AT} times running. Prompt again, or try another model.",
            )
        return Nudge(f"Your last reply {cause}. Go on with a tool call, or briefly give your final answer.")

    def _failing(self, reply: Reply, results: Sequence[ToolResult]) -> Nudge | Stuck | None:
        failed = []
        for call, result in zip(reply.answer.calls, results, strict=True):
            if not result.ok:
                failed.append((call.name, result.text))
                self._failures[failed[-1]] += 1
            elif call.name in self._editing_tools:  # the code changed, so trying again is no repeat
                self._forget_failures()
        if not failed:
            return None
        worst = max(failed, key=self._failures.__getitem__)
        (tool, error), times = worst, self._failures[worst]
        if worst in self._nudged and times >= END_AT:
            return Stuck(
                "repeated_failure",
                f"{tool} failed the same way {times} times, even after a nudge: {error[:300]}",
            )
        if worst in self._nudged or times < NUDGE_AT:
            return None
        self._nudged.add(worst)
        return Nudge(
            f"{tool} has now failed the same way {times} times, and repeating it will end the run. "
            "Read the error and try another approach, or stop and say what blocks you."
        )

    def _circling(self, reply: Reply, results: Sequence[ToolResult]) -> Nudge | Stuck | None:
        calls = [
            (call.name, json.loads(call.arguments), result.text if call.name == _POLLING else "")
            for call, result in zip(reply.answer.calls, results, strict=True)
        ]
        self._turns.append(hash(json.dumps(calls, sort_keys=True)))
        turns = list(self._turns)

        def repeats(times: int, before: int = 0) -> bool:
            seen = turns[: len(turns) - before]
            lengths = range(1, min(LONGEST_CYCLE, len(seen) // times) + 1)
            return any(seen[-length * times :] == seen[-length:] * times for length in lengths)

        if repeats(END_AT):
            return Stuck(
                "repeated_calls",
                f"The agent repeated the same calls {END_AT} times, even after a nudge. Tell it what to try.",
            )
        if repeats(NUDGE_AT) and not repeats(NUDGE_AT, before=1):
            return Nudge(
                f"You have repeated the same calls {NUDGE_AT} times, and going on will end the run. "
                "Use the results that you have, try another approach, or stop and say what blocks you."
            )
        return None
