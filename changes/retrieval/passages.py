"""Cuts a text into passages that fit a small embedding model, where its own layout has the widest seams."""

import re
from collections.abc import Iterator
from typing import NamedTuple

SHORTEST, LONGEST = 400, 1200  # bytes

_SEAM = re.compile(rb"\n\n(?=([ \t]*)\S)")
_WHOLE_WORDS = re.compile(rb".*[^\w\x80-\xff]")
_CHARACTER = re.compile(rb"[^\x80-\xbf]|\Z")


class Passage(NamedTuple):
    line: int  # its first, from 1
    start: int
    end: int


def cut(text: bytes) -> Iterator[Passage]:
    start, line = 0, 1
    while start < len(text):
        end = len(text) if len(text) - start <= LONGEST else _best_end(text, start + SHORTEST, start + LONGEST)
        yield Passage(line, start, end)
        start, line = end, line + text.count(b"\n", start, end)


def _best_end(text: bytes, earliest: int, latest: int) -> int:
    """After an empty line, before the least indented text. Failing that, after a line, a word or a character."""
    if seams := [(-len(seam[1]), seam.end()) for seam in _SEAM.finditer(text, earliest, latest)]:
        return max(seams)[1]
    if end := text.rfind(b"\n", earliest, latest) + 1:
        return end
    if words := _WHOLE_WORDS.match(text, earliest, latest):
        return words.end()
    return next(_CHARACTER.finditer(text, latest - 3, latest)).start()
