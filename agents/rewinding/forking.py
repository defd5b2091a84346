"""Makes a new, idle session with the conversation and the staged files of one of a session's events."""

from django.db import connection

from agents.attachments import keeping as attachments
from agents.events import AgentStart
from agents.journal import writing
from agents.models import Event, Session
from agents.review.reasons import step_at
from agents.rewinding import past
from agents.rewinding.events import Forked
from agents.sessions import check_not_deleted
from changes import restoring, trail
from tenants import caps
from tenants.access import Rights

# Approvals that were given for a session, and its being shared, are not among them.
_INHERITED = (
    *("member_id", "repository_id", "profile_name", "instructions", "tools", "scripted"),
    *("endpoint_id", "route_id", "fallback_ids", "reasoning_effort", "context_window"),
)


def fork(session_id: str, seq: int | None, *, rights: Rights) -> Session:
    """A run may be going. It waits meanwhile, and so does a deletion."""
    with writing(session_id) as source:
        origin = check_not_deleted(source.session)
        course = past.course_to(origin, origin.last_seq if seq is None else seq)
        # A change can be taken over after the last event.
        moment = past.files_at(origin, origin.last_seq + 1 if seq is None else seq)
        prompts = Event.objects.filter(session=origin, type=AgentStart.type, seq__lte=course.end)
        session = Session(
            forked_from=origin,
            forked_at=course.end,
            last_seq=course.end,
            title=origin.title if prompts.exists() else "",  # it quotes the first
            mode=past.mode_on(origin, course),
            context_tokens=past.context_tokens(origin, course),
            **{name: getattr(origin, name) for name in _INHERITED},
        )
        change, restored = restoring.start_from(
            past.credited_to(session.id, moment, origin.id), session.id, rights=rights
        )
        session.change = change
        session.save()
        caps.SESSIONS.check(Session.objects.filter(member=origin.member_id, deleted=False, parent=None).count())
        _copy_events(origin, session)
        attachments.inherit(session.id)
        past.queue_notes(session, past.unread_notes(origin, course))
        with writing(session.id) as journal:
            journal.add(Forked(from_seq=course.end, origin_id=origin.id))
            trail.mark(change, step_at(journal))
            detail = {
                "origin_id": origin.id,
                "seq": course.end,
                "repo_id": origin.repository_id,
                "change_id": change.id,
                "branch": change.branch,
                "base_commit": change.base_commit or None,
                "mode": session.mode,
                "edits": restored.edits,
            }
            journal.record("session:fork", detail, actor=rights.member)
    return session


def _copy_events(origin: Session, session: Session) -> None:
    """Within the database, since a long session has megabytes of them. With them comes all that they had read."""
    table, fields = Event._meta.db_table, Event._meta.concrete_fields
    columns = ", ".join(f'"{field.column}"' for field in fields if field.name not in ("id", "session"))
    with connection.cursor() as cursor:
        cursor.execute(
            f'INSERT INTO "{table}" ("session_id", {columns}) '
            f'SELECT %s, {columns} FROM "{table}" WHERE "session_id" = %s AND "seq" <= %s ORDER BY "seq"',
            [session.id, origin.id, session.forked_at],
        )
