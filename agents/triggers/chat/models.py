from django.db import models
from django.utils import timezone

from tenants.models import Member, Repository, Secret
from tenants.scoping import TenantObject


class ChatApp(TenantObject):
    class Platform(models.TextChoices):
        SLACK = "slack"
        FEISHU = "feishu"

    class Language(models.TextChoices):
        ENGLISH = "en"
        CHINESE = "zh-CN"

    name = models.CharField(max_length=100)
    platform = models.CharField(max_length=16, choices=Platform)
    api_url = models.CharField(max_length=2000)
    app_id = models.CharField(max_length=100, blank=True)
    api_secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    signing_secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    language = models.CharField(max_length=8, choices=Language, default=Language.ENGLISH)
    default_repo = models.ForeignKey(Repository, models.SET_NULL, null=True, related_name="+")
    saved_from = models.CharField(max_length=2000)  # the workbench's address, for a server with no public URL
    bot_id = models.CharField(max_length=100, blank=True)  # as mentions name it, once that has been asked
    quiet_until = models.DateTimeField(null=True)  # after a 429
    problem = models.JSONField(null=True)  # of the last message, if that could not be sent

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_chat_a_name")]

    @property
    def is_ready(self) -> bool:
        return bool(self.api_secret_id and self.signing_secret_id)


class ChatThread(TenantObject):
    """A place where a session is shown and spoken to."""

    app = models.ForeignKey(ChatApp, models.CASCADE, related_name="+", db_index=False)
    session = models.ForeignKey("agents.Session", models.CASCADE, related_name="+")
    channel = models.CharField(max_length=100)
    root = models.CharField(max_length=100, blank=True)  # the first message. A report's is known once it is posted.
    user = models.CharField(max_length=100, blank=True)  # in a direct conversation, whose it is
    current = models.BooleanField(default=True)  # what is said there goes to this session
    from_seq = models.BigIntegerField(default=0)  # runs that began before this event are done with

    class Meta:
        indexes = [models.Index(fields=["app", "channel", "root"], name="threads_by_place")]


class ChatMessage(TenantObject):
    """One message of the bot's, which is posted once and then kept up to date."""

    app = models.ForeignKey(ChatApp, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=150)  # what it is about
    session = models.ForeignKey("agents.Session", models.CASCADE, null=True, related_name="+")
    thread = models.ForeignKey(ChatThread, models.SET_NULL, null=True, related_name="+")
    channel = models.CharField(max_length=100, blank=True)
    root = models.CharField(max_length=100, blank=True)
    user = models.CharField(max_length=100, blank=True)
    reader = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")  # if it is for their eyes alone
    awaits = models.CharField(max_length=24, blank=True)  # the approval or question that it offers to answer
    card = models.TextField(blank=True)  # ASCII-escaped JSON, kept only until it is sent
    digest = models.CharField(max_length=64)  # of the latest card
    routine = models.BooleanField(default=False)  # only progress, which may wait
    wanted_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)
    tried_at = models.DateTimeField(null=True)  # from then on it may be there, even with no `external_id`
    external_id = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "key"], name="one_message_a_key")]
        indexes = [
            models.Index(fields=["app", "wanted_at"], condition=~models.Q(card=""), name="unsent_chat_messages"),
            models.Index(fields=["app", "external_id"], name="chat_messages_by_id"),
        ]
