"""Parses within limits, since some input takes a parser quadratic time."""

import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from changes.syntax.languages import GRAMMARS

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

LARGEST_PARSED = 2**20
MOST_SECONDS = 1  # of this thread's CPU, so that a busy machine gives the same answers
_PIECE = 2**14


def parse(language: str, source: bytes) -> "Node | None":
    """None if the language is not known, or the file is past a limit."""
    if not language or len(source) > LARGEST_PARSED:
        return None
    from tree_sitter import Parser  # noqa: PLC0415

    overdue = _timer()
    try:  # only a parser that is fed in pieces can be stopped
        parser = Parser(_language(language))
        return parser.parse(lambda start, _: source[start : start + _PIECE], progress_callback=overdue).root_node
    except ValueError:
        if overdue():
            return None
        raise


def match_definitions(language: str, root: "Node") -> "list[dict[str, list[Node]]]":
    """The captures of each match, in the order of the patterns. As many as are found in time."""
    from tree_sitter import QueryCursor  # noqa: PLC0415

    matches = QueryCursor(_query(language)).matches(root, progress_callback=_timer())
    return [captures for _, captures in sorted(matches, key=lambda match: match[0])]


def _timer() -> Callable[..., bool]:
    deadline = time.thread_time() + MOST_SECONDS
    return lambda *_: time.thread_time() > deadline


@cache
def _language(name: str) -> "Language":
    from tree_sitter import Language  # noqa: PLC0415

    grammar = GRAMMARS[name]
    return Language(getattr(import_module(grammar.module), grammar.function)())


@cache
def _query(name: str) -> "Query":
    from tree_sitter import Query  # noqa: PLC0415

    return Query(_language(name), GRAMMARS[name].definitions)
