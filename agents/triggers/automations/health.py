"""Counts how an automation's runs end, and pauses one that keeps failing. The caller holds its lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from agents.models import Run
from agents.triggers.automations.access import RightsLost
from agents.triggers.automations.models import Automation, Firing
from tenants.access import find
from tenants.alerts import raise_alert
from tenants.problems import Problem
from tenants.recording import record
from tenants.vault import tenant_redactor

MOST_FAILURES = 3
Pause = Automation.Pause


@contextmanager
def locked(id: str) -> Iterator[Automation]:
    """Saves it at the end."""
    with transaction.atomic():
        rows = Automation.objects.select_for_update(of=["self"], no_key=True).select_related("member", "repository")
        automation = find(rows, id, "automation")
        yield automation
        automation.save()


def count_endings(automation: Automation) -> None:
    """A run that someone stopped counts neither way."""
    ended = Firing.objects.filter(automation=automation, pending=True, run__ended_at__isnull=False)
    rows = list(ended.order_by("run__ended_at").values_list("id", "run__status", "run__error_code"))
    for _, status, code in rows:
        if status == Run.Status.SUCCEEDED:
            automation.failures = 0
        elif status == Run.Status.FAILED:  # its words stay in the session, where an erasure finds them
            count_failure(automation, Problem("runs_failed", f"Its last run failed with {code}. See its history."))
    Firing.objects.filter(pk__in=[id for id, _, _ in rows]).update(pending=False)


def count_failure(automation: Automation, problem: Problem) -> None:
    automation.failures += 1
    if automation.failures >= MOST_FAILURES or isinstance(problem, RightsLost):
        give_up(automation, problem)


def hold_up(automation: Automation, problem: Problem) -> timedelta:
    """For trouble that may pass. Returns how long it has lasted."""
    automation.problem = problem.as_failure(tenant_redactor().text)
    automation.problem_since = automation.problem_since or timezone.now()
    return timezone.now() - automation.problem_since


def clear_problem(automation: Automation) -> None:
    automation.problem, automation.problem_since = None, None


def pause(automation: Automation, reason: str) -> None:
    automation.pause_reason, automation.next_at, automation.check_at = reason, None, None
    automation.revision += 1


def give_up(automation: Automation, problem: Problem) -> None:
    if automation.paused:
        return
    reason = Pause.RIGHTS_LOST if isinstance(problem, RightsLost) else Pause.FAILING
    pause(automation, reason)
    hold_up(automation, problem)
    facts = {"automation_id": automation.id, "name": automation.name, "reason": reason.value, "code": problem.code}
    record("automation:pause", facts, actor=None)
    why = "its member has lost their rights" if reason == Pause.RIGHTS_LOST else "it keeps failing"
    message = f"The automation “{automation.name}” was paused, since {why}. {problem.detail}"
    key = f"automation:{automation.id}:{automation.revision}"
    raise_alert("automation", message, key=key, member_id=automation.member_id, facts=facts)


def workers_lost() -> Problem:
    return Problem("worker_lost", "Each worker that took it up died. The operator's logs will tell why.")
