"""Adds calls up, in the database and exactly."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from decimal import Decimal
from typing import Any

from django.db.models import BigIntegerField, Count, F, Func, Q, QuerySet, Sum

from agents.billing.models import ModelCall
from agents.engine.messages import Usage
from agents.events import format_cost

Calls = QuerySet[ModelCall]
TOKENS = tuple(vars(Usage()))

_ESTIMATED = Q(estimated=True)
_COUNTS = {
    "calls": Count("*"),
    "failed_calls": Count("outcome", filter=Q(outcome=ModelCall.Outcome.FAILED)),
    "aborted_calls": Count("outcome", filter=Q(outcome=ModelCall.Outcome.ABORTED)),
    "estimated_calls": Count("outcome", filter=_ESTIMATED),
    "unpriced_calls": Count("outcome", filter=Q(microdollars=None)),
    **{name: Sum(name) for name in TOKENS},
}
_MONEY = {
    "micro": Sum("microdollars", default=0),
    "femto": Sum("femtodollars", default=0),
    "estimated_micro": Sum("microdollars", filter=_ESTIMATED),
    "estimated_femto": Sum("femtodollars", filter=_ESTIMATED),
}
_SUMS = {f"all_{name}": expression for name, expression in (_COUNTS | _MONEY).items()}


@dataclass(frozen=True)
class Totals:
    calls: int = 0
    failed_calls: int = 0
    aborted_calls: int = 0
    estimated_calls: int = 0
    unpriced_calls: int = 0
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    priced: Decimal = Decimal()  # the cost of the calls that have a price
    estimated: Decimal = Decimal()  # a part of that

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def usage(self) -> Usage:
        return Usage(*(getattr(self, name) for name in TOKENS))

    @property
    def cost(self) -> str | None:
        """An unknown price never reads as zero."""
        return None if self.unpriced_calls and not self.priced else format_cost(self.priced)

    @property
    def estimated_cost(self) -> str | None:
        return self.cost and format_cost(self.estimated)

    @property
    def cache_hit_rate(self) -> float | None:
        asked = self.input_tokens + self.cache_read_tokens + self.cache_write_tokens
        return self.cache_read_tokens / asked if asked else None


def _totals(*sums: int | None) -> Totals:
    *counts, micro, femto, estimated_micro, estimated_femto = (int(value or 0) for value in sums)
    money = (Decimal(m * 10**9 + f).scaleb(-15) for m, f in ((micro, femto), (estimated_micro, estimated_femto)))
    return Totals(*counts, *money)  # type: ignore[arg-type]


def total_of(calls: Calls) -> Totals:
    return _totals(*calls.aggregate(**_SUMS).values())


def totals_by(calls: Calls, *columns: str, rows: slice = slice(None)) -> Iterator[tuple[tuple[Any, ...], Totals]]:
    """The dearest first."""
    groups = calls.values(*columns).annotate(**_SUMS)
    dearest = (F("all_micro") + F("all_femto") / 10**9).desc()
    for row in groups.order_by(dearest, "-all_calls", *columns).values_list(*columns, *_SUMS)[rows]:
        yield row[: len(columns)], _totals(*row[len(columns) :])


class _QuarterHour(Func):
    """Counted from 1970. Every zone's day starts on one, and Django would find SQLite's days in Python, row by row."""

    template = "floor(date_part('epoch', %(expressions)s) / 900)::bigint"
    output_field = BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **more: Any) -> Any:
        # Without its fraction, which SQLite would round up into the next day.
        return self.as_sql(compiler, connection, template="strftime('%%%%s', substr(%(expressions)s, 1, 19)) / 900")


def totals_by_day(calls: Calls, zone: tzinfo, *columns: str) -> dict[tuple[date, *tuple[Any, ...]], Totals]:
    days = defaultdict[tuple[date, *tuple[Any, ...]], Totals](Totals)
    for (quarter, *rest), totals in totals_by(calls.annotate(quarter=_QuarterHour("time")), "quarter", *columns):
        days[datetime.fromtimestamp(quarter * 900, zone).date(), *rest] += totals
    return dict(sorted(days.items()))
