"""Approvals and the agent's questions go by direct message, and are closed there however they end."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q

from agents.access import open_transcript, refusal_to_show
from agents.conferring import questions
from agents.conferring.events import QuestionAsked
from agents.models import Session
from agents.policy.models import Approval
from agents.tools.executing import RunCommand
from agents.triggers import linking
from agents.triggers.chat import outbox
from agents.triggers.chat.approvers import approvers_of
from agents.triggers.chat.cards import Button, Card, Tone, exact_json, shorten
from agents.triggers.chat.interface import Place
from agents.triggers.chat.models import ChatApp, ChatMessage
from agents.triggers.chat.wording import Voice
from agents.triggers.models import LinkedAccount
from tenants.recording import record
from tenants.vault import tenant_redactor

LONGEST_CALL = 2800
LONGEST_QUESTION = 2000
LONGEST_CHOICE = 200
Status = Approval.Status


@dataclass(frozen=True)
class Waits:
    approvals: list[Approval]
    question: QuestionAsked | None

    def __bool__(self) -> bool:
        return bool(self.approvals or self.question)


def open_question(session: Session) -> QuestionAsked | None:
    latest = questions.latest(session.id, session.last_run_id) if session.busy else None
    return latest if isinstance(latest, QuestionAsked) else None


def waits_of(session: Session) -> Waits:
    """Its subagents' approvals are its own."""
    approvals = Approval.objects.filter(Q(session=session) | Q(session__parent=session), status=Status.WAITING)
    return Waits(list(approvals.select_related("session__repository", "session__member")), open_question(session))


def ask(session: Session, waits: Waits, shown_in: Collection[ChatApp]) -> float:
    """Returns the seconds after which someone is still to be asked, or 0."""
    waiting, delays = [approval.id for approval in waits.approvals], []
    for approval in waits.approvals:
        approvers = approvers_of(approval, session, shown_in)
        if approvers.in_seconds:
            delays.append(approvers.in_seconds)
        else:
            for app, link in approvers.accounts:
                _send_approval(app, session, approval, link)
    if (question := waits.question) and not refusal_to_show(session.member, session):
        waiting.append(question.question_id)
        for app in shown_in:
            _send_question(app, session, question)
    over = ChatMessage.objects.filter(session=session).exclude(awaits__in=["", *waiting])
    for message in over.select_related("app"):
        reader = None if message.external_id else message.reader  # what was shown is closed even for one who has left
        card = _closed(Voice(message.app), session, message.awaits)
        outbox.show(message.app, message.key, Place(user=message.user), card, reader=reader, awaits="")
    return min(delays, default=0)


def exact_call(approval: Approval) -> str | None:
    """None unless it can be shown whole: it is short enough, and holds no secret."""
    if len(approval.arguments) > LONGEST_CALL * 12:  # as many characters as an escaped one takes
        return None
    call = {"tool": approval.tool, "args": json.loads(approval.arguments)}
    if approval.tool == RunCommand.tool_name:
        call["command"] = approval.session.repository.commands.get(call["args"].get("name"))
    text = exact_json(call)
    return text if len(text) <= LONGEST_CALL and tenant_redactor().value(call) == call else None


def _send_approval(app: ChatApp, session: Session, approval: Approval, link: LinkedAccount) -> None:
    key = f"ask:{approval.id}:{link.external_id}"
    if outbox.has(app, key):
        return
    voice, call = Voice(app), exact_call(approval)
    lines = [voice("{member}'s agent wants to call {tool}.", member=session.member.username, tool=approval.tool)]
    lines += [shorten(approval.reason, 500)] if approval.reason else []
    buttons = [Button(label=voice("Deny"), action=f"deny {approval.id}", style="danger")]
    if call:
        buttons.insert(0, Button(label=voice("Approve"), action=f"approve {approval.id}", style="primary"))
    else:
        lines.append(
            voice("The call is too long to show here, or holds a secret. Read and approve it in the workbench.")
        )
    buttons.append(voice.session_link(approval.session_id))
    title = f"{voice('Approval needed')} · {session.repository.name}"
    card = Card(title=title, lines=lines, code=call or "", buttons=buttons, tone="warn")
    with transaction.atomic():
        open_transcript(link.member, approval.session_id)
        sent = {"approval_id": approval.id, "chat_id": app.id, "member_id": link.member_id, "with_call": bool(call)}
        record("chat:ask", {"session_id": session.id, **sent}, actor=session.member, run_id=approval.run_id)
        outbox.show(
            app, key, Place(user=link.external_id), card, reader=link.member, session=session, awaits=approval.id
        )


def _send_question(app: ChatApp, session: Session, question: QuestionAsked) -> None:
    card, id = _question(Voice(app), session, question), question.question_id
    for user in linking.links_in(app.id).filter(member=session.member).values_list("external_id", flat=True):
        outbox.show(app, f"ask:{id}:{user}", Place(user=user), card, reader=session.member, session=session, awaits=id)


def _question(voice: Voice, session: Session, question: QuestionAsked) -> Card:
    lines, buttons = [shorten(question.question, LONGEST_QUESTION)], []
    for number, choice in enumerate(question.choices, 1):
        lines.append(f"{number}. {shorten(choice, LONGEST_CHOICE)}")
        action = f"answer {session.id} {question.question_id} {number}"
        buttons.append(Button(label=shorten(" ".join(lines[-1].split()), 30), action=action))
    lines.append(voice("To answer in your own words, reply to this message."))
    title = f"{voice('The agent asks')} · {session.repository.name}"
    return Card(title=title, lines=lines, buttons=[*buttons, voice.session_link(session.id)], tone="warn")


def _closed(voice: Voice, session: Session, awaited: str) -> Card:
    """It quotes nothing, so it may replace the call whatever its reader's rights are by now."""
    approval = Approval.objects.filter(pk=awaited).select_related("decided_by").first()
    who = approval.decided_by.username if approval and approval.decided_by else ""
    endings: dict[str, tuple[str, Tone]] = {
        Status.APPROVED: (voice("Approved by {member}", member=who), "good"),
        Status.DENIED: (voice("Denied by {member}", member=who), "bad"),
        Status.EXPIRED: (voice("Nobody answered in time"), "plain"),
    }
    title, tone = endings.get(approval.status if approval else "", (voice("This no longer waits"), "plain"))
    lines = [approval.tool] if approval else []
    return Card(title=title, lines=lines, buttons=[voice.session_link(session.id)], tone=tone)
