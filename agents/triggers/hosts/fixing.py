"""A failed pipeline starts a fix, as the linked member whose push it tested."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice

from django.utils import timezone

from agents.review.sharing import names_hidden
from agents.triggers import launching, linking
from agents.triggers.arrivals import settling
from agents.triggers.hosts import prompts, replying
from agents.triggers.hosts.models import Thread
from agents.triggers.models import Arrival
from audit.reading import records_with
from changes.git.mirror import Mirror
from changes.hosts import pulls
from changes.hosts.base import Client
from changes.hosts.facts import PipelineFailed
from changes.hosts.models import Tie
from changes.models import Change
from tenants.access import Rights, rights_of
from tenants.models import Level, Member
from tenants.problems import Forbidden, Problem, TooMany

MOST_FIXES_A_DAY = 3  # on one branch
MOST_JOBS = 3
LOG_BYTES = 12_000


def take_up(arrival: Arrival, event: PipelineFailed, tie: Tie, client: Client) -> str | None:
    """Returns why it is ignored, if it is."""
    if not tie.fix_pipelines:
        return "Failed pipelines start no fix in this repository. Its settings can turn that on."
    arrival.member = member = _member_behind(event, tie)
    rights, mirror = rights_of(member, tie.repository).require(Level.PROPOSE), Mirror(tie.repository)
    mirror.fetch()
    # Gitea names no branch for a pull request's pipeline. A fork's commit is no branch's tip here.
    ending = (name for name, tip in mirror.branches().items() if tip == event.commit and event.branch in ("", name))
    if (branch := next(ending, None)) is None:
        return "That commit is no longer the tip of its branch."
    recent = Thread.objects.filter(tie=tie, failed_branch=branch, created_at__gt=timezone.now() - timedelta(days=1))
    if recent.count() >= MOST_FIXES_A_DAY:
        raise TooMany("too_many_fixes", f"{branch} has had {MOST_FIXES_A_DAY} fixes in a day. A person should look.")
    pull = next((each for each in client.pulls_from(tie, branch) if each.open and not each.from_fork), None)
    prompt = prompts.for_pipeline(event, tie, list(_logs(event, tie, client, rights)))
    trigger = launching.Trigger("git_host", f"{tie.path} pipeline {event.id}", event.url, replying.REPLY_JOB)
    launch = launching.prepare(member, tie.repository, trigger, branch=branch)
    with settling(arrival, "It started a fix."):
        run = launch.start(prompt)
        arrival.session_id = run.session_id
        place = {"number": pull.number if pull else None, "is_pull": True, "failed_branch": branch}
        Thread.objects.create(tie=tie, session_id=run.session_id, **place)
        if pull:
            pulls.adopt(tie, pull, member)
        replying.follow_run(tie, event.cause, pull, run.id, member)
    return None


def _member_behind(event: PipelineFailed, tie: Tie) -> Member:
    """The bot pushes what a member commits, and then that member stands behind the pipeline."""
    external_id: str | None = str(event.actor.id)
    if event.actor.id == tie.host.account_id:
        changes = Change.objects.filter(repository=tie.repository_id, commit=event.commit).values("id")
        committers = records_with(tie.tenant_id, subject__in=changes).filter(type="change:commit").values("actor")
        linked = linking.links_in(tie.host_id).filter(member__in=committers)
        external_id = linked.values_list("external_id", flat=True).first()
    if member := linking.member_for(tie.host_id, external_id or ""):
        return member
    raise Forbidden(
        "account_not_linked", "Whoever caused the pipeline is not linked to a member, so no fix was started."
    )


def _logs(event: PipelineFailed, tie: Tie, client: Client, rights: Rights) -> Iterator[tuple[str, str]]:
    """The pipeline could read every file, and prints lines of those that it names."""
    snapshot = Mirror(tie.repository).snapshot(event.commit)
    for job in islice(client.failed_jobs(tie, event.id), MOST_JOBS):
        try:
            log = prompts.plain_log(client.log_tail(tie, job.id, LOG_BYTES))
        except Problem as problem:
            if problem.code == "host_rate_limited":
                raise
            log = f"The log could not be had. {problem.detail}"
        if names_hidden(log, snapshot, rights.policy):
            log = "The log is left out, since it tells of a file that the member may not read."
        yield job.name, log
