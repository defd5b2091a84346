from django.db import models

from tenants.scoping import TenantObject


class Subagent(TenantObject):
    """One task of a call. It is written under its parent's lock, and gets its session when its turn comes."""

    run = models.ForeignKey("agents.Run", models.CASCADE, related_name="+")  # the parent's
    call_seq = models.BigIntegerField()  # the event of the call that sent it
    place = models.SmallIntegerField()
    title = models.CharField(max_length=120)
    task = models.TextField()
    instructions = models.TextField()
    read_only = models.BooleanField()
    session = models.OneToOneField("agents.Session", models.CASCADE, null=True, related_name="+")
    status = models.CharField(max_length=16, default="queued")  # as its parent's log last had it
