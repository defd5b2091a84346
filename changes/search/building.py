"""Turns blobs into documents. Run as a program, it does so for many, outside the server's process."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pygit2

from audit.redaction import Redactor
from changes import text
from changes.retrieval.store import Draft, Store
from changes.secrets.masking import Masked
from changes.syntax.languages import language_of
from changes.syntax.symbols import outline

LARGEST_KEPT = 2**25  # a larger file is read from git for each search of text
BATCH_BYTES = 2**20
NO_KNOWN_SECRETS = Redactor()

_NAME = re.compile(rb"\b[A-Za-z_]\w{2,59}\b")


def key_of(path: str, oid: str, *, apart: bool = False) -> str:
    """The same bytes are another document in another language. One that is kept `apart` is its path's alone."""
    scope = hashlib.sha256(ascii(path).encode()).hexdigest()[:16] if apart else ""
    return f"{oid}:{scope}:{language_of(path)}"


def searchable(data: bytes, redactor: Redactor | None) -> bytes:
    """Masked before anything is matched, or whether a query matches would spell a secret out."""
    content = text.readable(data) or b""
    return (Masked(content, redactor).data if content and redactor else content).replace(b"\r\n", b"\n")


def draft_of(key: str, data: bytes | None, redactor: Redactor = NO_KNOWN_SECRETS) -> Draft:
    """`data` is None if it is too large to keep."""
    if data is None:
        return Draft(key, b"", verbatim=False)
    content, (_, scope, language) = searchable(data, redactor), key.split(":")
    symbols = outline(language, content)
    mentions = b"" if symbols is None else b" ".join(dict.fromkeys(_NAME.findall(content)))
    return Draft(key, content, content == searchable(data, None), symbols or (), mentions.decode(), scope)


def build(git: pygit2.Repository, store: Store, keys: Iterable[str]) -> None:
    drafts, size = [], 0
    for key in keys:
        if store.has(key):
            continue
        oid = key.partition(":")[0]
        drafts.append(draft_of(key, git.odb.read(oid)[1] if git.odb.read_header(oid)[1] <= LARGEST_KEPT else None))
        if (size := size + len(drafts[-1].text) + 1000) > BATCH_BYTES:
            store.add(drafts)
            drafts, size = [], 0
    store.add(drafts)


if __name__ == "__main__":
    os.nice(10)
    with closing(Store(Path(sys.argv[2]))) as opened:
        build(pygit2.Repository(sys.argv[1]), opened, sys.stdin.read().split())
