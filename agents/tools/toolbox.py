"""The one road for a tool call: parse strictly, guard, audit, run, log."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import takewhile

from django.db import connection

from agents.engine.messages import ToolCall, ToolResult, unanswered
from agents.events import ToolCalled
from agents.journal import Journal
from agents.memory.lessons import invite_after_fix
from agents.policy import approvals
from agents.policy.store import in_force
from agents.providers.base import ToolSpec
from agents.review.reasons import step_at
from agents.running.allowance import Allowance
from agents.running.guides import load_guides
from agents.running.log import RunLog
from agents.tools.base import Briefing, Output, Surroundings
from agents.tools.catalog import TOOLS
from agents.tools.clearing import SKIPPED, Cleared, Gate, may_stage
from agents.tools.executing import COMMAND_TOOLS
from agents.tools.jobs import Jobs
from agents.tools.outcomes import Outcome, answer
from agents.tools.showing import shown_arguments
from agents.tools.waiting import WaitingTool
from changes.edits import Edit
from changes.models import Change
from changes.overlay import caught_up
from changes.staging import check_room, open_workspace, stage
from sandbox.staging import edits_for
from tenants.access import rights_of
from tenants.models import Level, Member
from tenants.paths import spell
from tenants.problems import Conflict, Invalid, Problem
from tenants.queue.leases import LeaseLost

MOST_AT_ONCE = 8
_WAITING = {name: tool for name, tool in TOOLS.items() if issubclass(tool, WaitingTool)}
_PLAIN_READS = frozenset(
    name for name, tool in TOOLS.items() if tool.capability == "read" and tool not in COMMAND_TOOLS
).difference(_WAITING)
_CUT_OFF = "Interrupted: the server stopped while this ran, so its result is unknown. Run it again if needed."

_OVERTAKEN = "Someone changed the file while a hook looked at this edit. Read it, and edit it again."


class Toolbox:
    editing = frozenset(name for name, tool in TOOLS.items() if tool.capability == "write")

    def __init__(self, log: RunLog, allowance: Allowance) -> None:
        self._log, self._allowance, self._gate = log, allowance, Gate(log)
        self.jobs = Jobs(log)

    def offered(self) -> list[ToolSpec]:
        return self._gate.kit.shown

    def briefings(self) -> list[Briefing]:
        kit, setting = self._gate.kit, self._gate.setting()
        return [briefing for spec in kit.shown if (briefing := kit.tools[spec.name].brief(setting))]

    def call_all(self, calls: Sequence[ToolCall]) -> list[ToolResult]:
        results = list[ToolResult]()
        while waiting := calls[len(results) :]:
            results += self._read_together(waiting) or [self._call(waiting[0])]
        load_guides(self._log, [call for call, result in zip(calls, results, strict=True) if result.ok])
        return results

    def _read_together(self, calls: Sequence[ToolCall]) -> list[ToolResult]:
        """The reads that come next run side by side, if one of them may be slow. They are logged in order."""
        log, reads = self._log, list(takewhile(lambda call: call.name in _PLAIN_READS, calls[:MOST_AT_ONCE]))
        if len(reads) < 2 or all(TOOLS[call.name].quick for call in reads) or log.unfinished or log.interrupted():
            return []
        self._allowance.seconds_left()
        cleared = [each for each in takewhile(bool, map(self._gate.clear_outright, reads)) if each]
        if len(cleared) < 2:
            return []
        log.flush()
        with ThreadPoolExecutor(len(cleared), "read") as threads:
            outcomes = [threads.submit(copy_context().run, self._run_aside, each) for each in cleared]
        return [self._hold_read(each, outcome.result()) for each, outcome in zip(cleared, outcomes, strict=True)]

    def _run_aside(self, cleared: Cleared) -> Outcome:
        try:
            return self._run(cleared)
        finally:
            connection.close()

    def _call(self, call: ToolCall) -> ToolResult:
        if self._log.answered:
            return self._log.answered.popleft()
        if self._log.call_in_flight:
            return self._end_wait(call) if call.name in _WAITING else self._report_cut_off(call)
        if self._log.interrupted():
            return self._conclude(call, Outcome.of(Invalid("skipped", SKIPPED)))
        if call.name not in self.editing:
            self._allowance.seconds_left()  # one reply may ask for hours of commands
        approval = self._gate.answer()
        call = approvals.call_of(approval) if approval else call
        try:
            cleared = self._gate.clear(call, approval)
        except Problem as problem:
            return self._conclude(call, Outcome.of(problem))
        if isinstance(cleared.tool, WaitingTool):
            return self._begin_wait(cleared, cleared.tool)
        return {"read": self._read, "write": self._edit}.get(cleared.tool.capability, self._execute)(cleared)

    def close_open_calls(self) -> None:
        """Answers the calls that a failed run left, without running them."""
        for call in unanswered(self._log.history.messages):
            if self._log.call_in_flight:
                self._report_cut_off(call)
            else:
                self._conclude(call, Outcome.of(Invalid("skipped", SKIPPED)))

    def _report_cut_off(self, call: ToolCall) -> ToolResult:
        """A command is never run again unasked."""
        return self._report(call, replace(Outcome.of(Invalid("interrupted", _CUT_OFF)), milliseconds=None))

    def _run(self, cleared: Cleared, run: Callable[[Surroundings], Output] | None = None) -> Outcome:
        log, redactor, started = self._log, cleared.sight.redactor, time.monotonic()
        try:
            workspace = cleared.sight.workspace(log.mirror)
            surroundings = Surroundings(
                log.session,
                workspace,
                log.history,
                cleared.rights,
                log.run_id,
                self.jobs,
                log.interrupted,
                redactor,
                log.longest_result,
            )
            outcome = Outcome((run or cleared.tool.run)(surroundings))
            if edit := outcome.output.edit:
                check_room(cleared.sight.change, [edit])
        except Problem as problem:
            outcome = Outcome.of(problem)
        if cleared.preface:
            outcome = replace(outcome, output=replace(outcome.output, text=cleared.preface + outcome.output.text))
        return replace(outcome, milliseconds=round((time.monotonic() - started) * 1000))

    def _run_past_hooks(self, cleared: Cleared) -> Outcome:
        outcome = self._run(cleared)
        return outcome.vetoed(self._gate.veto(cleared, outcome.output))

    def _read(self, cleared: Cleared) -> ToolResult:
        if not cleared.tool.quick:
            self._log.flush()
        return self._hold_read(cleared, self._run_past_hooks(cleared))

    def _hold_read(self, cleared: Cleared, outcome: Outcome) -> ToolResult:
        """It is recorded with its result, before the model's next request and before anyone sees it."""
        event, result, told = answer(cleared.call, outcome, cleared.sight.redactor, self._log.longest_result)

        def write(journal: Journal) -> None:
            self._announce(journal, cleared.call, outcome)
            journal.add(event, told)
            if outcome.output.store:
                outcome.output.store(journal)

        self._log.hold(write, told)
        return result

    def _edit(self, cleared: Cleared) -> ToolResult:
        """The edit, its record and its result are one transaction, so it is made exactly once.

        No lock is held while a hook thinks. So it is shown a trial, and what is staged must be the same.
        """
        self._log.mirror.snapshot(cleared.sight.change.base_commit)  # any fetch happens before the lock
        trial = self._run_past_hooks(cleared) if cleared.hooks("after") else None
        if trial and trial.problem:
            return self._conclude(cleared.call, trial)
        with self._log.changing() as (journal, change):
            locked = replace(cleared.sight, change=change, overlay=caught_up(cleared.sight.overlay, change))
            outcome = self._run(replace(cleared, sight=locked))
            if trial and trial.output != outcome.output:
                outcome = Outcome.of(Conflict("file_changed", _OVERTAKEN))
            self._announce(journal, cleared.call, outcome)
            if edit := outcome.output.edit:
                stage(change, edit, actor=cleared.rights.member, step=step_at(journal), run_id=journal.run_id)
            return self._keep(journal, cleared.call, outcome)

    def _execute(self, cleared: Cleared) -> ToolResult:
        """A command or an outside call is on the record before it starts."""
        with self._log.writing() as journal:
            self._announce(journal, cleared.call, None)
        self._log.call_in_flight = True
        outcome = self._run_past_hooks(cleared)
        output = invite_after_fix(
            outcome.output, cleared.call, self._log.history.messages, self.editing, self.offered()
        )
        return self._report(cleared.call, replace(outcome, output=output))

    def _begin_wait(self, cleared: Cleared, tool: WaitingTool) -> ToolResult:
        self._log.flush()
        if (prepared := self._run(cleared, tool.prepare)).problem:
            return self._conclude(cleared.call, prepared)
        with self._log.writing() as journal:
            self._announce(journal, cleared.call, None)
            tool.begin(journal, prepared.output)
        self._log.call_in_flight = True
        self.park_if_waiting()
        return self._end_wait(cleared.call)

    def park_if_waiting(self) -> None:
        """Returns only if no call of this run has more to wait for."""
        log = self._log
        if log.call_in_flight and (tool := _WAITING.get(unanswered(log.history.messages)[0].name)):
            log.flush()
            with log.writing() as journal:
                if park := tool.look_in(journal):
                    log.park(park.cause, park.seconds)
            if park:
                raise LeaseLost

    def _end_wait(self, call: ToolCall) -> ToolResult:
        """It may have waited for days, so its result passes the guard again."""
        try:
            outcome = self._run_past_hooks(self._gate.judge_again(call))
        except Problem as problem:
            outcome = Outcome.of(problem)
        return self._report(call, outcome)

    def _report(self, call: ToolCall, outcome: Outcome) -> ToolResult:
        """What a command or a subagent wrote is staged with its result, so exactly once."""
        with ExitStack() as stack:
            if outcome.output.written or outcome.output.merge:
                journal, change = stack.enter_context(self._log.changing())
                outcome = self._with_edits(outcome, change)
            else:
                journal = stack.enter_context(self._log.writing())
            detail = {"call_id": call.id, **outcome.facts()}
            journal.record("tool:result", detail, actor=self._log.member, tool=call.name)
            result = self._keep(journal, call, outcome)
            for edit in outcome.edits:
                stage(change, edit, actor=self._log.member, step=step_at(journal), run_id=journal.run_id)
        self._log.call_in_flight = False
        return result

    def _with_edits(self, outcome: Outcome, change: Change) -> Outcome:
        """Under the rights and on the files of this moment, since a command may take minutes."""
        member = Member.objects.select_related("tenant").get(pk=self._log.member.pk)
        rights, output = rights_of(member, self._log.session.repository), outcome.output
        edits, report = list[Edit](), "Nothing was staged: the member may no longer edit this repository."
        if rights.reaches(Level.PROPOSE):
            workspace = open_workspace(self._log.mirror, change, rights)
            force = in_force(member.tenant, rights.repository.id)
            refused = {spell(each.left.path) for each in output.written if not may_stage(force, member.role, each)}
            merge = output.merge or partial(edits_for, written=output.written, allowed=lambda path: path not in refused)
            edits, report = merge(workspace)
            try:
                check_room(change, edits)
            except Problem as problem:
                edits, report = [], f"Nothing was staged. {problem.detail}"
        read = (*output.read, *(spell(edit.after.path) for edit in edits))
        return replace(
            outcome, output=replace(output, text=f"{output.text}\n{report}".rstrip(), read=read), edits=tuple(edits)
        )

    def _conclude(self, call: ToolCall, outcome: Outcome) -> ToolResult:
        with self._log.writing() as journal:
            self._announce(journal, call, outcome)
            return self._keep(journal, call, outcome)

    def _announce(self, journal: Journal, call: ToolCall, outcome: Outcome | None) -> None:
        args, name = shown_arguments(call, journal.redactor), journal.redactor.text(call.name)[:64]
        journal.add(ToolCalled(call_id=call.id, tool=name, args=args))
        detail = {"call_id": call.id, "iteration": journal.iteration, "args": args}
        type = "tool:deny" if outcome and outcome.denied else "tool:call"
        journal.record(type, {**detail, **(outcome.facts() if outcome else {})}, actor=self._log.member, tool=name)

    def _keep(self, journal: Journal, call: ToolCall, outcome: Outcome) -> ToolResult:
        event, result, told = answer(call, outcome, journal.redactor, self._log.longest_result)
        journal.add(event, told)
        if outcome.output.store:
            outcome.output.store(journal)
        return result
