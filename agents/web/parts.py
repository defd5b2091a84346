"""Cuts a long text into parts that each read well alone."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r" {0,20}(`{3,20})[^`\n]{0,40}\n?")


def split(text: str, size: int) -> list[str]:
    """Between lines, into about `size` bytes. A code block that is cut is closed, and opened again in the next part."""
    parts, used = [list[str]()], 0
    fence: re.Match[str] | None = None
    for line in _lines(text, size):
        if used + (weight := len(line.encode())) > size:
            parts[-1] += [fence[1]] if fence else []
            parts.append([fence[0]] if fence else [])
            used = 0
        parts[-1].append(line)
        used += weight
        if fence is None:
            fence = _FENCE.fullmatch(line)
        elif line.strip() == fence[1]:
            fence = None
    return ["".join(lines) for lines in parts]


def _lines(text: str, size: int) -> Iterator[str]:
    """One that could be longer than a part, as in minified JSON, comes in pieces."""
    step = size // 4
    for line in text.splitlines(keepends=True):
        yield from (line[start : start + step] for start in range(0, len(line), step))
