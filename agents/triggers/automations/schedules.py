"""Fires a schedule whose time has come. Its next time moves on in the transaction that starts the run."""

from datetime import datetime
from itertools import islice, takewhile

from django.utils import timezone

from agents.triggers.automations.firing import deciding, fire, plan_run
from agents.triggers.automations.models import Automation, Firing
from agents.triggers.automations.timetable import read_timetable

MOST_MISSED = 10_000  # that are counted


def plan_next(automation: Automation, now: datetime) -> None:
    timetable = read_timetable(automation.cron, automation.time_zone)
    automation.next_at = automation.check_at = next(timetable.after(now), None)


def fire_if_due(seen: Automation) -> None:
    """However many times have passed, they make one run."""
    if (due := seen.next_at) is None:
        return
    if due > (now := timezone.now()):  # also when this machine's clock is behind the scheduler's
        Automation.objects.filter(pk=seen.pk, next_at=due).update(check_at=due)
        return
    passed = takewhile(lambda time: time <= now, read_timetable(seen.cron, seen.time_zone).after(due))
    firing = Firing(cause=Firing.Cause.SCHEDULE, due_at=due, missed=len(list(islice(passed, MOST_MISSED))))
    plan = plan_run(seen, lambda: seen.prompt)
    with deciding(seen) as automation:
        if automation.next_at == due:
            plan_next(automation, now)
            fire(automation, firing, plan)
