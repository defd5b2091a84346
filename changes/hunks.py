"""One file of a change: its base, and the hunks that lead to its accepted and staged versions.

    base --accepted hunks--> accepted --pending hunks--> staged

Every line has a key that sorts it into place and never changes. Line 7 of the base is `(7,)`, and
a line that a hunk adds extends the key of the line that it follows. A hunk removes keys and adds
keys, so any version is the base with some hunks applied, and no decision is ever found again by diffing.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Literal, TypeVar

from changes.git.snapshot import LINK
from changes.text import Span, compare_lines, is_binary, split_lines
from tenants.problems import Conflict

Key = tuple[int, ...]
Lines = dict[Key, bytes]  # in order of key
Decision = Literal["pending", "accepted", "rejected"]
_Mark = TypeVar("_Mark")

ABSENT = 0  # the mode of a file that does not exist
TOP: Key = (-1,)
JOIN_WITHIN = 2  # changes with no more lines than this between them are one hunk


@dataclass(frozen=True)
class Version:
    path: str
    mode: int = ABSENT
    data: bytes = b""


@dataclass(frozen=True)
class Hunk:
    after: Key = TOP  # the last line removed or, if none is, the line before
    removed: tuple[Key, ...] = ()
    added: tuple[bytes, ...] = ()
    paths: tuple[str, str] | None = None
    modes: tuple[int, int] | None = None
    id: str = ""
    serial: int = 0
    decision: Decision = "pending"
    comment: str = ""

    def key(self, line: int) -> Key:
        # A replacement sorts before insertions at the same place, and newer insertions before older.
        return (*self.after, 0 if self.removed else 1, -self.serial, line)

    @property
    def start(self) -> Key:
        return self.removed[0] if self.removed else self.key(0)

    @property
    def has_lines(self) -> bool:
        return bool(self.removed or self.added)


def apply(lines: Lines, hunks: Sequence[Hunk]) -> Lines:
    if not hunks:
        return lines
    result, removed = dict(lines), set[Key]()
    for hunk in hunks:
        stem = hunk.key(0)[:-1]
        result |= {(*stem, index): line for index, line in enumerate(hunk.added)}
        removed.update(hunk.removed)
    return {key: result[key] for key in sorted(result) if key not in removed}


@dataclass(frozen=True)
class Draft:
    base: Version
    hunks: tuple[Hunk, ...] = ()
    serial: int = 0  # the last one given out; never reused, since keys hold it

    def having(self, decision: Decision) -> list[Hunk]:
        return sorted((hunk for hunk in self.hunks if hunk.decision == decision), key=lambda hunk: hunk.serial)

    @cached_property
    def base_lines(self) -> Lines:
        return {(index,): line for index, line in enumerate(split_lines(self.base.data))}

    @cached_property
    def accepted_lines(self) -> Lines:
        return apply(self.base_lines, self.having("accepted"))

    @cached_property
    def staged_lines(self) -> Lines:
        return apply(self.accepted_lines, self.having("pending"))

    @cached_property
    def accepted(self) -> Version:
        return _version(self.base, self.having("accepted"), self.accepted_lines)

    @cached_property
    def staged(self) -> Version:
        return _version(self.accepted, self.having("pending"), self.staged_lines)

    def stage(self, new: Version, reserved: Collection[str] = ()) -> "Draft":
        """Makes `new` the staged version. Hunks away from the edit stay as they are. No `reserved` id is used."""
        kept, fresh = self._pending_for(new)
        hunks = {hunk.id: hunk for hunk in (*self.having("accepted"), *kept)}
        for serial, hunk in enumerate(fresh, self.serial + 1):
            id = next(id for id in self._ids_for(hunk) if id not in hunks and id not in reserved)
            hunks[id] = replace(hunk, id=id, serial=serial)
        # Making a rejected edit again offers it again.
        rejected = [hunk for hunk in self.having("rejected") if hunk.id not in hunks]
        return Draft(self.base, (*hunks.values(), *rejected), self.serial + len(fresh))

    def decide(self, ids: Collection[str], decision: Decision, comment: str = "") -> "Draft":
        hunks = (replace(hunk, decision=decision, comment=comment) if hunk.id in ids else hunk for hunk in self.hunks)
        decided = Draft(self.base, tuple(hunks), self.serial)
        if not decided._holds():
            raise Conflict(
                "hunk_overlaps",
                "That does not apply as things stand: another hunk changes the same lines or builds on them. "
                "Reject that hunk first.",
            )
        return decided

    def remainder(self) -> "Draft":
        """What is left once `accepted` is committed: the pending hunks, with their ids, on that base."""
        keys, hunks = list(self.accepted_lines), []
        for hunk in self.having("pending"):
            start = bisect_left(keys, hunk.start)
            end = start + len(hunk.removed)
            hunks.append(replace(hunk, after=(end - 1,), removed=tuple((index,) for index in range(start, end))))
        moved = Draft(self.accepted, tuple(hunks), self.serial)
        # Two insertions at one place can trade places under new keys; the staged bytes come first.
        return moved if moved.staged == self.staged else Draft(self.accepted).stage(self.staged)

    def _ids_for(self, hunk: Hunk) -> Iterator[str]:
        removed = [self.accepted_lines[key] for key in hunk.removed]
        for twin in count():
            facts = (self.base.path, hunk.after, removed, hunk.added, hunk.paths, hunk.modes, twin)
            yield hashlib.sha256(ascii(facts).encode()).hexdigest()[:20]

    def _pending_for(self, new: Version) -> tuple[list[Hunk], list[Hunk]]:
        """The pending hunks to keep and the ones to add, so that accepted becomes `new`."""
        old = self.accepted
        if new == old or new.mode == old.mode == ABSENT:
            return [], []
        keys, new_lines = list(self.accepted_lines), split_lines(new.data)
        whole = _hunk(keys, 0, len(keys), new_lines)
        paths = (old.path, new.path) if new.path != old.path and new.mode != ABSENT else None
        modes = (old.mode, new.mode) if new.mode != old.mode else None
        if ABSENT in (old.mode, new.mode):
            return [], [replace(whole, paths=paths, modes=modes)]
        if modes and LINK in modes:  # accepted by themselves, a file's lines would become the link's target
            return [], [*([Hunk(paths=paths)] if paths else []), replace(whole, modes=modes)]

        headers = [header for header in (Hunk(paths=paths), Hunk(modes=modes)) if header != Hunk()]
        if new.data == old.data:
            return [], headers
        if is_binary(old.data) or is_binary(new.data):
            return [], [*headers, whole]
        if self.staged.mode == ABSENT:
            return [], [*headers, *_diff(keys, 0, list(self.accepted_lines.values()), new_lines)]
        kept, fresh = self._merge_edit(new_lines)
        return kept, [*headers, *fresh]

    def _merge_edit(self, new: list[bytes]) -> tuple[list[Hunk], list[Hunk]]:
        """Diffs again only where the edit touches, so repeated lines elsewhere cannot realign."""
        keys, old = list(self.accepted_lines), list(self.accepted_lines.values())
        marks: list[tuple[int, int, Hunk | Span]] = []  # both kinds, by their lines in the staged version
        grown = 0
        for hunk in sorted((h for h in self.having("pending") if h.has_lines), key=lambda hunk: hunk.start):
            start = bisect_left(keys, hunk.start) + grown
            marks.append((start, start + len(hunk.added), hunk))
            grown += len(hunk.added) - len(hunk.removed)
        marks += [(span.start, span.end, span) for span in compare_lines(list(self.staged_lines.values()), new)]

        kept: list[Hunk] = []
        fresh: list[Hunk] = []
        to_old = to_new = 0  # what to add to a staged line number
        for start, end, members in _clusters(marks):
            hunks = [member for member in members if isinstance(member, Hunk)]
            edits = [member for member in members if isinstance(member, Span)]
            old_start, new_start = start + to_old, start + to_new
            to_old += sum(len(hunk.removed) - len(hunk.added) for hunk in hunks)
            to_new += sum((edit.new_end - edit.new_start) - (edit.end - edit.start) for edit in edits)
            if edits:
                fresh += _diff(keys, old_start, old[old_start : end + to_old], new[new_start : end + to_new])
            else:
                kept += hunks
        return kept, fresh

    def _holds(self) -> bool:
        """Whether the accepted hunks fit together on the base, and the pending ones on the result."""
        accepted, pending = self.having("accepted"), self.having("pending")
        known = {TOP, *self.base_lines, *(h.key(line) for h in accepted for line in range(len(h.added)))}
        removed = [key for hunk in (*accepted, *pending) for key in hunk.removed]
        anchors = [hunk.after for hunk in (*accepted, *pending)]
        accepted_keys = list(self.accepted_lines)
        return (
            len(removed) == len(set(removed))
            and known.issuperset([*removed, *anchors])
            and _headers_fit(self.base, accepted, pending)
            and all(side.data == self.base.data for side in (self.accepted, self.staged) if side.mode == LINK)
            and _lines_fit(self.accepted, self.accepted_lines, accepted)
            and _lines_fit(self.staged, self.staged_lines, [*accepted, *pending])
            and all(_within(accepted_keys, hunk) == len(hunk.removed) for hunk in pending)
        )


def _version(under: Version, hunks: Sequence[Hunk], lines: Lines) -> Version:
    path, mode = under.path, under.mode
    for hunk in hunks:
        path = hunk.paths[1] if hunk.paths else path
        mode = hunk.modes[1] if hunk.modes else mode
    return Version(path, mode, b"".join(lines.values()))


def _headers_fit(base: Version, accepted: Sequence[Hunk], pending: Sequence[Hunk]) -> bool:
    """Each rename or change of mode starts from where the last ended, and one of each may be pending."""
    for name, value in (("paths", base.path), ("modes", base.mode)):
        steps, waiting = ([getattr(h, name) for h in hunks if getattr(h, name)] for hunks in (accepted, pending))
        if len(waiting) > 1:
            return False
        for before, after in (*steps, *waiting):
            if before != value:
                return False
            value = after
    return True


def _lines_fit(version: Version, lines: Lines, hunks: Sequence[Hunk]) -> bool:
    """No line stands in a deleted file, is glued to the next, or survives inside what a hunk removed."""
    keys, values = list(lines), list(lines.values())
    return (
        (version.mode != ABSENT or not lines)
        and all(line.endswith(b"\n") for line in values[:-1])
        and not any(_within(keys, hunk) for hunk in hunks)
    )


def _within(keys: Sequence[Key], hunk: Hunk) -> int:
    if not hunk.removed:
        return 0
    return bisect_right(keys, hunk.removed[-1]) - bisect_left(keys, hunk.removed[0])


def _hunk(keys: Sequence[Key], start: int, end: int, added: Sequence[bytes]) -> Hunk:
    return Hunk(keys[end - 1] if end else TOP, tuple(keys[start:end]), tuple(added))


def _diff(keys: Sequence[Key], offset: int, old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[Hunk]:
    for start, end, spans in _clusters([(span.start, span.end, span) for span in compare_lines(old, new)]):
        yield _hunk(keys, offset + start, offset + end, new[spans[0].new_start : spans[-1].new_end])


def _clusters(marks: Sequence[tuple[int, int, _Mark]]) -> list[tuple[int, int, list[_Mark]]]:
    clusters: list[tuple[int, int, list[_Mark]]] = []
    for start, end, mark in sorted(marks, key=lambda mark: mark[:2]):
        if clusters and start - clusters[-1][1] <= JOIN_WITHIN:
            first, last, members = clusters.pop()
            clusters.append((first, max(last, end), [*members, mark]))
        else:
            clusters.append((start, end, [mark]))
    return clusters
