"""What became of a call, as the record, the workbench and the model each get it."""

from dataclasses import dataclass, replace
from typing import Any

from agents.engine.messages import ToolCall, ToolResult
from agents.engine.weights import shorten
from agents.events import FileEdit, ToolAnswered, clip
from agents.history import Private
from agents.tools.base import Output
from audit.redaction import Redactor, clean_text, mask_shapes
from changes.edits import Edit
from changes.staging import describe_edit
from tenants.problems import Forbidden, Problem

LONGEST_PREVIEW = 4000
_LEFT_OUT = "\n[... The middle is left out, to fit your context window. Ask for less to see it. ...]\n"


@dataclass(frozen=True)
class Outcome:
    output: Output
    problem: Problem | None = None
    milliseconds: int | None = 0
    edits: tuple[Edit, ...] = ()  # what is staged of all that a command wrote

    @classmethod
    def of(cls, problem: Problem) -> "Outcome":
        label = "Denied" if isinstance(problem, Forbidden) else "Error"
        return cls(Output(f"{label}: {problem.detail}", ok=False), problem)

    def vetoed(self, refusal: Forbidden | None) -> "Outcome":
        """What the call read and started still counts."""
        if refusal is None:
            return self
        lasting = {name: getattr(self.output, name) for name in ("read", "sources", "jobs", "facts")}
        output = replace(Outcome.of(refusal).output, **lasting)
        return replace(self, output=output, problem=refusal)

    @property
    def denied(self) -> bool:
        return isinstance(self.problem, Forbidden)

    def facts(self) -> dict[str, Any]:
        cause = {"code": self.problem.code, "reason": self.problem.detail[:1000]} if self.problem else {}
        if self.problem and "rule_ids" in self.problem.extra:
            cause["rule_ids"] = self.problem.extra["rule_ids"]
        return {"ok": self.output.ok, "files_read": self.output.read, **(self.output.facts or {}), **cause}


def answer(
    call: ToolCall, outcome: Outcome, redactor: Redactor, longest: int
) -> tuple[ToolAnswered, ToolResult, Private]:
    """`longest` is in tokens. The text is masked first, or a cut could leave half a secret that nothing knows."""
    output = outcome.output
    result = ToolResult(call.id, shorten(redactor.for_model(output.text), longest, _LEFT_OUT), output.ok, output.ending)
    excerpt = output.excerpt
    if excerpt and result.text != clean_text(output.text):  # a rewrite would put the mask in the file
        excerpt = replace(excerpt, last=0, more=True)
    event = ToolAnswered(
        call_id=call.id,
        tool=call.name,
        ok=output.ok,
        denied=outcome.denied,
        preview=clip(mask_shapes(result.text), LONGEST_PREVIEW),
        edits=[FileEdit(**describe_edit(edit)) for edit in (output.edit, *outcome.edits) if edit],
        milliseconds=outcome.milliseconds,
    )
    keep = output.keep and (output.keep[0], redactor.for_model(output.keep[1]))
    return event, result, Private(result, output.read, excerpt, output.sources, output.jobs, keep=keep)
