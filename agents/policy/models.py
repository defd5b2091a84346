from django.db import models

from tenants.models import Member, Repository, Secret
from tenants.scoping import TenantObject, TenantRow

DEFAULT_APPROVAL_SECONDS = 24 * 3600


class Effect(models.TextChoices):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


class Approver(models.TextChoices):
    MEMBER = "member"  # the session's own, or any admin
    ADMIN = "admin"


class PolicySettings(TenantRow):
    matrix = models.JSONField(default=dict)  # role to tool to effect, for the cells that an admin has set
    approval_seconds = models.PositiveIntegerField(default=DEFAULT_APPROVAL_SECONDS)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_policy_a_tenant")]


class CallFilter(TenantObject):
    """Which calls something applies to. What is left empty stands for all."""

    repository = models.ForeignKey(Repository, models.CASCADE, null=True, related_name="+")
    tool = models.CharField(max_length=64, blank=True)
    capability = models.CharField(max_length=16, blank=True)

    class Meta:
        abstract = True

    def covers(self, tool: str, capability: str) -> bool:
        return self.tool in ("", tool) and self.capability in ("", capability)


class ToolRule(CallFilter):
    effect = models.CharField(max_length=8, choices=Effect)
    role = models.CharField(max_length=16, blank=True)
    conditions = models.JSONField(default=list)
    approver = models.CharField(max_length=8, choices=Approver, default=Approver.MEMBER)
    reason = models.CharField(max_length=500, blank=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="tool_rules_of_a_tenant")]


class Hook(CallFilter):
    class When(models.TextChoices):
        BEFORE = "before"
        AFTER = "after"

    name = models.CharField(max_length=100)
    when = models.CharField(max_length=8, choices=When)
    url = models.CharField(max_length=2000, blank=True)
    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    command = models.JSONField(default=list)
    timeout_seconds = models.PositiveSmallIntegerField(default=10)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="hooks_of_a_tenant")]


class Approval(TenantObject):
    """A question to a person about one call. It is written under its session's lock."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        DENIED = "denied"
        EXPIRED = "expired"
        WITHDRAWN = "withdrawn"

    class Scope(models.TextChoices):
        ONCE = "once"
        SESSION = "session"
        RULE = "rule"

    session = models.ForeignKey("agents.Session", models.CASCADE, related_name="+")
    run = models.ForeignKey("agents.Run", models.CASCADE, related_name="+")
    # Vendors reuse call ids, so a call is known by its reply and by how many calls of that reply were still open.
    iteration = models.IntegerField()
    calls_open = models.IntegerField()
    call_id = models.TextField()
    tool = models.CharField(max_length=64)
    arguments = models.TextField()  # JSON, as asked
    edited_arguments = models.TextField(blank=True)
    rule_ids = models.JSONField()
    reason = models.TextField(blank=True)
    approver = models.CharField(max_length=8, choices=Approver)
    expires_at = models.DateTimeField()
    status = models.CharField(max_length=16, choices=Status, default=Status.WAITING)
    scope = models.CharField(max_length=8, choices=Scope, default=Scope.ONCE)
    decided_by = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    comment = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "status"], name="approvals_by_status")]
