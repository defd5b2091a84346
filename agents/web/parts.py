"""Cuts a long text into parts that each read well alone."""

import re

_FENCE = re.compile(r"^ {0,20}(`{3,20})[^`\n]{0,40}$", re.MULTILINE)


def split(text: str, size: int) -> list[str]:
    """Into about `size` bytes, between lines if it can. A code block that is cut is closed, and opened again."""
    parts, start = list[str](), 0
    fence: re.Match[str] | None = None
    while start < len(text):
        piece = text[start : start + size].encode()[:size].decode(errors="ignore")
        if start + len(piece) < len(text) and (cut := piece.rfind("\n") + 1) > len(piece) // 2:
            piece = piece[:cut]
        start += len(piece)
        opening = f"{fence[0]}\n" if fence else ""
        for found in _FENCE.finditer(piece):
            if fence is None:
                fence = found
            elif found[0].strip() == fence[1]:
                fence = None
        parts.append(opening + (f"{piece.rstrip()}\n{fence[1]}" if fence else piece))
    return parts
