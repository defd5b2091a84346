from typing import Literal

from pydantic import Field

from agents.events import EventData, Frozen, Time


class Todo(Frozen):
    text: str = Field(min_length=1, max_length=300)
    status: Literal["pending", "doing", "done"] = "pending"


class PlanProposed(EventData):
    """The agent proposed a plan, which ends its run. `POST /api/agent/sessions/{id}/plan` approves it."""

    type = "plan_proposed"
    plan: str


class PlanApproved(EventData):
    """The member approved a plan, so the session now builds. The next run's prompt holds the plan."""

    type = "plan_approved"
    edited: bool


class Todos(EventData):
    """The agent's to-do list, whole."""

    type = "todos"
    items: list[Todo]


class QuestionAsked(EventData):
    """The run waits for its member's answer, which may be one of the choices or any text."""

    type = "question_asked"
    question_id: str
    question: str
    choices: list[str]
    expires_at: Time


class QuestionClosed(EventData):
    """The wait is over. It is `withdrawn` if the member steered or stopped instead."""

    type = "question_closed"
    question_id: str
    outcome: Literal["answered", "expired", "withdrawn"]
    answer: str
