"""Approving a plan is what takes a session out of plan mode and starts the building."""

from agents import runs
from agents.conferring.events import PlanApproved, PlanProposed
from agents.journal import writing
from agents.models import Event, Run, Session
from agents.rewinding.course import Course
from tenants.problems import Conflict

PROMPT = "I approve this plan. Build it, and keep your to-do list up to date.\n\n"


def approve_plan(session_id: str, plan: str | None, terms: runs.Terms) -> Run:
    """With no `plan`, the last one proposed is approved as it is."""
    with writing(session_id) as journal:
        session = journal.session
        if session.mode != Session.Mode.PLAN:
            raise Conflict("not_planning", "This session is building already. Send it a prompt.")
        runs.check_idle(session)
        course, plans = Course.load(session.id, session.last_seq), Event.objects.filter(type=PlanProposed.type)
        last = next((each for each in plans.filter(session=session).order_by("-seq") if each.seq in course), None)
        proposed = PlanProposed.model_validate_json(last.data).plan if last else None
        if not (text := plan or proposed):
            raise Conflict("no_plan", "The agent has proposed no plan. Ask it for one, or give your own as `plan`.")
        session.mode, edited = Session.Mode.BUILD, text.strip() != (proposed or "").strip()
        journal.add(PlanApproved(edited=edited))
        run = runs.agree(journal, runs.start_in(journal, PROMPT + text), terms)
        journal.record("agent.plan", {"edited": edited}, actor=session.member)
        return run
