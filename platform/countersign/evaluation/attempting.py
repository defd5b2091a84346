"""One attempt at one task, on the same terms whichever agent makes it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from countersign.evaluation.grading import Bench
from countersign.evaluation.results import Attempt, Entrant
from countersign.evaluation.trees import Files
from countersign.evaluation.workshop import Stopped

if TYPE_CHECKING:  # it needs Django, which the true and the empty patch do not
    from countersign.evaluation.meter import Meter

PROMPT = """\
Resolve the issue below by changing the code of this repository. Nobody will answer questions. \
Tests that you cannot see will check the result.{tests}

<issue>
{issue}
</issue>"""
_OF_THE_AGENT = ("context_overflow", "model_filtered")  # any other failed call is the endpoint's fault


class OutOfMoney(Exception):
    pass


@dataclass(frozen=True)
class Assignment:
    """All that an agent is told. `is_over` says when it must stop."""

    prompt: str
    key: str
    seconds: float
    is_over: Callable[[], bool]


@dataclass(frozen=True)
class Work:
    files: Files
    ending: str  # "finished", "time_limit", or a code of the agent's own
    seconds: float
    log: str = ""
    fault: str = ""  # something broke that is not the agent's doing


class Contestant(Protocol):
    @property
    def entrant(self) -> Entrant: ...

    def attempt(self, bench: Bench) -> tuple[Attempt, dict[str, str | bytes]]:
        """Not yet graded, with the files to keep beside it."""


@dataclass(frozen=True)
class Given:
    """The true patch, or none."""

    entrant: Entrant

    def attempt(self, bench: Bench) -> tuple[Attempt, dict[str, str | bytes]]:
        task = bench.task
        patch = task.patch if self.entrant.agent == "gold" else ""
        return Attempt(instance_id=task.instance_id, question=task.question, patch=patch), {}


@dataclass(frozen=True)
class Metered:
    entrant: Entrant
    work: Callable[[Bench, Assignment], Work]
    meter: "Meter"
    steps: int
    seconds: float

    def attempt(self, bench: Bench) -> tuple[Attempt, dict[str, str | bytes]]:
        task, stopping = bench.task, bench.workshop.stopping
        tests = f" The repository's own tests run with: {task.environment.test}" if task.environment else ""
        prompt = PROMPT.format(issue=task.problem_statement.strip(), tests=tests)
        bench.workshop.check_room()
        with self.meter.tab(self.steps) as tab:
            assignment = Assignment(prompt, tab.token, self.seconds, lambda: bool(tab.refused) or stopping.is_set())
            work = self.work(bench, assignment)
        if stopping.is_set():
            raise Stopped
        bench.workshop.check_room()
        if tab.refused == "budget":
            raise OutOfMoney
        fault = work.fault
        its_own = (*_OF_THE_AGENT, "model_refused") if tab.steps else _OF_THE_AGENT  # its settings were taken before
        if tab.failure and tab.failure.code not in its_own:
            fault = tab.failure.detail
        elif not (tab.failure or fault) and (not tab.steps or (tab.silent and work.ending != "time_limit")):
            fault = f"The model did not answer it ({work.ending}). {work.log[-300:]}".strip()
        attempt = Attempt(
            instance_id=task.instance_id,
            question=task.question,
            status="error" if fault else "ungraded",
            detail=fault,
            ending=tab.refused or (tab.failure.code if tab.failure else work.ending),
            patch=bench.trees.diff(bench.base, work.files),
            seconds=round(work.seconds, 2),
            steps=tab.steps,
            usage=tab.usage,
            estimated=tab.estimated,
            cost=self.meter.model.cost_of(tab.usage),
        )
        return attempt, {"last-request.json": tab.conversation, "agent.log": work.log}
