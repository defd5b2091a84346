from django.db import models

from tenants.models import Member
from tenants.scoping import TenantObject


class Erasure(TenantObject):
    """An owner's order to erase one session's content, or one member's."""

    class Status(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    session_id = models.CharField(max_length=24, blank=True)
    reason = models.CharField(max_length=500, blank=True)
    ordered_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    status = models.CharField(max_length=8, choices=Status, default=Status.RUNNING)
    problem = models.JSONField(null=True)
    sessions = models.IntegerField(default=0)  # erased so far
    records = models.BigIntegerField(default=0)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="erasures_of_a_tenant")]
