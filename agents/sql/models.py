from django.db import models

from tenants.models import Secret
from tenants.scoping import TenantObject


class Database(TenantObject):
    class Kind(models.TextChoices):
        POSTGRESQL = "postgresql"
        SQLITE = "sqlite"

    class Tls(models.TextChoices):
        VERIFY_FULL = "verify-full"
        REQUIRE = "require"
        DISABLE = "disable"

    name = models.CharField(max_length=64)
    description = models.CharField(max_length=300, blank=True)
    kind = models.CharField(max_length=16, choices=Kind)
    path = models.CharField(max_length=2000, blank=True)
    host = models.CharField(max_length=253, blank=True)
    port = models.PositiveIntegerField(default=5432)
    dbname = models.CharField(max_length=63, blank=True)
    user = models.CharField(max_length=128, blank=True)
    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    tls = models.CharField(max_length=16, choices=Tls, default=Tls.VERIFY_FULL)
    ca_certificate = models.TextField(blank=True)
    timeout_seconds = models.PositiveSmallIntegerField(default=15)
    # An empty list grants to none, so that deleting the last one that it names opens nothing.
    all_repos = models.BooleanField(default=False)
    repo_ids = models.JSONField(default=list)
    all_members = models.BooleanField(default=False)
    member_ids = models.JSONField(default=list)
    team_ids = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_database_a_name")]
