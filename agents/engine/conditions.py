"""Conditions on a call's arguments. All of them become RE2 patterns, which take linear time whatever they are given."""

import json
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import re2

from audit.redaction import clean_text
from tenants.paths import check_pattern, spell, translate
from tenants.problems import Invalid

Match = Literal["exact", "prefix", "contains", "glob", "regex"]
MATCHES: tuple[Match, ...] = get_args(Match)
ANY_ARGUMENT = "*"
PATH = "path"  # stands for every path that a call touches, and for where its links lead
PLAINLY = "args."  # before a name, makes it only that argument, as text
LARGEST_PROGRAM = 10_000


def _options(memory: int = 8 * 2**20) -> Any:
    options = re2.Options()
    options.log_errors, options.max_mem, options.never_capture = False, memory, True
    return options


@dataclass(frozen=True)
class Condition:
    argument: str
    match: Match
    value: str

    def pattern(self, *, wide: bool) -> bytes:
        """To search with. As with path rules, what closes a path matches in any letter case."""
        on_path = self.argument == PATH
        value = spell(self.value) if on_path else self.value
        if self.match == "regex":
            source = value
        elif self.match == "glob":
            parts = ({"*": ".*", "?": "."}.get(char) or re2.escape(char) for char in value)
            source = rf"\A(?s:{translate(value) if on_path else ''.join(parts)})\z"
        else:
            source = {"exact": r"\A{}\z", "prefix": r"\A{}", "contains": "{}"}[self.match].format(re2.escape(value))
        return f"{'(?i)' * (wide and on_path)}{source}".encode()

    def check(self) -> None:
        if (self.argument, self.match) == (PATH, "glob"):
            check_pattern(self.value)
        if self.argument == PATH and self.match in ("exact", "prefix") and self.value.startswith(("/", "./")):
            raise Invalid("invalid_pattern", "That could match nothing. Write the path with no leading / or ./ in it.")
        if self.match != "regex":
            return
        try:
            size = re2.compile(self.pattern(wide=True), _options()).programsize
        except re2.error as error:
            cause = error.args[0].decode(errors="replace")
            raise Invalid(
                "invalid_pattern", f"That is not an RE2 expression ({cause}). It has no look-around or back-references."
            ) from None
        if size > LARGEST_PROGRAM:
            raise Invalid("invalid_pattern", "That expression is too large. Use smaller counts, or several rules.")


def condition_name(argument: str) -> str:
    """How a condition names an argument that has no special meaning, whatever it is called."""
    return PLAINLY + argument if argument in (PATH, ANY_ARGUMENT) or argument.startswith(PLAINLY) else argument


def as_text(value: Any) -> str:
    """A list reads as a command line."""
    if isinstance(value, list):
        return shlex.join(map(as_text, value))
    return value if isinstance(value, str) else json.dumps(value)


class Patterns:
    """Finds which of many patterns occur in a text, in one pass over it."""

    def __init__(self, patterns: Sequence[bytes]) -> None:
        self._patterns, self._all = patterns, None
        with suppress(re2.error):
            together = re2.Set.SearchSet(_options(64 * 2**20))
            for pattern in (*patterns, b""):
                together.Add(pattern)
            together.Compile()
            self._all = together

    def found_in(self, text: str) -> set[int]:
        data = clean_text(text).encode()
        # A set that runs out of memory reports no match. The empty pattern, which always matches, tells the two apart.
        if found := self._all and self._all.Match(data):
            return set(found) - {len(self._patterns)}
        return {place for place, pattern in enumerate(self._each) if pattern.search(data)}

    @cached_property
    def _each(self) -> list[Any]:
        return [re2.compile(pattern, _options()) for pattern in self._patterns]
