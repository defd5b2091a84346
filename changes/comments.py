"""Batches of review comments, and who may read each comment."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from typing import Any

from changes import ledger
from changes.drafts import paths_of
from changes.models import Change, Review, StoredHunk
from changes.secrets.quoting import Masker, masker_for
from changes.staging import lock_open_change
from tenants import caps
from tenants.access import Rights
from tenants.paths import PathPolicy, clean_path, refuse_path, spell
from tenants.recording import record
from tenants.vault import tenant_redactor

LONGEST_QUOTE = 500


@dataclass(frozen=True)
class Comment:
    path: str
    text: str
    paths: Sequence[str]  # whoever reads it must be allowed all of these
    hunk: str | None = None
    row: int | None = None  # counted from the hunk's first changed line, since its context can shift
    line: int | None = None
    quote: str = ""  # that row of the patch or, for a comment on the whole hunk, its start

    def is_open_to(self, policy: PathPolicy) -> bool:
        return all(map(policy.can_read, self.paths))


def comments_of(review: Review) -> list[Comment]:
    return [Comment(**fields) for fields in json.loads(review.comments)]


def shown_of(review: Review, policy: PathPolicy) -> tuple[str, list[Comment]]:
    """The message may describe any of the comments, so it is withheld with any one of them."""
    comments = comments_of(review)
    shown = [comment for comment in comments if comment.is_open_to(policy)]
    return review.message if len(shown) == len(comments) else "", shown


def add_review(change: Change, message: str, comments: Iterable[Mapping[str, Any]], *, rights: Rights) -> Review:
    """The caller opens the transaction."""
    change, redactor = lock_open_change(change.id), tenant_redactor()
    place = partial(_place, change, rights, cache(masker_for))
    placed = [place(**{**fields, "text": redactor.for_model(fields["text"])}) for fields in comments]
    review = Review.objects.create(
        change=change,
        author=rights.member,
        message=redactor.for_model(message),
        comments=json.dumps(list(map(asdict, placed))),
    )
    ledger.advance(change)
    told = [{"path": each.path, "hunk": each.hunk, "line": each.line, "text": each.text} for each in placed]
    detail = {"change_id": change.id, "review_id": review.id, "message": message, "comments": told}
    record("change:review", detail, actor=rights.member)
    caps.REVIEWS.check(Review.objects.filter(change=change).count())
    return review


def _place(
    change: Change,
    rights: Rights,
    masker: Callable[[int], Masker],
    path: str,
    text: str,
    hunk: str | None,
    row: int | None,
) -> Comment:
    """If the agent has replaced the hunk meanwhile, the comment is kept as one on its file."""
    path = clean_path(path)
    stored = StoredHunk.objects.filter(public_id=hunk or "", file__change=change).select_related("file").first()
    paths = sorted({path, *(paths_of(stored.file, stored.file.hunks.all()) if stored else ())})
    if not all(map(rights.policy.can_read, paths)):
        raise refuse_path(path, "read")
    if stored is None:
        return Comment(path, text, paths)
    path, (header, *rows) = spell(stored.file.staged_path), masker(stored.file_id)(stored.patch).split("\n")
    rows = [each for each in rows if each[:1] in (" ", "+", "-")]
    first = next((index for index, each in enumerate(rows) if each[0] != " "), 0)
    starts = re.match(r"@@ -(\d+),\d+ \+(\d+)", header)
    if row is None or not starts or not 0 <= first + row < len(rows):
        return Comment(path, text, paths, hunk, quote="\n".join(rows[first:])[:LONGEST_QUOTE] or stored.summary)
    quote = rows[first + row]
    start, other = (starts[1], "+") if quote[0] == "-" else (starts[2], "-")
    line = int(start) + sum(each[0] != other for each in rows[: first + row])
    return Comment(path, text, paths, hunk, row, line, quote[:LONGEST_QUOTE])
