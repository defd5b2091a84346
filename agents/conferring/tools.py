from datetime import datetime
from typing import Annotated

from django.utils import timezone
from pydantic import Field

from agents import inbox
from agents.conferring import questions
from agents.conferring.events import PlanProposed, QuestionAsked, QuestionClosed, Todo, Todos
from agents.engine.messages import Ending
from agents.journal import Journal
from agents.models import InboxItem, Run, Session
from agents.policy.models import PolicySettings
from agents.providers.base import ToolSpec
from agents.tools.base import Output, Setting, Surroundings, Tool
from agents.tools.waiting import Park, WaitingTool

_GO_ON = "Take the most reasonable choice, go on, and say in your answer which you took."


class Conferring(Tool):
    """These change nothing but the conversation. A subagent has nobody to confer with."""

    capability = "read"

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        return None if setting.session.parent_id else cls.spec()


class ProposePlan(Conferring):
    """Propose your plan, which ends your run. The member may edit it, and approves it to start the building."""

    tool_name = "propose_plan"

    plan: str = Field(min_length=1, max_length=50_000, description="Markdown: what changes where, and how to check it.")

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        return super().offer(setting) if setting.session.mode == Session.Mode.PLAN else None

    def run(self, around: Surroundings) -> Output:
        return Output(
            "The plan is with the member.",
            ending=Ending("succeeded"),
            keep=("your_plan", self.plan),
            store=lambda journal: journal.add(PlanProposed(plan=self.plan)),
        )


class UpdateTodos(Conferring):
    """Show the member your whole to-do list, for work of several steps. Send it again as you go."""

    tool_name = "update_todos"

    items: list[Todo] = Field(max_length=50)

    def run(self, around: Surroundings) -> Output:
        done = sum(item.status == "done" for item in self.items)
        return Output(
            f"{done} of {len(self.items)} done.",
            keep=("your_todos", "\n".join(f"[{item.status}] {item.text}" for item in self.items)),
            store=lambda journal: journal.add(Todos(items=self.items)),
        )


class AskUser(Conferring, WaitingTool):
    """Ask the member what only they can decide, and wait for the answer."""

    tool_name = "ask_user"

    question: str = Field(min_length=1, max_length=4000)
    choices: list[Annotated[str, Field(min_length=1, max_length=500)]] = Field(default=[], max_length=10)

    def begin(self, journal: Journal, prepared: Output) -> None:
        if not _is_unattended(journal.run_id):
            seconds = (PolicySettings.objects.first() or PolicySettings()).approval_seconds
            questions.ask(journal, self.question, self.choices, seconds)

    @classmethod
    def look_in(cls, journal: Journal) -> Park | None:
        if not isinstance(asked := questions.latest(journal.session.id, journal.run_id), QuestionAsked):
            return None
        said = (item for item in inbox.waiting(journal.session.id) if item.kind != InboxItem.Kind.REVIEW)
        if any(item.when != InboxItem.When.AFTER_RUN for item in said):
            questions.close(journal, asked, "withdrawn")
        elif (left := (datetime.fromisoformat(asked.expires_at) - timezone.now()).total_seconds()) > 0:
            return Park(Run.Wait.QUESTION, left)
        else:
            questions.close(journal, asked, "expired")
        return None

    def run(self, around: Surroundings) -> Output:
        if not isinstance(closed := questions.latest(around.session.id, around.run_id), QuestionClosed):
            return Output(f"This run is unattended, so nobody can answer. {_GO_ON}")
        if closed.outcome == "answered":
            return Output(closed.answer, keep=("answer", f"You asked: {self.question}\nThey said: {closed.answer}"))
        if closed.outcome == "expired":
            return Output(f"No answer came in time. {_GO_ON}")
        return Output("The member did not answer here. Go by their next message.")


def _is_unattended(run_id: str | None) -> bool:
    return Run.objects.select_related("session__member").get(pk=run_id).is_unattended
