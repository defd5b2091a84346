"""What pushes have changed, as far as one member may read it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pygit2

from agents.tools.outside import untrusted
from audit.redaction import Redactor
from changes.git.mirror import NO_COMMIT, Mirror
from changes.git.snapshot import EXECUTABLE, REGULAR, Entry, to_name
from changes.secrets.masking import Masked
from changes.workspace import Workspace
from tenants.paths import PathPolicy, Rule, spell
from tenants.problems import Conflict

MOST_NAMED = 100
LARGEST_COMPARED = 200_000  # bytes
_Sides = tuple[Entry | None, Entry | None]


@dataclass(frozen=True)
class News:
    mirror: Mirror
    old: str | None  # if it can still be read
    new: str
    files: Mapping[str, _Sides]

    @property
    def named(self) -> list[str]:
        return list(self.files)[:MOST_NAMED]

    def tell(self, redactor: Redactor) -> str:
        """Commit messages are left out, since they may speak of hidden paths."""
        named = self.named
        more = f"\n… and {len(self.files) - len(named):,} more" if len(self.files) > len(named) else ""
        listing = untrusted("pushed paths", "\n".join(map(spell, named)) + more, redactor, 3000)
        if self.old is None:
            lead = f"The branch was forced to {self.new[:12]}, and its past is gone. Any of these may have changed:"
            return f"{lead}\n{listing}"
        since = "its beginning" if self.old == NO_COMMIT else self.old[:12]
        patches = untrusted("pushed changes", "".join(self._patch(path, redactor) for path in named), redactor)
        lead = f"The branch was pushed from {since} to {self.new[:12]}, which changed these of the watched files:"
        return f"{lead}\n{listing}\n{patches}"

    def _patch(self, path: str, redactor: Redactor) -> str:
        sides, name = self.files[path], spell(path)
        entries = [entry for entry in sides if entry]
        if any(e.mode not in (REGULAR, EXECUTABLE) or self.mirror.size(e.oid) > LARGEST_COMPARED for e in entries):
            return f"{name} is not compared here.\n"
        # Masked whole, since a hunk may hold too little of a key for it to be known as one.
        old, new = (Masked(self.mirror.read(entry.oid), redactor).data if entry else None for entry in sides)
        return pygit2.Patch.create_from(old, new, name, name).data.decode(errors="replace")


def news_between(
    mirror: Mirror, old: str, new: str, policy: PathPolicy, wanted: Iterable[Rule], own: Iterable[str]
) -> News:
    """Compares files and not history, so a forced push is like any other. `own` are commits that are no news."""
    try:
        before, known = Workspace(mirror, old, policy).files, True
    except Conflict:  # it was pushed away, so anything may have changed
        before, known = {}, False
    after, watched = Workspace(mirror, new, policy).files, PathPolicy(tuple(wanted))
    paths = [path for path in before.keys() | after.keys() if before.get(path) != after.get(path)]
    changed = {path: (before.get(path), after.get(path)) for path in sorted(filter(watched.can_read, paths))}
    steps = _steps_of(mirror, own) if changed else {}
    others = {path: sides for path, sides in changed.items() if not _leads(steps.get(path, set()), *sides)}
    return News(mirror, old if known else None, new, others)


def _steps_of(mirror: Mirror, commits: Iterable[str]) -> Mapping[str, set[_Sides]]:
    """By content, since a squash or a rebase gives a commit another id, and anyone can copy its trailers."""
    steps = defaultdict[str, set[_Sides]](set)
    for commit in (mirror.git[id].peel(pygit2.Commit) for id in commits if mirror.has(id)):
        tree, parents = commit.tree, commit.parents
        diff = parents[0].tree.diff_to_tree(tree) if parents else tree.diff_to_tree(swap=True)
        for delta in diff.deltas:
            old, new = (Entry(int(f.mode), str(f.id)) if f.mode else None for f in (delta.old_file, delta.new_file))
            steps[to_name(delta.new_file.raw_path)].add((old, new))
    return steps


def _leads(steps: set[_Sides], start: Entry | None, end: Entry | None) -> bool:
    reached = {start}
    while further := {new for old, new in steps if old in reached} - reached:
        reached |= further
    return end in reached
