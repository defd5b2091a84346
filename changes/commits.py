"""Commits and reverts, in three steps: record the intent, push, record the result.

A crash between the steps leaves the intent, which a worker then takes on.
"""

import time
from collections.abc import Callable, Collection
from functools import partial

import pygit2
from django.db import transaction
from django.utils import timezone

from audit.verifier.commits import sign_commit
from changes import intents
from changes.git.building import Author, Overlap, build_commit, version_at
from changes.git.mirror import Mirror, check_branch_name
from changes.git.pushing import Refused
from changes.hunks import ABSENT
from changes.intents import Steps
from changes.ledger import version_of
from changes.models import Change, Intent
from changes.rules import is_protected, objections, refuse_branch
from changes.secrets.findings import SecretsFound, check_no_new_secret
from changes.staging import check_open, lock_open_change
from changes.trailers import Credits, check_message, with_trailers
from tenants.access import Rights
from tenants.paths import spell
from tenants.problems import Conflict, Forbidden
from tenants.proving import keys
from tenants.recording import record

ATTEMPTS = 6


def push_commit(
    change: Change,
    message: str,
    version: str,
    branch: str,
    passed: Collection[str],
    credits: Credits,
    *,
    rights: Rights,
    pull_base: str = "",
) -> Intent:
    """Puts the accepted hunks on the branch. `finishing.finish_commit` must follow.

    `passed` names the checks that hold for `version`.
    """
    check_branch_name(branch)
    check_message(message)
    check_open(change)  # the intent of a closed change is a revert's

    def accepted() -> Steps:
        if version != version_of(lock_open_change(change.id)):
            raise Conflict("stale_version", "The accepted hunks changed since you looked. Look again.")
        if not (steps := intents.accepted_steps(change)):
            raise Conflict("nothing_to_commit", "No hunk is accepted. Accept the ones to commit first.")
        if refusal := next(objections(change, branch, passed, member=rights.member), None):
            raise refusal
        check_no_new_secret(change, rights)
        return steps

    try:
        return _land(change, accepted, message, credits, branch, change.base_commit, rights, pull_base)
    except SecretsFound as refusal:
        findings = [finding.facts() for finding in refusal.blocking[:100]]
        record("secret:block", {"change_id": change.id, "findings": findings}, actor=rights.member)
        raise


def push_revert(change: Change, *, rights: Rights) -> Intent:
    """Puts a commit on the branch that undoes this change's. `finishing.finish_revert` must follow."""
    if change.status != Change.Status.COMMITTED:
        raise _not_revertible(change)
    if is_protected(rights.repository, change.branch):
        raise refuse_branch(change.branch)
    steps = intents.undoing_steps(mirror := Mirror(rights.repository), change.commit)

    def inverse() -> Steps:
        current = Change.objects.select_for_update(no_key=True).get(pk=change.pk)
        if current.status != Change.Status.COMMITTED:
            raise _not_revertible(current)
        return steps

    message = f'Revert "{mirror.subject(change.commit)}"\n\nThis reverts commit {change.commit}.'
    return _land(change, inverse, message, Credits(rights.member.id), change.branch, None, rights)


def _not_revertible(change: Change) -> Conflict:
    return Conflict("not_committed", f"Only a committed change can be reverted, and this one is {change.status}.")


def _land(
    change: Change,
    read_steps: Callable[[], Steps],
    message: str,
    credits: Credits,
    branch: str,
    start: str | None,
    rights: Rights,
    pull_base: str = "",
) -> Intent:
    """`read_steps` locks the change and raises if it has moved on. A new branch begins at `start`."""
    mirror, member = Mirror(rights.repository), rights.member
    author = Author(member.username, member.user.email or f"{member.id}@members.countersign.invalid", int(time.time()))
    full_message, sign = with_trailers(message, credits), partial(sign_commit, keys.signer())
    with mirror.lock("push") as lock:
        if earlier := Intent.objects.filter(change=change).first():
            if earlier.busy_until > timezone.now():
                raise _in_progress()
            if intents.take_on(earlier, mirror, lock):
                return earlier
        with transaction.atomic():
            steps = read_steps()
        _check_writable(steps, rights)
        mirror.fetch()
        for _ in range(ATTEMPTS):
            tip = mirror.tip(branch)
            if (parent := tip or start) is None:
                raise Conflict("branch_gone", f"The branch {branch} no longer exists, so there is nothing to undo.")
            try:
                commit, differences = build_commit(mirror, parent, steps, full_message, author, sign)
            except Overlap as overlap:
                raise _conflict(overlap.paths, parent, start) from None
            if start is not None and rights.repository.required_checks and _merges(mirror, parent, start, steps):
                raise Conflict(
                    "branch_moved",
                    f"{branch} has moved since the checks ran, so they say nothing of the merged result. "
                    "Update the change and run them again, or commit to a new branch.",
                )
            facts = {"branch": branch, "message": message, "commit": commit, "parent": parent, "author": vars(author)}
            signature = mirror.git[commit].peel(pygit2.Commit).gpg_signature[0].decode()
            intent = Intent(change=change, actor=member, signature=signature, credits=vars(credits), **facts)
            intent.pull_base = pull_base
            with transaction.atomic():
                read_steps()
                if Intent.objects.filter(change=change).exists():
                    raise _in_progress()
                intents.declare(intent)
            try:
                intents.deliver(intent, mirror, differences, lock)
            except Refused:
                if mirror.tip(branch) == tip:  # otherwise the branch moved first, and the commit is built again
                    raise
            else:
                return intent
    raise Conflict("branch_busy", f"{branch} kept moving while this was pushed. Try again.")


def _merges(mirror: Mirror, parent: str, start: str, steps: Steps) -> bool:
    """Whether the commit would hold anything other than the accepted content on its base."""
    bases = (before for before, _ in steps if before.mode != ABSENT)
    return parent != start or any(version_at(mirror, parent, base.path) != base for base in bases)


def _conflict(paths: list[str], parent: str, start: str | None) -> Conflict:
    if start is None:
        advice = "Undo it by hand, in a session."
    elif parent == start:  # the hunks are older than the change's own base, so no branch would take them
        advice = "Update the change and resolve the overlap."
    else:
        advice = "Update the change and resolve the overlap, or commit to a new branch."
    cause = f"The branch has moved, and its changes overlap these in: {', '.join(paths)}."
    return Conflict("merge_conflict", f"{cause} Nothing was lost. {advice}", paths=paths)


def _check_writable(steps: Steps, rights: Rights) -> None:
    paths = {version.path for step in steps for version in step if version.mode != ABSENT}
    if denied := [path for path in paths if not rights.policy.can_write(path)]:
        raise Forbidden(
            "path_denied",
            f"This touches {len(denied)} path(s) that you may not write. Someone who may must commit it.",
            paths=sorted(spell(path) for path in denied if rights.policy.can_read(path)),
        )


def _in_progress() -> Conflict:
    return Conflict("commit_in_progress", "A commit of this change is under way. Wait for it.")
