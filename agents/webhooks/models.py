from django.db import models

from tenants.models import SharesSecret
from tenants.scoping import TenantObject

EVENTS = ("run.finished", "approval.waiting", "change.committed")


class Webhook(SharesSecret):
    url = models.CharField(max_length=2000)
    events = models.JSONField()
    enabled = models.BooleanField(default=True)
    failing_since = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="webhooks_of_a_tenant")]


class Delivery(TenantObject):
    """Its id is the message's `webhook-id`."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="+", db_index=False)
    event = models.CharField(max_length=32)
    body = models.TextField()
    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    attempts = models.JSONField(default=list)
    failures = models.IntegerField(default=0)  # since it was last sent anew
    due_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "created_at"], name="deliveries_of_a_webhook"),
            models.Index(fields=["webhook", "due_at"], condition=models.Q(status="pending"), name="deliveries_due"),
        ]
