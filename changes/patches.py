"""Draws a draft's hunks for a reviewer, from the very bytes that would be committed."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from audit.redaction import clean_text
from changes.hunks import ABSENT, Draft, Hunk, Key, Lines, apply
from changes.text import Span, compare_lines, is_binary, show
from tenants.paths import spell

CONTEXT = 3
KINDS = ("edit", "add", "delete", "rename", "mode", "binary")
_NO_NEWLINE = b"\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Drawing:
    kind: str
    summary: str
    patch: str = ""
    added: int = 0
    removed: int = 0
    sizes: tuple[int, int] | None = None


@dataclass(frozen=True)
class _Setting:
    """The lines that a hunk is drawn on, and how many of them it may show on either side."""

    lines: Lines
    keys: Sequence[Key]
    lead: int = CONTEXT
    trail: int = CONTEXT


def draw(draft: Draft) -> Iterator[tuple[Hunk, Drawing]]:
    """Each hunk in file order. Together, the pending ones are a patch from accepted to staged."""
    base, staged_keys = _Setting(draft.base_lines, list(draft.base_lines)), list(draft.staged_lines)
    pending = _pending_settings(draft)
    for hunk in sorted(draft.hunks, key=lambda hunk: (hunk.has_lines, hunk.start, hunk.serial)):
        if hunk.id in pending:
            setting = pending[hunk.id]
        elif _rests_on_base(hunk):
            setting = base
        else:
            lines = apply(draft.base_lines, _beneath(draft, hunk))
            setting = _Setting(lines, list(lines))
        yield hunk, _draw(hunk, setting, bisect_left(staged_keys, hunk.start))


def _pending_settings(draft: Draft) -> dict[str, _Setting]:
    """Neighbours share out the lines between them, since git refuses hunks that overlap."""
    keys = list(draft.accepted_lines)
    hunks = sorted((hunk for hunk in draft.having("pending") if hunk.has_lines), key=lambda hunk: hunk.start)
    gaps = [bisect_left(keys, b.start) - bisect_left(keys, a.start) - len(a.removed) for a, b in pairwise(hunks)]
    leads = [CONTEXT, *(min(gap // 2, CONTEXT) for gap in gaps)]
    trails = [*(min((gap + 1) // 2, CONTEXT) or 1 for gap in gaps), CONTEXT]  # to git, none means the file's end
    return {
        hunk.id: _Setting(draft.accepted_lines, keys, lead, trail)
        for hunk, lead, trail in zip(hunks, leads, trails, strict=False)
    }


def _rests_on_base(hunk: Hunk) -> bool:
    if any(len(key) > 1 for key in (hunk.after, *hunk.removed)):
        return False
    unbroken = not hunk.removed or hunk.removed[-1][0] - hunk.removed[0][0] + 1 == len(hunk.removed)
    return unbroken and not hunk.modes


def _beneath(draft: Draft, hunk: Hunk) -> list[Hunk]:
    """The accepted hunks that this one was made on top of."""
    touched = set(hunk.removed)
    earlier = (other for other in draft.having("accepted") if other.serial < hunk.serial)
    return [other for other in earlier if touched.isdisjoint(other.removed)]


def _name(hunk: Hunk) -> tuple[str, str]:
    """Its kind and summary."""
    before, after = hunk.modes or (None, None)
    if before == ABSENT:
        return "add", f"New file, mode {after:o}"
    if after == ABSENT:
        return "delete", "Deleted file"
    if hunk.paths:
        return "rename", f"Moved from {spell(hunk.paths[0])} to {spell(hunk.paths[1])}"
    if hunk.modes:
        return "mode", f"Mode {before:o} becomes {after:o}"
    return "edit", ""


def _draw(hunk: Hunk, setting: _Setting, new_start: int) -> Drawing:
    kind, summary = _name(hunk)
    if not hunk.has_lines:
        return Drawing(kind, f"{summary}: empty" if kind in ("add", "delete") else summary)
    lines, keys = setting.lines, setting.keys
    old = [lines[key] for key in hunk.removed if key in lines]
    start = bisect_left(keys, hunk.start)
    old_data, new_data = b"".join(old), b"".join(hunk.added)
    if len(old) == len(keys) and (is_binary(old_data) or is_binary(new_data)):
        sizes = f"binary, {len(old_data):,} bytes before and {len(new_data):,} after"
        return Drawing(
            "binary" if kind == "edit" else kind,
            f"{summary or 'Changed file'}: {sizes}",
            sizes=(len(old_data), len(new_data)),
        )

    lead = [lines[key] for key in keys[max(start - setting.lead, 0) : start]]
    trail = [lines[key] for key in keys[start + len(old) : start + len(old) + setting.trail]]
    runs = [(b" ", lead), *_runs(old, hunk.added), (b" ", trail)]
    context = len(lead) + len(trail)
    old_range = _range(start - len(lead), len(old) + context)
    new_range = _range(max(new_start - len(lead), 0), len(hunk.added) + context)
    body = b"".join([sign + line + _NO_NEWLINE * (line[-1:] != b"\n") for sign, run in runs for line in run])
    added, removed = (sum(len(run) for sign, run in runs if sign == wanted) for wanted in (b"+", b"-"))
    return Drawing(kind, summary, clean_text(f"@@ -{old_range} +{new_range} @@\n{show(body)}"), added, removed)


def _runs(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[bytes, Sequence[bytes]]]:
    """Neighbouring lines of one sign."""
    done = 0
    for span in compare_lines(old, new) if old and new else [Span(0, len(old), 0, len(new))]:
        yield b" ", old[done : span.start]
        yield b"-", old[span.start : span.end]
        yield b"+", new[span.new_start : span.new_end]
        done = span.end
    yield b" ", old[done:]


def _range(start: int, length: int) -> str:
    return f"{start + bool(length)},{length}"
