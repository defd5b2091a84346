from django.db import models

from tenants.models import Member, Repository
from tenants.scoping import TenantRow


class Vector(TenantRow):
    """A passage's embedding. It was paid for, so it outlives any machine's index, which copies rows in id order."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    space = models.CharField(max_length=16)
    digest = models.CharField(max_length=32)
    values = models.BinaryField()  # empty if the endpoint will not take the passage

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "space", "digest"], name="one_vector_a_passage")]
        indexes = [models.Index(fields=["repository", "id"], name="vectors_in_order")]


class Backlog(TenantRow):
    """The workspace that is being embedded, under the rights and budgets of the member who searched it.

    Whoever adds a repository's vectors locks this row, so their ids are committed in order.
    """

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    commit = models.CharField(max_length=64, blank=True)
    change_id = models.CharField(max_length=24, blank=True)
    problem = models.JSONField(null=True)  # why it was given up
    updated_at = models.DateTimeField(auto_now=True)
