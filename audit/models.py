import json
from typing import Any

from django.db import models

from audit.verifier.leaf import NO_PREVIOUS, Leaf
from audit.verifier.links import Entry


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
    run_id = models.CharField(max_length=64, null=True)
    tool = models.CharField(max_length=64, null=True)
    detail = models.TextField(null=True)  # RFC 8785 text; a JSON column would not keep the bytes
    salt = models.CharField(max_length=32, null=True)
    detail_digest = models.CharField(max_length=64)
    prev_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)
    # These two are not hashed. They only help to find records.
    subject = models.CharField(max_length=64, null=True)  # the change that it is about or, outside runs, the session
    erased_by = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id", "seq"], name="audit_one_record_a_seq")]
        indexes = [
            *(
                models.Index(fields=["tenant_id", field, "seq"], name=f"audit_by_{field}")
                for field in ("run_id", "type", "tool", "actor", "time")
            ),
            models.Index(
                fields=["tenant_id", "type", "tool", "seq"],
                condition=models.Q(tool__isnull=False),
                name="audit_by_type_and_tool",
            ),
            models.Index(
                fields=["tenant_id", "subject"], condition=models.Q(subject__isnull=False), name="audit_by_subject"
            ),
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

    @property
    def facts(self) -> dict[str, Any]:
        """Its detail, of which an erased record has nothing."""
        return dict(json.loads(self.detail or "{}"))


class Subtree(models.Model):
    """The hash of the 2**`level` records that end with number `end`."""

    tenant_id = models.CharField(max_length=64)
    end = models.BigIntegerField()
    level = models.SmallIntegerField()
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id", "end", "level"], name="audit_one_subtree_a_span")]


class SignedTree(models.Model):
    """A checkpoint, with what the next one is built on."""

    tenant_id = models.CharField(max_length=64)
    size = models.BigIntegerField()
    time = models.DateTimeField()
    note = models.TextField()
    frontier = models.TextField()  # the hashes of its full subtrees, parted by spaces
    last_hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id", "size"], name="audit_one_checkpoint_a_size")]
