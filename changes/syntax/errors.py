"""Whether an edit broke a file's syntax. A grammar may not know all of a language, so only new errors count."""

import symtable
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

from changes.syntax.parsing import parse
from changes.text import Span, compare_lines, split_lines

if TYPE_CHECKING:
    from tree_sitter import Node

MOST_ERRORS = 200
_LARGEST_COMPILED = 2**18  # Python's own parser holds the GIL
_NAME = "<edited>"
warnings.filterwarnings("ignore", module=_NAME)

Lines = tuple[int, int]  # the first and the last, from 0


def new_error(language: str, before: bytes, after: bytes) -> int | None:
    """The line, from 1, of the first error that `before` did not have in the same place."""
    if not (errors := _errors(language, after)) or (known := _errors(language, before)) is None:
        return None
    spans = compare_lines(split_lines(before), split_lines(after))
    moved = [(_moved(first, spans)[0], _moved(last, spans)[1]) for first, last in known]
    for first, last in errors:
        if not any(start <= last and first <= end for start, end in moved):
            # What the parser gave up on may begin far above the fault, which is then where the edit is.
            edited = (max(span.new_start, first) for span in spans if span.new_start <= last and first <= span.new_end)
            return min(next(edited, first) + 1, len(split_lines(after)))
    return None


def _errors(language: str, source: bytes) -> list[Lines] | None:
    """None if it cannot be said."""
    if (root := parse(language, source)) is None:
        return None
    found = [*_broken(root), *(_misindented(source) if language == "Python" else ())]
    return sorted(found) if len(found) <= MOST_ERRORS else None


def _broken(root: "Node") -> Iterator[Lines]:
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        waiting += inner
        if node.is_error or node.is_missing:
            yield node.start_point[0], node.end_point[0]


def _misindented(source: bytes) -> Iterator[Lines]:
    """The grammar lets these pass. Any other complaint of this Python's may be about the syntax of a newer one."""
    try:
        if len(source) <= _LARGEST_COMPILED:
            symtable.symtable(source.decode(errors="replace"), _NAME, "exec")
    except IndentationError as error:
        line = (error.lineno or 1) - 1
        yield line, line
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return


def _moved(line: int, spans: list[Span]) -> Lines:
    shift = 0
    for span in spans:
        if line < span.start:
            break
        if line < span.end:
            return span.new_start, max(span.new_start, span.new_end - 1)
        shift = span.new_end - span.end
    return line + shift, line + shift
