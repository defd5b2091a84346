"""Who may watch a session, and who may speak in it."""

from agents.models import Session
from agents.review.sharing import stays_within
from tenants.access import Rights, level_of, may, not_found, rights_of
from tenants.models import Level, Member
from tenants.prepared import Prepared
from tenants.problems import Conflict, Forbidden
from tenants.recording import record

_session = Prepared(lambda id: Session.objects.select_related("repository").filter(pk=id, deleted=False))


def _find(session_id: str) -> Session:
    if (session := _session.first(session_id)) is None:
        raise not_found("session")
    return session


def access_session(member: Member, session_id: str) -> Session:
    """Clears the member for the session's events up to its `last_seq`, and no further."""
    session = _find(session_id)
    if refusal := refusal_to_show(member, session):
        raise refusal
    return session


def is_guest(member: Member, session: Session) -> bool:
    return session.member_id != member.id and not may(member, "audit")


def refusal_to_show(member: Member, session: Session, known: Rights | None = None) -> Forbidden | None:
    """It opens to its own member, to owners, admins and auditors and, once shared, to guests with the rights."""
    if may(member, "audit"):
        return None
    if session.member_id == member.id and (known.level if known else level_of(member, session.repository)):
        return None
    rights = known or rights_of(member, session.repository)
    try:
        rights.require(Level.READ)
    except Forbidden as refusal:
        return refusal
    parent = _session.first(session.parent_id) if session.parent_id else None
    if not (parent or session).shared:
        cause = "This session is another member's, and they have not shared it."
        return Forbidden("not_your_session", cause, change_id=session.change_id)
    if not all(stays_within(each, rights) for each in (parent, session) if each):
        cause = "This session has read files that you may not read, so you can see only its hunks on your paths."
        return Forbidden("session_reads_more", cause, change_id=session.change_id)
    return None


def open_transcript(member: Member, session_id: str) -> Session:
    """Opening someone else's is itself recorded."""
    session = access_session(member, session_id)
    if session.member_id != member.id:
        record("session:open", {"session_ids": [session.id]}, actor=member)
    return session


def speak_in(member: Member, session_id: str) -> Session:
    session = _find(session_id)
    _own(member, session).require(Level.PROPOSE)
    if session.parent_id:
        raise Conflict("subagent_session", "This is a subagent's session. Speak in the one that sent it.")
    return session


def halt_in(member: Member, session_id: str) -> Session:
    """Stopping does no harm, so it takes no grant, and an admin may stop anyone's run."""
    session = _find(session_id)
    if session.member_id != member.id and not may(member, "administer"):
        raise _not_yours()
    return session


def _own(member: Member, session: Session) -> Rights:
    if session.member_id != member.id:
        raise _not_yours()
    return rights_of(member, session.repository)


def _not_yours() -> Forbidden:
    return Forbidden("not_your_session", "This session is another member's. Start one of your own.")
