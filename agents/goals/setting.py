"""Gives a run its goal, and turns its final answer into the calls that put it to the test."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from agents.engine.messages import Reply, Text, ToolCall
from agents.goals.events import GoalSet
from agents.history import Private
from agents.journal import Journal
from agents.models import Run, Session
from tenants.problems import Forbidden, Invalid
from tenants.scoping import new_id

REVIEW = "review_goal"


def set_goal(journal: Journal, run: Run, wanted: Mapping[str, Any]) -> None:
    """In the transaction that begins the run."""
    session, goal = journal.session, GoalSet(text=wanted["text"], checks=wanted["checks"], rounds=wanted["rounds"])
    if session.mode == Session.Mode.PLAN:
        raise Invalid("goal_in_plan_mode", "A session that plans cannot meet a goal. Give it with the plan's approval.")
    if unknown := [name for name in goal.checks if name not in session.repository.commands]:
        listed = ", ".join(session.repository.commands) or "none"
        raise Forbidden("command_not_listed", f"The repository has no command {unknown[0]}. It has: {listed}.")
    if goal.checks and not session.may_call("run_command"):
        raise Invalid("tool_not_given", "This session's profile has no run_command, so it cannot run a goal's checks.")
    run.goal = {**journal.redactor.value(goal.model_dump()), "last_round": None}
    checks = f"these commands run: {', '.join(goal.checks)}. Then " if goal.checks else ""
    told = f"The goal of this run: {goal.text}\n\nWhen you give your final answer, {checks}a reviewer reads the diff."
    journal.add(goal, Private(Text("user", journal.redactor.for_model(told)), said="goal"))
    journal.record("agent.goal", goal.model_dump(), actor=session.member)


def examination(goal: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [*(("run_command", json.dumps({"name": name})) for name in goal["checks"]), (REVIEW, "{}")]


def put_to_test(reply: Reply, goal: Mapping[str, Any] | None) -> Reply:
    """As calls of the answer itself, the checks take the road of any other: guard, approvals, hooks and record."""
    if not (goal and reply.is_final):
        return reply
    calls = tuple(ToolCall(f"call_{new_id()}", name, arguments) for name, arguments in examination(goal))
    answer = replace(reply.answer, calls=calls, origin="")  # it is no longer as the vendor signed it
    return replace(reply, answer=answer)
