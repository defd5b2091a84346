from django.db import models

from tenants.models import Member
from tenants.scoping import TenantObject


class Thread(TenantObject):
    """Where on a host a session began."""

    tie = models.ForeignKey("changes.Tie", models.CASCADE, related_name="+", db_index=False)
    session = models.OneToOneField("agents.Session", models.CASCADE, related_name="+")
    number = models.BigIntegerField(null=True)  # of an issue or a pull request, which a pipeline may lack
    is_pull = models.BooleanField()
    failed_branch = models.CharField(max_length=255, blank=True)  # for the fix of a pipeline

    class Meta:
        indexes = [models.Index(fields=["tie", "number"], name="threads_of_a_topic")]


class Reply(TenantObject):
    """An act on a host that has been taken up, and the one comment, if any, that answers it."""

    tie = models.ForeignKey("changes.Tie", models.CASCADE, related_name="+", db_index=False)
    cause = models.CharField(max_length=255)
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    number = models.BigIntegerField(null=True)
    is_pull = models.BooleanField(default=False)
    run = models.ForeignKey("agents.Run", models.CASCADE, null=True, related_name="+")  # of which it tells, or else:
    notice = models.TextField(blank=True)
    comment_id = models.BigIntegerField(null=True)
    attempted = models.CharField(max_length=64, blank=True)  # a hash of the last text that was sent
    told = models.CharField(max_length=64, blank=True)  # and of the last that arrived
    failures = models.IntegerField(default=0)
    done = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tie", "cause"], name="one_reply_a_cause")]
        indexes = [models.Index(fields=["tie", "created_at"], name="replies_by_age")]
