"""Invites the agent to propose a lesson. The words join a message that it gets anyway, so they cost no model call."""

import json
from collections.abc import Container, Sequence
from dataclasses import replace

from agents.engine.messages import Answer, Message, ToolCall, ToolResult
from agents.memory.tools import Remember
from agents.models import Session
from agents.policy.store import in_force
from agents.providers.base import ToolSpec
from agents.tools.base import Output
from tenants.models import Tenant

_HOW = "propose it in a sentence or two with remember(text, lesson=true)."
AFTER_REJECTION = f"\n\nIf their reason holds beyond this change, {_HOW}"
AFTER_FIX = f"\n\n[This failed before your edits. If the cause could trip up later work here, {_HOW}]"


def invite_after_rejection(session: Session, tenant: Tenant) -> str:
    effects, name = in_force(tenant, session.repository_id).matrix.get(session.member.role, {}), Remember.tool_name
    shown = session.mode != Session.Mode.PLAN and session.may_call(name) and effects.get(name) != "deny"
    return AFTER_REJECTION if shown else ""


def invite_after_fix(
    output: Output, call: ToolCall, history: Sequence[Message], editing: Container[str], shown: Sequence[ToolSpec]
) -> Output:
    passed = output.ok and (output.facts or {}).get("exit_code") == 0
    if passed and any(spec.name == Remember.tool_name for spec in shown) and _mends_a_failure(call, history, editing):
        return replace(output, text=output.text + AFTER_FIX)
    return output


def _mends_a_failure(call: ToolCall, history: Sequence[Message], editing: Container[str]) -> bool:
    """The command failed when it last ran, and files were edited since."""
    results, edited, command = dict[str, ToolResult](), False, _command_of(call)
    for message in reversed(history):
        if isinstance(message, ToolResult):
            results[message.call_id] = message
        elif isinstance(message, Answer):
            for earlier in reversed(message.calls):
                if (result := results.pop(earlier.id, None)) is None:
                    continue
                edited |= result.ok and earlier.name in editing
                if earlier.name == call.name and _command_of(earlier) == command:
                    return edited and not result.ok and not result.text.startswith(("Denied:", "Error:"))
    return False


def _command_of(call: ToolCall) -> object:
    """Whatever its further arguments: one test may be seen to fail, and then all of them to pass."""
    arguments = json.loads(call.arguments)
    return arguments.get("name") or arguments.get("command")
