import hashlib
from decimal import Decimal

from django.contrib.auth.models import AbstractUser, Group
from django.db import models
from guardian.models import GroupObjectPermissionBase, UserObjectPermissionBase

from tenants.scoping import TenantObject, TenantRow, new_id
from tenants.token_scopes import all_scopes


class Role(models.TextChoices):
    OWNER = "owner"
    ADMIN = "admin"
    DEVELOPER = "developer"
    VIEWER = "viewer"
    AUDITOR = "auditor"


class Level(models.TextChoices):
    """What a grant on a repository allows. Each includes those before it."""

    READ = "read"
    PROPOSE = "propose"
    COMMIT = "commit"
    ADMIN = "admin"


class User(AbstractUser):
    """An account: one for a person, whatever their tenants, and one that cannot log in for each bot."""

    @property
    def takes_password(self) -> bool:
        """False for a bot's account, and for one that stands behind a member who came through a provider."""
        return ":" not in self.username

    def get_session_auth_hash(self) -> str:
        """Django's depends on the secret key, and Channels ends a login whose hash is under a fallback key.

        This one needs no key: it is kept only in the database, beside the password hash that it is made from.
        """
        return hashlib.sha256(self.password.encode()).hexdigest()


class Tenant(models.Model):
    id = models.CharField(primary_key=True, max_length=24, default=new_id, editable=False)
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    policy_version = models.CharField(max_length=24, blank=True)  # new with each change to what its agents may do
    budgeted = models.BooleanField(default=False)  # or its model calls need not look for a budget
    run_steps = models.PositiveIntegerField(null=True)
    run_tokens = models.PositiveBigIntegerField(null=True)
    run_seconds = models.PositiveIntegerField(null=True)
    member_runs = models.PositiveIntegerField(null=True)
    tenant_runs = models.PositiveIntegerField(null=True)
    sso_required = models.BooleanField(default=False)
    retention_days = models.PositiveIntegerField(null=True)  # or content is kept for ever
    created_at = models.DateTimeField(auto_now_add=True)


class Member(TenantObject):
    class Kind(models.TextChoices):
        PERSON = "person"
        BOT = "bot"

    token: "Token | None" = None  # the one that they are calling with, whose scopes narrow their rights

    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    username = models.CharField(max_length=150)
    role = models.CharField(max_length=16, choices=Role)
    kind = models.CharField(max_length=16, choices=Kind)
    joined = models.BooleanField(default=False)
    removed = models.BooleanField(default=False)  # the row stays, since sessions and records name it
    invited_email = models.CharField(max_length=254, blank=True)  # if the link went there, and to nobody else
    invitation_hash = models.CharField(max_length=64, blank=True, db_index=True)
    invited_at = models.DateTimeField(null=True)
    alerts_seen_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "username"], condition=models.Q(removed=False), name="one_member_a_name"
            )
        ]


class Team(TenantObject):
    name = models.CharField(max_length=100)
    group = models.OneToOneField(Group, models.CASCADE, related_name="team")  # what guardian grants to

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_team_a_name")]


class Token(TenantObject):
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12)
    hash = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField(default=all_scopes)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="tokens_of_a_tenant")]


class SealedField(models.TextField):  # type: ignore[type-arg]
    """Holds what `vault.seal` gives, or nothing. A change of secret key finds every column of this type."""


class Secret(TenantObject):
    """All of a tenant's credentials are in this table, so that all of them can be redacted."""

    sealed = SealedField()

    class Meta:
        indexes = [models.Index(fields=["tenant"], name="secrets_of_a_tenant")]


class SharesSecret(TenantObject):
    """One end of a Standard Webhook. A replaced secret holds for a while, so that the other end can switch."""

    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    old_secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    old_secret_until = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class SecondFactor(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    sealed = SealedField()
    confirmed = models.BooleanField(default=False)
    last_step = models.BigIntegerField(default=0)  # a code of this step or an earlier one is spent
    recovery_hashes = models.JSONField(default=list)


class AccountLink(models.Model):
    class Purpose(models.TextChoices):
        RESET = "reset"
        CONFIRM = "confirm"

    hash = models.CharField(primary_key=True, max_length=64)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=16, choices=Purpose)
    email = models.CharField(max_length=254, blank=True)
    given_to = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")  # the admin who passes it on
    login_hash = models.CharField(max_length=64)
    expires_at = models.DateTimeField()


class Tally(models.Model):
    key = models.CharField(primary_key=True, max_length=64)
    count = models.IntegerField()
    ends_at = models.DateTimeField()


class IdentityProvider(TenantObject):
    issuer = models.CharField(max_length=500)
    client_id = models.CharField(max_length=300)
    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    scopes = models.JSONField(default=list)
    groups_claim = models.CharField(max_length=200)
    mappings = models.JSONField(default=list)  # each a group, with a role and a team_id that may be null
    default_role = models.CharField(max_length=16, choices=Role, blank=True)
    revision = models.CharField(max_length=24, default=new_id)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_provider_a_tenant")]


class Identity(TenantObject):
    """Who a member is at their tenant's provider."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    login_key = models.CharField(max_length=24, default=new_id)  # its logins end when this changes

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "issuer", "subject"], name="one_member_a_subject"),
            models.UniqueConstraint(fields=["member", "issuer"], name="one_subject_a_member"),
        ]


class SealingKey(models.Model):
    """A secret key that credentials or logins may be under. A process that lacks one of these does not start."""

    fingerprint = models.CharField(primary_key=True, max_length=16)


class Letter(TenantObject):
    """Mail that is yet to be sent. It may hold a link that logs someone in, so it is encrypted."""

    sealed = SealedField()


class RequestKey(TenantRow):
    """An `Idempotency-Key`."""

    name = models.CharField(max_length=64, unique=True)  # a hash of it, with whose it is
    member_id = models.CharField(max_length=24, db_index=True)
    sealed = SealedField(blank=True)  # the request's digest, and then its answer
    attempt = models.IntegerField(default=0)  # only the request that holds this number may write
    spent = models.BooleanField(default=False)
    closed = models.BooleanField(default=False)
    began_at = models.DateTimeField(db_index=True)


class Alert(TenantObject):
    kind = models.CharField(max_length=32)
    message = models.TextField()
    key = models.CharField(max_length=64)  # a hash of what it is raised once for
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    facts = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "key"], name="one_alert_a_key")]
        indexes = [models.Index(fields=["tenant", "created_at"], name="alerts_by_time")]


class Repository(TenantObject):
    class Status(models.TextChoices):
        SYNCING = "syncing"
        READY = "ready"
        FAILED = "failed"

    class Credential(models.TextChoices):
        NONE = "none"
        TOKEN = "token"
        SSH_KEY = "ssh_key"

    name = models.CharField(max_length=100)
    url = models.CharField(max_length=2000)
    credential = models.CharField(max_length=16, choices=Credential, default=Credential.NONE)
    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    known_hosts = models.TextField(blank=True)  # the SSH host key seen at first contact
    by_operator = models.BooleanField(default=False)  # named on the command line, so outside roots too
    commands = models.JSONField(default=dict)
    staging_commands = models.JSONField(default=list)  # names of those whose changes to the files are staged
    required_checks = models.JSONField(default=list)  # names of commands
    require_second_person = models.BooleanField(default=False)
    protected_branches = models.JSONField(default=list)  # names, in which * stands for anything
    status = models.CharField(max_length=16, choices=Status, default=Status.SYNCING)
    message = models.TextField(blank=True)
    default_branch = models.CharField(max_length=255, blank=True)
    erasures = models.IntegerField(default=0)  # of staged content, which each machine's search index may still hold

    class Meta:
        default_permissions = ()
        permissions = [(f"{level}_repository", f"Holds the level {level}") for level in Level.values]
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_repository_a_name")]


class MemberGrant(UserObjectPermissionBase):
    id = models.CharField(primary_key=True, max_length=24, default=new_id, editable=False)
    content_object = models.ForeignKey(Repository, models.CASCADE, related_name="member_grants")


class TeamGrant(GroupObjectPermissionBase):
    id = models.CharField(primary_key=True, max_length=24, default=new_id, editable=False)
    content_object = models.ForeignKey(Repository, models.CASCADE, related_name="team_grants")


class PathRule(TenantObject):
    class Effect(models.TextChoices):
        ALLOW = "allow"
        DENY = "deny"

    class Access(models.TextChoices):
        READ = "read"
        WRITE = "write"

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="+")
    pattern = models.CharField(max_length=500)
    effect = models.CharField(max_length=8, choices=Effect)
    access = models.CharField(max_length=8, choices=Access)
    exceptions = models.JSONField(default=list)
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")
    role = models.CharField(max_length=16, choices=Role, blank=True)


class Budget(TenantObject):
    """Amounts here and below are USD as text, since SQLite would round a decimal."""

    class Scope(models.TextChoices):
        TENANT = "tenant"
        MEMBER = "member"
        REPO = "repo"
        RUN = "run"

    class Period(models.TextChoices):
        DAY = "day"
        MONTH = "month"

    scope = models.CharField(max_length=8, choices=Scope)
    period = models.CharField(max_length=8, choices=Period, blank=True)
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    # No cascade, which would lock a budget before the audit chain. Whoever deletes the repository deletes it last.
    repository = models.ForeignKey(Repository, models.DO_NOTHING, null=True, related_name="+")
    limit = models.CharField(max_length=64)

    class Meta:
        indexes = [models.Index(fields=["tenant", "member"], name="budgets_of_a_tenant")]


class Meter(TenantRow):
    budget = models.ForeignKey(Budget, models.CASCADE, related_name="+", db_index=False)
    window = models.CharField(max_length=24, blank=True)  # a period's first day, or a run's id
    spent = models.CharField(max_length=64, default="0")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["budget", "window"], name="one_meter_a_window")]

    @property
    def left(self) -> Decimal:
        return Decimal(self.budget.limit) - Decimal(self.spent)


class Reservation(TenantObject):
    """Money set aside for a call in flight. It has no foreign keys, since it must outlive whatever it names."""

    meter_ids = models.JSONField()
    amount = models.CharField(max_length=64)
    member_id = models.CharField(max_length=24)
    run_id = models.CharField(max_length=24)
    job_id = models.BigIntegerField()
    fence = models.BigIntegerField()


class Job(TenantRow):
    """Work that must get done, whichever process dies. Times are by the database's clock."""

    kind = models.CharField(max_length=16)
    subject_id = models.CharField(max_length=24, db_index=True)
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")  # if it counts as their run
    turn = models.BigIntegerField()
    due_at = models.DateTimeField(null=True)
    held_until = models.DateTimeField(null=True)
    fence = models.BigIntegerField(default=0)  # only the holder of this number may write
    losses = models.IntegerField(default=0)  # of its worker, since it last made progress
    all_losses = models.IntegerField(default=0)
    poked = models.BooleanField(null=True)  # since it was claimed. Null for a job that was added, and never poked.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "subject_id"], condition=models.Q(poked__isnull=False), name="one_poked_job"
            )
        ]
        indexes = [
            models.Index(fields=["turn", "id"], condition=models.Q(held_until=None), name="waiting_jobs"),
            models.Index(fields=["held_until"], condition=models.Q(held_until__isnull=False), name="held_jobs"),
            models.Index(fields=["tenant", "turn"], name="jobs_by_tenant"),
        ]


class SigningKey(TenantObject):
    """Signs checkpoints and commits. A retired one keeps only its public half."""

    verifier = models.CharField(max_length=200)
    sealed = SealedField(blank=True)
    retired_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="signing_keys_of_a_tenant")]
        constraints = [
            models.UniqueConstraint(fields=["tenant"], condition=models.Q(retired_at=None), name="one_signing_key")
        ]


class CheckpointHook(TenantObject):
    url = models.CharField(max_length=2000)
    secret = models.OneToOneField(Secret, models.CASCADE, related_name="+")
    delivered_size = models.BigIntegerField(default=0)
    delivered_at = models.DateTimeField(null=True)
    failing_since = models.DateTimeField(null=True)
    problem = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_checkpoint_hook")]


class Verification(TenantObject):
    """A walk over the whole record. Only the last is kept here; the record itself has them all."""

    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")  # or the schedule asked
    records = models.BigIntegerField()
    checked = models.BigIntegerField(default=0)
    first_bad_seq = models.BigIntegerField(null=True)
    reason = models.TextField(blank=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant"], name="one_verification")]


class Hold(TenantObject):
    """A legal hold on a person's content, on a session's or, with neither, on all of the tenant's."""

    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    session_id = models.CharField(max_length=24, blank=True)  # known here only as an id
    reason = models.CharField(max_length=500)
    placed_by = models.ForeignKey(Member, models.CASCADE, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"], name="holds_of_a_tenant")]
