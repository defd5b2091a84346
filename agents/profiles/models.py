from django.db import models

from tenants.scoping import TenantObject


class Profile(TenantObject):
    """A session copies it when it is opened, so an edit reaches only later sessions."""

    name = models.CharField(max_length=100)
    description = models.CharField(max_length=300, blank=True)
    instructions = models.TextField(blank=True)
    endpoint = models.ForeignKey("agents.Endpoint", models.SET_NULL, null=True, related_name="+")
    route = models.ForeignKey("agents.Route", models.SET_NULL, null=True, related_name="+")
    tools = models.JSONField(null=True)  # as a session's
    mode = models.CharField(max_length=8)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_profile_a_name")]
