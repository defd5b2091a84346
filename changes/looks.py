"""What one reviewer has seen of a change, and what has happened to it since."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pygit2
from django.db import transaction
from pygit2.enums import DiffOption

from audit.redaction import clean_text
from changes import text
from changes.drafts import files_of, read_blobs
from changes.models import Change, Look, StoredHunk
from changes.review import visible
from tenants.access import Rights
from tenants.models import Member
from tenants.paths import spell


@dataclass(frozen=True)
class Since:
    path: str
    patches: list[str]  # none if only its name, its mode or binary content differs


def stamp_of(hunk_ids: Iterable[str]) -> str:
    """A file stays viewed while it has the same hunks, whatever is decided on them."""
    return hashlib.sha256(" ".join(sorted(hunk_ids)).encode()).hexdigest()[:12]


def look_of(change: Change, member: Member) -> Look:
    return Look.objects.filter(change=change, member=member).first() or Look(change=change, member=member)


def _locked_look(change: Change, member: Member) -> Look:
    return Look.objects.select_for_update().get_or_create(change=change, member=member)[0]


@transaction.atomic
def mark_viewed(change: Change, file_id: str, stamp: str | None, *, member: Member) -> Look:
    look = _locked_look(change, member)
    known = set(map(str, files_of(change).values_list("id", flat=True)))
    look.viewed = {id: mark for id, mark in {**look.viewed, file_id: stamp}.items() if mark and id in known}
    look.save(update_fields=["viewed"])
    return look


@transaction.atomic
def mark_seen(change: Change, revision: int, *, member: Member) -> Look:
    """`revision` is what the reviewer had on screen. A file written after it stays as they last saw it."""
    look = _locked_look(change, member)
    earlier, seen = json.loads(look.seen), {}
    grown = set(StoredHunk.objects.filter(file__change=change, arrived__gt=revision).values_list("file", flat=True))
    for file in files_of(change):
        # A decision that was on its way is no news, and must not make a file look as if it had never been seen.
        if file.revision <= revision or (str(file.id) not in earlier and file.id not in grown):
            seen[str(file.id)] = (file.base_path, file.base_oid, file.staged_path, file.staged_oid)
        elif str(file.id) in earlier:
            seen[str(file.id)] = earlier[str(file.id)]
    look.revision, look.seen = min(revision, change.revision), json.dumps(seen)
    look.save(update_fields=["revision", "seen"])
    return look


def since_last_look(change: Change, rights: Rights) -> Iterator[Since]:
    """From each staged file as it was then to how it is now."""
    seen = json.loads(look_of(change, rights.member).seen)
    files, steps = list(files_of(change)), list[tuple[str, str, str]]()
    open_ids = {file.id for file in visible(rights, files)}
    for file in files:
        base = (file.base_path, file.base_oid)
        _, _, path, oid = seen.pop(str(file.id), (*base, *base))
        differs = (path, oid) != (file.staged_path, file.staged_oid)
        if differs and file.id in open_ids and rights.policy.can_read(path):
            steps.append((file.staged_path, oid, file.staged_oid))
    for base_path, base_oid, path, oid in seen.values():  # these have left the change
        if (path, oid) != (base_path, base_oid) and all(map(rights.policy.can_read, (base_path, path))):
            steps.append((path, oid, base_oid))
    blobs = read_blobs(change.id, (oid for _, *oids in steps for oid in oids))
    return (Since(spell(path), _patches(blobs[old], blobs[new])) for path, old, new in steps)


def _patches(old: bytes, new: bytes) -> list[str]:
    patch = pygit2.Patch.create_from(old, new, flag=DiffOption.INDENT_HEURISTIC)
    return [
        clean_text(
            f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@\n"
            + "".join(
                line.origin + text.show(line.raw_content).removesuffix("\n") + "\n"
                for line in hunk.lines
                if line.origin in " +-"
            )
        )
        for hunk in patch.hunks
    ]
