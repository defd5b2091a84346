"""Who sees a change's hunks, and their decisions on them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Q

from changes.drafts import Rewrite, files_of, hunks_of, in_batches, paths_of, save_drafts
from changes.git.mirror import Mirror
from changes.git.snapshot import Snapshot
from changes.hunks import ABSENT, Decision
from changes.models import Change, ChangedFile, Intent, StoredHunk
from changes.staging import lock_open_change
from tenants.access import Rights, find, rights_of
from tenants.models import Level, Member
from tenants.paths import spell
from tenants.problems import Conflict, Forbidden
from tenants.recording import record

_FOUND = [field.attname for field in StoredHunk._meta.concrete_fields if field.attname != "file_id"]


@dataclass(frozen=True)
class Found:
    """A hunk as it stood when it was looked up, with every path that its file shows."""

    file: ChangedFile
    paths: Collection[str]
    hunk: StoredHunk

    @property
    def path(self) -> str:
        return spell(self.file.staged_path)


def level_to_decide(change: Change, member: Member) -> Level:
    """Its author shapes their own change; anyone else must be able to commit it."""
    return Level.PROPOSE if change.author_id == member.id else Level.COMMIT


def access_change(member: Member, change_id: str, level: Level | None) -> tuple[Change, Rights]:
    """A `level` of None asks for whatever it takes to decide on this change."""
    change = find(Change.objects.select_related("repository"), change_id, "change")
    return change, rights_of(member, change.repository).require(level or level_to_decide(change, member))


def may_see(rights: Rights, file: ChangedFile, hunks: Iterable[StoredHunk]) -> bool:
    return all(map(rights.policy.can_read, paths_of(file, hunks)))


def visible(rights: Rights, files: Sequence[ChangedFile]) -> list[ChangedFile]:
    moves = hunks_of(files, ("kind", "place"), ~Q(kind="edit"))  # edits name no path
    return [file for file in files if may_see(rights, file, moves[file.pk])]


def moves_files(change: Change, ids: Collection[str]) -> bool:
    """Only a decision on such hunks needs the repository's other paths, and so its mirror."""
    moving = StoredHunk.objects.filter(public_id__in=ids, kind__in=("add", "delete", "rename"))
    return change.id in moving.values_list("file__change_id", flat=True)


def lock_undisturbed(change_id: str) -> Change:
    """For a write to `accepted`, which stands still while it is being pushed."""
    change = lock_open_change(change_id)
    if Intent.objects.filter(change=change).exists():
        raise Conflict("commit_in_progress", "This change is being committed. Wait, or commit it again.")
    return change


def find_hunks(change: Change, ids: Collection[str], rights: Rights) -> list[Found]:
    """All of them, in file order, or an error."""
    # Starting from the ids lets the database use their index, however many files the change has.
    named = StoredHunk.objects.filter(public_id__in=ids).values_list("file_id", "file__change_id")
    file_ids = {file_id for file_id, change_id in named if change_id == change.id}
    files = list(ChangedFile.objects.filter(pk__in=file_ids).order_by("id"))
    hunks = hunks_of(files, _FOUND)
    paths, wanted = {file.pk: paths_of(file, hunks[file.pk]) for file in files}, set(ids)
    if not all(rights.policy.can_read(path) for each in paths.values() for path in each):
        raise Forbidden("path_denied", "Some of these hunks are on paths that you may not read.")
    found = [Found(file, paths[file.pk], hunk) for file in files for hunk in hunks[file.pk] if hunk.public_id in wanted]
    if gone := sorted(wanted - {each.hunk.public_id for each in found}):
        raise Conflict("hunk_gone", "A later edit has replaced some of these hunks. Look again.", hunks=gone)
    return found


def decide(change: Change, ids: Collection[str], decision: Decision, comment: str, *, rights: Rights) -> list[Found]:
    """Applies one decision to all of the hunks or to none. The caller opens the transaction."""
    change = lock_undisturbed(change.id)
    ids = set(ids)
    decided = find_hunks(change, ids, rights)
    if decision == "accepted" and (marked := sorted({each.path for each in decided if each.hunk.conflict})):
        raise Conflict(
            "unresolved_conflict",
            f"Conflict markers cannot be accepted. Resolve them first, in: {', '.join(marked)}.",
            paths=marked,
        )

    files = list({each.file.pk: each.file for each in decided}.values())
    earlier = list(files_of(change)) if moves_files(change, ids) else []
    kept = comment if len(files) == 1 else ""  # whoever sees one of several files may not see the others
    for batch in in_batches(files):
        save_drafts(change, [Rewrite(file, draft.decide(ids, decision, kept)) for file, draft in batch])
    if earlier:
        _check_layout(change, earlier, rights)
    detail = {
        "change_id": change.id,
        "decision": decision,
        "comment": comment,
        "hunks": [{"id": each.hunk.public_id, "path": each.path} for each in decided],
    }
    record("change:decide", detail, actor=rights.member)
    return decided


def _check_layout(change: Change, earlier: Sequence[ChangedFile], rights: Rights) -> None:
    """A file can take a path only once the hunk that frees that path is decided the same way."""
    files = list(files_of(change))
    for side in ("accepted", "staged"):
        if clashes := new_clashes(change, earlier, files, side, rights):
            raise Conflict(
                "path_clash",
                "That would put two files at one path. Decide the hunk that deletes, moves or adds the "
                "other file with it.",
                paths=[spell(path) for path in sorted(clashes) if rights.policy.can_read(path)],
            )


def new_clashes(
    change: Change, earlier: Sequence[ChangedFile], files: Sequence[ChangedFile], side: str, rights: Rights
) -> set[str]:
    committed = Mirror(rights.repository).snapshot(change.base_commit)
    clashes = _clashes(committed, files, side)
    return clashes and clashes - _clashes(committed, earlier, side)


def _clashes(committed: Snapshot, files: Sequence[ChangedFile], side: str) -> set[str]:
    left, arrived = set[str](), []
    for file in files:
        path, entry = file.side(side)
        was = file.base_path if file.base_mode != ABSENT else None
        now = path if entry.mode != ABSENT else None
        if was != now:
            left.update([was] if was else [])
            arrived += [now] if now else []
    layout, clashes = committed.layout_near(arrived, without=left), set()
    for path in arrived:
        if layout.clash(path):
            clashes.add(path)
        layout.add(path)
    return clashes
