from django.db import models

from tenants.models import Member, Repository, Secret
from tenants.scoping import TenantObject, TenantRow


class GitHost(TenantObject):
    class Kind(models.TextChoices):
        GITHUB = "github"
        GITLAB = "gitlab"
        GITEA = "gitea"

    kind = models.CharField(max_length=8, choices=Kind)
    name = models.CharField(max_length=100)
    url = models.CharField(max_length=500)  # it never changes, since users' and repositories' ids are that server's
    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    label = models.CharField(max_length=50)
    account_id = models.BigIntegerField()  # the token's, and so the bot's
    account_name = models.CharField(max_length=255)
    token_refused_at = models.DateTimeField(null=True)
    resting_until = models.DateTimeField(null=True)  # it has asked for no requests before then

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_git_host_a_name")]


class Tie(TenantObject):
    """Which of a host's repositories one of ours is. Its webhook secret is its own, so none signs for another."""

    repository = models.OneToOneField(Repository, models.CASCADE, related_name="+")
    host = models.ForeignKey(GitHost, models.CASCADE, related_name="+")
    remote_id = models.BigIntegerField()
    path = models.CharField(max_length=500)
    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    site = models.CharField(max_length=500)  # where its admin reached this server, for want of a public URL
    hook_id = models.BigIntegerField(null=True)  # if it was registered from here
    hook_problem = models.JSONField(null=True)
    heard = models.BooleanField(default=False)  # a delivery has been signed with this secret
    forged_at = models.DateTimeField(null=True)  # when a delivery's signature was last wrong
    fix_pipelines = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["host", "remote_id"], name="one_tie_a_remote")]

    @property
    def web_url(self) -> str:
        return f"{self.host.url}/{self.path}"


class PullRequest(TenantObject):
    """One that is wanted, whether or not the host has it yet."""

    tie = models.ForeignKey(Tie, models.CASCADE, related_name="+", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="+")  # who last committed to it
    branch = models.CharField(max_length=255)
    base = models.CharField(max_length=255)
    number = models.BigIntegerField(null=True)
    url = models.CharField(max_length=2000, blank=True)
    ours = models.BooleanField(default=False)  # opened from here
    comment_id = models.BigIntegerField(null=True)  # which describes the commits, on someone else's
    closed = models.BooleanField(default=False)
    revision = models.IntegerField(default=0)
    published = models.IntegerField(default=0)  # the revision that the host has
    busy_until = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)
    problem = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["tie", "branch"], name="pull_requests_by_branch")]


class PullCommit(TenantRow):
    pull_request = models.ForeignKey(PullRequest, models.CASCADE, related_name="commits")
    change = models.ForeignKey("changes.Change", models.CASCADE, related_name="pull_commits")
    committer = models.ForeignKey(Member, models.CASCADE, related_name="+")
    asked = models.BooleanField()  # for a pull request, and did not only commit to the branch of one
    checks = models.JSONField()  # for each command that ran on exactly this content, whether it passed
    revision = models.IntegerField()  # of the pull request, that it made
