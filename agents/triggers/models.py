from django.db import models

from tenants.models import Member
from tenants.scoping import TenantObject


class Arrival(TenantObject):
    """A signed delivery from a source: a git host, a chat app or an automation's caller."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        IGNORED = "ignored"
        REFUSED = "refused"
        FAILED = "failed"

    source_kind = models.CharField(max_length=16)
    source_id = models.CharField(max_length=24)
    key = models.CharField(max_length=64)  # a hash of what its repeats share
    event = models.CharField(max_length=100, blank=True)
    payload = models.TextField(blank=True)  # ASCII-escaped JSON, kept only until it is settled
    status = models.CharField(max_length=8, choices=Status, default=Status.PENDING)
    due_at = models.DateTimeField(null=True)
    code = models.CharField(max_length=64, blank=True)
    outcome = models.TextField(blank=True)
    member = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+", db_index=False)
    session_id = models.CharField(max_length=24, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source_id", "key"], name="one_arrival_a_key")]
        indexes = [
            models.Index(fields=["source_id", "status", "created_at"], name="arrivals_of_a_source"),
            models.Index(fields=["created_at"], name="arrivals_by_age"),
        ]


class LinkedAccount(TenantObject):
    """Who a member is on a git host or in a chat."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    source_id = models.CharField(max_length=24)
    source_name = models.CharField(max_length=100)
    external_id = models.CharField(max_length=255)  # one that the source never gives to someone else
    label = models.CharField(max_length=255)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="linked_accounts_of_a_tenant")]
        constraints = [models.UniqueConstraint(fields=["source_id", "external_id"], name="one_member_an_account")]


class LinkCode(TenantObject):
    member = models.OneToOneField(Member, models.CASCADE, related_name="+")
    hash = models.CharField(max_length=64, unique=True)
