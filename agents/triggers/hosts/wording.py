"""The text of a pull request, and of the comment that follows a run."""

from agents.models import Run, Session
from agents.triggers import links
from agents.triggers.hosts.discretion import Discretion, lineage_of
from agents.triggers.hosts.models import Thread
from changes.drafts import files_of
from changes.git.building import differences_between
from changes.hosts.models import PullCommit, PullRequest, Tie
from changes.hosts.posting import code, one_line, quoted
from changes.models import Change
from tenants.paths import spell
from tenants.vault import tenant_redactor

MOST_COMMITS = 10
MOST_FILES = 20
LONGEST_DESCRIPTION = 50_000
WITHHELD = "The agent's answer is only in the workbench, since it may draw on something that not everyone may read."
_CHANGED = "Changes from Countersign"


def link(tie: Tie, words: str, url: str) -> str:
    return f"[{words}]({tie.site if url.startswith('/') else ''}{url})"


def describe_run(run: Run, tie: Tie) -> str:
    to_run = link(tie, "Open the run", links.session_url(run.session_id))
    if not run.ended_at:
        waits = run.parked_on in (Run.Wait.APPROVAL, Run.Wait.QUESTION)
        return f"{'The run waits for an answer in the workbench.' if waits else 'Working on it.'} {to_run}"
    if run.status != Run.Status.SUCCEEDED:
        return f"The run {'was stopped' if run.status == Run.Status.STOPPED else 'failed'}. {to_run}"
    answer = Discretion(tie.repository).answer_of(run)
    staged = sum(not file.is_unchanged for file in files_of(run.change))
    to_review = link(tie, "Review the change", links.review_url(run.change_id))
    state = f"Staged for review: {_count(staged, 'file')}. {to_review} ·" if staged else "No change is staged."
    return _paragraphs(WITHHELD if answer is None else quoted(answer, 10_000), f"{state} {to_run}")


def describe_pull(pull: PullRequest) -> tuple[str, str]:
    entries = list(pull.commits.select_related("change", "committer").order_by("id"))
    discretion = Discretion(pull.tie.repository)
    sessions = Session.objects.filter(pk__in={entry.change.session_id for entry in entries})
    lineages = [id for session in sessions for id in lineage_of(session)]
    issues = Thread.objects.filter(tie=pull.tie, session__in=lineages, is_pull=False)
    closing = [f"Closes #{number}" for number in sorted({issue.number for issue in issues if issue.number})]
    described = [_describe_commit(entry, pull.tie, discretion) for entry in entries[-MOST_COMMITS:]]
    while len(described) > 1 and sum(len(text) for _, text in described) > LONGEST_DESCRIPTION:
        del described[0]
    left_out = len(entries) - len(described)
    earlier = f"Not described here: {_count(left_out, 'earlier commit')}." if left_out else ""
    title = described[0][0] if described else _CHANGED
    return title, _paragraphs(earlier, *(text for _, text in described), *closing)


def _describe_commit(entry: PullCommit, tie: Tie, discretion: Discretion) -> tuple[str, str]:
    change, mirror = entry.change, discretion.mirror
    mirror.snapshot(change.commit)
    paths = [path for path, _, _ in differences_between(mirror, mirror.parent(change.commit), change.commit)]
    shown = list(filter(discretion.allows_path, paths))
    # A message may well describe any file of its commit.
    is_open = shown == paths and discretion.allows_text(change.message, change.commit)
    subject, _, body = tenant_redactor().text(change.message if is_open else "").strip().partition("\n")
    title = one_line(subject or _CHANGED, 120)
    files = [code(spell(path)) for path in shown[:MOST_FILES]]
    files += [f"{len(paths) - len(files)} listed only in the workbench"] if len(files) < len(paths) else []
    checks = [f"{code(name)} {'passed' if passed else '**failed**'}" for name, passed in sorted(entry.checks.items())]
    reverted = f", reverted by {change.revert_commit}" if change.revert_commit else ""
    pages = [
        link(tie, "The run", links.session_url(change.session_id)),
        link(tie, "the review", links.review_url(change.id)),
        link(tie, "the receipt", links.page_url(f"/commits/{change.commit}")),
    ]
    facts = [
        f"- Files: {', '.join(files)}",
        f"- Checks: {', '.join(checks) or 'none ran on this content'}",
        f"- Committed by {code(entry.committer.username)} as {change.commit}{reverted}",
        f"- {', '.join(pages)}",
    ]
    summary = _summary(entry, change, discretion) if is_open else ""
    return title, _paragraphs(f"### {title}", quoted(body, 2000), summary, "\n".join(facts))


def _summary(entry: PullCommit, change: Change, discretion: Discretion) -> str:
    """A conversation is its member's. It is quoted if it began on the host, or if they asked for the pull request."""
    theirs = entry.asked and entry.committer_id == change.author_id
    if not (theirs or Thread.objects.filter(session=change.session_id).exists()):
        return ""
    runs = Run.objects.filter(change=change, session=change.session_id, status=Run.Status.SUCCEEDED)
    run = runs.filter(only_compacts=False).order_by("created_at").last()
    if (answer := discretion.answer_of(run) if run else "") is None:
        return WITHHELD
    return answer and f"The agent's summary, from before the review:\n\n{quoted(answer, 3000)}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
