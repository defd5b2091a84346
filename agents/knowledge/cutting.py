"""Cuts a document into the sections that are cited, and those into the pieces that are ranked."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from changes.retrieval.passages import cut

LONGEST_SECTION, LONGEST_PIECE = 12_000, 3000  # bytes
_LONGEST_HEADING = 80
_MARKS = re.compile(r"^ {0,3}(?:(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})|(?P<level>#{1,6})[ \t])(?P<rest>.*)", re.MULTILINE)


class Part(NamedTuple):
    label: str
    text: str


def by_page(pages: Sequence[str]) -> Iterator[Part]:
    for number, page in enumerate(pages, 1):
        yield from (Part(f"page {number}", text) for _, text in stretches(page, LONGEST_SECTION))


def by_line(text: str) -> Iterator[Part]:
    return (Part(f"line {line}", stretch) for line, stretch in stretches(text, LONGEST_PIECE))


def by_heading(text: str) -> Iterator[Part]:
    """A heading with nothing under it opens the section of the next."""
    trail, start, body = dict[int, str](), 0, 0
    for begins, ends, level, title in (*_headings(text), (len(text), 0, 0, "")):
        if text[body:begins].strip() or not level:
            label = " / ".join(trail.values())
            yield from (Part(label, stretch) for _, stretch in stretches(text[start:begins], LONGEST_SECTION))
            start = begins
        trail, body = {each: above for each, above in trail.items() if each < level} | {level: title}, ends


def _headings(text: str) -> Iterator[tuple[int, int, int, str]]:
    """Those outside code fences, in which a # begins a comment."""
    fence = ""
    for mark in _MARKS.finditer(text):
        if fence:
            fence = "" if (mark["fence"] or "").startswith(fence) and not mark["rest"].strip() else fence
        elif mark["fence"]:
            fence = mark["fence"]
        elif title := " ".join(mark["rest"].split()).removesuffix(f" {mark['level']}"):
            yield mark.start(), mark.end(), len(mark["level"]), title[:_LONGEST_HEADING]


def stretches(text: str, longest: int) -> Iterator[tuple[int, str]]:
    """Whole passages, each stretch with its first line's number. None is blank."""
    data, spans = text.encode(), list[tuple[int, int, int]]()
    for passage in cut(data):
        if spans and passage.end - spans[-1][1] <= longest:
            spans[-1] = (*spans[-1][:2], passage.end)
        else:
            spans.append(passage)
    return ((line, stretch) for line, start, end in spans if (stretch := data[start:end].decode()).strip())
