"""Who may see a memory: it must be meant for them, and they must be allowed all that it was drawn from."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial

from django.db.models import Q, QuerySet

from agents.memory.models import Memory
from agents.memory.packing import open_packed
from agents.sources import Sandboxed, Sources, holds_grants
from changes.git.mirror import Mirror
from tenants.access import Rights, find, rights_of, usable_repositories
from tenants.access_in_bulk import rights_on
from tenants.models import Level, Member, Repository
from tenants.paths import PathPolicy
from tenants.prepared import Prepared
from tenants.problems import Forbidden, Problem

Status = Memory.Status


@lru_cache(maxsize=8192)
def _held_within(repository: Repository, sandbox: Sandboxed, policy: PathPolicy) -> bool:
    """It takes a walk over the whole commit, and the answer never changes."""
    return Sources(sandboxes=(sandbox,)).within(policy, Mirror(repository))


class Reader:
    """One member, for one request or call. Memories share most of their sources, so each is judged once."""

    def __init__(self, member: Member, known: Rights | None = None) -> None:
        self.member = member
        self._rights = {known.repository.id: known} if known else {}
        self._readable: dict[str, set[str]] = {}
        self._holds = cache(partial(holds_grants, member))

    def prepare_for(self, memories: Iterable[Memory]) -> None:
        """Reads the rights on all of their repositories at once."""
        unknown = {memory.repository_id for memory in memories} - {None, *self._rights}
        self._rights |= rights_on(self.member, Repository.objects.filter(pk__in=unknown))

    def owns(self, memory: Memory) -> bool:
        return memory.member_id == self.member.id

    def administers(self, memory: Memory) -> bool:
        return bool((rights := self._rights_on(memory)) and rights.reaches(Level.ADMIN))

    def may_read(self, memory: Memory) -> bool:
        meant = memory.status == Status.PUBLISHED or (memory.status == Status.OFFERED and self.administers(memory))
        if (rights := self._rights_on(memory)) is None:
            return self.owns(memory)
        return (meant or self.owns(memory)) and rights.reaches(Level.READ) and self._allowed(memory, rights)

    def _rights_on(self, memory: Memory) -> Rights | None:
        if (id := memory.repository_id) is None:
            return None
        if id not in self._rights:
            self._rights[id] = rights_of(self.member, find(Repository.objects.all(), id, "repository"))
        return self._rights[id]

    def _allowed(self, memory: Memory, rights: Rights) -> bool:
        sources, commits = open_packed(memory.sources)
        readable = self._readable.setdefault(rights.repository.id, set())
        if not all(map(rights.policy.can_read, set(sources.paths) - readable)):
            return False
        readable.update(sources.paths)
        others = (Sandboxed(id, rules) for rules, ids in commits if PathPolicy(rules) != rights.policy for id in ids)
        try:
            held = all(_held_within(rights.repository, each, rights.policy) for each in others)
        except Problem:  # the commit cannot be had, so what the command read is not known
            return False
        return held and self._holds(sources.grants)


def candidates_for(member: Member) -> QuerySet[Memory]:
    """A Reader must still be asked about each."""
    others = Q(status__in=(Status.OFFERED, Status.PUBLISHED), repository__in=usable_repositories(member).values("id"))
    return Memory.objects.filter(Q(member=member) | others).select_related("member")


@Prepared
def _meant_for(member_id: str, repository_id: str) -> QuerySet[Memory]:
    own = Q(member=member_id) & (Q(repository=repository_id) | Q(repository=None))
    rows = Memory.objects.filter(own | Q(repository=repository_id, status=Status.PUBLISHED))
    return rows.exclude(status=Status.PROPOSED).order_by("-updated_at")


def recallable(rights: Rights) -> Iterator[Memory]:
    """Newest first."""
    return filter(Reader(rights.member, rights).may_read, _meant_for(rights.member.id, rights.repository.id))


def access_memory(reader: Reader, id: str, *, locked: bool = False) -> Memory:
    """A member always reaches their own, if only to delete one whose text is withheld."""
    memory = find(Memory.objects.select_for_update() if locked else Memory.objects.all(), id, "memory")
    if not (reader.owns(memory) or reader.may_read(memory)):
        raise Forbidden("not_your_memory", "This memory is private, or draws on something that you may not read.")
    return memory
