"""Pull requests. One is written down with its commit, and then the host is brought up to what is written."""

import re
from collections.abc import Callable, Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from changes.hosts.base import Client
from changes.hosts.clients import client_for
from changes.hosts.facts import Pull
from changes.hosts.models import GitHost, PullCommit, PullRequest, Tie
from changes.hosts.posting import post_once, tag
from changes.models import Intent
from tenants.models import Member
from tenants.problems import Problem
from tenants.queue import jobs
from tenants.recording import record

PULL_JOB = "pull_request"
BUSY_FOR = timedelta(minutes=1)
LEFT_ALONE_SECONDS = 8
Describe = Callable[[PullRequest], tuple[str, str]]  # a title and a description


def open_on(repository_id: str, branch: str) -> PullRequest | None:
    return PullRequest.objects.filter(tie__repository=repository_id, branch=branch, closed=False).first()


def of_change(change_id: str) -> PullRequest | None:
    return PullRequest.objects.filter(commits__change=change_id).order_by("-created_at").first()


def note_landing(intent: Intent, checks: Mapping[str, bool] | None) -> None:
    """In the transaction that has just recorded it, and so holds the audit chain's lock. A revert has no `checks`."""
    repository_id, asked = intent.change.repository_id, bool(intent.pull_base)
    pull = open_on(repository_id, intent.branch)
    if pull is None and asked and (tie := Tie.objects.filter(repository=repository_id).first()):
        pull = PullRequest.objects.create(tie=tie, member=intent.actor, branch=intent.branch, base=intent.pull_base)
    if pull is None:
        return
    if checks is not None:
        facts = {"committer": intent.actor, "asked": asked, "checks": checks, "revision": pull.revision + 1}
        PullCommit.objects.create(pull_request=pull, change_id=intent.change_id, **facts)
    _row(pull).update(revision=F("revision") + 1, member=intent.actor, failures=0)
    record("pull_request:request", {**intent.facts(), "base": pull.base, "number": pull.number}, actor=intent.actor)
    _queue(pull.id, LEFT_ALONE_SECONDS if checks is not None else 0)  # a commit's own request tries first


def adopt(tie: Tie, found: Pull, member: Member) -> None:
    """Someone's own, on whose branch a session begins. It is told of the commits that are made to it from here."""
    if open_on(tie.repository_id, found.branch) is None:
        place = {"branch": found.branch, "base": found.base, "number": found.number, "url": found.url}
        PullRequest.objects.create(tie=tie, member=member, **place)


def _queue(pull_id: str, delay: float = 0) -> None:
    jobs.remove(PULL_JOB, pull_id)
    jobs.add(PULL_JOB, pull_id, delay=delay)


def waiting() -> QuerySet[PullRequest]:
    return PullRequest.objects.filter(published__lt=F("revision"), closed=False)


def retry_waiting(host: GitHost) -> None:
    for id in waiting().filter(tie__host=host).values_list("id", flat=True):
        _queue(id)


def numbered(tie: Tie, number: int) -> QuerySet[PullRequest]:
    return PullRequest.objects.filter(tie=tie, number=number)


def _row(pull: PullRequest) -> QuerySet[PullRequest]:
    return PullRequest.objects.filter(pk=pull.pk)


def publish(pull_id: str, describe: Describe) -> None:
    """Does nothing if the host is up to date, or someone else is at it. A Problem is also left on the row."""
    row, now = PullRequest.objects.filter(pk=pull_id), timezone.now()
    free = waiting().filter(Q(busy_until=None) | Q(busy_until__lt=now), pk=pull_id)
    if not free.update(busy_until=now + BUSY_FOR):
        return
    try:
        for pull in row.select_related("tie__host__secret", "tie__repository", "member"):
            _publish(pull, client_for(pull.tie.host), describe)
    except Problem as problem:
        row.update(problem=problem.as_failure(), failures=F("failures") + 1)
        raise
    finally:
        row.filter(busy_until=now + BUSY_FOR).update(busy_until=None)


def _publish(pull: PullRequest, client: Client, describe: Describe) -> None:
    tie, found = pull.tie, _find(pull, client)
    if found and not found.open and pull.number and (successor := _succeed(pull)):
        publish(successor.id, describe)
        return
    title, description = describe(pull)
    section = f"{tag(pull.id)}\n{description}\n{tag(pull.id, 'end')}"
    if found is None:
        found = client.open_pull(tie, pull.branch, pull.base, title, section)
    elif found.open and tag(pull.id) in found.body:
        ours = f"{re.escape(tag(pull.id))}.*?(?:{re.escape(tag(pull.id, 'end'))}|\\Z)"
        body = re.sub(ours, lambda _: section, found.body, count=1, flags=re.DOTALL)  # what people added stays
        client.describe_pull(tie, found.number, body)
    elif found.open:
        pull.comment_id = post_once(client, tie, found, pull.id, description, pull.comment_id, maybe_posted=True)
    with transaction.atomic():
        facts = {"repo_id": tie.repository_id, "branch": pull.branch, "number": found.number, "url": found.url}
        opened = tag(pull.id) in found.body and not pull.ours
        if found.open or opened:
            record("pull_request:open" if opened else "pull_request:update", facts, actor=pull.member)
        state = {"number": found.number, "url": found.url, "base": found.base, "closed": not found.open}
        mended = {"problem": None, "failures": 0}
        done = {"ours": pull.ours or opened, "comment_id": pull.comment_id, "published": pull.revision}
        _row(pull).update(**state, **mended, **done)


def _find(pull: PullRequest, client: Client) -> Pull | None:
    """One that was opened just before a crash is known by its tag, even if it has been merged since."""
    if pull.number:
        return client.pull(pull.tie, pull.number)
    listed = client.pulls_from(pull.tie, pull.branch)
    fitting = [each for each in listed if each.branch == pull.branch and not each.from_fork]
    tagged = (each for each in fitting if tag(pull.id) in each.body)
    return next(tagged, None) or next((each for each in fitting if each.open), None)


@transaction.atomic
def _succeed(pull: PullRequest) -> PullRequest | None:
    """It was closed, and no delivery said so. If a commit since has asked for one, it gets another."""
    late = pull.commits.filter(revision__gt=pull.published)
    if not late.filter(asked=True).exists() or not _row(pull).filter(closed=False).update(closed=True):
        return None
    kept = {name: getattr(pull, name) for name in ("tie", "member", "branch", "base")}
    successor = PullRequest.objects.create(revision=1, **kept)
    late.update(pull_request=successor, revision=1)
    _queue(successor.id, LEFT_ALONE_SECONDS)
    return successor
