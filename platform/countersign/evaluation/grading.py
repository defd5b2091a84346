"""Runs a task's tests on a patch, and first on the true patch and on none, to see whether the task is sound."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from countersign.evaluation import protecting
from countersign.evaluation.logs import Ended, read_log, with_other_names
from countersign.evaluation.tasks import Task
from countersign.evaluation.trees import Files, GitFailed, Trees, changed
from countersign.evaluation.workshop import Ran, Workshop
from tenants.problems import Conflict

MOST_NAMED = 10
_PYTEST = {"PYTEST_ADDOPTS": "-rA --maxfail=0 --continue-on-collection-errors --color=no --tb=short"}
_RUNNABLE = re.compile(r"\.(py|go|rs|[cm]?[jt]sx?)$")
_ONLY_IMPORTED = ("conftest.py", "__init__.py")


@dataclass(frozen=True)
class Grade:
    passed: bool
    detail: str
    log: str


@dataclass
class Bench:
    """One task, made ready. What keeps it from being that is raised as a Problem."""

    task: Task
    trees: Trees
    workshop: Workshop

    @cached_property
    def base(self) -> Files:
        try:
            return self.trees.at(self.task.base_commit)
        except GitFailed:
            raise Conflict("no_commit", f"The clone lacks the commit {self.task.base_commit}. Fetch it.") from None

    @cached_property
    def built(self) -> Path | None:
        environment = self.task.environment
        return self.workshop.environment(environment, self.trees, self.base) if environment else None

    @cached_property
    def _truth(self) -> tuple[Files, Files]:
        try:
            fixed = self.trees.apply(self.base, self.task.patch)
            return fixed, self.trees.apply(fixed, self.task.test_patch)
        except GitFailed as failure:
            raise Conflict("bad_patch", f"Its own patch or test patch does not apply: {failure}") from None

    def check(self) -> str:
        """Returns why its patches cannot be graded here, if they cannot. Raises a Problem if it is broken."""
        task, base, _ = self.task, self.base, self.built
        if not task.problem_statement.strip():
            raise Conflict("no_statement", "It has no problem statement.")
        if not task.environment:
            return "It has no environment. Give one with --environments, or grade the predictions elsewhere."
        if not (task.patch.strip() and task.FAIL_TO_PASS):
            return "It has no true patch or no fail-to-pass test, so its environment cannot be checked."
        fixed, tested = self._truth
        if both := changed(base, fixed) & changed(fixed, tested):
            raise Conflict(
                "tests_in_fix", f"Its fix and its tests share {min(both)}, so grading would give the fix away."
            )
        if not (true := self.grade(task.patch)).passed:
            raise Conflict("true_patch_fails", f"The true patch fails here. {true.detail}", log=true.log)
        if (empty := self.grade("")).passed:
            raise Conflict("empty_patch_passes", "Its tests pass without any patch.", log=empty.log)
        return ""

    def grade(self, patch: str) -> Grade:
        _ = self._truth
        self.workshop.check_room()
        try:
            offered = self.trees.apply(self.base, patch)
        except GitFailed as failure:
            return Grade(False, f"The patch does not apply: {failure}", "")
        fault = self._fault_in(ran := self.test(offered))
        if fault and (discarded := changed(self.base, offered) & changed(offered, self._for_grading(offered))):
            named = os.fsencode(", ".join(sorted(discarded)[:MOST_NAMED])).decode(errors="replace")
            others = " and others" * (len(discarded) > MOST_NAMED)
            fault += f" Discarded before grading, as tests or the runner's files: its changes to {named}{others}."
        return Grade(not fault, fault, ran.log)

    def _fault_in(self, ran: Ran) -> str:
        if ran.killed:
            return f"The tests were killed: {ran.killed}."
        task, endings = self.task, with_other_names(read_log(ran.log))
        unfixed = [name for name in task.FAIL_TO_PASS if endings.get(name) != Ended.PASSED]
        broken = [name for name in task.PASS_TO_PASS if endings.get(name, Ended.FAILED) == Ended.FAILED]
        if not (unfixed or broken) and ran.exit_code and Ended.FAILED not in endings.values():
            return f"No test failed, yet their exit code was {ran.exit_code}."
        kinds = (("fail-to-pass", unfixed, task.FAIL_TO_PASS), ("pass-to-pass", broken, task.PASS_TO_PASS))
        return " ".join(
            f"{len(bad)} of {len(all)} {kind} tests did not pass: {_some(bad)}" for kind, bad, all in kinds if bad
        )

    def _for_grading(self, offered: Files) -> Files:
        return protecting.for_grading(self.base, offered, *self._truth, protecting.modules_in(self.built))

    def test(self, offered: Files) -> Ran:
        assert self.task.environment
        files = self._for_grading(offered)
        with self.workshop.scratch() as folder:
            self.trees.write(files, folder / "workspace")
            command = [*self.task.environment.test_command, *self._arguments()]
            return self.workshop.run(command, folder, self.built, self.workshop.test_seconds, variables=_PYTEST)

    def _arguments(self) -> list[str]:
        """The files that the tests' names begin with, or else those of the test patch."""
        task, (fixed, tested) = self.task, self._truth
        assert task.environment
        named = {name.partition("::")[0] for name in (*task.FAIL_TO_PASS, *task.PASS_TO_PASS)} & tested.keys()
        paths = sorted(named or filter(is_runnable, changed(fixed, tested) & tested.keys()))
        if task.environment.arguments == "django":
            return [path.removeprefix("tests/").removesuffix(".py").replace("/", ".") for path in paths]
        return ["./" * path.startswith("-") + path for path in paths if task.environment.arguments == "files"]


def is_runnable(path: str) -> bool:
    return bool(_RUNNABLE.search(path)) and path.rpartition("/")[2] not in _ONLY_IMPORTED


def _some(names: list[str]) -> str:
    return f"{names[0][:200]}{' and others' * (len(names) > 1)}."
