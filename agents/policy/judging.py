"""Puts a parsed call to the guard: first its fixed checks, then the tenant's matrix and rules."""

from contextlib import suppress
from itertools import product

from agents.engine.guard import Standing, objection
from agents.engine.policy import Call, Policy, Rule, Verdict
from agents.tools.base import Setting, Tool
from agents.tools.foreign import ForeignTool
from changes.workspace import Workspace
from tenants.models import Level
from tenants.paths import clean_path, spell
from tenants.problems import Forbidden, Problem


def describe(tool: Tool, role: str, workspace: Workspace | None) -> Call:
    """With a workspace, a path also counts as the place that its links lead to."""
    if isinstance(tool, ForeignTool):
        return Call(tool.tool_name, tool.capability, role, tool.arguments)
    args = tool.model_dump()
    paths = [clean_path(path) for path in tool.attempt().paths or [args.get("path") or ""]]
    if workspace:
        for path, follow in product(paths.copy(), (False, True)):
            with suppress(Problem):  # then the tool is refused too
                paths.append(spell(workspace.resolve(path, follow=follow)))
    return Call(tool.tool_name, tool.capability, role, args, [path for path in dict.fromkeys(paths) if path])


def judge(tool: Tool, setting: Setting, policy: Policy, sandbox_fault: str | None = None) -> Verdict:
    """Allow or ask. A denial is raised."""
    rights, mode = setting.rights, setting.session.mode
    standing = Standing(mode, rights.reaches(Level.PROPOSE), rights.policy, rights.repository.commands, sandbox_fault)
    if refusal := objection(tool.attempt(), standing):
        raise refusal
    if tool.shown and not setting.session.may_call(tool.tool_name):
        raise Forbidden("tool_not_given", f"This session was not given the tool {tool.tool_name}.")
    asking = tool.vet(setting)
    verdict = policy.decide(describe(tool, rights.member.role, setting.workspace() if policy.watches_paths else None))
    if verdict.effect == "deny":
        cause = f"The organisation's policy forbids this call. {verdict.reason}".strip()
        raise Forbidden("policy_denied", cause, rule_ids=[rule.id for rule in verdict.rules[:20]])
    return joined(verdict, asking) if asking else verdict


def joined(verdict: Verdict, own: Rule) -> Verdict:
    """With a tool's own ask or deny, to which no allow rule is an exception."""
    if verdict.effect == "deny":
        return verdict
    return Verdict(own.effect, (*verdict.rules * (verdict.effect == own.effect), own))
