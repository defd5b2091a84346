"""What an evaluation's folder adds up to, by model and agent."""

import math
import statistics
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from agents.engine.messages import Usage
from countersign.evaluation.results import MARK, Attempt, Check, Entrant, Results
from tenants.problems import Invalid

NOT_COUNTED = ("broken", "error", "ungraded", "unfinished")
HEADS = ("Model", "Agent", "Passed", "Rate", "95% interval", "Time", "Tokens in", "Cached", "Tokens out", "Cost a task")
LEGEND = (
    "Rates leave out what is not counted. The interval is Wilson's. Time is the median for a task, and tokens "
    "and cost are the mean. A ~ marks those that hold an estimate."
)
_Z = statistics.NormalDist().inv_cdf(0.975)
_NONE = "-"


def wilson(passed: int, counted: int) -> tuple[float, float]:
    """Unlike the usual interval, it is not empty at a rate of 0 or 1."""
    middle, half = passed + _Z**2 / 2, _Z * math.sqrt(passed * (counted - passed) / counted + _Z**2 / 4)
    low, high = ((middle + side * half) / (counted + _Z**2) for side in (-1, 1))
    return low if passed else 0, high if passed < counted else 1


def standing(check: Check, attempt: Attempt | None) -> str:
    """A grade counts only for the task as it is now, and only if that is sound."""
    if check.status == "broken":
        return "broken"
    if attempt is None or attempt.question != check.question:
        return "unfinished"
    return attempt.status if attempt.status == "error" or attempt.graded_for == check.fingerprint else "unfinished"


class Score:
    def __init__(self, entrant: Entrant, checks: Mapping[str, Check], attempts: Mapping[str, Attempt]) -> None:
        self.entrant, self.attempts = entrant, attempts
        self.standings = {id: standing(check, attempts.get(id)) for id, check in checks.items()}
        self.tally = Counter(self.standings.values())
        self.passed, self.counted = self.tally["passed"], self.tally["passed"] + self.tally["failed"]
        self.interval = wilson(self.passed, self.counted) if self.counted else None
        made = [attempts[id] for id, word in self.standings.items() if word in ("passed", "failed", "ungraded")]
        made = made if entrant.model else []
        self.attempted = len(made)
        self.seconds = statistics.median(each.seconds for each in made) if made else None
        self.usage = sum((each.usage for each in made), Usage()) if made else None
        costs = [each.cost for each in made if each.cost is not None]
        self.cost = sum(costs, Decimal()) if made and len(costs) == len(made) else None
        self.estimated = any(each.estimated for each in made)

    @property
    def not_counted(self) -> str:
        return ", ".join(f"{self.tally[word]} {word}" for word in NOT_COUNTED if self.tally[word])

    @property
    def cells(self) -> list[str]:
        """Under HEADS."""
        usage, about = self.usage, "~" * self.estimated
        rates = [f"{self.passed / self.counted:.1%}", "{:.1%}-{:.1%}".format(*self.interval)] if self.interval else []
        totals = (usage.asked, usage.cache_read_tokens, usage.output_tokens) if usage else ()
        tokens = [f"{about}{total / self.attempted:,.0f}" for total in totals]
        return [
            *(self.entrant.model or _NONE, self.entrant.agent, f"{self.passed}/{self.counted}"),
            *(rates or [_NONE] * 2),
            _NONE if self.seconds is None else f"{self.seconds:,.1f} s",
            *(tokens or [_NONE] * 3),
            about + dollars(self.cost / self.attempted) if self.cost is not None else "unknown" if usage else _NONE,
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            **self.entrant.model_dump(),
            **{word: self.tally[word] for word in ("passed", "failed", *NOT_COUNTED)},
            "rate": self.passed / self.counted if self.counted else None,
            "interval": self.interval,
            "median_seconds": self.seconds,
            "attempted": self.attempted,  # what usage and cost are the totals of
            "usage": self.usage and vars(self.usage),
            "estimated": self.estimated,
            "cost": _exact(self.cost),
            "tasks": self.standings,
        }


def _exact(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount.normalize():f}"


def dollars(amount: Decimal) -> str:
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


@dataclass(frozen=True)
class Report:
    checks: Mapping[str, Check]
    scores: list[Score]
    spent: Decimal
    budget: Decimal | None

    @classmethod
    def of(cls, results: Results) -> "Report":
        if not (results.folder / MARK).exists():
            raise Invalid("not_results", f"{results.folder} holds no evaluation. Name the --results of `eval run`.")
        checks, entrants = results.checks(), sorted(results.entrants(), key=lambda each: (not each.model, each.model))
        purse = results.purse()
        return cls(checks, [Score(it, checks, results.attempts(it)) for it in entrants], purse.spent, purse.budget)

    @property
    def spending(self) -> str:
        if not self.spent and self.budget is None:
            return ""
        of = "" if self.budget is None else f" of a budget of {dollars(self.budget)}"
        return f"Spent in all: {dollars(self.spent)}{of}. That includes attempts that are not counted."

    @property
    def set_aside(self) -> list[Check]:
        return [each for each in self.checks.values() if each.status in ("broken", "ungraded")]

    def as_json(self) -> dict[str, Any]:
        tasks = [each.model_dump(include={"instance_id", "status", "detail"}) for each in self.checks.values()]
        money = {"spent": _exact(self.spent), "budget": _exact(self.budget)}
        return {"scores": [each.as_json() for each in self.scores], "tasks": tasks, **money}
