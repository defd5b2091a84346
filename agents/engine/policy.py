"""What a tenant's matrix and rules say of one call: allow, ask or deny.

A deny always wins. An allow rule is an exception to the asks that are wider than it, and to nothing else.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from agents.engine.conditions import ANY_ARGUMENT, PATH, PLAINLY, Condition, Patterns, as_text, condition_name
from tenants.paths import fold, spell

Effect = Literal["allow", "ask", "deny"]
Approver = Literal["member", "admin"]
MATRIX = "matrix"  # the id of what a cell of the matrix says

_SHELL = "shell"
_SHELL_SYNTAX = re.compile(r"[;&|<>`$()\n]")


@dataclass(frozen=True)
class Call:
    tool: str
    capability: str
    role: str
    args: Mapping[str, Any]
    paths: Sequence[str] = ()


@dataclass(frozen=True)
class Rule:
    """An empty tool, capability or role stands for all."""

    id: str
    effect: Effect
    tool: str = ""
    capability: str = ""
    role: str = ""
    conditions: tuple[Condition, ...] = ()
    approver: Approver = "member"
    reason: str = ""

    def covers(self, tool: str, capability: str, role: str) -> bool:
        return self.tool in ("", tool) and self.capability in ("", capability) and self.role in ("", role)

    @cached_property
    def narrowness(self) -> tuple[int, ...]:
        exact = sum(condition.match == "exact" for condition in self.conditions)
        return exact, len(self.conditions), bool(self.tool), bool(self.capability), bool(self.role)


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    rules: tuple[Rule, ...] = ()  # those that decided

    @property
    def approver(self) -> Approver:
        return "admin" if any(rule.approver == "admin" for rule in self.rules) else "member"

    @property
    def reason(self) -> str:
        return " ".join(dict.fromkeys(rule.reason for rule in self.rules[:5] if rule.reason))


class Policy:
    def __init__(self, rules: Sequence[Rule]) -> None:
        """`rules` include one for each cell of the matrix that is not allow."""
        self.rules = rules
        self.watches_paths = any(each.argument in (PATH, ANY_ARGUMENT) for rule in rules for each in rule.conditions)
        self._tables: dict[tuple[str, str, str], _Table] = {}

    def matching(self, call: Call) -> list[Rule]:
        key = call.tool, call.capability, call.role
        if key not in self._tables:
            self._tables[key] = _Table([rule for rule in self.rules if rule.covers(*key)])
        return self._tables[key].matching(call)

    def decide(self, call: Call) -> Verdict:
        found: dict[Effect, list[Rule]] = {"allow": [], "ask": [], "deny": []}
        for rule in self.matching(call):
            found[rule.effect].append(rule)
        if found["deny"]:
            return Verdict("deny", tuple(found["deny"]))
        allow = max(found["allow"], key=lambda rule: rule.narrowness, default=None)
        if asks := tuple(rule for rule in found["ask"] if allow is None or rule.narrowness >= allow.narrowness):
            return Verdict("ask", asks)
        return Verdict("allow", (allow,) if allow else ())


class _Table:
    """The rules for one tool and role, with their conditions gathered by argument."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._always = [place for place, rule in enumerate(rules) if not rule.conditions]
        groups: dict[tuple[str, bool], list[tuple[int, Condition]]] = defaultdict(list)
        for place, rule in enumerate(rules):
            for condition in rule.conditions:
                groups[condition.argument, rule.effect != "allow"].append((place, condition))
        self._groups = [
            (argument, wide, members, Patterns([condition.pattern(wide=wide) for _, condition in members]))
            for (argument, wide), members in groups.items()
        ]

    def matching(self, call: Call) -> list[Rule]:
        met: Counter[int] = Counter()
        for argument, wide, members, patterns in self._groups:
            texts = set(_any_reading(call, argument) if wide else _whole_readings(call, argument))
            if not texts:
                continue
            found = (set.union if wide else set.intersection)(*map(patterns.found_in, texts))
            if not wide and call.tool == _SHELL and any(map(_SHELL_SYNTAX.search, texts)):
                # Or "npm test" as a prefix would allow whatever follows a semicolon.
                found = {each for each in found if members[each][1].match in ("exact", "regex")}
            met.update(members[each][0] for each in found)
        places = [place for place, count in met.items() if count == len(self._rules[place].conditions)]
        return [self._rules[place] for place in sorted(self._always + places)]


def _whole_readings(call: Call, argument: str) -> list[str]:
    """An allow must hold for all of these."""
    if argument == PATH:
        return list(map(spell, call.paths))
    value = call.args.get(argument.removeprefix(PLAINLY))
    return [] if value is None else [as_text(value)]


def _any_reading(call: Call, argument: str) -> Iterator[str]:
    """An ask or a deny need hold for only one of these."""
    if argument in (PATH, ANY_ARGUMENT):
        yield from (form(path) for path in call.paths for form in (spell, fold))
    for name, value in call.args.items():
        if argument in (condition_name(name), ANY_ARGUMENT) and value is not None:
            yield as_text(value)
            if isinstance(value, list):
                yield from (items := list(map(as_text, value)))
                yield " ".join(items)
