"""Takes each task through its check, its attempts and their grading, several tasks at once."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from pathlib import Path

from countersign.evaluation.attempting import Contestant, OutOfMoney
from countersign.evaluation.grading import Bench
from countersign.evaluation.results import Attempt, Check, Entrant, Results
from countersign.evaluation.tasks import Task
from countersign.evaluation.workshop import Stopped, Workshop
from tenants.problems import Problem

MOST_ERRORS = 3  # in a row, after which the endpoint or the machine is taken to be at fault
Listener = Callable[[Entrant, Check, Attempt | None], None]


@contextmanager
def threads(jobs: int, workshop: Workshop) -> Iterator[ThreadPoolExecutor]:
    """Leaving it ends whatever is still under way."""
    pool = ThreadPoolExecutor(jobs, "evaluation")
    try:
        yield pool
    finally:
        workshop.stopping.set()
        pool.shutdown(cancel_futures=True)


class Evaluation:
    """What the folder already holds is not done again, but for broken tasks and attempts that ended in an error."""

    def __init__(self, results: Results, workshop: Workshop, contestants: Sequence[Contestant]) -> None:
        self.halted = ""  # why it stopped early: "budget" or "errors"
        self._results, self._workshop, self._contestants = results, workshop, contestants
        self._errors, self._lock, self._checks = 0, threading.Lock(), results.checks()
        for each in contestants:
            results.enter(each.entrant)
        self._earlier = {each.entrant.name: results.attempts(each.entrant) for each in contestants}

    def remaining(self, tasks: Iterable[Task]) -> int:
        return sum(len(self._due(task)) for task in tasks)

    def all_broken(self, tasks: Iterable[Task]) -> bool:
        return all(self._checks[task.instance_id].status == "broken" for task in tasks)

    def run(self, tasks: Sequence[Task], clones: Mapping[str, Path], jobs: int, listener: Listener) -> None:
        for task in tasks:
            if not (check := self._checks.get(task.instance_id)) or check.fingerprint != task.fingerprint:
                check = Check(instance_id=task.instance_id, question=task.question, fingerprint=task.fingerprint)
                self._checks[task.instance_id] = check
                self._results.save_check(check)
        try:
            with threads(jobs, self._workshop) as pool:
                for done in as_completed([pool.submit(self._see_to, each, clones, listener) for each in tasks]):
                    with suppress(Stopped):
                        done.result()
        finally:
            for each in self._contestants:
                self._results.write_predictions(each.entrant)

    def _kept(self, contestant: Contestant, task: Task) -> Attempt | None:
        attempt = self._earlier[contestant.entrant.name].get(task.instance_id)
        return attempt if attempt and attempt.question == task.question and attempt.status != "error" else None

    def _due(self, task: Task) -> list[Contestant]:
        attempts = ((each, self._kept(each, task)) for each in self._contestants)
        return [each for each, attempt in attempts if not attempt or attempt.graded_for != task.fingerprint]

    def _see_to(self, task: Task, clones: Mapping[str, Path], listener: Listener) -> None:
        bench = Bench(task, self._workshop.trees(clones[task.repo]), self._workshop)
        if self.halted:
            return
        check = self._check(bench)
        for contestant in self._due(task):
            if self.halted:
                return
            try:
                attempt = None if check.status == "broken" else self._attempt(contestant, bench, check)
            except OutOfMoney:
                self.halted = "budget"
                return
            with self._lock:
                if attempt and contestant.entrant.model:
                    self._errors = self._errors + 1 if attempt.status == "error" else 0
                self.halted = self.halted or "errors" * (self._errors >= MOST_ERRORS)
                listener(contestant.entrant, check, attempt)

    def _check(self, bench: Bench) -> Check:
        check, log = self._checks[bench.task.instance_id], ""
        if check.status in ("unchecked", "broken") or self._due(bench.task):  # the machine may have changed since
            try:
                check.detail = bench.check()
                check.status = "ungraded" if check.detail else "sound"
            except Problem as problem:
                check.status, check.detail, log = "broken", problem.detail, problem.extra.get("log", "")
            self._results.save_check(check, log)
        return check

    def _attempt(self, contestant: Contestant, bench: Bench, check: Check) -> Attempt:
        task, entrant, log = bench.task, contestant.entrant, ""
        attempt, last = self._kept(contestant, task), self._earlier[entrant.name].get(task.instance_id)
        tries = last.tries + 1 if last and last.question == task.question else 1
        try:
            if attempt is None:
                attempt, files = contestant.attempt(bench)
                attempt.tries = tries
                self._results.save_attempt(entrant, attempt, files)  # so that a kill while grading costs no model call
            if attempt.status == "error":
                return attempt
            attempt.status, attempt.detail = "ungraded", ""
            if check.status == "sound":
                grade = bench.grade(attempt.patch)
                attempt.status, attempt.detail, log = "passed" if grade.passed else "failed", grade.detail, grade.log
            attempt.graded_for = task.fingerprint
        except Problem as problem:
            attempt = attempt or Attempt(
                instance_id=task.instance_id, question=task.question, status="error", tries=tries
            )
            attempt.detail = problem.detail
        self._results.save_attempt(entrant, attempt, {"tests.log": log})
        return attempt
