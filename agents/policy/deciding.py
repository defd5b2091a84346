"""A person's answer to an approval."""

import json
from dataclasses import asdict
from typing import Any

import re2
from django.db.models import QuerySet
from django.utils import timezone

from agents.engine.conditions import PATH, Condition, as_text
from agents.engine.policy import Call
from agents.journal import writing
from agents.policy import approvals, editing, store
from agents.policy.judging import describe, judge
from agents.policy.models import Approval, Approver, Effect, ToolRule
from agents.tools.base import Setting
from agents.tools.catalog import parse
from agents.tools.foreign import ForeignTool
from agents.tools.kit import gather
from changes.git.mirror import Mirror
from changes.staging import open_workspace
from tenants.access import Rights, may, require, rights_of
from tenants.access_in_bulk import rights_on
from tenants.models import Level, Member
from tenants.paths import spell
from tenants.problems import Conflict, Forbidden
from tenants.queue import jobs

LONGEST_VALUE = 2000
Scope, Status = Approval.Scope, Approval.Status


def waiting_for(member: Member) -> QuerySet[Approval]:
    """Those that the member may answer. The query only spares `refusal_to_answer` the ones that are plain."""
    waiting = Approval.objects.filter(status=Status.WAITING, expires_at__gt=timezone.now())
    if may(member, "administer"):
        return waiting
    own = waiting.filter(session__member=member).select_related("session__repository").defer("arguments")
    rights = rights_on(member, (approval.session.repository for approval in own))
    answerable = (each for each in own if not refusal_to_answer(member, each, rights[each.session.repository_id]))
    return waiting.filter(pk__in=[approval.pk for approval in answerable])


def refusal_to_answer(member: Member, approval: Approval, known: Rights | None = None) -> Forbidden | None:
    """An approver must see the call, and only admins see another member's session whatever it has read."""
    session = approval.session
    if may(member, "administer"):
        return None
    if approval.approver == Approver.ADMIN or session.member_id != member.id:
        return Forbidden("not_an_approver", "Only an owner or an admin can answer this. It is in their inbox.")
    if not (known or rights_of(member, session.repository)).reaches(Level.PROPOSE):
        return Forbidden("grant_missing", "You may no longer run agents on this repository. Ask an admin.")
    return None


def decide(
    approval: Approval, decision: str, scope: str, args: dict[str, Any] | None, comment: str, *, actor: Member
) -> None:
    """The guard is asked here for the approver's sake. The worker asks it again before the call is made."""
    if refusal := refusal_to_answer(actor, approval):
        raise refusal
    approval.comment, call = comment, None
    if decision == Status.APPROVED:
        approval.scope = scope
        if args is not None and args != json.loads(approval.arguments):
            approval.edited_arguments = json.dumps(args)
        call = _guarded(approval, actor)
    with writing(approval.session_id) as journal:
        waiting = approvals.waiting_in(journal)
        if waiting != approval or approval.expires_at <= timezone.now():
            raise Conflict("approval_closed", "This approval no longer waits: it was answered, or its time ran out.")
        jobs.hasten(approval.run_id)
        facts = {"rule_id": _make_rule(approval, call, actor).id} if call and scope == Scope.RULE else {}
        approvals.close(journal, approval, decision, actor=actor, **facts)


def _guarded(approval: Approval, actor: Member) -> Call:
    """An edit may bring other rules to ask. The approver answers those too, if they may."""
    session = approval.session
    rights = rights_of(session.member, session.repository)
    workspace = open_workspace(Mirror(session.repository), session.change, rights)
    setting = Setting(session, rights, lambda: workspace)
    tool = parse(approvals.call_of(approval), gather(setting, {}).tools)
    if approval.scope == Scope.RULE and isinstance(tool, ForeignTool):  # it would outlive the tool's definition
        raise Conflict("rule_impossible", "An MCP call cannot become a rule. An admin can allow it under Connections.")
    verdict = judge(tool, setting, store.load(session.repository_id).policy)
    if verdict.effect == "ask" and approval.edited_arguments:
        if verdict.approver == "admin":
            if not may(actor, "administer"):
                raise Forbidden("not_an_approver", f"Edited so, it needs an admin's approval. {verdict.reason}".strip())
            approval.approver = Approver.ADMIN
        own = tool.vet(setting) if isinstance(tool, ForeignTool) else None  # if it is new, the tool changed meanwhile
        approval.rule_ids = [rule.id for rule in verdict.rules if rule != own or rule.id in approval.rule_ids]
    return describe(tool, session.member.role, workspace)


def _make_rule(approval: Approval, call: Call, actor: Member) -> ToolRule:
    require(actor, "administer")
    repository_id, conditions = approval.session.repository_id, conditions_for(call)
    if any(len(condition.value) > LONGEST_VALUE for condition in conditions):
        raise Conflict("rule_impossible", "This call is too long to become a rule. Approve it once.")
    rule = ToolRule(repository_id=repository_id, effect=Effect.ALLOW, tool=call.tool, role=call.role)
    rule.conditions, rule.reason = list(map(asdict, conditions)), approval.comment[:500]
    editing.save_rule(rule, actor=actor)
    if store.load(repository_id).policy.decide(call).effect != "allow":
        raise Conflict("rule_impossible", "A rule asks about this very call. Change that rule, or approve it once.")
    return rule


def conditions_for(call: Call) -> list[Condition]:
    """The same files whatever their content, or else the same arguments however long the call may take."""
    paths = sorted(set(map(spell, call.paths)))
    if len(paths) > 1:
        return [Condition(PATH, "regex", rf"\A(?:{'|'.join(map(re2.escape, paths))})\z")]
    if paths:
        return [Condition(PATH, "exact", paths[0])]
    given = {name: value for name, value in call.args.items() if name not in ("timeout", PATH) and value is not None}
    return [Condition(name, "exact", as_text(value)) for name, value in given.items()]
