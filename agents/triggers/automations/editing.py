"""Creates, changes, pauses, resumes and deletes automations."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from django.db import transaction
from django.utils import timezone

from agents.triggers import arrivals
from agents.triggers.automations import health, schedules
from agents.triggers.automations.firing import prepare_launch
from agents.triggers.automations.models import Automation
from agents.triggers.automations.templates import check_template, has_placeholders
from agents.triggers.automations.timetable import read_timetable
from agents.triggers.chat.reports import check_target
from tenants import caps
from tenants.holds import check_not_held
from tenants.models import Member, Repository
from tenants.paths import check_pattern
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.vault import forget_unused_secrets, replace_secret
from tenants.webhooks import new_secret

Kind, Overlap = Automation.Kind, Automation.Overlap
_ONLY_FOR = {"cron": Kind.SCHEDULE, "time_zone": Kind.SCHEDULE, "paths": Kind.PUSH, "except_paths": Kind.PUSH}
_CHOICES = ("profile_id", "model_id", "route_id", "chat_id", "channel")
_RECORDED = ("name", "kind", "member_id", "branch", "overlap", *_CHOICES, *_ONLY_FOR)


def create_automation(
    member: Member, repository: Repository, fields: Mapping[str, Any], *, actor: Member
) -> tuple[Automation, str | None]:
    """Also returns a webhook's secret."""
    overlap = Overlap.WAIT if fields["kind"] == Kind.WEBHOOK else Overlap.SKIP
    automation = Automation(member=member, repository=repository, overlap=overlap)
    _set(automation, fields)
    _check_chat(automation, fields)
    _begin(automation, _check(automation))
    secret = new_secret() if automation.kind == Kind.WEBHOOK else None
    with transaction.atomic():
        automation.secret = replace_secret(None, secret or "")
        automation.save()
        record("automation:create", _describe(automation), actor=actor)
        caps.AUTOMATIONS.check(Automation.objects.count())
        caps.OWN_AUTOMATIONS.check(Automation.objects.filter(member=member).count())
    return automation, secret


def update_automation(seen: Automation, fields: Mapping[str, Any], *, resume: bool, actor: Member) -> None:
    """Times and pushes that passed while it was paused are not caught up."""
    _set(draft := copy(seen), fields)
    _check_chat(draft, fields)
    tip = _check(draft)
    with health.locked(seen.id) as automation:
        if automation.revision != seen.revision:
            raise Conflict("automation_changed", "It was edited or paused just now. Look at it, and try again.")
        _set(automation, fields)
        automation.revision += 1
        changed = sorted(name for name in fields if getattr(automation, name) != getattr(seen, name))
        if changed:
            record("automation:update", {**_describe(automation), "changed": changed}, actor=actor)
        if resume := resume and automation.paused:
            health.count_endings(automation)
            automation.pause_reason, automation.failures = "", 0
            record("automation:resume", {"automation_id": seen.id, "name": automation.name}, actor=actor)
        moved = {"branch"} if automation.kind == Kind.PUSH else {"cron", "time_zone"}
        if not automation.paused and (resume or moved.intersection(changed)):
            _begin(automation, tip)
        arrivals.wake(automation.id)


def pause_automation(id: str, *, actor: Member) -> None:
    with health.locked(id) as automation:
        if not automation.paused:
            health.pause(automation, Automation.Pause.ASKED)
            health.clear_problem(automation)
            facts = {"automation_id": id, "name": automation.name, "reason": automation.pause_reason}
            record("automation:pause", facts, actor=actor)


@transaction.atomic
def delete_automation(automation: Automation, *, actor: Member) -> None:
    """Its sessions stay, and a run that is going goes on."""
    remove_automations(pk=automation.pk)
    record("automation:delete", {"automation_id": automation.id, "name": automation.name}, actor=actor)
    check_not_held([automation.member_id], ())


def remove_automations(**which: str) -> None:
    """With their prompts, their secrets and the payloads that wait."""
    if ids := list(Automation.objects.select_for_update().filter(**which).order_by("id").values_list("id", flat=True)):
        Automation.objects.filter(pk__in=ids).delete()
        for id in ids:
            arrivals.forget(id)
        forget_unused_secrets()


def _set(automation: Automation, fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        setattr(automation, name, "" if value is None else value)
    automation.channel = automation.channel if automation.chat_id else ""
    if automation.kind == Kind.SCHEDULE:
        automation.cron, automation.time_zone = " ".join(automation.cron.split()), automation.time_zone or "UTC"


def _check_chat(automation: Automation, fields: Mapping[str, Any]) -> None:
    """Only as it is set: one whose chat app has been removed runs unreported, and may still be edited."""
    if fields.get("channel") and not automation.chat_id:
        raise Invalid("chat_missing", "A channel is in a chat app. Give chat_id too.")
    if automation.chat_id and fields.keys() & {"chat_id", "channel"}:
        check_target(automation.member, automation.chat_id, automation.channel)


def _check(automation: Automation) -> str:
    """Tries all that a run would need, so it fetches. Returns the tip of its branch."""
    for name, kind in _ONLY_FOR.items():
        if getattr(automation, name) and automation.kind != kind:
            raise Invalid("wrong_kind", f"Only an automation of the kind {kind} has {name}. Leave it out.")
    if automation.overlap == Overlap.WAIT and automation.kind != Kind.WEBHOOK:
        raise Invalid("wrong_kind", "Only a webhook's deliveries can wait. Set overlap to skip or allow.")
    if automation.kind == Kind.SCHEDULE:
        read_timetable(automation.cron, automation.time_zone)
    for pattern in (*automation.paths, *automation.except_paths):
        check_pattern(pattern)
    if automation.kind == Kind.WEBHOOK:
        check_template(automation.prompt)
    elif has_placeholders(automation.prompt):
        raise Invalid("invalid_placeholder", "Only a webhook has a payload. Take the placeholder out of the prompt.")
    if automation.model_id and automation.route_id:
        raise Invalid("model_and_route", "Give model_id or route_id, not both.")
    return prepare_launch(automation).opening.change.base_commit


def _begin(automation: Automation, tip: str) -> None:
    """From now on."""
    health.clear_problem(automation)
    if automation.kind == Kind.SCHEDULE:
        schedules.plan_next(automation, timezone.now())
    elif automation.kind == Kind.PUSH:
        automation.seen_commit, automation.skipped_commit, automation.check_at = tip, "", timezone.now()


def _describe(automation: Automation) -> dict[str, Any]:
    """These records stay for good, and a member's words must be erasable. Each run records the prompt that it got."""
    facts = {name: value for name in _RECORDED if (value := getattr(automation, name))}
    return {"automation_id": automation.id, "repo_id": automation.repository_id, **facts}
