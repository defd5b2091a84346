"""A commit between its intent and its record. Whoever finds one there can take it on, since it is rebuilt to the
very same id, and pushing one id twice is pushing it once."""

from collections.abc import Sequence
from datetime import timedelta
from typing import IO

from django.db import transaction
from django.utils import timezone

from changes.drafts import files_of, load_versions
from changes.git.building import Author, Difference, build_commit, differences_between, version_at
from changes.git.mirror import NO_COMMIT, Mirror
from changes.git.pushing import Refused, push
from changes.hunks import Version
from changes.models import Change, Intent
from changes.trailers import Credits, with_trailers
from tenants.problems import Problem
from tenants.queue import jobs
from tenants.recording import record

SETTLE_JOB = "settle"
LEFT_ALONE_SECONDS = 8
Steps = Sequence[tuple[Version, Version]]


def accepted_steps(change: Change) -> Steps:
    differing = [file for file in files_of(change) if file.side("base") != file.side("accepted")]
    return list(zip(load_versions(differing, "base"), load_versions(differing, "accepted"), strict=True))


def undoing_steps(mirror: Mirror, commit: str) -> Steps:
    """A file that the commit moved goes back as one step, so that later edits go with it."""
    mirror.snapshot(commit)
    parent = mirror.parent(commit)
    came_from = {new: old for old, new in mirror.renames(parent, commit)}
    paths = {path for path, _, _ in differences_between(mirror, parent, commit)} - set(came_from.values())
    return [
        (version_at(mirror, commit, path), version_at(mirror, parent, came_from.get(path, path)))
        for path in sorted(paths)
    ]


def declare(intent: Intent) -> None:
    """The caller holds the change's lock."""
    intent.busy_until = timezone.now() + timedelta(seconds=LEFT_ALONE_SECONDS)
    intent.save()
    jobs.add(SETTLE_JOB, str(intent.pk), delay=LEFT_ALONE_SECONDS)
    record("change:push", intent.facts(), actor=intent.actor)


def close(intent: Intent) -> bool:
    """False if someone else has."""
    jobs.remove(SETTLE_JOB, str(intent.pk))
    return bool(Intent.objects.filter(pk=intent.pk).delete()[0])


def deliver(intent: Intent, mirror: Mirror, differences: Sequence[Difference], lock: IO[str]) -> None:
    """Returns once the commit is on its branch. Otherwise it raises, and drops the intent if it can tell."""
    try:
        push(mirror, intent.commit, intent.branch, differences, lock)
    except Problem as problem:
        # Its member is about to be told that it failed, so from now on it is only looked for.
        Intent.objects.filter(pk=intent.pk).update(failed=True, busy_until=timezone.now())
        if not _arrived(intent, mirror):
            _abandon(intent, problem.detail)
            raise


def settle(intent: Intent) -> bool:
    """True if its commit is on the branch, and it must now be finished. If not, it is gone."""
    mirror = Mirror(intent.change.repository)
    with mirror.lock("push") as lock:
        return take_on(intent, mirror, lock)


def take_on(intent: Intent, mirror: Mirror, lock: IO[str]) -> bool:
    """The same, for a caller that holds the mirror's push lock."""
    failed = Intent.objects.filter(pk=intent.pk).values_list("failed", flat=True).first()
    if failed is None or _arrived(intent, mirror):
        return failed is not None
    if failed or mirror.tip(intent.branch) not in (intent.parent, NO_COMMIT):
        _abandon(intent, "The commit did not reach the repository.")
        return False
    change = intent.change
    steps = undoing_steps(mirror, change.commit) if change.commit else accepted_steps(change)
    message = with_trailers(intent.message, Credits(**intent.credits))
    commit, differences = build_commit(
        mirror, intent.parent, steps, message, Author(**intent.author), lambda _: intent.signature
    )
    if commit != intent.commit:
        _abandon(intent, "The commit could not be made again as it was.")
        return False
    try:
        deliver(intent, mirror, differences, lock)
    except Refused:
        return False
    return True


def _arrived(intent: Intent, mirror: Mirror) -> bool:
    mirror.fetch()
    return mirror.contains(intent.branch, intent.commit)


@transaction.atomic
def _abandon(intent: Intent, reason: str) -> None:
    if close(intent):
        record("change:push_failed", {**intent.facts(), "reason": reason}, actor=intent.actor)
