"""What a button does. Whoever sees it can press it, so each press is checked as a request would be."""

from agents import runs
from agents.access import halt_in, speak_in
from agents.conferring import questions
from agents.journal import writing
from agents.models import Run
from agents.policy import deciding
from agents.policy.models import Approval
from agents.triggers import linking
from agents.triggers.arrivals import settling
from agents.triggers.chat import asking, hearing, outbox, turns
from agents.triggers.chat.interface import Place, Pressed
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.wording import Voice
from agents.triggers.models import Arrival
from tenants.access import find
from tenants.models import Member
from tenants.problems import Conflict, Problem

Status = Approval.Status


def press(app: ChatApp, arrival: Arrival, pressed: Pressed) -> str | None:
    """Returns why it is ignored, if it is."""
    direct = Place(user=pressed.user)
    if (member := linking.member_for(app.id, pressed.user)) is None:
        hearing.hint(app, arrival, pressed.user, direct)
        return hearing.STRANGER
    arrival.member = member
    try:
        match pressed.action.split():
            case ["stop", run_id]:
                _stop(arrival, member, run_id)
            case ["approve" | "deny" as verb, approval_id]:
                _decide(arrival, member, approval_id, Status.APPROVED if verb == "approve" else Status.DENIED)
            case ["answer", session_id, question_id, number]:
                _answer(arrival, member, session_id, question_id, number)
            case _:
                return "The button is not one of ours."
    except Problem as problem:
        outbox.show(app, f"direct:{arrival.id}", direct, turns.refusal(Voice(app), problem), reader=member)
        raise
    return None


def _stop(arrival: Arrival, member: Member, run_id: str) -> None:
    session = halt_in(member, find(Run.objects.all(), run_id, "run").session_id)
    arrival.session_id = session.id
    with settling(arrival, "The run was stopped."), writing(session.id) as journal:
        if journal.run_id != run_id:  # an old button must not stop a later run
            raise Conflict("run_ended", "That run has ended.")
        runs.stop(session.id, actor=member)


def _decide(arrival: Arrival, member: Member, approval_id: str, decision: str) -> None:
    """Deciding may fetch the repository, so it has a transaction of its own. Done twice, it finds itself done."""
    approval = find(Approval.objects.select_related("session__repository", "session__member"), approval_id, "approval")
    arrival.session_id = approval.session_id
    if refusal := deciding.refusal_to_answer(member, approval):
        raise refusal
    if (approval.status, approval.decided_by_id) != (decision, member.id):
        if decision == Status.APPROVED and asking.exact_call(approval) is None:
            raise Conflict("call_not_shown", "This call cannot be shown whole in a chat. Approve it in the workbench.")
        deciding.decide(approval, decision, Approval.Scope.ONCE, None, "", actor=member)
    with settling(arrival, f"A call was {decision}."):
        pass


def _answer(arrival: Arrival, member: Member, session_id: str, question_id: str, number: str) -> None:
    session = speak_in(member, session_id)
    question = asking.open_question(session)
    choices = {str(place): choice for place, choice in enumerate(question.choices if question else [], 1)}
    if number not in choices:
        raise Conflict("question_closed", "That question no longer waits. Send your answer as a message.")
    with settling(arrival, "It answered the agent's question."):
        arrival.session_id = session.id
        questions.answer(session.id, question_id, choices[number])
