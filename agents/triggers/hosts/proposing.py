"""Sees a pull request onto its host: first in the request that commits, and then on a worker until it is there."""

from contextlib import suppress

from agents.triggers.hosts.wording import describe_pull
from changes.hosts import pulls
from changes.hosts.models import PullRequest
from changes.hosts.wire import pause_after
from tenants.problems import Failure, Problem
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles

MOST_FAILURES = 60  # over two days. A new token or a new commit has it tried again.


def propose(change_id: str) -> PullRequest | None:
    """The pull request of a change that has just been committed, if it has one."""
    if (pull := pulls.of_change(change_id)) is None:
        return None
    with suppress(Problem):
        pulls.publish(pull.id, describe_pull)
    return pulls.of_change(change_id)


@handles(pulls.PULL_JOB)
def keep_proposing(lease: Lease) -> None:
    waiting = pulls.waiting().filter(pk=lease.job.subject_id)
    if lease.exhausted:
        waiting.update(problem=Failure(code="worker_lost", detail="Each worker died while it opened the pull request."))
        return
    try:
        pulls.publish(lease.job.subject_id, describe_pull)
    except Problem as problem:
        if (pull := waiting.first()) and pull.failures < MOST_FAILURES:
            raise Postponed(pause_after(problem, pull.failures)) from None
        return
    if waiting.exists():  # someone else is at it, or a commit came meanwhile
        raise Postponed(pulls.LEFT_ALONE_SECONDS)
