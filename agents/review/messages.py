"""The words that a review turns into: for the agent, and for a commit."""

import textwrap
from collections.abc import Sequence
from functools import cache

from agents.events import clip
from agents.titles import CLIPPED
from changes.comments import Comment
from changes.hunks import ABSENT
from changes.models import ChangedFile
from changes.review import Found
from changes.secrets.quoting import masker_for
from tenants.models import Member
from tenants.paths import spell

ADDRESS_REVIEW = "Address the review: act on each comment, and leave out what was rejected."
MOST_QUOTED = 20
SUBJECT_WIDTH = 72
_TOLD = {
    "rejected": "rejected this. It is out of the files; do not make it again unless asked",
    "accepted": "accepted this",
    "pending": "put this back for review. It is in the files",
}


def describe_decision(actor: Member, decision: str, comment: str, hunks: Sequence[Found]) -> str:
    parts = [f"Review: {actor.username} {_TOLD[decision]}."]
    parts += [f"Their comment: {comment}"] if comment else []
    masker = cache(masker_for)
    for each in hunks[:MOST_QUOTED]:
        patch = masker(each.hunk.file_id)(each.hunk.patch)
        parts.append(f"{each.path}\n{clip(patch, 1500) or each.hunk.summary}")
    if rest := sorted({each.path for each in hunks[MOST_QUOTED:]}):
        parts.append(clip(f"And more hunks in: {', '.join(rest)}", 4000))
    return "\n\n".join(parts)


def describe_review(actor: Member, message: str, comments: Sequence[Comment]) -> str:
    parts = [f"Review: {actor.username} commented on the change.", message]
    for comment in comments:
        line = f", {'removed ' * comment.quote.startswith('-')}line {comment.line}" if comment.line else ""
        quote = textwrap.indent(comment.quote, "> ")
        parts.append("\n".join(filter(None, (f"{comment.path}{line}:", quote, comment.text))))
    return "\n\n".join(filter(None, parts))


def describe_update(actor: Member, conflicts: Sequence[str]) -> str:
    news = f"{actor.username} updated the change onto its branch's new tip. Read files again before you edit them."
    if not conflicts:
        return news
    return (
        f"{news} The branch changed the same parts of: {', '.join(conflicts)}. Where such a file has conflict "
        "markers, replace each marked part with code that keeps the intent of both sides."
    )


def draft_commit_message(title: str, files: Sequence[ChangedFile]) -> str:
    """It tells only of what is accepted, which the agent's own summary need not. Half a sentence is no subject."""
    lines = [_describe_file(file) for file in sorted(files, key=lambda file: file.accepted_path)]
    fallback = lines[0] if len(lines) == 1 else f"Update {len(lines)} files"
    sentence = title.partition(". ")[0].rstrip(".")
    is_whole = 0 < len(sentence) <= SUBJECT_WIDTH and not sentence.endswith(CLIPPED)
    subject = sentence if is_whole else fallback
    more = [f"And {len(lines) - MOST_QUOTED} more"] if len(lines) > MOST_QUOTED else []
    body = "\n".join(f"- {line}" for line in (*lines[:MOST_QUOTED], *more))
    return f"{subject}\n\n{body}" if len(lines) > 1 else subject


def _describe_file(file: ChangedFile) -> str:
    old, new = spell(file.base_path), spell(file.accepted_path)
    if file.base_mode == ABSENT:
        return f"Add {new}"
    if file.accepted_mode == ABSENT:
        return f"Delete {old}"
    return f"Update {new}" if old == new else f"Move {old} to {new}"
