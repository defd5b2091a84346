"""Asks one hook about one call. Anything but a clear yes is a no."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import httpx2
from pydantic import BaseModel, ValidationError

from agents.engine.policy import Call
from agents.events import clip
from agents.models import Session
from agents.policy.models import Hook
from sandbox.commands import run_command
from tenants import webhooks
from tenants.models import Member, Secret
from tenants.problems import Problem
from tenants.vault import reveal

LONGEST_REASON = 1000
Decision = Literal["allow", "deny", "failed"]


@dataclass(frozen=True)
class Opinion:
    decision: Decision
    reason: str
    milliseconds: int


class _Answer(BaseModel):
    decision: Literal["allow", "deny"]
    reason: str | None = None


def consult(hook: Hook, id: str, event: Mapping[str, Any], cancelled: Callable[[], bool] = lambda: False) -> Opinion:
    """`id` is the same if the same question is put again, after a crash."""
    started, body = time.monotonic(), json.dumps({"type": f"tool.{hook.when}", **event})
    try:
        decision, reason = _post(hook, id, body) if hook.url else _run(hook, body, cancelled)
    except Problem as problem:
        decision, reason = "failed", problem.detail
    return Opinion(decision, clip(reason.strip(), LONGEST_REASON), round((time.monotonic() - started) * 1000))


def _post(hook: Hook, id: str, body: str) -> tuple[Decision, str]:
    if (secret := Secret.objects.filter(pk=hook.secret_id).first()) is None:
        return "failed", "It was deleted just now."
    try:
        response = webhooks.post(hook.url, reveal(secret), id, body, hook.timeout_seconds)
    except httpx2.TimeoutException:
        return "failed", f"It did not answer within {hook.timeout_seconds} s."
    except httpx2.RequestError as error:
        return "failed", f"It could not be reached ({error})."
    if not response.is_success:
        return "failed", f"It answered {response.status_code}."
    try:
        answer = _Answer.model_validate_json(response.content)
    except ValidationError:
        return "failed", 'It must answer {"decision": "allow"}, or {"decision": "deny", "reason": "…"}.'
    return answer.decision, answer.reason or ""


def _run(hook: Hook, body: str, cancelled: Callable[[], bool]) -> tuple[Decision, str]:
    """It sees none of the repository, so nothing there can change what it says."""
    outcome = run_command(None, hook.command, hook.timeout_seconds, cancelled, stdin=body.encode())
    if outcome.ending != "exited":
        return "failed", f"It was killed ({outcome.ending})."
    if outcome.exit_code in (0, 1):
        return "allow" if outcome.exit_code == 0 else "deny", outcome.output
    return "failed", f"It exited with {outcome.exit_code}. {outcome.output}"


def event_about(call: Call, member: Member, session: Session | None, run_id: str | None) -> dict[str, Any]:
    """What a hook is told."""
    return {
        "tenant_id": member.tenant_id,
        "repo": session and {"id": session.repository_id, "name": session.repository.name},
        "member": {"id": member.id, "username": member.username, "role": call.role},
        "session_id": session and session.id,
        "run_id": run_id,
        **{name: getattr(call, name) for name in ("tool", "capability", "args", "paths")},
    }
