from decimal import Decimal

from django.db import models

from agents.engine.messages import Usage
from tenants.models import Secret
from tenants.scoping import TenantObject


class Endpoint(TenantObject):
    """A model that a tenant has set up."""

    class Api(models.TextChoices):
        OPENAI_CHAT = "openai-chat"
        OPENAI_RESPONSES = "openai-responses"
        ANTHROPIC = "anthropic"
        OPENAI_EMBEDDINGS = "openai-embeddings"
        SCRIPTED = "scripted"

    class CapField(models.TextChoices):
        MAX_TOKENS = "max_tokens"
        MAX_COMPLETION_TOKENS = "max_completion_tokens"

    name = models.CharField(max_length=100)
    api = models.CharField(max_length=32, choices=Api)
    base_url = models.CharField(max_length=2000, blank=True)
    model = models.CharField(max_length=200)
    secret = models.OneToOneField(Secret, models.SET_NULL, null=True, related_name="+")
    context_window = models.PositiveIntegerField(null=True)
    max_output_tokens = models.PositiveIntegerField(null=True)
    output_cap_field = models.CharField(max_length=32, choices=CapField, default=CapField.MAX_TOKENS)
    prices = models.JSONField(null=True)  # decimal strings, in USD a million tokens
    capability = models.PositiveSmallIntegerField(default=3)  # from 1 to 5, as an admin rates it
    reasoning_effort = models.CharField(max_length=8, blank=True)  # unless a session names its own
    is_default = models.BooleanField(default=False)
    script = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_model_a_name")]

    @property
    def scripted(self) -> bool:
        return self.api == self.Api.SCRIPTED

    @property
    def converses(self) -> bool:
        return self.api != self.Api.OPENAI_EMBEDDINGS

    def cost_of(self, usage: Usage) -> Decimal | None:
        """None if there is no price, which is not the same as free. Cache prices fall back on input."""
        if not self.prices:
            return None
        total = Decimal()
        for field, tokens in vars(usage).items():
            total += tokens * Decimal(self.prices.get(field.removesuffix("_tokens")) or self.prices["input"])
        return total.scaleb(-6)
