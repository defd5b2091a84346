"""Makes a file fit to attach. A build log loses its colours and progress bars and, if it is huge, its middle."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO, NamedTuple

from countersign.cli.remote.exits import BadInput

LARGEST = 10 * 2**20  # what a server takes
HEAD, TAIL = 2**20, 8 * 2**20  # a build fails at its end
BLOCK = 2**20
_PICTURE_OR_PDF = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|\s*%PDF-", re.DOTALL)
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\a\x1b\n]*+(?:\a|\x1b\\)|[ -/]*+[0-~])")
_CONTROLS = bytes(each for each in (*range(32), 127) if each not in b"\t\n\r")


class Fitted(NamedTuple):
    content: bytes
    left_out: int = 0  # bytes


def fit(name: str, file: BinaryIO) -> Fitted:
    """It holds little more than it returns, however long the file is."""
    start = file.read(8192)
    if not start:
        raise BadInput(f"{name} is empty, so there is nothing to attach.")
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not wide and (_PICTURE_OR_PDF.match(start) or _is_binary(start)):
        if len(content := start + file.read(LARGEST)) > LARGEST:
            raise BadInput(f"{name} is not text, and is over {LARGEST >> 20} MiB. Attach a smaller file.")
        return Fitted(content)
    blocks: Iterator[bytes] = chain([start], iter(partial(file.read, BLOCK), b""))
    if wide:
        blocks = (text.encode() for text in codecs.iterdecode(blocks, "utf-16", "replace"))
    return _without_middle(map(_plain, _whole_lines(blocks)))


def _is_binary(start: bytes) -> bool:
    """A stray NUL does not make a log binary."""
    odd = len(start) - len(start.translate(None, _CONTROLS)) - start.count(b"\x1b")
    return b"\0" in start and odd > max(len(start) // 20, 4)


def _whole_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        cut = (rest := rest + block).rfind(b"\n") + 1 or (len(rest) if len(rest) > 2 * BLOCK else 0)
        yield rest[:cut]
        rest = rest[cut:]
    yield rest


def _plain(lines: bytes) -> bytes:
    """Of a line that was written over, the last state is kept."""
    lines = _ESCAPE.sub(b"", lines).translate(None, _CONTROLS)
    if b"\r" not in lines:
        return lines
    return b"\n".join(line.rstrip(b"\r").rpartition(b"\r")[2] for line in lines.split(b"\n"))


def _without_middle(blocks: Iterator[bytes]) -> Fitted:
    first, kept, size, total = b"", deque[bytes](), 0, 0
    for block in blocks:
        total += len(block)
        room = HEAD - len(first)
        first += block[:room]
        kept.append(rest := block[room:])
        size += len(rest)
        while size - len(kept[0]) >= TAIL:
            size -= len(kept.popleft())
    last = b"".join(kept)[-TAIL:]
    if len(first) + len(last) == total:
        return Fitted(first + last)
    # The server masks secrets that it can recognise, so neither cut leaves half a line or half a private key.
    first, last = first[: first.rfind(b"\n") + 1] or first, last[last.find(b"\n", 0, -1) + 1 :]
    if (begun := first.rfind(b"-----BEGIN ", -(2**14))) > first.rfind(b"-----END "):
        first = first[:begun]
    if (ended := last.find(b"-----END ", 0, 2**14)) >= 0 and b"-----BEGIN " not in last[:ended]:
        last = last[ended:]
    left_out = total - len(first) - len(last)
    return Fitted(first + f"\n[... {left_out:,} bytes left out ...]\n".encode() + last, left_out)
