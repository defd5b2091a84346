"""Takes an idle session back to one of its events, conversation and staged files together."""

from collections.abc import Sequence

from agents import inbox, runs
from agents.attachments.keeping import attach
from agents.events import clip
from agents.journal import Journal, writing
from agents.models import InboxItem, Session
from agents.review.reasons import step_at
from agents.rewinding import past
from agents.rewinding.course import Course
from agents.rewinding.events import Rewound
from agents.sessions import check_at_rest, check_not_deleted
from changes import restoring, trail
from changes.git.mirror import Mirror
from changes.review import lock_undisturbed
from tenants.access import Rights
from tenants.problems import Conflict


def rewind(
    session: Session,
    seq: int,
    prompt: str | None = None,
    focus: Sequence[str] = (),
    *,
    rights: Rights,
    attachments: Sequence[str] = (),
    terms: runs.Terms,
) -> tuple[list[str], str | None]:
    """With a prompt it also starts a run, or does neither. Returns the files that are not as they were, and the run."""
    mirror = Mirror(rights.repository)
    mirror.snapshot(session.change.base_commit)  # any fetch happens before the lock
    with writing(session.id) as journal:
        attach(journal.session, attachments if prompt else ())  # they are locked before the audit chain
        session = check_not_deleted(journal.session)
        check_at_rest(session)
        change, course = lock_undisturbed(session.change_id), past.course_to(session, seq)
        if seq < (earliest := max(past.acts(session, "committed"), default=0)):
            raise Conflict(
                "rewind_crosses_commit",
                "That step is before the last commit, which cannot be taken back. Fork from it, or revert the commit.",
                earliest_seq=earliest,
            )
        moment = past.files_at(session, seq)
        restored = restoring.return_to(change, moment, mirror, rights=rights)
        session.context_tokens, session.compaction_wanted = past.context_tokens(session, course), None
        session.mode = past.mode_on(session, course)
        journal.add(Rewound(from_seq=seq, files=len(restored.edits)))
        trail.mark(change, step_at(journal))
        _renew_notes(journal, course, restored.differing, change.base_commit != moment.base_commit)
        detail = {"seq": seq, "change_id": change.id, "mode": session.mode, "edits": restored.edits}
        journal.record("session:rewind", detail, actor=rights.member)
        if not prompt:
            return restored.differing, None
        return restored.differing, runs.agree(
            journal, runs.start_in(journal, prompt, focus, attachments=attachments), terms
        ).id


def _renew_notes(journal: Journal, course: Course, differing: list[str], base_moved: bool) -> None:
    """News of edits and decisions that are now undone is void. Comments that nobody has answered are not."""
    session = journal.session
    notes, comments = past.unread_notes(session, course), set(past.acts(session, "reviewed"))
    notes += [item for item in inbox.waiting(session.id) if item.about in comments and item.about not in course]
    InboxItem.objects.filter(session=session, kind=InboxItem.Kind.REVIEW).delete()
    news = ["The change has moved onto a newer commit."] * base_moved
    if differing:
        news.append(clip(f"These files have changed, by hunks that stay: {', '.join(differing)}.", 4000))
    if news:
        text = " ".join([*news, "Read files again before you edit them."])
        notes.append(InboxItem(text=text, paths=differing, about=session.last_seq))
    past.queue_notes(session, notes)
