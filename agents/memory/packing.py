"""A memory's sources, in little room. They grow, since one inherits those of the memories that its session recalled."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pydantic import TypeAdapter

from agents.sources import Sandboxed, Sources
from tenants.paths import Rule

Commits = list[tuple[tuple[Rule, ...], list[str]]]  # that commands ran on, under each set of rules
_PACKED = TypeAdapter(tuple[Sources, Commits])


def pack(sources: Sources) -> bytes:
    commits = defaultdict[tuple[Rule, ...], list[str]](list)
    for sandbox in sources.sandboxes:
        commits[sandbox.rules].append(sandbox.commit)
    return zlib.compress(json.dumps([replace(sources, sandboxes=()), [*commits.items()]], default=vars).encode())


def open_packed(packed: bytes) -> tuple[Sources, Commits]:
    return _PACKED.validate_python(json.loads(zlib.decompress(packed))) if packed else (Sources(), [])


def unpack_together(several: Iterable[bytes]) -> Sources:
    opened = [open_packed(packed) for packed in several]
    return Sources(
        tuple(sorted({path for sources, _ in opened for path in sources.paths})),
        tuple({Sandboxed(id, rules) for _, commits in opened for rules, ids in commits for id in ids}),
        tuple(sorted({grant for sources, _ in opened for grant in sources.grants})),
    )
