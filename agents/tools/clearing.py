"""Clears a call for a run: with the guard, with a person if a rule asks for one, and with the tenant's hooks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agents.engine.messages import ToolCall, unanswered
from agents.engine.policy import Call, Verdict
from agents.journal import Journal
from agents.models import InboxItem, Run
from agents.policy import approvals
from agents.policy.consulting import consult, event_about
from agents.policy.judging import describe, judge
from agents.policy.models import Approval, Hook
from agents.policy.store import InForce, in_force
from agents.running.log import RunLog
from agents.running.looking import Sight
from agents.tools.base import Output, Setting, Tool
from agents.tools.catalog import parse
from agents.tools.editing import DeleteFile, WriteFile
from agents.tools.kit import Kit, gather
from agents.tools.waiting import WaitingTool
from changes.git.snapshot import EXECUTABLE
from changes.hunks import ABSENT
from sandbox.commands import sandbox_fault
from sandbox.staging import Written
from tenants.access import Rights
from tenants.paths import spell
from tenants.problems import Forbidden, Invalid, Problem
from tenants.queue.leases import LeaseLost
from tenants.vault import tenant_redactor

SKIPPED = "Skipped: the run was interrupted before this call started."


@dataclass(frozen=True)
class Cleared:
    call: ToolCall
    tool: Tool
    sight: Sight
    force: InForce
    verdict: Verdict
    preface: str = ""  # for the model, ahead of the result

    @property
    def rights(self) -> Rights:
        return self.sight.rights

    def hooks(self, when: str, tool: Tool | None = None) -> list[Hook]:
        """Those that cover this call, or would cover one of `tool`."""
        tool = tool or self.tool
        return [hook for hook in self.force.hooks if hook.when == when and hook.covers(tool.tool_name, tool.capability)]


class Gate:
    def __init__(self, log: RunLog) -> None:
        self._log = log
        self._starters: dict[str, Tool] = {}  # by the name of their job
        self._kit: tuple[int, Kit] | None = None

    @property
    def kit(self) -> Kit:
        """A steer may bring the session's first attachment, and so the tool that reads it."""
        attached = len(self._log.history.attached)
        if self._kit is None or self._kit[0] != attached:
            self._kit = attached, self._gather()
        return self._kit[1]

    def _gather(self) -> Kit:
        rights = (setting := self.setting()).rights
        return gather(setting, in_force(rights.member.tenant, rights.repository.id).matrix.get(rights.member.role, {}))

    def setting(self, sight: Sight | None = None) -> Setting:
        log, seen = self._log, sight or self._log.recall()
        return Setting(log.session, seen.rights, lambda: seen.workspace(log.mirror), log.caution)

    def answer(self) -> Approval | None:
        """To the next call, if the run was parked on it. That can be so only in the turn that it was taken up in."""
        log = self._log
        return approvals.answer_to(log.run_id, log.iteration, self._calls_open()) if log.unfinished else None

    def clear(self, call: ToolCall, answer: Approval | None) -> Cleared:
        """Raises a Problem for the model, or parks the run."""
        if answer and (refusal := approvals.refusal_in(answer)):
            raise refusal
        cleared = self.judge(call)
        self._see_approved(cleared, answer)
        if hooks := cleared.hooks(Hook.When.BEFORE):
            self._consult(hooks, cleared, self._describe(cleared, cleared.tool))
            earlier, cleared = cleared, self.judge(call)  # they took time, in which a right or a rule may have changed
            if cleared.verdict != earlier.verdict:
                self._see_approved(cleared, answer)
        return replace(cleared, preface=_preface(answer)) if answer else cleared

    def clear_outright(self, call: ToolCall) -> Cleared | None:
        """Ahead of its turn, so only if that takes neither a person nor a hook."""
        try:
            cleared = self.judge(call)
        except Problem:
            return None
        hooked = cleared.hooks(Hook.When.BEFORE) or cleared.hooks(Hook.When.AFTER)
        return cleared if cleared.verdict.effect == "allow" and not hooked else None

    def veto(self, cleared: Cleared, output: Output) -> Forbidden | None:
        """What the hooks say after a call, before the model sees its result and before anything is staged."""
        job = (output.facts or {}).get("job")
        starter = self._starters.setdefault(job, cleared.tool) if job else cleared.tool
        own = cleared.hooks(Hook.When.AFTER)
        # A job's output comes by another tool, and is still its command's result.
        inherited = [hook for hook in cleared.hooks(Hook.When.AFTER, starter) if hook not in own]
        written = [output.edit.after.path] if output.edit else [each.left.path for each in output.written]
        try:
            for hooks, tool in ((own, cleared.tool), (inherited, starter)):
                if hooks:
                    text = tenant_redactor().for_model(output.text)
                    result = {"ok": output.ok, "text": text, "paths_written": [*map(spell, written)]}
                    self._consult(hooks, cleared, self._describe(cleared, tool), result)
            for place, each in enumerate(output.written if cleared.force.hooks else ()):
                self._consult_on_file(cleared, _edit_like(each), f"_{place}")
        except Forbidden as refusal:
            return refusal
        return None

    def _consult_on_file(self, cleared: Cleared, tool: WriteFile | DeleteFile, part: str) -> None:
        """A command must be no way around the hooks on editing."""
        result = {"ok": True, "text": "", "paths_written": [tool.path]}
        for when, shown in ((Hook.When.BEFORE, None), (Hook.When.AFTER, result)):
            if hooks := cleared.hooks(when, tool):
                if self._log.interrupted():
                    raise Forbidden("interrupted", "The run was interrupted before the hooks had seen its files.")
                about = _call_for(tool, cleared.rights.member.role)
                if isinstance(tool, WriteFile):
                    about = replace(about, args={**about.args, "content": tenant_redactor().for_model(tool.content)})
                self._consult(hooks, cleared, about, shown, part)

    def _see_approved(self, cleared: Cleared, answer: Approval | None) -> None:
        if cleared.verdict.effect == "ask" and not (answer and approvals.covers(answer, cleared.verdict)):
            self._find_or_ask(cleared)

    def _calls_open(self) -> int:
        return len(unanswered(self._log.history.messages))

    def judge(self, call: ToolCall) -> Cleared:
        """With the guard alone."""
        rights = (sight := self._log.look()).rights
        tool, force = parse(call, self.kit.tools), in_force(rights.member.tenant, rights.repository.id)
        fault = sandbox_fault() if tool.capability == "execute" else None
        verdict = judge(tool, self.setting(sight), force.policy, fault)
        return Cleared(call, tool, sight, force, verdict)

    def judge_again(self, call: ToolCall) -> Cleared:
        """A call that was cleared before it waited, as any approver left it."""
        if answer := self.answer():
            return replace(self.judge(approvals.call_of(answer)), preface=_preface(answer))
        return self.judge(call)

    def _find_or_ask(self, cleared: Cleared) -> None:
        log, call, seconds = self._log, cleared.call, cleared.force.approval_seconds
        if standing := _standing_for(log.session.id, cleared.tool, cleared.verdict):
            detail = {"approval_id": standing.id, "call_id": call.id}
            log.hold(lambda journal: journal.record("approval:reuse", detail, actor=log.member, tool=call.name))
            return
        with log.writing() as journal:
            # Under the session's lock, so a stop either is seen here or finds the approval to withdraw.
            if InboxItem.objects.filter(session=log.session, when=InboxItem.When.NOW).exists():
                log.wake()
                raise Invalid("skipped", SKIPPED)
            approvals.ask(journal, call, self._calls_open(), cleared.verdict, seconds)
            log.park(Run.Wait.APPROVAL, seconds)
        raise LeaseLost

    def _describe(self, cleared: Cleared, tool: Tool) -> Call:
        return describe(tool, cleared.rights.member.role, cleared.sight.workspace(self._log.mirror))

    def _consult(
        self, hooks: Iterable[Hook], cleared: Cleared, about: Call, result: dict[str, Any] | None = None, part: str = ""
    ) -> None:
        """`part` tells apart the questions that one call puts to one hook."""
        log, member, call = self._log, cleared.rights.member, cleared.call
        event = {**event_about(about, member, log.session, log.run_id), **({"result": result} if result else {})}
        # A stop is one way for a wait to end, and must not cost what was done meanwhile.
        cancelled = (lambda: False) if result and isinstance(cleared.tool, WaitingTool) else log.interrupted
        for hook in hooks:
            detail = {"hook_id": hook.id, "name": hook.name, "when": hook.when, "call_id": call.id}
            with log.writing() as journal:
                journal.record("hook:call", detail, actor=member, tool=call.name)
            opinion = consult(
                hook, f"{hook.id}_{log.run_id}_{log.iteration}_{self._calls_open()}{part}", event, cancelled
            )
            said = {**detail, **vars(opinion)}
            log.hold(partial(Journal.record, type="hook:result", detail=said, actor=member, tool=call.name))
            if opinion.decision != "allow":
                verb = "vetoed this call" if opinion.decision == "deny" else "failed, which denies this call"
                cause = f"The hook {hook.name} {verb}. {opinion.reason}".strip()
                raise Forbidden("hook_veto" if opinion.decision == "deny" else "hook_failed", cause)


def may_stage(force: InForce, role: str, written: Written) -> bool:
    """What a command did to a file is staged only if an editing tool could have done it unasked."""
    return force.policy.decide(_call_for(_edit_like(written), role)).effect == "allow"


def _edit_like(written: Written) -> WriteFile | DeleteFile:
    found, left = written.found, written.left
    if left.mode == ABSENT:
        return DeleteFile(path=spell(left.path))
    was, executable = bool(found and found.mode == EXECUTABLE), left.mode == EXECUTABLE
    content = left.data.decode(errors="replace")
    return WriteFile(path=spell(left.path), content=content, executable=None if was == executable else executable)


def _call_for(tool: WriteFile | DeleteFile, role: str) -> Call:
    return Call(tool.tool_name, tool.capability, role, tool.model_dump(), [tool.path])


def _standing_for(session_id: str, tool: Tool, verdict: Verdict) -> Approval | None:
    """One that was given for the whole session. Unless it reads or edits, that holds only for the very same call."""
    given = Approval.objects.filter(
        session=session_id, tool=tool.tool_name, status=Approval.Status.APPROVED, scope=Approval.Scope.SESSION
    )
    for approval in given:
        if approvals.covers(approval, verdict) and (
            tool.capability in ("read", "write")
            or parse(approvals.call_of(approval), {tool.tool_name: type(tool)}) == tool
        ):
            return approval
    return None


def _preface(answer: Approval) -> str:
    edited = f"A person approved this call with other arguments: {answer.edited_arguments[:4000]}\n"
    return edited * bool(answer.edited_arguments) + f"The approver said: {answer.comment}\n" * bool(answer.comment)
