from typing import Any

from django.db import models
from django.utils import timezone

from tenants.holds import check_not_held
from tenants.models import Member, Repository
from tenants.scoping import TenantObject

LARGEST_MEMORY = 4096  # bytes of UTF-8


def cascade_unless_held(collector: Any, field: Any, memories: Any, using: str) -> None:
    """A repository is disconnected on a lower floor, which knows only of those who worked in it."""
    check_not_held(memories.values("member"), ())
    models.CASCADE(collector, field, memories, using)


class Memory(TenantObject):
    class Status(models.TextChoices):
        PROPOSED = "proposed"  # a lesson, which nobody recalls until its member keeps it
        PRIVATE = "private"
        OFFERED = "offered"  # its repository's admins see it too, so that they can publish it
        PUBLISHED = "published"

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    # Only one that a person wrote may be of no repository, and so for all. It has no sources.
    repository = models.ForeignKey(Repository, cascade_unless_held, null=True, related_name="+")
    session_id = models.CharField(max_length=24, blank=True, db_index=True)  # whose agent wrote it
    status = models.CharField(max_length=16, choices=Status, default=Status.PRIVATE)
    text = models.TextField()
    sources = models.BinaryField(default=b"")  # packed. No edit takes any away.
    updated_at = models.DateTimeField(default=timezone.now)
