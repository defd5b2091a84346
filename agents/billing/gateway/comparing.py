"""Sets a gateway's statement beside the bill, by day and model."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from agents.billing.gateway.statement import Figures, Statement
from agents.billing.totals import TOKENS, Calls, Totals, totals_by_day
from agents.events import format_cost

_PREFIX = re.compile(r".*/|^(?:[a-z]+\.)+(?=[a-z])")  # openai/gpt-5, and Bedrock's us.anthropic.claude-opus-4
_RELEASE = re.compile(r"[- @](?:20\d\d-?\d\d-?\d\d|latest)(?:-v\d:\d)?$")


def _bare(name: str) -> str:
    """OpenAI's line items say after a comma which tokens they are for."""
    return _PREFIX.sub("", name.lower().partition(", ")[0])


def _family(name: str) -> tuple[str, ...]:
    """`Claude Sonnet 4.5`, `claude-4.5-sonnet` and `claude-sonnet-4-5-20250929` are one."""
    parts = re.findall(r"[^\W_]+", _RELEASE.sub("", _bare(name)))
    return (*sorted(part for part in parts if not part.isdigit()), *filter(str.isdigit, parts))


def _matcher(ours: Collection[str]) -> Callable[[str], str]:
    """Gives our name for one of theirs, by the strictest likeness that only one of ours has."""
    ways: list[Callable[[str], Any]] = [str, _bare, _family]
    indexes = [defaultdict[Any, list[str]](list) for _ in ways]
    for way, index in zip(ways, indexes, strict=True):
        for name in ours:
            index[way(name)].append(name)

    def match(name: str) -> str:
        found = (index.get(way(name), ()) for way, index in zip(ways, indexes, strict=True))
        return next((names[0] for names in found if len(names) == 1), name)

    return match


@dataclass
class _Pair:
    ours: Totals = field(default_factory=Totals)
    theirs: Figures = field(default_factory=lambda: defaultdict(Decimal))
    rounding: Decimal = Decimal()


def compare(statement: Statement, calls: Calls, aliases: Mapping[str, str], *, all_models: bool) -> dict[str, Any]:
    """Our other models may be behind other gateways, so they are left out unless `all_models`."""
    billed = _billed(statement, calls)
    ours, theirs = {model for _, model in billed}, {model for _, model in statement.figures}
    match, by_model = _matcher(ours), any(theirs)
    names = {name: aliases.get(name) or match(name) for name in sorted(theirs)}
    compared = ours if all_models or not by_model else ours & set(names.values())
    pairs, total = defaultdict[tuple[date, str], _Pair](_Pair), _Pair()
    for (day, model), totals in billed.items():
        if model in compared:
            pairs[day, model if by_model else ""].ours += totals
            total.ours += totals
    for (day, model), figures in statement.figures.items():
        for pair in (pairs[day, names[model]], total):
            pair.rounding += statement.rounding[day, model]
            for measure, amount in figures.items():
                pair.theirs[measure] += amount
    return {
        "results": [{"day": key[0], "model": key[1] or None, **_shown(pairs[key], statement)} for key in sorted(pairs)],
        "total": _shown(total, statement),
        "models": [{"theirs": name, "ours": our if our in ours else None} for name, our in names.items() if name],
        "our_models": sorted(ours),
        "left_out": sorted(ours - compared),
    }


def _billed(statement: Statement, calls: Calls) -> dict[Any, Totals]:
    """A call that used nothing is on no invoice."""
    days = (statement.first_day, statement.last_day + timedelta(days=1))
    since, until = (datetime.combine(day, time(), statement.zone) for day in days)
    used = calls.filter(time__gte=since, time__lt=until).exclude(**dict.fromkeys(TOKENS, 0))
    return totals_by_day(used, statement.zone, "model")


def _shown(pair: _Pair, statement: Statement) -> dict[str, Any]:
    measures = statement.measures
    ours = {name: Decimal(getattr(pair.ours, "priced" if name == "cost" else name)) for name in measures}
    for name in statement.within_input:
        ours["input_tokens"] += getattr(pair.ours, name)
    difference = {name: pair.theirs[name] - ours[name] for name in measures}
    is_known = not ("cost" in measures and pair.ours.unpriced_calls)
    # Gateways differ on what counts as a call, so that figure is shown and not judged.
    judged = [name for name in measures if name != "calls"] or measures
    return {
        "ours": _figures(ours) | ({"cost": pair.ours.cost} if "cost" in measures else {}),
        "theirs": _figures({name: pair.theirs[name] for name in measures}),
        "difference": _figures(difference) | ({} if is_known else {"cost": None}),
        "agrees": is_known and all(abs(difference[name]) <= pair.rounding * (name == "cost") for name in judged),
        "estimated_calls": pair.ours.estimated_calls,
        "unpriced_calls": pair.ours.unpriced_calls,
    }


def _figures(amounts: Figures) -> dict[str, Any]:
    return {name: format_cost(amount) if name == "cost" else int(amount) for name, amount in amounts.items()}
