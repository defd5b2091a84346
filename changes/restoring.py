"""Stages an earlier moment's files again: in a new change, or on top of what a change has accepted since.

Files that the member may not read are left as they are. The caller opens the transaction.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, TypeVar

from changes.drafts import Rewrite, files_of, hunks_of, load_drafts, read_blobs, save_drafts
from changes.edits import Edit
from changes.git.building import merge, merge_lines, version_at
from changes.git.mirror import Mirror
from changes.git.snapshot import SUBMODULE, Entry
from changes.hunks import ABSENT, Draft, Version
from changes.models import Change, ChangedFile
from changes.review import may_see, new_clashes
from changes.staging import describe_edit
from changes.trail import FileState, Moment
from changes.updating import have_lines, onto
from tenants import caps
from tenants.access import Rights
from tenants.paths import spell
from tenants.problems import Conflict

_File = TypeVar("_File")
_Key = tuple[str, bool]


@dataclass
class Restored:
    edits: list[dict[str, Any]] = field(default_factory=list)  # as a `change:stage` record names them
    differing: list[str] = field(default_factory=list)  # files that are not as they were, for what has stayed


class _Restorer:
    def __init__(self, change: Change, moment: Moment, states: Sequence[FileState]) -> None:
        self.change, self.restored = change, Restored()
        oids = [entry.oid for state in states for _, entry in (state.base, state.staged)]
        self._blobs = read_blobs(moment.change_id, oids)
        self._rewrites: list[Rewrite] = []
        self.taken: defaultdict[str, set[str]] = defaultdict(set)  # hunks' ids, by base path

    def version(self, side: tuple[str, Entry]) -> Version:
        path, entry = side
        return Version(path, entry.mode, self._blobs[entry.oid])

    def stage(self, file: ChangedFile | None, draft: Draft, wanted: Version, state: FileState | None) -> None:
        if wanted == draft.staged or wanted.mode == draft.staged.mode == ABSENT:
            return
        taken, steps = self.taken[draft.base.path], state.steps if state else {}
        staged = draft.stage(wanted, taken - {hunk.id for hunk in draft.hunks})
        taken.update(hunk.id for hunk in staged.hunks)
        latest = next(reversed(list(steps.values())), "")
        self._rewrites.append(Rewrite(file or ChangedFile(change_id=self.change.id), staged, latest, steps))
        self.restored.edits.append(describe_edit(Edit(draft.staged, wanted)))

    def save(self) -> Restored:
        save_drafts(self.change, self._rewrites)
        return self.restored


def _readable(state: FileState, rights: Rights) -> bool:
    return all(map(rights.policy.can_read, state.paths))


def start_from(moment: Moment, session_id: str, *, rights: Rights) -> tuple[Change, Restored]:
    """A new change of the member's, in which everything is pending. The caller marks its trail."""
    change = Change.objects.create(
        repository=rights.repository,
        author=rights.member,
        session_id=session_id,
        branch=moment.branch,
        base_commit=moment.base_commit,
    )
    states = [state for state in moment.files if _readable(state, rights)]
    restorer = _Restorer(change, moment, states)
    for state in states:
        restorer.stage(None, Draft(restorer.version(state.base)), restorer.version(state.staged), state)
    return change, restorer.save()


def return_to(change: Change, moment: Moment, mirror: Mirror, *, rights: Rights) -> Restored:
    """The caller holds the change's lock. Its base and its accepted hunks stay."""
    files = list(files_of(change))
    hunks = hunks_of(files)
    pairs = [
        (key, file, state)
        for key, file, state in paired(files, moment.files)
        if not _is_in_place(file, state)
        and (file is None or may_see(rights, file, hunks[file.pk]))
        and (state is None or _readable(state, rights))
    ]
    restorer = _Restorer(change, moment, [state for _, _, state in pairs if state])
    drafts = iter(load_drafts([file for _, file, _ in pairs if file], hunks))
    for each in files:
        restorer.taken[each.base_path].update(hunk.public_id for hunk in hunks[each.pk])
    earlier = list(map(copy, files))

    for (path, follows_another), file, state in pairs:
        draft = next(drafts) if file else None
        if state is None:
            assert draft
            then, wanted = draft.base, draft.accepted
        else:
            base, then = restorer.version(state.base), restorer.version(state.staged)
            if draft is None or (file and file.is_unchanged):  # so the commit alone says what is there now
                moved = change.base_commit != moment.base_commit and not follows_another
                there = version_at(mirror, change.base_commit, path) if moved else base
                there = Version(path) if there.mode == SUBMODULE else there
                draft = draft if draft and draft.base == there else Draft(there)
            carried = then if base == draft.base else onto(Draft(base).stage(then), draft.base)[0].staged
            wanted = _under_accepted(draft, carried, state)
        restorer.stage(file, draft, wanted, state)
        if wanted != then:
            restorer.restored.differing.append(spell(wanted.path))

    restored = restorer.save()
    if restored.edits:
        _check_result(change, earlier, rights)
    return restored


def paired(
    files: Sequence[ChangedFile], states: Sequence[FileState]
) -> Iterator[tuple[_Key, ChangedFile | None, FileState | None]]:
    """By base path, since a file's row goes with its last hunk, and a fork's rows are not its origin's."""
    now, then = _by_base(files, lambda file: file.side("base")), _by_base(states, lambda state: state.base)
    for key in {**now, **then}:
        for file, state in zip_longest(now[key], then[key]):
            yield key, file, state


def _by_base(files: Sequence[_File], base_of: Callable[[_File], tuple[str, Entry]]) -> defaultdict[_Key, list[_File]]:
    """A new file at a path that another has left is kept apart from that one."""
    committed = {path for path, entry in map(base_of, files) if entry.mode != ABSENT}
    found = defaultdict[_Key, list[_File]](list)
    for file in files:
        path, entry = base_of(file)
        found[path, entry.mode == ABSENT and path in committed].append(file)
    return found


def _is_in_place(file: ChangedFile | None, state: FileState | None) -> bool:
    if file is None or state is None:
        return file is not None and file.is_unchanged
    return file.side("base") == file.side("accepted") == state.base and file.side("staged") == state.staged


def _under_accepted(draft: Draft, wanted: Version, state: FileState) -> Version:
    """Merges in the accepted hunks that the file did not have then. Where they overlap, the accepted lines win."""
    accepted = draft.accepted
    shared = Draft(draft.base, tuple(hunk for hunk in draft.having("accepted") if hunk.id in state.steps)).accepted
    if (merged := merge(shared, wanted, accepted)) is None:
        if not have_lines(shared, wanted, accepted):
            return accepted
        data = merge_lines(shared.data, wanted.data, accepted.data, overlaps="theirs") or b""
        merged = Version(wanted.path, accepted.mode if wanted.mode == shared.mode else wanted.mode, data)
    return merged if accepted.path == shared.path else replace(merged, path=accepted.path)


def _check_result(change: Change, earlier: Sequence[ChangedFile], rights: Rights) -> None:
    files = list(files_of(change))
    caps.STAGED_FILES.check(len(files))
    if clashes := new_clashes(change, earlier, files, "staged", rights):
        paths = [spell(path) for path in sorted(clashes) if rights.policy.can_read(path)]
        raise Conflict(
            "path_clash",
            f"Going back would put two files at {', '.join(paths) or 'one path'}, since another has moved there and "
            "stays. Undo that file's acceptance, or fork from that step instead.",
            paths=paths,
        )
