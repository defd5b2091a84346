"""Opens, updates and deletes sessions. Each has a change of its own."""

from typing import Any

from django.db import transaction

from agents.endpoints.models import Endpoint
from agents.journal import writing
from agents.models import LONGEST_TITLE, Event, InboxItem, Session
from agents.policy.models import Approval
from changes.git.mirror import check_branch_name
from changes.models import Blob, Change, ChangedFile, Intent
from changes.repositories import open_mirror
from changes.staging import lock_open_change
from tenants import caps
from tenants.access import Rights, find, not_found
from tenants.models import Member
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.scoping import new_id


def create_session(
    rights: Rights, branch: str, endpoint: Endpoint | None, mode: str, take_over: str | None = None
) -> Session:
    """`take_over` names an open change of the same member, which moves to the new session."""
    member, repository = rights.member, rights.repository
    session = Session(id=new_id(), member=member, repository=repository, endpoint=endpoint, mode=mode)
    session.scripted = bool(endpoint and endpoint.scripted)
    change = Change(repository=repository, author=member, session_id=session.id)
    if not take_over:
        change.branch, change.base_commit = _starting_point(rights, branch)
    with transaction.atomic():
        session.change = _take_over(take_over, change) if take_over else change
        session.change.save()
        session.save()
        # Before the record, or a long count would hold up the tenant's runs. A race can add a few more.
        caps.SESSIONS.check(Session.objects.filter(member=member, deleted=False).count())
        detail = {
            "session_id": session.id,
            "repo_id": repository.id,
            "change_id": session.change.id,
            "branch": session.change.branch,
            "base_commit": session.change.base_commit or None,
            "mode": mode,
        }
        record("session:create", detail, actor=member)
    return session


def _starting_point(rights: Rights, branch: str) -> tuple[str, str]:
    mirror, default = open_mirror(rights.repository), rights.repository.default_branch
    if not mirror.origin.address.is_local:  # a session starts from the tip, however fresh the mirror is
        mirror.fetch()
    branch = check_branch_name(branch or default)
    tip = mirror.tip(branch)
    if not tip and (branches := list(mirror.branches())):
        raise Invalid(
            "branch_not_found",
            f"There is no branch {branch}. The default branch is {default}; choose one of: {', '.join(branches[:20])}.",
        )
    return branch, tip


def _take_over(change_id: str, fresh: Change) -> Change:
    """Swaps `fresh` in at the change's old session, and returns the change."""
    mine = Change.objects.filter(repository=fresh.repository_id, author=fresh.author_id)
    with writing(find(mine, change_id, "change of yours on this repository").session_id) as journal:
        check_not_deleted(journal.session)
        change = lock_open_change(change_id)
        if journal.session.busy or journal.session.change_id != change_id:
            raise Conflict("run_active", "That change's session is still running. Stop it first.")
        change.session_id, fresh.session_id = fresh.session_id, change.session_id
        fresh.branch, fresh.base_commit = change.branch, change.base_commit
        fresh.save()
        journal.session.change = fresh
    return change


def check_not_deleted(session: Session) -> Session:
    """For whoever holds the lock: the session may have been deleted since they were let in."""
    if session.deleted:
        raise not_found("session")
    return session


def update_session(session_id: str, settings: dict[str, Any], endpoint: Endpoint | None, *, actor: Member) -> None:
    """`settings` may hold `title`, `shared` and `archived`. Only what differs is recorded."""
    with writing(session_id) as journal:
        session = check_not_deleted(journal.session)
        changed = {name: value for name, value in settings.items() if value != getattr(session, name)}
        for name, value in changed.items():
            setattr(session, name, value)
        if "title" in changed:
            session.title = journal.redactor.text(session.title)[:LONGEST_TITLE]
        if endpoint and endpoint.id != session.endpoint_id:
            if session.busy:
                raise Conflict("run_active", "The model can be changed between runs. Stop this one first.")
            session.endpoint, changed["model_id"] = endpoint, endpoint.id
            session.scripted |= endpoint.scripted
        if changed:
            journal.record("session:update", changed, actor=actor)


def delete_session(session_id: str, *, actor: Member) -> None:
    """Erases the conversation and what is staged. The audit, the bill and the committed changes stay."""
    with writing(session_id) as journal:
        session = check_not_deleted(journal.session)
        if session.busy:
            raise Conflict("run_active", "This session is running. Stop it, then delete it.")
        change = lock_open_change(session.change_id)
        if Intent.objects.filter(change=change).exists():
            raise Conflict("commit_in_progress", "This session's change is being committed. Wait, then delete it.")
        Event.objects.filter(session=session).delete()
        InboxItem.objects.filter(session=session).delete()
        Approval.objects.filter(session=session).delete()
        ChangedFile.objects.filter(change=change).delete()
        Blob.objects.filter(change=change).delete()
        session.deleted, session.shared, session.title = True, False, ""
        journal.record("session:delete", {"change_id": change.id, "events": session.last_seq}, actor=actor)
