"""The agent loop."""

from collections.abc import Sequence
from typing import Literal, Protocol

from agents.engine.messages import Ending, Reply, ToolCall, ToolResult
from agents.engine.progress import Nudge, Progress, Stuck


class Model(Protocol):
    def reply(self) -> Reply | None:
        """Answers the history so far and logs that. None if a person interrupted it."""


class Tools(Protocol):
    editing: frozenset[str]

    def call_all(self, calls: Sequence[ToolCall]) -> list[ToolResult]:
        """Guards, records and runs a reply's calls. Whatever becomes of one, it gets a result."""


class Log(Protocol):
    iteration: int
    unfinished: Reply | None  # one whose turn an earlier worker did not end

    def take_inbox(self) -> Literal["stop", "steered", "nothing"]:
        """Moves what people have said into the history."""

    def end_turn(self) -> None: ...

    def nudge(self, text: str) -> None: ...

    def finish(self, ending: Ending, *, unless_steered: bool = False) -> bool:
        """False if a steer arrived at the last moment, and so the run goes on."""


def run(model: Model, tools: Tools, log: Log, most_steps: int) -> None:
    progress, reply = Progress(tools.editing), log.unfinished
    while not (reply and _take_turn(reply, tools, log, progress)):
        match log.take_inbox():
            case "stop":
                log.finish(Ending("stopped"))
                return
            case "steered":
                progress.reset()
        if log.iteration >= most_steps:
            detail = f"The run reached its limit of {most_steps} steps. Its work is kept: prompt it to go on."
            log.finish(Ending("failed", "step_limit", detail))
            return
        reply = model.reply()


def _take_turn(reply: Reply, tools: Tools, log: Log, progress: Progress) -> bool:
    """True if it ends the run."""
    results = tools.call_all(reply.answer.calls)
    log.end_turn()
    ending = Ending("succeeded") if reply.is_final else next((each.ending for each in results if each.ending), None)
    if ending:
        return log.finish(ending, unless_steered=True)
    match progress.observe(reply, results):
        case Nudge(text):
            log.nudge(text)
        case Stuck(code, detail):
            return log.finish(Ending("failed", code, detail), unless_steered=True)
    return False
