"""Which records belong to a session, and so which legal holds stand in the way of removing either."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from agents.models import Run, Session
from agents.rewinding.family import with_forks
from audit.erasing import erasable
from audit.models import Record
from changes.models import Change
from tenants.holds import check_not_held
from tenants.models import Hold
from tenants.scoping import own_tenant


def of_sessions(sessions: QuerySet[Session]) -> list[Q]:
    """The three ways in which a record belongs to one. Each has its index, which their union might not use."""
    ids = sessions.values("id")
    return [
        Q(run_id__in=Run.objects.filter(session__in=ids).values("id")),
        Q(subject__in=Change.objects.filter(session_id__in=ids).values("id")),
        Q(subject__in=ids),
    ]


def _sessions_of(records: QuerySet[Record]) -> QuerySet[Session]:
    runs, subjects = Run.objects.filter(pk__in=records.values("run_id")), records.values("subject")
    changes = Change.objects.filter(pk__in=subjects)
    return Session.objects.filter(
        Q(pk__in=runs.values("session")) | Q(pk__in=changes.values("session_id")) | Q(pk__in=subjects)
    )


def held_sessions() -> QuerySet[Session]:
    people = Hold.objects.exclude(member=None).values("member")
    named = Hold.objects.values("session_id")
    return Session.objects.filter(Q(member__in=people) | Q(pk__in=named) | Q(parent__in=named))


def with_subagents(ids: Collection[str]) -> QuerySet[Session]:
    return Session.objects.filter(Q(pk__in=ids) | Q(parent__in=ids))


def check_free(records: QuerySet[Record]) -> None:
    """Raises if a hold covers anyone who wrote one of them, or a session that one belongs to."""
    if Hold.objects.exists():
        sessions = _sessions_of(records)
        check_not_held(records.values("actor"), ())
        check_not_held(sessions.values("member"), sessions.values("id"))
        check_not_held((), sessions.exclude(parent=None).values("parent"))


def check_session_free(session_id: str) -> None:
    """It may hold the work of other members, and of a session whose change it took over. Its forks rest on it.

    A subagent's is as free as its parent.
    """
    session_id = Session.objects.filter(pk=session_id).values_list("parent", flat=True).first() or session_id
    session = with_subagents([session_id])
    check_not_held(session.values("member"), with_subagents(with_forks(session_id)).values("id"))
    for way in of_sessions(session):
        check_free(erasable(own_tenant()).filter(way))
