"""Opens, updates and deletes sessions. Each has a change of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from agents.attachments import keeping as attachments
from agents.delegating.models import Subagent
from agents.erasing.holding import check_session_free
from agents.events import ModelSwitch
from agents.journal import Journal, writing
from agents.models import LONGEST_TITLE, Event, InboxItem, Run, Session
from agents.policy.models import Approval
from agents.profiles.models import Profile
from agents.routing.choosing import choose, default_for
from changes import trail
from changes.git.mirror import check_branch_name
from changes.models import Blob, Change, ChangedFile, Intent
from changes.repositories import open_mirror
from changes.staging import lock_open_change
from tenants import caps
from tenants.access import Rights, find, not_found
from tenants.models import Member, Repository
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.scoping import new_id


@dataclass(frozen=True)
class Opening:
    """A session and its change, not yet saved."""

    session: Session
    change: Change
    take_over: str | None


def columns_for(repository: Repository, profile: Profile | None, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The mode and the models that `fields` names, or else the profile's."""
    profile = profile or Profile(mode=Session.Mode.BUILD)
    if not (fields.get("model_id") or fields.get("route_id")):
        fields = {**fields, "model_id": profile.endpoint_id, "route_id": profile.route_id}
    own = {"profile_name": profile.name, "instructions": profile.instructions, "tools": profile.tools}
    return {**choose(repository, fields), **own, "mode": fields.get("mode", profile.mode)}


def plan_opening(rights: Rights, branch: str, columns: Mapping[str, Any], take_over: str | None = None) -> Opening:
    """It may fetch. `take_over` names an open change of the member's, which is to move here."""
    member, repository = rights.member, rights.repository
    session = Session(id=new_id(), member=member, repository=repository, **columns)
    if not (session.endpoint or session.route):
        session.endpoint = default_for(repository)
    session.scripted = bool(session.endpoint and session.endpoint.scripted)
    change = Change(repository=repository, author=member, session_id=session.id)
    if not take_over:
        change.branch, change.base_commit = _starting_point(rights, branch)
    return Opening(session, change, take_over)


def create_session(opening: Opening) -> Session:
    session, change, take_over, member = opening.session, opening.change, opening.take_over, opening.session.member
    with transaction.atomic():
        session.change = _take_over(take_over, change) if take_over else change
        session.change.save()
        session.save()
        trail.mark(session.change, f"{session.id}:0")
        # Before the record, or a long count would hold up the tenant's runs. A race can add a few more.
        caps.SESSIONS.check(Session.objects.filter(member=member, deleted=False, parent=None).count())
        detail = {
            "session_id": session.id,
            "repo_id": session.repository_id,
            "change_id": session.change.id,
            "branch": session.change.branch,
            "base_commit": session.change.base_commit or None,
            "mode": session.mode,
            "profile": session.profile_name or None,
            **_models_of(session),
            **({"trigger": session.trigger} if session.trigger else {}),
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
        if journal.session.busy or journal.session.parent_id or journal.session.change_id != change_id:
            raise Conflict("run_active", "That change's session is still running. Stop it first.")
        change.session_id, fresh.session_id = fresh.session_id, change.session_id
        fresh.branch, fresh.base_commit = change.branch, change.base_commit
        fresh.save()
        trail.mark(fresh, f"{journal.session.id}:{journal.session.last_seq + 1}")
        journal.session.change = fresh
    return change


def check_not_deleted(session: Session) -> Session:
    """For whoever holds the lock: the session may have been deleted since they were let in."""
    if session.deleted:
        raise not_found("session")
    return session


def update_session(session_id: str, settings: dict[str, Any], models: dict[str, Any], *, actor: Member) -> None:
    """`settings` may hold `title`, `shared`, `archived` and `mode`. A run takes `models` from its next call."""
    with writing(session_id) as journal:
        session = check_not_deleted(journal.session)
        changed = {name: value for name, value in settings.items() if value != getattr(session, name)}
        if "mode" in changed and session.busy:
            raise Conflict("run_active", "The mode cannot change while the session runs. Stop it first.")
        for name, value in changed.items():
            setattr(session, name, value)
        if "title" in changed:
            session.title = journal.redactor.text(session.title)[:LONGEST_TITLE]
        if changed := changed | _set_models(journal, models):
            journal.record("session:update", changed, actor=actor)


def _set_models(journal: Journal, models: dict[str, Any]) -> dict[str, Any]:
    """Returns what differs."""
    session = journal.session
    before, left = _models_of(session), session.route or session.endpoint
    for name, value in models.items():
        setattr(session, name, value)
    session.scripted |= bool(session.endpoint and session.endpoint.scripted)
    if (chosen := session.route or session.endpoint) and chosen != left:
        session.context_window = session.endpoint.context_window if session.endpoint else session.context_window
        if left and session.has_conversation:
            journal.add(ModelSwitch(old_model_name=left.name, model_name=chosen.name, cause="chosen", error=None))
    return {name: value for name, value in _models_of(session).items() if value != before[name]}


def _models_of(session: Session) -> dict[str, Any]:
    return {
        "model_id": session.endpoint_id,
        "route_id": session.route_id,
        "fallback_model_ids": session.fallback_ids,
        "reasoning_effort": session.reasoning_effort or None,
    }


def delete_session(session_id: str, *, actor: Member) -> None:
    """Removes the conversation and what is staged. The audit, the bill and the committed changes stay."""
    with writing(session_id) as journal:
        session = check_not_deleted(journal.session)
        change = lock_open_change(session.change_id)
        for each in (session, *Session.objects.select_for_update(no_key=True).filter(parent=session)):
            check_at_rest(each)
            remove_conversation(each)
            for model in (ChangedFile, Blob):
                model.objects.filter(change=each.change_id).delete()
            trail.forget_files([each.change])
            if each.parent_id:
                each.save()
        journal.record("session:delete", {"change_id": change.id, "events": session.last_seq}, actor=actor)
        check_session_free(session.id)


def check_at_rest(session: Session) -> None:
    if session.busy:
        raise Conflict("run_active", "The session is running. Stop it first.", session_id=session.id)
    if Intent.objects.filter(change__session_id=session.id).exists():
        raise Conflict("commit_in_progress", "The session's change is being committed. Wait for that.")


def remove_conversation(session: Session) -> None:
    """The caller holds the session's lock."""
    for model in (Event, InboxItem, Approval):
        model.objects.filter(session=session).delete()
    attachments.release(session.id)
    Subagent.objects.filter(run__session=session).delete()
    Run.objects.filter(session=session).exclude(goal=None).update(goal=None)
    session.deleted, session.shared, session.title, session.compaction_wanted = True, False, "", None
