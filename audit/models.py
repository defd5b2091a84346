from django.db import models

from audit.leaf import NO_PREVIOUS, Leaf
from audit.verifier import Entry


class Head(models.Model):
    """The end of a tenant's chain. Writers queue on its row, which keeps `seq` free of gaps."""

    tenant_id = models.CharField(primary_key=True, max_length=64)
    seq = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, default=NO_PREVIOUS)
    last_outside_runs = models.BigIntegerField(default=0)  # the last record that no run wrote


class Record(models.Model):
    tenant_id = models.CharField(max_length=64)
    seq = models.BigIntegerField()
    time = models.CharField(max_length=27)  # the text that was hashed, which also sorts by time
    type = models.CharField(max_length=64)
    actor = models.CharField(max_length=64)
    run_id = models.CharField(max_length=64, null=True)  # noqa: DJ001 - the leaf holds null
    tool = models.CharField(max_length=64, null=True)  # noqa: DJ001
    detail = models.TextField()  # RFC 8785 text; a JSON column would not keep the bytes
    salt = models.CharField(max_length=32)
    detail_digest = models.CharField(max_length=64)
    prev_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id", "seq"], name="audit_one_record_a_seq")]
        indexes = [
            models.Index(fields=["tenant_id", field, "seq"], name=f"audit_by_{field}")
            for field in ("run_id", "type", "tool")
        ]

    def leaf(self) -> Leaf:
        return Leaf(
            tenant=self.tenant_id,
            seq=self.seq,
            time=self.time,
            type=self.type,
            actor=self.actor,
            run_id=self.run_id,
            tool=self.tool,
            detail_digest=self.detail_digest,
            prev_hash=self.prev_hash,
        )

    def entry(self) -> Entry:
        return Entry(self.leaf(), self.hash, self.salt, self.detail)
