from operator import attrgetter
from typing import Any

from django.db import models

import changes.hosts.models  # noqa: F401 - this app's other models
from changes.git.snapshot import Entry, to_name, to_raw
from tenants.models import Member, Repository
from tenants.scoping import TenantObject, TenantRow, new_id

SIDES = ("base", "accepted", "staged")
_SIDE = {side: attrgetter(f"{side}_path", f"{side}_mode", f"{side}_oid") for side in SIDES}


class PathField(models.BinaryField):  # type: ignore[type-arg]
    """Git's names are bytes, and need not be UTF-8."""

    def from_db_value(self, value: bytes, *_: Any) -> str:
        return to_name(bytes(value))

    def get_prep_value(self, value: str) -> bytes:
        return to_raw(value)


class Change(TenantObject):
    class Status(models.TextChoices):
        OPEN = "open"
        COMMITTED = "committed"
        REVERTED = "reverted"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+", db_index=False)
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    session_id = models.CharField(max_length=24, db_index=True)  # known here only as an id
    branch = models.CharField(max_length=255)
    base_commit = models.CharField(max_length=40, blank=True)
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    message = models.TextField(blank=True)
    commit = models.CharField(max_length=40, blank=True)
    revert_commit = models.CharField(max_length=40, blank=True)
    # ledger.py keeps these.
    revision = models.BigIntegerField(default=0)
    whole_revision = models.BigIntegerField(default=0)
    key = models.CharField(max_length=24, default=new_id)
    accepted_sum = models.CharField(max_length=64, default="0")
    staged_sum = models.CharField(max_length=64, default="0")
    stored_bytes = models.BigIntegerField(default=0)  # of its blobs
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        # Newest first, so that a page's sort can drop most rows at once.
        indexes = [models.Index(fields=["repository", "-created_at"], name="changes_of_a_repository")]


class Blob(TenantRow):
    """Staged content, and the base content that it touches, so that a change needs no machine's disk."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="+", db_index=False)
    oid = models.CharField(max_length=40)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change", "oid"], name="one_blob_an_oid")]


class ChangedFile(TenantRow):
    """A file keeps its row when it moves. The accepted and staged columns follow from its hunks."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="+", db_index=False)
    serial = models.IntegerField(default=0)
    revision = models.BigIntegerField(default=0)  # the change's, when this was last written
    base_path = PathField()
    base_mode = models.IntegerField()
    base_oid = models.CharField(max_length=40)
    accepted_path = PathField()
    accepted_mode = models.IntegerField()
    accepted_oid = models.CharField(max_length=40)
    staged_path = PathField()
    staged_mode = models.IntegerField()
    staged_oid = models.CharField(max_length=40)

    class Meta:
        indexes = [models.Index(fields=["change", "revision"], name="files_by_revision")]

    def side(self, name: str) -> tuple[str, Entry]:
        """`name` is base, accepted or staged."""
        path, mode, oid = _SIDE[name](self)
        return path, Entry(mode, oid)

    @property
    def is_unchanged(self) -> bool:
        """As it is once all of its hunks are rejected."""
        return self.side("base") == self.side("accepted") == self.side("staged")


class StoredHunk(TenantRow):
    class Decision(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    file = models.ForeignKey(ChangedFile, models.CASCADE, related_name="hunks")
    public_id = models.CharField(max_length=20, db_index=True)
    decision = models.CharField(max_length=16, choices=Decision)
    comment = models.TextField(blank=True)
    place = models.TextField()  # JSON: its serial, line keys, paths and modes
    lines = models.BinaryField()
    kind = models.CharField(max_length=8)
    summary = models.TextField(blank=True)
    patch = models.TextField(blank=True)
    added = models.IntegerField()
    removed = models.IntegerField()
    sizes = models.JSONField(null=True)  # of binary content, before and after
    conflict = models.BooleanField()  # it adds conflict markers
    step = models.CharField(max_length=64, blank=True)  # what made it; known here only as a name
    arrived = models.BigIntegerField()  # the change's revision, when it was staged

    class Meta:
        ordering = ["id"]  # written in file order


class Footprint(TenantRow):
    """How a write left one file or, with no file, the change's branch and base. trail.py reads these."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="+")
    session_id = models.CharField(max_length=24, blank=True)  # with `seq`, the step
    seq = models.BigIntegerField()
    file_id = models.BigIntegerField(null=True)  # its row may have gone
    state = models.TextField()  # JSON

    class Meta:
        indexes = [models.Index(fields=["session_id", "seq"], name="footprints_by_step")]


class Look(TenantRow):
    """Where one reviewer has got to."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    revision = models.BigIntegerField(null=True)
    seen = models.TextField(default="{}")  # JSON: each file's base and staged version at that revision
    viewed = models.JSONField(default=dict)  # a stamp for each file's id

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change", "member"], name="one_look_a_member")]


class Review(TenantObject):
    """A batch of comments that was sent to the agent."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="+")
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    message = models.TextField(blank=True)
    comments = models.TextField()  # JSON, as comments.py writes it


class Waiver(TenantObject):
    """Lets one new secret be committed."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="+", db_index=False)
    finding_id = models.CharField(max_length=20)
    author = models.ForeignKey(Member, models.CASCADE, related_name="+")
    reason = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change", "finding_id"], name="one_waiver_a_finding")]


class Intent(TenantRow):
    """A commit that is about to be pushed. Until it is settled, the change's decisions stand still."""

    change = models.OneToOneField(Change, models.CASCADE, related_name="intent")
    actor = models.ForeignKey(Member, models.CASCADE, related_name="+")
    branch = models.CharField(max_length=255)
    pull_base = models.CharField(max_length=255, blank=True)  # a pull request into this branch is wanted
    message = models.TextField()
    commit = models.CharField(max_length=40)
    parent = models.CharField(max_length=40, blank=True)
    author = models.JSONField()
    credits = models.JSONField()
    signature = models.TextField()  # its key may have been retired by the time that the commit is made again
    busy_until = models.DateTimeField()  # after this, anyone may take it on
    failed = models.BooleanField(
        default=False
    )  # its push ended in an error, which may yet have been only a lost answer

    def facts(self) -> dict[str, Any]:
        """For the audit record."""
        return {
            "change_id": self.change_id,
            "session_id": self.change.session_id,
            "repo_id": self.change.repository_id,
            "branch": self.branch,
            "commit": self.commit,
        }


class Receipt(TenantRow):
    """Binds a commit to the record. It outlives the change and the repository, which it names by plain ids."""

    class Status(models.TextChoices):
        PENDING = "pending"
        PUSHED = "pushed"
        REFUSED = "refused"

    commit = models.CharField(max_length=40, db_index=True)
    repo_id = models.CharField(max_length=24)
    seq = models.BigIntegerField()  # of its own record, which lists the others
    checkpoint = models.TextField(blank=True)  # with this, the record gives the same text each time
    status = models.CharField(max_length=8, choices=Status, default=Status.PENDING)
    problem = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
