"""Puts a run's events into lines for a person, and keeps what the run is doing and waiting for."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from countersign.cli.remote.escaping import one_line
from countersign.cli.remote.printing import Line
from countersign.client import Event

_TELLING = ("path", "new_path", "name", "args", "command", "query", "url", "database", "job")
_ENDS_A_DRAFT = ("message", "retry", "model_switch", "compacting", "resumed", "steer", "session_end")
_SILENT_TOOLS = ("update_todos", "ask_user", "propose_plan")  # each has an event of its own
_MARKS = {"pending": " ", "doing": ">", "done": "x"}


def quoted(text: str) -> Line:
    """With a margin, so that the agent cannot pass its words off as the command's."""
    return Line("\n".join(f"| {line}".rstrip() for line in text.strip().replace("\r\n", "\n").split("\n")))


def describe_call(approval: Mapping[str, Any]) -> Iterator[Line]:
    """Whole and exact, since someone is about to allow it."""
    if approval.get("reason"):
        yield Line(f"  Reason: {one_line(approval['reason'], 1000)}")
    if approval.get("command"):
        whole = [*approval["command"], *(approval["args"].get("args") or [])]
        yield Line(f"  It runs: {json.dumps(whole, ensure_ascii=False)}")
    for name, value in approval["args"].items():
        if isinstance(value, str) and "\n" in value:
            yield Line(f"  {one_line(name)}:\n" + "\n".join(f"  | {line}" for line in value.split("\n")))
        else:
            yield Line(f"  {one_line(name)}: {json.dumps(value, ensure_ascii=False)}")


def _gist(args: Mapping[str, Any]) -> str:
    values = [args[name] for name in _TELLING if args.get(name)]
    return " ".join(shlex.join(map(str, each)) if isinstance(each, list) else str(each) for each in values)


class Narrator:
    def __init__(self, *, typing: bool) -> None:
        self._typing = typing
        self.activity, self.draft = "Queued", ""
        self.answer = ""  # the last reply
        self.untold = ""  # the same until more work follows, since the final one is the command's output
        self.planned = False
        self.question: Mapping[str, Any] | None = None
        self.approvals: list[str] = []
        self.waiting_steers: set[str] = set()

    def tell(self, event: Event) -> Iterator[Line]:
        data = event.data
        if event.type in _ENDS_A_DRAFT:
            self.draft = ""
        if self.untold and event.type in ("message", "tool_call", "steer"):
            yield quoted(self.untold)
            self.untold = ""
        if event.type in ("context", "tool_result", "turn_end", "reasoning_delta", "compacted", "resumed"):
            self.activity = "Thinking"
        yield from self._tell_work(event.type, data)
        yield from self._tell_wait(event.type, data, event.session_id)

    def _tell_work(self, type: str, data: Mapping[str, Any]) -> Iterator[Line]:
        match type:
            case "agent_start":
                self.activity = "Working"
            case "delta":
                self.activity, self.draft = "Writing", (self.draft + data["text"])[-2000:]
            case "message":
                self.answer = self.untold = data["text"].strip()
            case "plan_proposed":
                self.answer = self.untold = data["plan"].strip()
                self.planned = True
            case "tool_call" if data["tool"] not in _SILENT_TOOLS:
                self.activity = one_line(f"{data['tool']} {_gist(data['args'])}")
                yield Line(f"* {self.activity}", "cyan")
            case "tool_result" if not data["ok"]:
                yield Line(
                    f"  {data['tool']} {'was denied' if data['denied'] else 'failed'}: {one_line(data['preview'])}",
                    "yellow",
                )
            case "todos":
                yield from (
                    Line(f"  [{_MARKS.get(it['status'], ' ')}] {one_line(it['text'])}", "dim") for it in data["items"]
                )
            case "subagent":
                yield Line(f"  Subagent {data['status']}: {one_line(data['title'])}", "dim")
            case "goal_round":
                checks = "".join(f" {it['command']} {'passed' if it['passed'] else 'failed'}." for it in data["checks"])
                verdict = f"Goal, round {data['round']} of {data['rounds']}: {'met' if data['met'] else 'not met'}."
                yield Line(verdict + checks, "green" if data["met"] else "yellow")
                if not data["met"] and data["findings"]:
                    yield quoted(data["findings"])
            case "retry":
                yield Line(
                    f"The model is asked again in {data['wait_seconds']:.0f} s: {one_line(data['detail'])}", "yellow"
                )
            case "model_switch":
                new, old = data["model_name"], data["old_model_name"]
                yield Line(one_line(f"The model is now {new}, in place of {old}."), "yellow")
            case "warning":
                yield Line(f"Warning: {one_line(data['detail'], 500)}", "yellow")
            case "compacting":
                yield Line("Summarising the conversation so far.", "dim")
            case "resumed":
                yield Line("A worker took the run up again.", "dim")

    def _tell_wait(self, type: str, data: Mapping[str, Any], session_id: str) -> Iterator[Line]:
        match type:
            case "steer_queued":
                self.waiting_steers.add(data["steer_id"])
                yield Line(f"> {one_line(data['message'], 500)}", "bold")
            case "steer" | "steer_withdrawn":
                self.waiting_steers.discard(data["steer_id"])
                yield Line("  The agent has the steer." if type == "steer" else "  A steer was withdrawn.", "dim")
            case "question_asked":
                self.question, self.activity = data, "Waiting for an answer"
                yield Line("The agent asks:", "yellow")
                yield quoted(data["question"])
                yield from (Line(f"  {n}. {one_line(each, 500)}") for n, each in enumerate(data["choices"], 1))
                typed = "Type an answer" + ", or its number." * bool(data["choices"])
                yield Line(
                    f"  {typed}" if self._typing else f"  To answer: countersign session answer {session_id} TEXT",
                    "dim",
                )
            case "question_closed":
                self.question = None
                yield (
                    Line(f"> {one_line(data['answer'], 500)}", "bold")
                    if data["answer"]
                    else Line(f"  The question is {data['outcome']}.", "dim")
                )
            case "approval_requested":
                yield from self._tell_approval(data)
            case "approval_decided":
                self.approvals = [each for each in self.approvals if each != data["approval_id"]]
                self.activity = "Working"
                yield Line(one_line(f"The call is {data['decision']}. {data['comment']}"), "dim")

    def _tell_approval(self, data: Mapping[str, Any]) -> Iterator[Line]:
        id, by_admin = data["approval_id"], data["approver"] == "admin"
        self.approvals.append(id)
        self.activity = "Waiting for approval"
        yield Line(
            one_line(f"{data['tool']} waits for {'an admin to approve it' if by_admin else 'approval'}:"), "yellow"
        )
        yield from describe_call(data)
        if self._typing and data.get("can_answer"):
            named = f" {id}" * (len(self.approvals) > 1)
            yield Line(f"  Type /approve{named}, or /deny{named} and a reason.", "dim")
        elif data.get("status", "waiting") == "waiting":
            yield Line(
                f"  To answer: countersign approval approve {id}\n         or: countersign approval deny {id}", "dim"
            )
