from django.db import models

from tenants.models import Member
from tenants.scoping import TenantObject

NAME = r"\w[\w.-]{0,63}"  # of a slash command. It holds no slash, so no longer path is taken for one.


class LibrarySkill(TenantObject):
    """`content` is its SKILL.md. The columns before it repeat the front matter, so that listing parses nothing."""

    name = models.CharField(max_length=64)
    description = models.TextField()
    hint = models.TextField(blank=True)
    listed = models.BooleanField(default=True)
    content = models.TextField()
    files = models.JSONField(default=dict)  # its other files' text, by path

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_skill_a_name")]


class Template(TenantObject):
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")  # or it is the tenant's
    name = models.CharField(max_length=64)
    description = models.TextField(blank=True)
    hint = models.TextField(blank=True)
    text = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["tenant", "name"], name="templates_by_name")]
