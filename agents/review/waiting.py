"""The changes that wait for a member's review."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from agents.access import refusal_to_show
from agents.models import Session
from changes.drafts import files_of
from changes.models import StoredHunk
from changes.review import may_see
from tenants.access import Rights, level_of, rights_of, usable_repositories
from tenants.models import Level, Member
from tenants.paths import spell

MOST_NAMED = 3


@dataclass(frozen=True)
class Waiting:
    change_id: str
    session_id: str | None  # if the member may open it
    title: str
    repo_name: str
    branch: str
    author_name: str
    mine: bool
    running: bool
    paths: list[str]
    files: int
    pending: int
    accepted: int
    added: int
    removed: int
    updated_at: datetime


def candidates(member: Member) -> QuerySet[Session]:
    """Someone's draft is their own business while it runs, unless they share it."""
    undone = StoredHunk.objects.filter(file__change=OuterRef("change")).exclude(decision="rejected")
    sessions = Session.objects.filter(Exists(undone), archived=False, deleted=False, parent=None)
    sessions = sessions.filter(Q(busy=False) | Q(shared=True) & ~Q(member=member))
    return sessions.filter(repository__in=usable_repositories(member)).select_related("repository", "change", "member")


def waiting_among(sessions: Iterable[Session], member: Member) -> Iterator[Waiting]:
    known: dict[str, Rights] = {}
    for session in sessions:
        if session.repository_id not in known:
            known[session.repository_id] = rights_of(member, session.repository)
        rights = known[session.repository_id]
        if _waits_for(rights, session) and (waiting := _describe(session, rights)).files:
            yield waiting


def _waits_for(rights: Rights, session: Session) -> bool:
    """One's own changes do. Another's does if they ask for review, or if they cannot finish it alone."""
    if session.member_id == rights.member.id:
        return rights.reaches(Level.PROPOSE)
    return rights.reaches(Level.COMMIT) and (
        session.shared
        or session.member.kind == Member.Kind.BOT
        or session.repository.require_second_person
        or level_of(session.member, session.repository) not in (Level.COMMIT, Level.ADMIN)
    )


def _describe(session: Session, rights: Rights) -> Waiting:
    rows = files_of(session.change).prefetch_related(Prefetch("hunks", StoredHunk.objects.defer("lines", "patch")))
    files = [file for file in rows if not file.is_unchanged and may_see(rights, file)]
    hunks = [hunk for file in files for hunk in file.hunks.all() if hunk.decision != "rejected"]
    decisions, mine = Counter(hunk.decision for hunk in hunks), session.member_id == rights.member.id
    # A title quotes the prompt. An admin's way into an unshared session is recorded, so it is not taken here.
    open_to_them = mine or (session.shared and refusal_to_show(rights.member, session) is None)
    return Waiting(
        change_id=session.change_id,
        session_id=session.id if open_to_them else None,
        title=session.title if open_to_them else "",
        repo_name=session.repository.name,
        branch=session.change.branch,
        author_name=session.member.username,
        mine=mine,
        running=session.busy,
        paths=sorted(spell(file.staged_path) for file in files)[:MOST_NAMED],
        files=len(files),
        pending=decisions["pending"],
        accepted=decisions["accepted"],
        added=sum(hunk.added for hunk in hunks),
        removed=sum(hunk.removed for hunk in hunks),
        updated_at=session.updated_at,
    )
