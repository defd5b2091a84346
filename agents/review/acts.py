"""What people do to a session's change. Each act also goes in its log, and is told to its agent."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from django.db import transaction

from agents import runs
from agents.events import ChangeTouched
from agents.journal import Journal, writing
from agents.memory.lessons import invite_after_rejection
from agents.models import InboxItem, Run
from agents.provenance.evidence import credits_for, evidence_for
from agents.review import messages
from agents.review.committing import aim_pull_request
from agents.review.reasons import step_at
from agents.sessions import check_not_deleted
from changes import commits, edits, finishing, receipts, review, staging, trail, updating
from changes.comments import add_review, shown_of
from changes.conflicts import Keep
from changes.git.building import entry_of
from changes.git.mirror import Mirror
from changes.hosts import pulls
from changes.hunks import Decision
from changes.ledger import version_of
from changes.models import Change, Intent, Receipt
from changes.workspace import Workspace
from sandbox.checks import check_outcomes, passed_checks
from tenants import caps
from tenants.access import Rights, policy_of
from tenants.models import Member
from tenants.paths import PathPolicy, spell
from tenants.problems import Conflict


@dataclass(frozen=True)
class Landed:
    commit: str
    branch: str
    change_id: str
    next_change_id: str
    receipt: Receipt


@contextmanager
def _writing(change: Change) -> Iterator[Journal]:
    with writing(change.session_id) as journal:
        if not Change.objects.filter(pk=change.pk, session_id=journal.session.id).exists():
            raise Conflict("change_moved", "Another session has just taken over this change. Try again.")
        if journal.session.parent_id:
            raise Conflict("subagent_session", "This is a subagent's change. Review it once it is merged into yours.")
        yield journal


def _log(
    journal: Journal,
    change_id: str,
    action: Literal["staged", "decided", "reviewed", "updated", "committed", "reverted"],
    actor: Member,
    intent: Intent | None = None,
) -> None:
    commit, branch = (intent.commit, intent.branch) if intent else (None, None)
    who = {"actor": actor.id, "actor_name": actor.username}
    journal.add(ChangeTouched(change_id=change_id, action=action, commit=commit, branch=branch, **who))
    if action not in ("staged", "reviewed"):  # an edit names its own step
        trail.mark(Change.objects.get(pk=journal.session.change_id), step_at(journal))


def _tell(journal: Journal, text: str, paths: Collection[str] = (), *, asks: bool = False) -> None:
    """It reaches the next model call, and starts no run."""
    names = sorted(set(map(spell, paths)))
    session, kind = journal.session, InboxItem.Kind.REVIEW
    InboxItem.objects.create(session=session, kind=kind, text=text, paths=names, asks=asks, about=session.last_seq)


def _check_unread(journal: Journal) -> None:
    caps.UNREAD_NOTES.check(InboxItem.objects.filter(session=journal.session, kind=InboxItem.Kind.REVIEW).count())


def stage_file(
    change: Change, path: str, content: str, executable: bool | None, expected_blob: str | None, *, rights: Rights
) -> None:
    def write(workspace: Workspace) -> edits.Edit:
        edit = edits.write(workspace, path, content, executable=executable)
        if expected_blob not in (None, blob := entry_of(edit.before).oid) and edit.before != edit.after:
            raise Conflict(
                "file_changed",
                f"{path} has changed since you opened it, so nothing was saved. Compare the two, and save again.",
                blob=blob,
            )
        return edit

    _stage(change, write, rights)


def resolve_file(change: Change, path: str, keep: Keep, *, rights: Rights) -> None:
    _stage(change, lambda workspace: edits.resolve(workspace, path, keep), rights)


def _stage(change: Change, work_out: Callable[[Workspace], edits.Edit], rights: Rights) -> None:
    mirror = Mirror(rights.repository)
    mirror.snapshot(change.base_commit)  # any fetch happens before the lock
    with _writing(change) as journal:
        check_not_deleted(journal.session)
        change = staging.lock_open_change(change.id)
        edit = work_out(staging.open_workspace(mirror, change, rights))
        if edit.before == edit.after:
            return
        staging.check_room(change, [edit])
        _log(journal, change.id, "staged", rights.member)
        staging.stage(change, edit, actor=rights.member, step=step_at(journal))
        if journal.session.has_conversation:
            name = spell(edit.after.path)
            _tell(journal, f"{rights.member.username} edited {name} by hand. Read it again before you edit it.", [name])
            _check_unread(journal)


def decide(change: Change, ids: Collection[str], decision: Decision, comment: str, *, rights: Rights) -> None:
    if review.moves_files(change, ids):
        Mirror(rights.repository).snapshot(change.base_commit)  # any fetch happens before the lock
    with _writing(change) as journal:
        decided = review.decide(change, ids, decision, comment, rights=rights)
        _log(journal, change.id, "decided", rights.member)
        policy = policy_of(journal.session.member, rights.repository)
        visible = [each for each in decided if all(map(policy.can_read, each.paths))]
        # Accepting changes nothing that the agent can see, so by itself it is not worth a message.
        news = [e for e in visible if comment or (e.hunk.decision == "rejected") != (decision == "rejected")]
        if news:
            # A comment that also covers hidden hunks may well describe them.
            words = comment if len(visible) == len(decided) else ""
            text = messages.describe_decision(rights.member, decision, words, news)
            if words and decision == "rejected":
                text += invite_after_rejection(journal.session, rights.member.tenant)
            _tell(
                journal,
                text,
                [path for each in news for path in each.paths],
                asks=bool(words) or decision == "rejected",
            )
            _check_unread(journal)


def send_review(
    change: Change, message: str, comments: Sequence[Mapping[str, Any]], run: bool, *, rights: Rights
) -> tuple[str | None, str | None]:
    """Returns the ids of the review and of the run that takes it up. Only the session's member may ask for `run`.

    The agent is told only what comes from someone who may decide on the change.
    """
    review_id = None
    with transaction.atomic():
        with _writing(change) as journal:
            check_not_deleted(journal.session)
            if message or comments:
                sent = add_review(change, message, comments, rights=rights)
                review_id = sent.id
                _log(journal, change.id, "reviewed", rights.member)
                words, shown = shown_of(sent, policy_of(journal.session.member, rights.repository))
                if (words or shown) and rights.reaches(review.level_to_decide(change, rights.member)):
                    text = messages.describe_review(rights.member, words, shown)
                    _tell(journal, text, [path for comment in shown for path in comment.paths], asks=True)
        if not run:
            return review_id, None
        return review_id, runs.steer(change.session_id, messages.ADDRESS_REVIEW, InboxItem.When.NEXT_STEP, (), None)[1]


def update(change: Change, *, rights: Rights) -> tuple[bool, list[str]]:
    """Returns whether anything moved, and the paths in conflict that the member may read."""
    mirror = Mirror(rights.repository)
    mirror.fetch()
    mirror.snapshot(tip := mirror.tip(change.branch))
    with _writing(change) as journal:
        result = updating.update(change, mirror, tip, rights=rights)

        def readable_under(policy: PathPolicy) -> list[str]:
            return sorted(map(spell, filter(policy.can_read, result.conflicts)))

        if result.moved:
            _log(journal, change.id, "updated", rights.member)
            told = readable_under(policy_of(journal.session.member, rights.repository))
            _tell(journal, messages.describe_update(rights.member, told), told, asks=bool(told))
        return result.moved, readable_under(rights.policy)


def commit(change: Change, message: str, version: str, branch: str, pull_request: bool, *, rights: Rights) -> Landed:
    branch, base = aim_pull_request(change, branch, rights.repository) if pull_request else (branch, "")
    passed = passed_checks(change) if version == version_of(change) else []
    intent = commits.push_commit(
        change, message, version, branch or change.branch, passed, credits_for(change), rights=rights, pull_base=base
    )
    return finish(intent)


def revert(change: Change, *, rights: Rights) -> Landed:
    return finish(commits.push_revert(change, rights=rights))


def finish(intent: Intent) -> Landed:
    """Records a commit or revert that has reached the origin, and sends its receipt after it."""
    following = _record_landing(intent)
    receipt = Receipt.objects.filter(commit=intent.commit, repo_id=following.repository_id).latest("seq")
    return Landed(intent.commit, intent.branch, intent.change_id, following.id, receipts.publish(receipt))


def _record_landing(intent: Intent) -> Change:
    """Returns the session's open change."""
    change = Change.objects.select_related("repository").get(pk=intent.change_id)
    mirror = Mirror(change.repository)
    for commit in (intent.parent, intent.commit):
        mirror.snapshot(commit)  # slow on a large repository, so before the lock
    records = evidence_for(change, intent.credits["run_ids"])
    with _writing(change) as journal:
        session = journal.session
        change.refresh_from_db(fields=["status", "commit", "revert_commit"])
        if intent.commit in (change.commit, change.revert_commit):  # a worker took it on meanwhile
            return session.change
        runs = Run.objects.filter(change=change).order_by("-created_at")
        evidence = finishing.Evidence(runs.values_list("id", flat=True).first() or session.last_run_id, records)
        if change.status == Change.Status.OPEN:
            outcomes = check_outcomes(change)
            session.change = finishing.finish_commit(intent, mirror, passed_checks(change), evidence)
            pulls.note_landing(intent, outcomes)
            _log(journal, change.id, "committed", intent.actor, intent)
        else:
            finishing.finish_revert(intent, mirror, session.change, evidence)
            pulls.note_landing(intent, None)
            _log(journal, change.id, "reverted", intent.actor, intent)
            _tell(
                journal,
                f"{intent.actor.username} reverted commit {change.commit[:12]}. Read files again first.",
            )
        return session.change
