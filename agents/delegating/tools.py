from collections.abc import Sequence
from functools import partial
from typing import Annotated

from pydantic import Field

from agents.delegating import crew
from agents.engine.weights import share_out, weigh_text
from agents.events import clip
from agents.journal import Journal
from agents.providers.base import ToolSpec
from agents.sources import Sources
from agents.tools.base import Output, Setting, Surroundings
from agents.tools.waiting import Park, WaitingTool
from audit.redaction import Redactor
from changes.carrying import Carrier, discard
from changes.edits import Edit
from changes.workspace import Workspace
from tenants.paths import spell

LONGEST_LIST = 1000
_SLACK = 10  # tokens a note, for the heading, line ends and rounding
_INSTRUCTIONS = """\
You are a subagent. Another agent gave you one part of its work, and others may be doing the rest, so keep to yours. \
Nobody can answer a question. Your final answer goes to that agent, which sees nothing else of what you did: make it \
complete and short, with exact paths and names."""


class Delegate(WaitingTool):
    """Give separate tasks to subagents, which work side by side, and wait for their answers. Their edits are merged
    into yours. Each knows only its task, so say all that it needs."""

    tool_name = "delegate"
    capability = "read"  # each of their own calls passes the guard

    tasks: list[Annotated[str, Field(min_length=1, max_length=50_000)]] = Field(min_length=1, max_length=crew.MOST)
    read_only: bool = False

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        return None if setting.session.parent_id else cls.spec()

    def begin(self, journal: Journal, prepared: Output) -> None:
        crew.send(journal, self.tasks, _INSTRUCTIONS, read_only=self.read_only)

    @classmethod
    def look_in(cls, journal: Journal) -> Park | None:
        return crew.look_in(journal)

    def run(self, around: Surroundings) -> Output:
        reports = crew.reports(around.run_id)
        answers = share_out([report.answer for report in reports], around.longest_result * 3 // 4, 1)
        parts = (f"## {_heading(report)}\n{answer}".strip() for report, answer in zip(reports, answers, strict=True))
        return Output(
            text := "\n\n".join(parts),
            ok=all(report.subagent.status == "succeeded" for report in reports),
            sources=Sources.of_all(report.sources for report in reports),
            merge=partial(_merge, reports, around.redactor, around.longest_result - weigh_text(text)),
            store=lambda _: discard([each.subagent.session.change for each in reports if each.subagent.session]),
        )


def _heading(report: crew.Report) -> str:
    cause = f": {report.run.error_detail[:300]}" if report.run and report.run.error_detail else ""
    return f"Subagent {report.subagent.place + 1} {report.subagent.status}{cause}"


def _merge(
    reports: Sequence[crew.Report], redactor: Redactor, room: int, workspace: Workspace
) -> tuple[list[Edit], str]:
    """In the order of the tasks. As with any run, the edits of one that failed or was stopped are kept.

    The patches share what the rest leaves of `room`, so that no word of an overlap is cut out.
    """
    carrier, notes = Carrier(workspace), list[tuple[str, str]]()
    for subagent in (report.subagent for report in reports):
        if subagent.session is None:
            continue
        carried, name = carrier.carry(subagent.session.change), f"Subagent {subagent.place + 1}"
        if carried.merged:
            notes.append((f"{name}: merged {clip(', '.join(map(spell, carried.merged)), LONGEST_LIST)}.", ""))
        if carried.refused:
            named = (spell(path) if workspace.policy.can_read(path) else "a hidden file" for path in carried.refused)
            notes.append((f"{name}: the member may no longer edit {', '.join(named)}. That was NOT merged.", ""))
        notes += (
            (f"{name}: OVERLAP in {spell(path)}. This was NOT merged. Make it yourself, if it still fits:\n", patch)
            for path, patch in carried.overlaps
        )
    if not notes:
        return carrier.edits, ""
    room = max(room - sum(weigh_text(words) + _SLACK for words, _ in notes), len(notes))
    patches = share_out([redactor.for_model(patch) for _, patch in notes], room, 1)
    lines = (words + patch for (words, _), patch in zip(notes, patches, strict=True))
    return carrier.edits, "\n".join(("", "## Their edits", *lines))
