"""What a text was drawn from. Whoever sees the text, and whatever is made from it, must be allowed all of that."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import chain, groupby

from agents.knowledge import access as documents
from agents.sql import access as databases
from changes.git.mirror import Mirror
from changes.git.snapshot import readable_files
from tenants.models import Member
from tenants.paths import PathPolicy, Rule

# For each kind of thing with grants of its own: whether a member may read all of those with these ids.
_GRANTED: dict[str, Callable[[Member, Collection[str]], bool]] = {
    databases.GRANT: databases.may_read,
    documents.GRANT: documents.may_read_all,
}


@dataclass(frozen=True)
class Sandboxed:
    """A command ran, and so could read all that these rules allowed of this commit."""

    commit: str
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Sources:
    """Paths and sandboxes are of one repository. A grant is a kind and an id."""

    paths: tuple[str, ...] = ()
    sandboxes: tuple[Sandboxed, ...] = ()
    grants: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of_all(cls, many: Iterable["Sources"]) -> "Sources":
        columns = zip(*(vars(each).values() for each in many), strict=True)
        return cls(*(tuple(dict.fromkeys(chain(*column))) for column in columns))

    def within(self, policy: PathPolicy, mirror: Mirror) -> bool:
        """The code alone."""
        others = (each for each in self.sandboxes if PathPolicy(each.rules) != policy)  # the rest need no walk
        held = (readable_files(mirror.snapshot(each.commit), PathPolicy(each.rules)) for each in others)
        return all(policy.can_read(path) for paths in (self.paths, *held) for path in paths)


def holds_grants(member: Member, grants: Iterable[tuple[str, str]]) -> bool:
    kinds = groupby(sorted(grants), lambda grant: grant[0])
    return all(_GRANTED[kind](member, [id for _, id in each]) for kind, each in kinds)
