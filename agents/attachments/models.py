from django.db import models

from tenants.models import Member
from tenants.scoping import TenantObject, TenantRow


class Attachment(TenantObject):
    """Only what a model may get of an upload is kept, so whoever opens it learns no more than the session did."""

    class Kind(models.TextChoices):
        IMAGE = "image"
        TEXT = "text"
        PDF = "pdf"

    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=8, choices=Kind)
    size = models.IntegerField()  # of the upload, as is the digest
    sha256 = models.CharField(max_length=64)
    media_type = models.CharField(max_length=32)  # of `content`
    content = models.BinaryField()  # the image drawn anew, or the masked text in UTF-8
    width = models.IntegerField(default=0)
    height = models.IntegerField(default=0)


class AttachmentUse(TenantRow):
    """A session names it. It goes with the last that does."""

    attachment = models.ForeignKey(Attachment, models.CASCADE, related_name="uses")
    session = models.ForeignKey("agents.Session", models.CASCADE, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "attachment"], name="one_use_a_session")]
