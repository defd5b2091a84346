"""The changes that wait for a member's review."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from agents.access import refusal_to_show
from agents.models import Session
from changes.drafts import hunks_of
from changes.models import ChangedFile, StoredHunk
from changes.review import may_see
from tenants.access import Rights, usable_repositories
from tenants.access_in_bulk import Levels, levels_of, rights_on
from tenants.models import Level, Member
from tenants.paths import spell

MOST_NAMED = 3
_COUNTED = ("kind", "place", "decision", "added", "removed")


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


def waiting_among(sessions: Sequence[Session], member: Member) -> Iterator[Waiting]:
    rights = rights_on(member, (session.repository for session in sessions))
    levels = levels_of([(session.member, session.repository_id) for session in sessions])
    sessions = [each for each in sessions if _waits_for(rights[each.repository_id], each, levels)]
    files = ChangedFile.objects.filter(change__in=[session.change_id for session in sessions])
    hunks, changed = hunks_of(files, _COUNTED), defaultdict[str, list[ChangedFile]](list)
    for file in files:
        if not file.is_unchanged:
            changed[file.change_id].append(file)
    for session in sessions:
        own = rights[session.repository_id]
        if shown := [file for file in changed[session.change_id] if may_see(own, file, hunks[file.pk])]:
            yield _describe(session, own, shown, [hunk for file in shown for hunk in hunks[file.pk]])


def _waits_for(rights: Rights, session: Session, levels: Levels) -> bool:
    """One's own changes do. Another's does if they ask for review, or if they cannot finish it alone."""
    if session.member_id == rights.member.id:
        return rights.reaches(Level.PROPOSE)
    return rights.reaches(Level.COMMIT) and (
        session.shared
        or session.member.kind == Member.Kind.BOT
        or session.repository.require_second_person
        or levels[session.member, session.repository_id] not in (Level.COMMIT, Level.ADMIN)
    )


def _describe(session: Session, rights: Rights, files: Sequence[ChangedFile], hunks: Sequence[StoredHunk]) -> Waiting:
    hunks = [hunk for hunk in hunks if hunk.decision != "rejected"]
    decisions, mine = Counter(hunk.decision for hunk in hunks), session.member_id == rights.member.id
    # A title quotes the prompt. An admin's way into an unshared session is recorded, so it is not taken here.
    open_to_them = mine or (session.shared and refusal_to_show(rights.member, session, rights) is None)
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
