"""Reads a gateway's table as its figures by day and model. What the file leaves open is asked, never guessed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timezone, tzinfo
from decimal import Decimal
from typing import TypeVar

from agents.billing.gateway import values
from agents.billing.gateway.columns import COUNTS, FIGURES, ROLE_OF, UNCACHED, WITH_CACHED, Mapping, plain
from agents.billing.gateway.table import Line, Table
from tenants.problems import Invalid

_Value = TypeVar("_Value")
_Cell = tuple[int, str]  # a column's place, and a text in it
Figures = dict[str, Decimal]

_TOTAL = re.compile(r"(grand |sub-? ?)?totals?\b|sum(me)?\b|gesamt|[合总小]计|汇总", re.IGNORECASE)
_CACHES = ("cache_read_tokens", "cache_write_tokens")


@dataclass(frozen=True)
class Answers:
    """To what a file may leave open."""

    time_zone: tzinfo | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    input_includes_cache: bool | None = None
    usd_rate: Decimal | None = None


@dataclass
class Statement:
    zone: tzinfo
    first_day: date
    last_day: date
    rows: int
    skipped: list[int]
    incomplete: list[int] = field(default_factory=list)  # the rows that give a figure as not known
    figures: dict[tuple[date, str], Figures] = field(default_factory=dict)
    rounding: dict[tuple[date, str], Decimal] = field(default_factory=dict)  # how far its cost may be off by that
    measures: list[str] = field(default_factory=list)  # the figures that the file has
    within_input: list[str] = field(default_factory=list)  # the cache counts that its input still includes


def read_statement(table: Table, mapping: Mapping, answers: Answers) -> Statement:
    return _Reader(table, mapping, answers).read()


class _Reader:
    def __init__(self, table: Table, mapping: Mapping, answers: Answers) -> None:
        self._table, self._mapping, self._answers = table, mapping, answers
        self._numeric = [place for role in (*FIGURES, "quantity") for place in mapping.get(role, ())]
        if "time" not in mapping or not self._numeric or ("kind" in mapping) != ("quantity" in mapping):
            cause = "Say which column holds the time, and which hold tokens or cost. A kind needs a quantity."
            raise Invalid("columns_needed", f"{cause} The file has: {', '.join(table.headers)[:500]}.")
        self._lines = [line for line in table.lines if not self._is_aside(line[1])]
        self._counted_by = {role: plain(table.headers[places[0]]) for role, places in mapping.items()}
        self._foreign: str | None = None

    def read(self) -> Statement:
        if not self._lines:
            raise Invalid("file_empty", "The file has no rows of usage under its header. Export it again.")
        (zone, days), numbers = self._days(), self._numbers()
        kept = {row for row, _ in self._lines}
        skipped = [row for row, _ in self._table.lines if row not in kept]
        statement = Statement(zone, min(days.values()), max(days.values()), len(kept), skipped)
        costs = [number for (place, _), number in numbers.items() if place in self._mapping.get("cost", ())]
        # DeepSeek writes charges as debits. Among charges, a negative amount is a credit.
        sign = -1 if costs and max(costs) <= 0 else 1
        half_step = Decimal("0.5").scaleb(min([-2, *(int(cost.as_tuple().exponent) for cost in costs)]))
        for row, cells in self._lines:
            if any(values.is_unknown(cells[place]) for place in self._numeric):
                statement.incomplete.append(row)
            if all(values.is_blank(cells[place]) for place in self._numeric):
                continue
            key = days[self._cell(cells, "time")], self._cell(cells, "model").lstrip("'")[:200]
            figures = statement.figures.setdefault(key, defaultdict(Decimal))
            for role, place in self._sources(row, cells):
                rate = self._rate(row, cells, place) if role == "cost" else 0
                figures[role] += numbers[place, cells[place]] * (sign * rate or 1)
                statement.rounding[key] = statement.rounding.get(key, Decimal()) + half_step * rate
            if "call_id" in self._mapping and "calls" not in self._mapping:
                figures["calls"] += 1
        found = {role for figures in statement.figures.values() for role in figures}
        statement.measures = [role for role in FIGURES if role in found or role in self._mapping]
        self._part_input(statement)
        return statement

    def _cell(self, cells: list[str], role: str) -> str:
        return cells[self._mapping[role][0]] if role in self._mapping else ""

    def _is_aside(self, cells: list[str]) -> bool:
        """A total, or a note under the table."""
        when, model = self._cell(cells, "time"), self._cell(cells, "model")
        if _TOTAL.match(when) or _TOTAL.fullmatch(model.rstrip(":")) or when.lower().endswith(" total"):
            return True
        if not when:
            return not model or bool(_TOTAL.match(next(filter(None, cells))))
        return not when[0].isdigit() and not any(cells[place] for place in self._numeric)

    def _sources(self, row: int, cells: list[str]) -> Iterable[tuple[str, int]]:
        yield from ((role, place) for role in FIGURES for place in self._mapping.get(role, ()))
        if "kind" in self._mapping:
            kind = self._cell(cells, "kind")
            if (role := ROLE_OF.get(name := plain(kind))) not in COUNTS:
                cause = f"{kind[:60]!r} is not a kind of count, such as output_tokens."
                raise self._table.fault("bad_cell", row, self._mapping["kind"][0], cause)
            self._counted_by[role] = name
            yield role, self._mapping["quantity"][0]

    def _numbers(self) -> dict[_Cell, Decimal]:
        def read(place: int, text: str, mark: str) -> Decimal:
            return (values.read_amount if place in self._mapping.get("cost", ()) else values.read_count)(text, mark)

        marks = [self._answers.decimal_mark] if self._answers.decimal_mark else list(values.DECIMAL_MARKS)
        return _settle(self._table, self._lines, self._numeric, read, marks, "ambiguous_number", "the decimal mark")

    def _days(self) -> tuple[tzinfo, dict[str, date]]:
        place, order = self._mapping["time"][0], self._answers.date_order
        read = _settle(
            *(self._table, self._lines, [place], lambda _, text, order: values.read_time(text, order)),
            *([order] if order else values.DATE_ORDERS, "ambiguous_date", "the order of day and month"),
        )
        unsaid = UTC if "utc" in self._table.headers[place].lower() else None
        moments = {text: at.replace(tzinfo=at.tzinfo or unsaid) for (_, text), at in read.items()}
        offsets = {at.utcoffset() for at in moments.values()}
        zone = self._answers.time_zone
        if zone is None and len(offsets) > 1:
            raise Invalid("zone_needed", "The file's times have several offsets. Choose the time zone of its days.")
        zone = zone or (timezone(offset) if (offset := offsets.pop()) else UTC)
        local = {text: at.astimezone(zone) if at.tzinfo else at for text, at in moments.items()}
        if _at_midnight(moments.values()) and not _at_midnight(local.values()):
            cause = f"Each row is a whole day that begins at {next(iter(moments))}, which is not midnight in {zone}."
            raise Invalid("zone_differs", f"{cause} Choose the file's own time zone.")
        return zone, {text: at.date() for text, at in local.items()}

    def _rate(self, row: int, cells: list[str], place: int) -> Decimal:
        """The dollars in one unit of this row's money."""
        said = self._cell(cells, "currency")
        signs = map(values.currency_in, (cells[place], self._table.headers[place]))
        currency = values.currency_in(said) or said.upper()[:10] or next(filter(None, signs), None)
        if currency == "USD" or (currency is None and self._answers.usd_rate is None):
            return Decimal(1)
        self._foreign = self._foreign or currency
        if currency not in (self._foreign, None):
            cause = f"This is in {currency}, and an earlier row in {self._foreign}. Split the file by currency."
            raise self._table.fault("bad_cell", row, place, cause)
        if self._answers.usd_rate is None:
            cause = f"This is in {currency}. Say how many US dollars one {currency} is worth."
            raise self._table.fault("rate_needed", row, place, cause)
        return self._answers.usd_rate

    def _part_input(self, statement: Statement) -> None:
        """Takes the cached tokens out of the input, as far as the file counts them."""
        if "input_tokens" not in statement.measures:
            return
        counted = [role for role in _CACHES if role in statement.measures]
        rows = [(row, sum(row[role] for role in counted)) for row in statement.figures.values()]
        exceeds = any(cached > row["input_tokens"] for row, cached in rows)
        includes, name = self._answers.input_includes_cache, self._counted_by["input_tokens"]
        if includes and exceeds:
            raise Invalid(
                "input_too_small", "The file has more cached tokens than input, which so cannot include them."
            )
        if includes is None:
            is_openai = self._counted_by.get("cache_read_tokens") == "input_cached_tokens"
            includes = name not in UNCACHED and not exceeds
            if includes and name not in WITH_CACHED and not is_openai and any(cached for _, cached in rows):
                raise Invalid("ambiguous_input", f"Say whether the column {name} includes the cached tokens.")
        if includes:
            statement.within_input = [role for role in _CACHES if role not in counted]
            for row, cached in rows:
                row["input_tokens"] -= cached


def _at_midnight(moments: Iterable[datetime]) -> bool:
    return all(moment.time() == time() for moment in moments)


def _settle(
    table: Table,
    lines: Sequence[Line],
    places: Sequence[int],
    read: Callable[[int, str, str], _Value],
    conventions: Sequence[str],
    code: str,
    question: str,
) -> dict[_Cell, _Value]:
    """A file keeps to one convention, so a cell that fits only one settles it for all."""
    rows, readings = dict[_Cell, int](), {convention: dict[_Cell, _Value]() for convention in conventions}
    for row, cells in lines:
        for place in places:
            if (cell := (place, cells[place])) in rows:
                continue
            rows[cell], causes = row, []
            for convention in list(readings):
                try:
                    readings[convention][cell] = read(*cell, convention)
                except ValueError as error:
                    causes.append(error)
                    del readings[convention]
            if not readings:
                raise table.fault("bad_cell", row, place, f"{cell[1][:60]!r} {causes[0]}.")
    chosen, *others = readings.values()
    for cell, value in chosen.items():
        if differing := [other[cell] for other in others if other[cell] != value]:
            either = " or ".join(str(each).removesuffix(" 00:00:00") for each in (value, *differing))
            raise table.fault(code, rows[cell], cell[0], f"{cell[1]!r} could be {either}. Choose {question}.")
    return chosen
