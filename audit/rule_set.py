"""Kingfisher's rules, matched in this process by Vectorscan, which never backtracks. Nothing is verified online."""

import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from kingfisher_sdk import Rules, Scanner

MOST_SECONDS = 20

# Its helper rules find what belongs with a credential: mostly ids and hosts, but some are the secret half.
_SECRET_HALF = re.compile(r"(?:secret|secret-access-key|private-key|passphrase|security-token)$")
_CLOSERS = bytes.maketrans(b",&<)]}", b" " * 6)
_FULL_STOP = re.compile(rb"\.(?!\S)")
_loading = threading.Lock()
# Any thread that scans keeps 175 KB of working space, and each run has a thread.
_scanners = ThreadPoolExecutor(32, "scanner")


@cache
def _compiled() -> Scanner:
    # Without a detection policy, no comment in the scanned text can switch a rule off.
    return Scanner(Rules(), base64=False)


def load() -> Scanner:
    """Slow the first time on a machine, so a server does it before it takes work or holds a lock."""
    with _loading:
        return _compiled()


def load_meanwhile() -> None:
    threading.Thread(target=load, name="rules", daemon=True).start()


def matches(data: bytes) -> Iterator[tuple[int, int, str]]:
    """Each one's start, end and rule, perhaps twice. Raises TimeoutError after MOST_SECONDS."""
    # Whatever looks like UTF-16 would be decoded, and the offsets would no longer be the file's.
    plain = b" " + data.replace(b"\0", b" ")
    # Many rules want a space or a quote after the secret, and would miss one in prose, a call or a query string.
    spaced = _FULL_STOP.sub(b" ", plain.translate(_CLOSERS))
    scan, texts = partial(load().scan, timeout=MOST_SECONDS / 2), dict.fromkeys((plain, spaced))
    for finding in _scanners.submit(lambda: [found for text in texts for found in scan(text)]).result():
        rule = re.sub(r"^\w+\.(?:secrets/)?|\.\d+$", "", finding.rule_id)
        if finding.visible or _SECRET_HALF.search(rule):
            yield finding.location["start_offset"] - 1, finding.location["end_offset"] - 1, rule
