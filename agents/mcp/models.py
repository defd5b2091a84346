from django.db import models

from agents.policy.models import Effect
from tenants.models import Secret
from tenants.scoping import TenantObject, TenantRow, new_id


class McpServer(TenantObject):
    """It has either a URL or a command."""

    name = models.CharField(max_length=24)
    url = models.CharField(max_length=2000, blank=True)
    command = models.JSONField(default=list)
    sees_files = models.BooleanField(default=False)
    enabled = models.BooleanField(default=True)
    repository_ids = models.JSONField(null=True)  # None for all. The last one's removal must not open it to all.
    timeout_seconds = models.PositiveSmallIntegerField(default=60)
    revision = models.CharField(max_length=24, default=new_id)  # new with each edit
    # Of its last listing.
    checked_at = models.DateTimeField(null=True)
    problem = models.JSONField(null=True)
    warnings = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_mcp_server_a_name")]

    def serves(self, repository_id: str) -> bool:
        return self.enabled and (self.repository_ids is None or repository_id in self.repository_ids)


class McpCredential(TenantRow):
    """A header for a URL, or a variable for a command."""

    server = models.ForeignKey(McpServer, models.CASCADE, related_name="credentials")
    name = models.CharField(max_length=100)
    secret = models.OneToOneField(Secret, models.CASCADE, related_name="+")


class McpTool(TenantObject):
    """As its server last listed it. It is written under its server's lock."""

    server = models.ForeignKey(McpServer, models.CASCADE, related_name="tools")
    name = models.CharField(max_length=64)  # as models and rules know it
    remote_name = models.TextField()
    description = models.TextField()
    schema = models.TextField()  # JSON, whose keys keep their order
    digest = models.CharField(max_length=64)
    listed = models.BooleanField(default=True)
    effect = models.CharField(max_length=8, choices=Effect, default=Effect.ASK)
    only_reads = models.BooleanField(default=False)
    # What an admin saw when they last set it.
    reviewed_digest = models.CharField(max_length=64, blank=True)
    reviewed_description = models.TextField(blank=True)
    reviewed_schema = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_mcp_tool_a_name")]

    @property
    def state(self) -> str:
        return "reviewed" if self.reviewed_digest == self.digest else "changed" if self.reviewed_digest else "new"
