"""Which session a place in a chat belongs to."""

from django.db.models import QuerySet

from agents.journal import writing
from agents.models import Run, Session
from agents.sessions import check_not_deleted
from agents.triggers import following
from agents.triggers.chat.interface import Place, Said
from agents.triggers.chat.models import ChatApp, ChatMessage, ChatThread
from agents.triggers.chat.waking import TELL_JOB
from tenants import caps
from tenants.models import Member
from tenants.queue import jobs


def place_of(said: Said) -> Place:
    return Place(said.channel, said.root, said.user if said.private else "")


def shown_at(place: Place) -> Place:
    """In a direct conversation the bot starts no thread, where its words would be folded away."""
    return place._replace(root="") if place.user else place


def _at(app: ChatApp, place: Place) -> QuerySet[ChatThread]:
    threads = ChatThread.objects.filter(app=app, channel=place.channel, session__deleted=False)
    return threads if place.user else threads.filter(root=place.root)


def session_at(app: ChatApp, said: Said, member: Member | None = None) -> Session | None:
    """In a direct conversation: the session that it is a reply to, or else the member's current one."""
    threads = _at(app, place_of(said)).select_related("session__repository")
    if not said.private:
        found = threads.filter(current=True).first()
        return found.session if found else None
    if said.root != said.id:
        posted = ChatMessage.objects.filter(app=app, channel=said.channel, external_id=said.root)
        if (about := posted.filter(session__deleted=False).first()) and about.session:
            return about.session
    own = threads.filter(session__member=member)
    found = own.filter(root=said.root).first() or own.filter(current=True).first()
    return found.session if found else None


def last_asked_in(app: ChatApp, said: Said) -> Session | None:
    """The session whose open approval or question stands right above a direct message."""
    if not said.private or said.root != said.id:
        return None
    last = ChatMessage.objects.filter(app=app, channel=said.channel).exclude(tried_at=None).order_by("tried_at").last()
    return last.session if last and last.awaits else None


def leave(app: ChatApp, place: Place) -> None:
    _at(app, place).filter(current=True).update(current=False)


def attach(app: ChatApp, place: Place, session_id: str) -> None:
    """From now on the session shows there, beginning with its latest run, and gets what is said there."""
    with writing(session_id) as journal:
        session = check_not_deleted(journal.session)
        following.follow(session, TELL_JOB)
        detail = {"chat_id": app.id, "channel": place.channel, "direct": bool(place.user)}
        journal.record("chat:attach", detail, actor=session.member)
        if place.user or place.root:
            leave(app, place)
        if not _at(app, place).filter(session=session).update(current=True):
            from_seq = Run.objects.filter(pk=session.last_run_id).values_list("first_seq", flat=True).first()
            ChatThread.objects.create(app=app, session=session, from_seq=from_seq or 0, **place._asdict())
            caps.CHAT_THREADS.check(ChatThread.objects.filter(session=session).count())
        jobs.poke(TELL_JOB, session.id)
