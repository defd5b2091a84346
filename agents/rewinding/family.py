"""Which sessions were forked from which. A deleted one keeps its place."""

from collections.abc import Iterator

from agents.models import Session


def with_forks(session_id: str) -> list[str]:
    """It, and every session that holds a copy of some of its events."""
    found = newest = [session_id]
    while newest := list(Session.objects.filter(forked_from__in=newest).values_list("id", flat=True)):
        found = [*found, *newest]
    return found


def ancestry(session: Session) -> Iterator[tuple[Session, int]]:
    """It and then its origins, each with the number of first events that the two have in common."""
    shared = session.last_seq
    yield session, shared
    while session.forked_from:
        session, shared = session.forked_from, min(shared, session.forked_at)
        yield session, shared


def relatives_of(session: Session) -> list[str]:
    *_, (first, _) = ancestry(session)
    return [id for id in with_forks(first.id) if id != session.id]


def parted_at(one: Session, other: Session) -> int:
    """The `seq` of the last event that both have. It is 0 if they are unrelated."""
    theirs = {each.id: shared for each, shared in ancestry(other)}
    return next((min(shared, theirs[each.id]) for each, shared in ancestry(one) if each.id in theirs), 0)
