"""Changes a tenant's matrix and rules."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from agents.engine.conditions import ANY_ARGUMENT, condition_name
from agents.mcp.definitions import PREFIX
from agents.mcp.tools import all_tools
from agents.policy import store
from agents.policy.models import CallFilter, Effect, PolicySettings, ToolRule
from agents.tools.base import Tool
from agents.tools.catalog import TOOLS
from agents.tools.foreign import ForeignTool
from tenants import caps
from tenants.access import may, require
from tenants.models import Member
from tenants.problems import Forbidden, Invalid
from tenants.recording import record


@transaction.atomic
def update_settings(cells: store.Matrix, approval_seconds: int | None, *, actor: Member) -> PolicySettings:
    store.begin_write()
    settings = store.policy_settings()
    for role, row in cells.items():
        if role not in store.WORKING_ROLES:
            raise Invalid("unknown_role", f"The roles that run agents are {', '.join(store.WORKING_ROLES)}.")
        for tool in row:
            if tool.startswith(PREFIX):
                raise Invalid("unknown_tool", "The matrix has no MCP tools. Set one under Connections, or add a rule.")
            _check_tool(tool, TOOLS)
        settings.matrix[role] = {**settings.matrix.get(role, {}), **row}
    settings.approval_seconds = approval_seconds or settings.approval_seconds
    settings.save()
    record("policy:update", {"matrix": cells, "approval_seconds": settings.approval_seconds}, actor=actor)
    return settings


def known_tools() -> dict[str, type[Tool]]:
    """Those that a rule or a hook may name. The matrix has only the built-in ones."""
    return {**TOOLS, **{tool.tool_name: tool for tool in all_tools()}}


def _check_tool(tool: str, known: Collection[str]) -> None:
    if tool not in known:
        raise Invalid("unknown_tool", f"There is no tool {tool[:64]}. The tools are: {', '.join(known)}.")


def check_filter(row: CallFilter) -> list[type[Tool]]:
    """Returns the tools that it covers. One that covers none is a mistake that would guard nothing."""
    known = known_tools()
    if row.tool:
        _check_tool(row.tool, known)
    tools = [tool for name, tool in known.items() if row.covers(name, tool.capability)]
    if not tools:
        raise Invalid("matches_nothing", f"{row.tool} does not have the capability {row.capability}. Leave one out.")
    return tools


def arguments_of(tool: type[Tool]) -> list[str]:
    """Those that a condition may name. `path` stands for `new_path` too, which as text has many spellings."""
    if issubclass(tool, ForeignTool):
        return list(map(condition_name, tool.input_schema.get("properties", {})))
    return [name for name in tool.model_fields if name != "new_path"]


def check_rule(rule: ToolRule) -> ToolRule:
    known = {name for tool in check_filter(rule) for name in arguments_of(tool)}
    for condition in store.as_rule(rule).conditions:
        if condition.argument == ANY_ARGUMENT and rule.effect == Effect.ALLOW:
            raise Invalid("invalid_condition", "An allow rule must name each argument that it is about.")
        if condition.argument not in (ANY_ARGUMENT, *known):
            listed = ", ".join(sorted(known))
            raise Invalid("invalid_condition", f"{condition.argument} is not among the arguments: {listed}.")
        condition.check()
    return rule


def describe_rule(rule: ToolRule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "repo_id": rule.repository_id,
        **{name: getattr(rule, name) or None for name in ("effect", "tool", "capability", "role", "approver")},
        "conditions": rule.conditions,
        "reason": rule.reason,
    }


def _check_rank(rule: ToolRule, actor: Member) -> None:
    """A repository's admin can only tighten, since an allow would also be an exception to the tenant's asks."""
    if rule.repository_id is None:
        require(actor, "administer")
    if rule.effect == Effect.ALLOW and not may(actor, "administer"):
        raise Forbidden("admins_allow", "Only an owner or an admin of the tenant can make an allow rule.")


@transaction.atomic
def save_rule(rule: ToolRule, *, actor: Member) -> ToolRule:
    _check_rank(rule, actor)
    check_rule(rule)
    store.begin_write()
    rule.save()
    record("tool_rule:set", describe_rule(rule), actor=actor)
    caps.TOOL_RULES.check(ToolRule.objects.count())
    return rule


@transaction.atomic
def delete_rule(rule: ToolRule, *, actor: Member) -> None:
    store.begin_write()
    record("tool_rule:delete", describe_rule(rule), actor=actor)
    rule.delete()
