from django.db import models
from django.utils import timezone

from agents.engine.messages import Usage
from tenants.scoping import TenantRow


class ModelCall(TenantRow):
    """One request to an endpoint, whatever became of it. The bill outlives all that it names by a plain id."""

    class Purpose(models.TextChoices):
        STEP = "step"
        SUMMARY = "summary"
        EMBEDDING = "embedding"
        TEST = "test"

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        FAILED = "failed"
        ABORTED = "aborted"

    run = models.ForeignKey("agents.Run", models.SET_NULL, null=True, related_name="calls")
    session_id = models.CharField(max_length=24, blank=True)
    member_id = models.CharField(max_length=24, blank=True)
    repo_id = models.CharField(max_length=24, blank=True)
    endpoint_id = models.CharField(max_length=24)
    model = models.CharField(max_length=200)  # as the vendor names it
    purpose = models.CharField(max_length=16, choices=Purpose)
    outcome = models.CharField(max_length=16, choices=Outcome)
    error_code = models.CharField(max_length=64, blank=True)
    iteration = models.IntegerField(default=0)
    input_tokens = models.BigIntegerField()
    cache_read_tokens = models.BigIntegerField()
    cache_write_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    estimated = models.BooleanField(default=False)
    cut_off = models.BooleanField(default=False)
    prices = models.JSONField(null=True)  # those in force
    cost = models.CharField(max_length=64, blank=True)  # text, since SQLite would round a decimal
    # The cost again, in integers that every database adds exactly. One would overflow at $9,223.
    microdollars = models.BigIntegerField(null=True)
    femtodollars = models.IntegerField(null=True)  # the rest
    milliseconds = models.IntegerField()
    first_token_ms = models.IntegerField(null=True)
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["endpoint_id", "time"], name="calls_of_a_model"),
            models.Index(fields=["tenant", "time"], name="calls_by_time"),
        ]

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.cache_read_tokens, self.cache_write_tokens, self.output_tokens)
