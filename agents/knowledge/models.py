from django.db import models

from tenants.models import Member, Team
from tenants.scoping import TenantObject, TenantRow


class Document(TenantObject):
    """Only its masked text is kept, as sections. Whoever writes those, its grants or its vectors locks this row."""

    class Kind(models.TextChoices):
        MARKDOWN = "markdown"
        TEXT = "text"
        PDF = "pdf"

    owner = models.ForeignKey(Member, models.CASCADE, related_name="+")
    all_members = models.BooleanField(default=False)
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=8, choices=Kind)
    size = models.IntegerField()  # of the upload, as is the digest
    sha256 = models.CharField(max_length=64)
    version = models.CharField(max_length=16)  # a digest of all that is indexed, so a restored backup cannot reuse one
    room = models.IntegerField()  # the bytes that it counts as against the cap
    warning = models.TextField(blank=True)
    updated_at = models.DateTimeField()

    embedded_in = models.CharField(max_length=16, blank=True)  # the space in which it has all its vectors
    embedding = models.BooleanField(default=False)  # a job has it in hand
    payer = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")  # for that job
    problem = models.JSONField(null=True)  # why the last was given up
    tried_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="documents_of_a_tenant")]


class DocumentGrant(TenantRow):
    """To read it, for a member or else a team."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="grants")
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="+")


class Section(TenantRow):
    """What a citation points at: a page, the text under a heading, or a stretch of lines."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="sections", db_index=False)
    place = models.IntegerField()  # from 0
    label = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "place"], name="one_section_a_place")]


class DocumentVector(TenantRow):
    """A passage's embedding. It was paid for, so it outlives any machine's index."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+", db_index=False)
    space = models.CharField(max_length=16)
    digest = models.CharField(max_length=32)
    values = models.BinaryField()  # empty if the endpoint will not take the passage

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "space", "digest"], name="one_vector_a_document")]
