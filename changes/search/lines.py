"""Finds text. Only readable files are looked at, so not even its timing tells of the others."""

import heapq
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import re2

from audit.redaction import Redactor
from changes import text
from changes.git.snapshot import Entry
from changes.search.building import NO_KNOWN_SECRETS, searchable
from changes.search.index import FEW_FILES, Index, IndexLost, open_index
from changes.search.view import stretches
from changes.workspace import Workspace, kind_of
from tenants.problems import Invalid, TooLarge

MOST_MATCHES = 100
LONGEST_EXCERPT = 240
DEADLINE = 30

_WHOLE_TEXT = re.compile(r"\\[Az]|\(\?\w*-")  # may ask for a text's start or end, and not a line's


@dataclass(frozen=True)
class Match:
    path: str
    line: int
    text: str


@dataclass
class Findings:
    matches: list[Match] = field(default_factory=list)
    truncated: bool = False


def search(
    workspace: Workspace, query: str, path: str = "", *, regex: bool = False, masked_by: Redactor | None = None
) -> Findings:
    """Letter case counts only if the query has a capital. Line ends do not count: `$` matches before CRLF too.

    The index only makes it quicker: what is not in there is read from git.
    """
    pattern, deadline = _compile(query, regex=regex), time.monotonic() + DEADLINE
    files = workspace.beneath(path) if path else workspace.files
    if len(files) > FEW_FILES:
        with suppress(IndexLost), open_index(workspace, masked_by or NO_KNOWN_SECRETS) as index:
            sieve = None if regex and _WHOLE_TEXT.search(query) else pattern
            return _collect(pattern, _likely_texts(index, files, sieve, masked_by), deadline)
    return _collect(pattern, ((name, _load(workspace, name, masked_by)) for name in files), deadline)


def _collect(pattern: Any, texts: Iterable[tuple[str, bytes | None]], deadline: float) -> Findings:
    found = Findings()
    for name, content in texts:
        if time.monotonic() > deadline:
            return Findings(found.matches, truncated=True)
        found.truncated |= content is None
        for number, excerpt in _matching_lines(pattern, content or b""):
            if len(found.matches) == MOST_MATCHES:
                return Findings(found.matches, truncated=True)
            found.matches.append(Match(name, number, excerpt))
    return found


def _likely_texts(
    index: Index, files: Mapping[str, Entry], sieve: Any, masked_by: Redactor | None
) -> Iterator[tuple[str, bytes | None]]:
    """In the order of their paths. Now and then comes an empty one, so that the time can be looked at."""
    view, documents = index.view, index.view.documents
    altered = [name for name in view.altered if not (masked_by and documents[name].size)]
    unkept = {name for name in (*view.missing, *altered) if name in files}
    whole = files is index.workspace.files

    def sifted() -> Iterator[tuple[str, bytes]]:
        for stretch in view.stretches if whole else stretches(each for each in documents.items() if each[0] in files):
            yield stretch.paths[0], b""
            for name in stretch.suspects(index.store, sieve) if sieve else stretch.paths:
                if name not in unkept:
                    yield name, index.store.text(documents[name])

    loaded = ((name, _load(index.workspace, name, masked_by)) for name in sorted(unkept))
    return heapq.merge(sifted(), loaded, key=lambda each: each[0])


def _load(workspace: Workspace, name: str, masked_by: Redactor | None) -> bytes | None:
    """None if it is too large."""
    entry = workspace.files[name]
    try:
        return searchable(workspace.load(name, entry).data, masked_by) if kind_of(entry) == "file" else b""
    except TooLarge:
        return None


def _compile(query: str, *, regex: bool) -> Any:
    options = re2.Options()
    options.log_errors = False
    letters = re.sub(r"\\.", "", query) if regex else query  # \S is a class, not a capital
    options.case_sensitive = letters != letters.lower()
    source = query if regex else re2.escape(query.replace("\r\n", "\n"))
    try:
        return re2.compile(f"(?m){source}".encode(), options)
    except re2.error as error:
        cause = text.show(error.args[0]) if isinstance(error.args[0], bytes) else error
        raise Invalid("invalid_regex", f"That is not an RE2 regular expression ({cause}).") from None


def _matching_lines(pattern: Any, content: bytes) -> Iterator[tuple[int, str]]:
    position, counted, number = 0, 0, 1
    while position < len(content) and (match := pattern.search(content, position)):
        start = content.rfind(b"\n", 0, match.start()) + 1
        end = content.find(b"\n", match.start())
        end = len(content) if end < 0 else end
        number, counted = number + content.count(b"\n", counted, start), start
        left = start if end - start <= LONGEST_EXCERPT else max(start, match.start() - LONGEST_EXCERPT // 2)
        right = min(end, left + LONGEST_EXCERPT)
        excerpt = text.show(content[left:right])
        yield number, ("[clipped] " if left > start else "") + excerpt + (" [clipped]" if right < end else "")
        position = end + 1
