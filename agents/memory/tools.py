from dataclasses import replace
from functools import partial

from pydantic import Field

from agents.engine.weights import weigh_text
from agents.journal import Journal
from agents.memory.access import recallable
from agents.memory.events import LessonProposed
from agents.memory.finding import rank
from agents.memory.keeping import describe, fit_to_keep
from agents.memory.models import Memory
from agents.memory.naming import files_named
from agents.memory.packing import pack, unpack_together
from agents.tools.base import Briefing, Output, Setting, Surroundings, Tool
from tenants import caps

MOST_RECALLED = 10
_PROPOSED = "Proposed. It is recalled only if the member keeps it, so do not remember it another way."
_RECALLED = "Notes from earlier sessions. They may be out of date, and the member's words come first."
_THERE_ARE_SOME = """\
# Memory
Earlier sessions left notes on this repository and on how the member likes to work. Before you begin, call recall with \
the task's keywords, or with an empty query for the newest."""


class Remember(Tool):
    """Save a lasting fact or preference for later sessions."""

    tool_name = "remember"
    capability = "act"

    text: str
    lesson: bool = Field(default=False, description="Only propose it.")

    def run(self, around: Surroundings) -> Output:
        member, repository = around.rights.member, around.rights.repository
        text, own = fit_to_keep(self.text, around.redactor), Memory.objects.filter(member=member)
        if own.filter(text=text).exists() and any(each.text == text for each in recallable(around.rights)):
            return Output("That is remembered already.")
        caps.MEMORIES.check(own.count() + 1)  # now, since `store` may not refuse. A race can add a few more.
        sources, named = around.history.sources, files_named(text, around.workspace.files)
        memory = Memory(
            member=member,
            repository=repository,
            session_id=around.session.id,
            status=Memory.Status.PROPOSED if self.lesson else Memory.Status.PRIVATE,
            text=text,
            sources=pack(replace(sources, paths=tuple(sorted({*sources.paths, *named})))),
        )
        return Output(_PROPOSED if self.lesson else "Remembered.", store=partial(_store, memory))


def _store(memory: Memory, journal: Journal) -> None:
    memory.save(force_insert=True)
    journal.record("memory:create", describe(memory), actor=memory.member)
    if memory.status == Memory.Status.PROPOSED:
        journal.add(LessonProposed(memory_id=memory.id, member_id=memory.member_id, text=memory.text))


class Recall(Tool):
    """Search what was remembered, by keywords."""

    tool_name = "recall"
    capability = "read"
    quick = False

    query: str = Field(max_length=4000)

    @classmethod
    def brief(cls, setting: Setting) -> Briefing | None:
        """It quotes none, so that a session inherits only the sources of those that it recalls."""
        return Briefing(_THERE_ARE_SOME) if any(recallable(setting.rights)) else None

    def run(self, around: Surroundings) -> Output:
        if not (memories := list(recallable(around.rights))):
            return Output("Nothing is remembered yet.")
        notes, room = dict[Memory, str](), 0.9 * around.longest_result
        for memory in rank(memories, self.query, MOST_RECALLED):
            whose = "the team's" if memory.status == Memory.Status.PUBLISHED else "the member's"
            note = f"[{memory.updated_at:%Y-%m-%d}, {whose}]\n{memory.text}"
            if (room := room - weigh_text(note)) < 0 and notes:
                break
            notes[memory] = note
        if not notes:
            return Output("No memory has those words. Try others, or an empty query for the newest.")
        return Output(
            "\n\n".join((_RECALLED, *notes.values())),
            sources=unpack_together(memory.sources for memory in notes),
            facts={"memory_ids": [memory.id for memory in notes]},
        )
