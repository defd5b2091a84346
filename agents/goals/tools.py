"""The last call of a round: a reviewer with a fresh context reads the diff, and the round is judged."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from agents.delegating import crew
from agents.engine.messages import Answer, Ending, Text, ToolResult, turn_ends_at
from agents.engine.weights import shorten
from agents.events import Context, clip
from agents.goals.events import GoalCheck, GoalRound
from agents.goals.setting import REVIEW, examination
from agents.history import Private
from agents.journal import Journal
from agents.models import Run
from agents.policy.models import Approval
from agents.providers.base import ToolSpec
from agents.tools.base import Output, Setting, Surroundings
from agents.tools.waiting import Park, WaitingTool
from changes import text
from changes.git.building import patch_between, version_at
from changes.hunks import Version
from changes.workspace import Workspace
from tenants.paths import spell
from tenants.problems import Invalid

LONGEST_FINDINGS = 20_000
_MORE = "\n[... The middle of the diff is left out. Read those files. ...]\n"
_VERDICT = re.compile(r"\W*VERDICT\W*(NOT\W*)?MET\W*", re.IGNORECASE)
_INSTRUCTIONS = """\
You are a reviewer, and edit nothing. Another agent says that its change meets a goal. You have not seen its reasons: \
judge the code. Read what the diff touches, with its callers and tests. Look for what the goal asks and the change \
lacks, for faults that it brings, and for tests that were weakened or special-cased so that a check passes. Style is \
no reason to refuse. List what must be mended, each with its path. Your last line must be either VERDICT: MET or \
VERDICT: NOT MET."""


class ReviewGoal(WaitingTool):
    """Countersign itself calls this after a goal's checks. The model is never shown it."""

    tool_name = REVIEW
    capability = "read"
    shown = False

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        return cls.spec() if (run := setting.session.last_run) and run.goal else None

    def prepare(self, around: Surroundings) -> Output:
        goal, workspace = _goal_of(around), around.workspace
        outcomes = [f"{check.command}: {'passed' if check.passed else 'FAILED'}" for check in _checks(goal, around)]
        paths = [path for path in workspace.staged.files if workspace.policy.can_read(path)]
        diff = shorten(around.redactor.for_model(_diff(workspace, paths)), 2 * around.longest_result, _MORE)
        parts = [
            f"# The goal\n{goal['text']}",
            "# Its checks\n" + "\n".join(outcomes or ["There are none."]),
            "# Changed files\n" + clip("\n".join(map(spell, paths)) or "None.", 10_000),
            f"# The diff\n{diff}",
        ]
        return Output("\n\n".join(parts), read=tuple(map(spell, paths)))

    def begin(self, journal: Journal, prepared: Output) -> None:
        journal.add(Context(files=[]), Private(Text("user", ""), prepared.read))  # for the reviewer to inherit
        crew.send(journal, [prepared.text], _INSTRUCTIONS, read_only=True, title="Review of the goal")

    @classmethod
    def look_in(cls, journal: Journal) -> Park | None:
        return crew.look_in(journal)

    def run(self, around: Surroundings) -> Output:
        (report,), goal = crew.reports(around.run_id), _goal_of(around)
        if report.run is None or report.run.status == Run.Status.STOPPED:
            return Output("The review was interrupted, so this round does not count.", sources=report.sources)
        if error := report.run.error:
            ending = Ending("failed", error["code"], f"The goal's reviewer failed. {error['detail']}")
            return Output(ending.detail, ok=False, sources=report.sources, ending=ending)
        *said, last = report.answer.strip().splitlines() or [""]
        verdict, checks = _VERDICT.fullmatch(last), _checks(goal, around)
        agrees = bool(verdict and not verdict[1])
        found = GoalRound(
            round=(goal["last_round"] or {"round": 0})["round"] + 1,
            rounds=goal["rounds"],
            met=agrees and all(check.passed for check in checks),
            checks=checks,
            reviewer_agrees=agrees,
            findings=clip(
                "\n".join(said if verdict else [*said, last, "[It gave no verdict.]"]).strip(), LONGEST_FINDINGS
            ),
        )
        store = partial(_store, goal, found)
        return Output(_feedback(found), ok=found.met, sources=report.sources, ending=_ending(found), store=store)


def _goal_of(around: Surroundings) -> dict[str, Any]:
    return dict(Run.objects.get(pk=around.run_id).goal)


def _checks(goal: dict[str, Any], around: Surroundings) -> list[GoalCheck]:
    """The results of this very turn, so a model that makes this call itself cannot leave a check out."""
    turn = around.history.messages[: turn_ends_at(around.history.messages)]
    answer, *results = turn[-len(goal["checks"]) - 1 :]
    if not isinstance(answer, Answer) or [(call.name, call.arguments) for call in answer.calls] != examination(goal):
        raise Invalid("not_yours_to_call", "Give your final answer. The goal is checked then.")
    # With an approver's arguments it was another command.
    edited = set(
        Approval.objects.filter(run=around.run_id).exclude(edited_arguments="").values_list("call_id", flat=True)
    )
    passed = (isinstance(result, ToolResult) and result.ok and result.call_id not in edited for result in results)
    return [GoalCheck(command=name, passed=ok) for name, ok in zip(goal["checks"], passed, strict=True)]


def _diff(workspace: Workspace, paths: Sequence[str]) -> str:
    files = (workspace.load(path, entry) for path in paths if (entry := workspace.entry(path)))
    before = [version_at(workspace.mirror, workspace.commit, path) for path in paths]
    sides = (before, [Version(file.path, file.mode, file.data) for file in files])
    return text.show(
        patch_between(workspace.mirror, *([v for v in side if not text.is_binary(v.data)] for side in sides))
    )


def _feedback(found: GoalRound) -> str:
    failed = ", ".join(check.command for check in found.checks if not check.passed)
    lines = [
        f"Round {found.round} of {found.rounds}: the goal is {'met' if found.met else 'not met'}.",
        f"These checks failed: {failed}." * bool(failed),
        f"The reviewer says:\n{found.findings}" * bool(found.findings),
        "Mend that, and then give your final answer again." * (_ending(found) is None),
    ]
    return "\n".join(filter(None, lines))


def _ending(found: GoalRound) -> Ending | None:
    if found.met:
        return Ending("succeeded")
    if found.round < found.rounds:
        return None
    return Ending("failed", "goal_not_met", f"The goal was not met in {found.round} round{'s' * (found.round > 1)}.")


def _store(goal: dict[str, Any], found: GoalRound, journal: Journal) -> None:
    journal.add(found)
    Run.objects.filter(pk=journal.run_id).update(
        goal={**goal, "last_round": journal.redactor.value(found.model_dump())}
    )
    journal.record("agent.goal_round", found.model_dump(), actor=journal.session.member)
