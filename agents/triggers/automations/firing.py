"""Turns an occasion into a run, or into the reason why there is none.

`plan_run` does what takes the network. `fire` joins the one transaction that also marks the occasion as dealt with.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from agents.endpoints.models import Endpoint
from agents.models import Session
from agents.profiles.models import Profile
from agents.routing.models import Route
from agents.triggers.automations import health
from agents.triggers.automations.access import rights_to_run
from agents.triggers.automations.models import Automation, Firing
from agents.triggers.automations.templates import fill
from agents.triggers.chat.reports import report_to
from agents.triggers.launching import Launch, Trigger, prepare
from tenants.models import Member
from tenants.problems import Conflict, Invalid, Problem, TooMany, Unreachable
from tenants.queue.leases import Postponed
from tenants.recording import record
from tenants.vault import tenant_redactor

RETRY_SECONDS = 30
WOKEN_SECONDS = 300  # a backstop, since a run's end, an edit and a resumption each wake what waits
RETRIED_FOR = timedelta(minutes=10)
KEPT_WITHOUT_RUN = timedelta(days=30)
NO_FAULT = ("overlap", "automation_paused", "field_missing", "invalid_payload")
Outcome = Firing.Outcome


@dataclass(frozen=True)
class Plan:
    launch: Launch
    prompt: str
    read: Sequence[str] = ()  # the files that the prompt quotes


class _MayPass(Exception):
    """Undoes the transaction, so that the occasion is still to be dealt with."""


def _overlap() -> Conflict:
    return Conflict("overlap", "Its last run is still going. Wait for that, or stop it.")


def paused() -> Conflict:
    return Conflict("automation_paused", "This automation is paused. Its member can resume it.")


def overlaps(automation: Automation) -> bool:
    going = Firing.objects.filter(automation=automation, pending=True, run__ended_at=None)
    return automation.overlap != Automation.Overlap.ALLOW and going.exists()


def prepare_launch(automation: Automation) -> Launch:
    """With its member's rights as they are now."""
    rights_to_run(automation.member, automation.repository)
    for noun, model in {"profile": Profile, "model": Endpoint, "route": Route}.items():
        if (id := getattr(automation, f"{noun}_id")) and not model.objects.filter(pk=id).exists():
            raise Invalid("choice_gone", f"The {noun} that it names does not exist. Edit it, and choose another.")
    profile = Profile.objects.filter(pk=automation.profile_id).first() or Profile(mode=Session.Mode.BUILD)
    if automation.route_id:
        profile.endpoint_id, profile.route_id = None, automation.route_id
    trigger = Trigger("automation", automation.name, f"/automations/{automation.id}")
    options = {"branch": automation.branch, "model_id": automation.model_id}
    launch = prepare(automation.member, automation.repository, trigger, profile=profile, **options)
    launch.opening.session.title = tenant_redactor().text(automation.name)[:100]
    return launch


def plan_run(automation: Automation, write: Callable[[], str], read: Sequence[str] = ()) -> Plan | Problem:
    """Outside any transaction."""
    if overlaps(automation):
        return _overlap()
    try:
        prompt = write()
        return Plan(prepare_launch(automation), prompt, read)
    except Problem as problem:
        return problem


@contextmanager
def deciding(seen: Automation) -> Iterator[Automation]:
    """Locks it for `fire`. Raises Postponed if it has been edited since it was planned, or the occasion must wait."""
    try:
        with health.locked(seen.id) as automation:
            if automation.revision != seen.revision:
                raise Postponed
            yield automation
    except _MayPass as trouble:
        with health.locked(seen.id) as automation:
            if not automation.paused:
                health.hold_up(automation, *trouble.args)
        raise Postponed(RETRY_SECONDS) from None


def fire(automation: Automation, firing: Firing, plan: Plan | Problem) -> None:
    health.count_endings(automation)
    try:
        if automation.paused:
            raise paused()
        _start(automation, firing, plan)
    except Problem as problem:
        if _waits(automation, firing, problem):
            raise Postponed(WOKEN_SECONDS) from None
        since = automation.problem_since or timezone.now()
        if isinstance(problem, Unreachable | TooMany) and timezone.now() - since < RETRIED_FOR:
            raise _MayPass(problem) from None
        firing.run, firing.pending = None, False
        firing.outcome = Outcome.SKIPPED if problem.code in NO_FAULT else Outcome.FAILED
        firing.code, firing.detail = problem.code, tenant_redactor().text(problem.detail)
        if firing.outcome == Outcome.FAILED:
            health.count_failure(automation, problem)
    if not automation.paused:
        health.clear_problem(automation)
    _keep(automation, firing, automation.member)


def _waits(automation: Automation, firing: Firing, problem: Problem) -> bool:
    """A time comes again and a push stays on its branch, but an acknowledged delivery will not be sent again."""
    if problem.code == "overlap":
        return automation.overlap == Automation.Overlap.WAIT
    return problem.code == "automation_paused" and firing.cause == Firing.Cause.WEBHOOK


def run_now(seen: Automation, payload: str, *, actor: Member) -> Firing:
    """Also while it is paused, to try a repair. What stops it is raised, and is not counted."""
    is_webhook, firing = seen.kind == Automation.Kind.WEBHOOK, Firing(cause=Firing.Cause.MANUAL)
    plan = plan_run(seen, lambda: fill(seen.prompt, payload, tenant_redactor()) if is_webhook else seen.prompt)
    with health.locked(seen.id) as automation:
        _start(automation, firing, plan)
        _keep(automation, firing, actor)
    return firing


def _start(automation: Automation, firing: Firing, plan: Plan | Problem) -> None:
    if isinstance(plan, Problem):
        raise plan
    if overlaps(automation):
        raise _overlap()
    with transaction.atomic():
        firing.run = plan.launch.start(plan.prompt, read=plan.read)
        if automation.chat_id:
            report_to(firing.run.session_id, automation.chat_id, automation.channel)
    firing.outcome, firing.pending = Outcome.STARTED, True


def _keep(automation: Automation, firing: Firing, actor: Member) -> None:
    firing.automation = automation
    firing.save()
    detail = {
        "automation_id": automation.id,
        "name": automation.name,
        "cause": firing.cause,
        "outcome": firing.outcome,
        "code": firing.code,
        "due_at": firing.due_at and firing.due_at.isoformat(),
        "commit": firing.commit,
        "delivery_id": firing.delivery_id,
        **({"session_id": firing.run.session_id} if firing.run else {}),
    }
    record("automation:fire", {name: fact for name, fact in detail.items() if fact}, actor=actor, run_id=firing.run_id)
    if not firing.run:
        Firing.objects.filter(
            automation=automation, run=None, created_at__lt=timezone.now() - KEPT_WITHOUT_RUN
        ).delete()
