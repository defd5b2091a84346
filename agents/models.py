from fnmatch import fnmatchcase
from typing import Any

from django.db import models
from django.utils import timezone

import agents.attachments.models
import agents.billing.models
import agents.delegating.models
import agents.erasing.models
import agents.knowledge.models
import agents.mcp.models
import agents.memory.models
import agents.policy.models
import agents.profiles.models
import agents.routing.models
import agents.search.models
import agents.skills.models
import agents.sql.models
import agents.triggers.automations.models
import agents.triggers.chat.models
import agents.triggers.hosts.models
import agents.triggers.models
import agents.web.models
import agents.webhooks.models  # noqa: F401 - this app's other models
from agents.endpoints.models import Endpoint
from changes.models import Change
from tenants.models import Member, Repository
from tenants.scoping import TenantObject, TenantRow

LONGEST_TITLE = 120
_LISTED = models.Q(deleted=False, parent=None)


class Session(TenantObject):
    """Whoever writes to a session first locks its row."""

    class Mode(models.TextChoices):
        BUILD = "build"
        PLAN = "plan"

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    change = models.ForeignKey(Change, models.CASCADE, related_name="+")  # the open one
    endpoint = models.ForeignKey(Endpoint, models.SET_NULL, null=True, related_name="+")
    route = models.ForeignKey("Route", models.SET_NULL, null=True, related_name="+")  # in place of a model
    fallback_ids = models.JSONField(default=list)
    reasoning_effort = models.CharField(max_length=8, blank=True)
    compaction_wanted = models.TextField(null=True)  # noqa: DJ001 - what to dwell on, which may be empty
    context_tokens = models.IntegerField(default=0)
    context_window = models.IntegerField(null=True)
    call_in_flight = models.JSONField(null=True)  # what to bill, should its worker die
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.BUILD)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="+", db_index=False)  # of a subagent's
    profile_name = models.CharField(max_length=100, blank=True)
    instructions = models.TextField(blank=True)
    tools = models.JSONField(null=True)  # patterns of the only names that it may call
    trigger = models.JSONField(null=True)  # what began it, if that was outside
    follower = models.CharField(max_length=16, blank=True)  # the kind of job that tells the outside of it
    title = models.CharField(max_length=LONGEST_TITLE, blank=True)
    shared = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False)  # the row stays, since its bill and its commits name it
    erased = models.BooleanField(default=False)  # and so are its records' details
    scripted = models.BooleanField(default=False)  # stays set once any reply may have been canned
    last_run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+")
    busy = models.BooleanField(default=False)  # last_run has not ended
    forked_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    forked_at = models.BigIntegerField(default=0)  # its events up to this one are copies
    last_seq = models.BigIntegerField(default=0)
    prompted_at = models.DateTimeField(default=timezone.now)  # when its last run began, or else it did
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        # SQLite keeps no statistics, and takes any index that fits. These fit only the queries that they are for.
        indexes = [
            models.Index(fields=["tenant", "prompted_at"], condition=_LISTED, name="sessions_of_a_tenant"),
            models.Index(fields=["tenant", "member", "prompted_at"], condition=_LISTED, name="sessions_of_a_member"),
            models.Index(fields=["parent"], condition=models.Q(parent__isnull=False), name="sessions_of_a_parent"),
        ]

    @property
    def has_conversation(self) -> bool:
        return bool(self.last_run_id or self.forked_at)

    def may_call(self, tool: str) -> bool:
        return self.tools is None or any(fnmatchcase(tool, pattern) for pattern in self.tools)


class Run(TenantObject):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        STOPPED = "stopped"

    class Wait(models.TextChoices):
        APPROVAL = "approval"
        QUESTION = "question"
        SUBAGENTS = "subagents"

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    change = models.ForeignKey(Change, models.CASCADE, related_name="+")
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    parked_on = models.CharField(max_length=16, choices=Wait, blank=True)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # of a subagent's
    unattended = models.BooleanField(null=True)  # if nobody said, a bot's is
    goal = models.JSONField(null=True)
    only_compacts = models.BooleanField(default=False)  # until it is steered
    first_seq = models.BigIntegerField()
    origin_id = models.CharField(max_length=24, blank=True)  # the first of the runs that it continues
    wanted = models.CharField(max_length=64, blank=True)  # USD, for the call that a budget refused
    error_code = models.CharField(max_length=64, blank=True)
    error_detail = models.TextField(blank=True)
    ended_at = models.DateTimeField(null=True)

    @property
    def is_unattended(self) -> bool:
        return self.session.member.kind == Member.Kind.BOT if self.unattended is None else self.unattended

    @property
    def error(self) -> dict[str, Any] | None:
        return {"code": self.error_code, "detail": self.error_detail} if self.error_code else None


class Event(TenantRow):
    """Both columns are ASCII-escaped JSON text, which every database returns byte for byte.

    The spacing of `json.dumps` is part of the format: guards and searches look for `"tool": "…"` and the like.
    """

    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    seq = models.BigIntegerField()
    type = models.CharField(max_length=32)
    time = models.DateTimeField()
    run_id = models.CharField(max_length=24, blank=True)
    iteration = models.IntegerField()
    data = models.TextField()  # what clients get
    private = models.TextField(blank=True)  # what the model gets; it never leaves the server

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "seq"], name="one_event_a_seq")]


class InboxItem(TenantObject):
    """Something a person said. It is deleted in the transaction that writes the event it causes."""

    class Kind(models.TextChoices):
        STEER = "steer"
        STOP = "stop"
        REVIEW = "review"

    class When(models.TextChoices):
        NEXT_STEP = "next_step"
        NOW = "now"
        AFTER_RUN = "after_run"

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind)
    when = models.CharField(max_length=16, choices=When, default=When.NEXT_STEP)
    text = models.TextField(blank=True)
    about = models.BigIntegerField(default=0)  # the event that a review note tells of
    asks = models.BooleanField(default=False)  # a review note that wants an answer, and is not only news
    paths = models.JSONField(default=list)  # a steer's focus, or the files that a review note quotes
    attachments = models.JSONField(default=list)  # a steer's, as its events show them
