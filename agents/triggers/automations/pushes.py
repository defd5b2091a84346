"""Looks at a repository's branches, and fires the automations whose paths have changed there."""

from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet

from agents.triggers.automations import health
from agents.triggers.automations.access import RightsLost, rights_to_run
from agents.triggers.automations.firing import deciding, fire, overlaps, plan_run
from agents.triggers.automations.models import Automation, Firing
from agents.triggers.automations.news import News, news_between
from changes.git.mirror import Mirror
from changes.models import Change, Intent
from tenants.paths import Rule
from tenants.problems import Conflict, NotFound, Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.vault import tenant_redactor

LOOK_JOB = "look"
BLIND_FOR = timedelta(days=1)  # before it is paused
MOST_OWN = 100  # commits that it knows again


def watching(repository_id: str) -> QuerySet[Automation]:
    return Automation.objects.filter(repository=repository_id, kind=Automation.Kind.PUSH, pause_reason="")


def look_soon(repository_id: str) -> None:
    """Joins the caller's transaction, if there is one. To call it for nothing does no harm."""
    if watching(repository_id).exists():
        jobs.poke(LOOK_JOB, repository_id)


@handles(LOOK_JOB)
def look(lease: Lease) -> None:
    # They are read before the fetch, so that none has seen a later commit than this look does.
    if not (automations := list(watching(lease.job.subject_id).select_related("member", "repository"))):
        return
    mirror, trouble = Mirror(automations[0].repository), None
    try:
        if lease.exhausted:
            raise health.workers_lost()
        mirror.fetch()
    except Problem as problem:
        trouble = problem
    for seen in automations:
        with suppress(Postponed, NotFound):  # the next look takes it up, unless it has been deleted
            if problem_here := trouble or _catch_up(seen, mirror):
                _hold_up(seen, problem_here)


def _hold_up(seen: Automation, problem: Problem) -> None:
    with deciding(seen) as automation:
        if health.hold_up(automation, problem) > BLIND_FOR or isinstance(problem, RightsLost):
            health.give_up(automation, problem)


def _catch_up(seen: Automation, mirror: Mirror) -> Problem | None:
    """Returns what keeps it from looking."""
    branch = seen.branch or seen.repository.default_branch
    tip = mirror.tip(branch)
    if not tip and (seen.seen_commit or mirror.branches()):
        return Conflict("branch_gone", f"The branch {branch} is gone. Push it again, or watch another.")
    if not seen.problem and (tip == seen.seen_commit or (tip == seen.skipped_commit and overlaps(seen))):
        return None
    try:
        news = _news(seen, mirror, tip)
    except Problem as problem:
        return problem
    plan = None
    if news.files:
        plan = plan_run(seen, lambda: f"{seen.prompt}\n\n{news.tell(tenant_redactor())}", news.named)
    with deciding(seen) as automation:
        if (automation.seen_commit, automation.skipped_commit) != (seen.seen_commit, seen.skipped_commit):
            return None
        firing = Firing(cause=Firing.Cause.PUSH, commit=tip)
        if plan:
            fire(automation, firing, plan)
        else:
            health.clear_problem(automation)
        # What came during a run stays unseen, so that one run after it covers all of that.
        automation.seen_commit, automation.skipped_commit = (
            (seen.seen_commit, tip) if firing.code == "overlap" else (tip, "")
        )
    return None


def _news(automation: Automation, mirror: Mirror, tip: str) -> News:
    policy = rights_to_run(automation.member, automation.repository).policy
    wanted = [Rule(path, "allow", "read", tuple(automation.except_paths)) for path in automation.paths or ["**"]]
    return news_between(mirror, automation.seen_commit, tip, policy, wanted, _own_commits(automation))


def _own_commits(automation: Automation) -> list[str]:
    """A commit is an intent from before it is pushed until its change names it, so intents are read first."""
    sessions = Firing.objects.filter(automation=automation).exclude(run=None).values("run__session")
    under_way = list(Intent.objects.filter(change__session_id__in=sessions).values_list("commit", flat=True))
    made = Change.objects.filter(session_id__in=sessions).exclude(commit="").order_by("-updated_at")
    return [*under_way, *made.values_list("commit", flat=True)[:MOST_OWN]]
