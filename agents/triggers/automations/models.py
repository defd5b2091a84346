from django.db import models

from tenants.models import Member, Repository, SharesSecret
from tenants.scoping import TenantObject


class Automation(SharesSecret):
    """Whoever changes or fires one first locks its row, and then its new session and the audit chain."""

    class Kind(models.TextChoices):
        SCHEDULE = "schedule"
        PUSH = "push"
        WEBHOOK = "webhook"

    class Overlap(models.TextChoices):
        SKIP = "skip"
        WAIT = "wait"
        ALLOW = "allow"

    class Pause(models.TextChoices):
        ASKED = "asked"
        FAILING = "failing"
        RIGHTS_LOST = "rights_lost"

    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=16, choices=Kind)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    branch = models.CharField(max_length=255, blank=True)  # or the default
    prompt = models.TextField()
    overlap = models.CharField(max_length=8, choices=Overlap, default=Overlap.SKIP)
    # Plain ids: when a profile that narrowed its tools is deleted, it must fail, and not run with all of them.
    profile_id = models.CharField(max_length=24, blank=True)
    model_id = models.CharField(max_length=24, blank=True)
    route_id = models.CharField(max_length=24, blank=True)
    chat_id = models.CharField(max_length=24, blank=True)
    channel = models.CharField(max_length=100, blank=True)
    revision = models.IntegerField(default=0)  # of what a member has set, so that nothing fires as it was before

    pause_reason = models.CharField(max_length=16, choices=Pause, blank=True)
    failures = models.IntegerField(default=0)  # in a row
    problem = models.JSONField(null=True)  # what holds it up, or paused it
    problem_since = models.DateTimeField(null=True)
    check_at = models.DateTimeField(null=True, db_index=True)  # when a scheduler next has a worker look at it

    cron = models.CharField(max_length=200, blank=True)
    time_zone = models.CharField(max_length=64, blank=True)
    next_at = models.DateTimeField(null=True)

    paths = models.JSONField(default=list)
    except_paths = models.JSONField(default=list)
    seen_commit = models.CharField(max_length=40, blank=True)  # pushes up to here have been dealt with
    skipped_commit = models.CharField(max_length=40, blank=True)  # the last that came during a run

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="automations_of_a_tenant")]

    @property
    def paused(self) -> bool:
        return bool(self.pause_reason)


class Firing(TenantObject):
    """One time that it was due. It holds no prompt, path or payload: those are in its session, and erased with it."""

    class Cause(models.TextChoices):
        SCHEDULE = "schedule"
        PUSH = "push"
        WEBHOOK = "webhook"
        MANUAL = "manual"

    class Outcome(models.TextChoices):
        STARTED = "started"
        SKIPPED = "skipped"
        FAILED = "failed"

    automation = models.ForeignKey(Automation, models.CASCADE, related_name="+", db_index=False)
    cause = models.CharField(max_length=16, choices=Cause)
    outcome = models.CharField(max_length=16, choices=Outcome)
    run = models.OneToOneField("agents.Run", models.CASCADE, null=True, related_name="firing")
    pending = models.BooleanField(default=False)  # how its run ended has not been counted yet
    code = models.CharField(max_length=64, blank=True)  # why there is no run
    detail = models.TextField(blank=True)
    due_at = models.DateTimeField(null=True)
    missed = models.IntegerField(default=0)  # later times that had passed too
    commit = models.CharField(max_length=40, blank=True)
    delivery_id = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["automation", "created_at"], name="firings_by_time"),
            models.Index(fields=["automation"], condition=models.Q(pending=True), name="pending_firings"),
        ]
