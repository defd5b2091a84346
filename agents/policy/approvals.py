"""A run that needs a person's word parks: its job is due again when they answer, or when their time is up."""

import json
from datetime import timedelta
from typing import Any

from django.utils import timezone

from agents.engine.messages import ToolCall
from agents.engine.policy import Verdict
from agents.events import ApprovalDecided, ApprovalRequested
from agents.journal import Journal
from agents.policy.models import Approval, Approver
from agents.tools.showing import shown_arguments
from audit.verifier.leaf import format_time
from tenants.models import Member
from tenants.prepared import Prepared
from tenants.problems import Forbidden
from tenants.queue import jobs

Status = Approval.Status


def ask(journal: Journal, call: ToolCall, calls_open: int, verdict: Verdict, seconds: int) -> None:
    approval = Approval.objects.create(
        session=journal.session,
        run_id=journal.run_id or "",
        iteration=journal.iteration,
        calls_open=calls_open,
        call_id=call.id,
        tool=call.name,
        arguments=json.dumps(json.loads(call.arguments)),
        rule_ids=[rule.id for rule in verdict.rules],
        reason=verdict.reason,
        approver=verdict.approver,
        expires_at=timezone.now() + timedelta(seconds=seconds),
    )
    event = ApprovalRequested(
        approval_id=approval.id,
        call_id=call.id,
        tool=call.name,
        args=shown_arguments(call, journal.redactor),
        reason=verdict.reason,
        approver=verdict.approver,
        expires_at=format_time(approval.expires_at),
    )
    journal.add(event)
    detail = {**event.model_dump(), "rule_ids": approval.rule_ids}
    journal.record("approval:request", detail, actor=journal.session.member, tool=call.name)


_waiting = Prepared(lambda run_id: Approval.objects.filter(run=run_id, status=Status.WAITING))


def waiting_in(journal: Journal) -> Approval | None:
    return _waiting.first(journal.run_id or "")


def close(journal: Journal, approval: Approval, status: str, *, actor: Member | None = None, **facts: Any) -> None:
    """With no `actor`, nobody answered."""
    approval.status, approval.decided_by, approval.decided_at = status, actor, timezone.now()
    approval.save()
    journal.iteration, edited = approval.iteration, bool(approval.edited_arguments)
    event = ApprovalDecided.model_validate(
        {
            "approval_id": approval.id,
            "decision": status,
            "scope": approval.scope,
            "actor": actor.id if actor else None,
            "actor_name": actor.username if actor else None,
            "comment": approval.comment,
            "args": shown_arguments(call_of(approval), journal.redactor) if edited else None,
        }
    )
    journal.add(event)
    detail = {**event.model_dump(), "call_id": approval.call_id, **facts}
    journal.record("approval:decide", detail, actor=actor or journal.session.member, tool=approval.tool)


def withdraw(journal: Journal) -> None:
    """For a run that is stopped or interrupted. If it is parked, a worker takes it up."""
    if approval := waiting_in(journal):
        jobs.hasten(approval.run_id)
        close(journal, approval, Status.WITHDRAWN)


def time_left(journal: Journal) -> float:
    """For a parked run that is woken. An approval with none left expires."""
    if (approval := waiting_in(journal)) is None:
        return 0
    if (left := (approval.expires_at - timezone.now()).total_seconds()) <= 0:
        close(journal, approval, Status.EXPIRED)
    return max(left, 0)


def call_of(approval: Approval) -> ToolCall:
    """As it is to be made."""
    return ToolCall(approval.call_id, approval.tool, approval.edited_arguments or approval.arguments)


def answer_to(run_id: str, iteration: int, calls_open: int) -> Approval | None:
    asked = Approval.objects.filter(run=run_id, iteration=iteration, calls_open=calls_open)
    return asked.select_related("decided_by").order_by("created_at").last()


def refusal_in(approval: Approval) -> Forbidden | None:
    if approval.status == Status.DENIED:
        said = f" They said: {approval.comment}" if approval.comment else ""
        return Forbidden("approval_denied", f"A person refused this call.{said}")
    if approval.status != Status.APPROVED:
        return Forbidden("approval_unanswered", "This call needs a person's approval, and none came in time.")
    return None


def covers(approval: Approval, verdict: Verdict) -> bool:
    """Whether it answers every rule that now asks, and was given by someone whom they would accept."""
    ranked = verdict.approver != "admin" or approval.approver == Approver.ADMIN
    return ranked and {rule.id for rule in verdict.rules} <= set(approval.rule_ids)
