import hashlib
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from django.db import models

from agents.engine.messages import Usage
from tenants.models import SealedField, Secret
from tenants.prepared import Prepared
from tenants.scoping import TenantObject
from tenants.vault import unseal


class Endpoint(TenantObject):
    """A model that a tenant has set up."""

    class Api(models.TextChoices):
        OPENAI_CHAT = "openai-chat"
        OPENAI_RESPONSES = "openai-responses"
        ANTHROPIC = "anthropic"
        OPENAI_EMBEDDINGS = "openai-embeddings"
        SCRIPTED = "scripted"

    name = models.CharField(max_length=100)
    api = models.CharField(max_length=32, choices=Api)
    base_url = models.CharField(max_length=2000, blank=True)
    model = models.CharField(max_length=200)
    preset = models.CharField(max_length=64, blank=True)
    quirks = models.JSONField(default=dict)  # only those that differ from the preset's
    proxy = models.CharField(max_length=300, blank=True)  # without its login
    ca_certificate = models.TextField(blank=True)
    context_window = models.PositiveIntegerField(null=True)
    max_output_tokens = models.PositiveIntegerField(null=True)
    sees_images = models.BooleanField(default=False)
    prices = models.JSONField(null=True)  # decimal strings, in USD a million tokens
    rating = models.PositiveSmallIntegerField(default=3)  # how capable an admin finds it, from 1 to 5
    reasoning_effort = models.CharField(max_length=8, blank=True)  # unless a session names its own
    is_default = models.BooleanField(default=False)
    revision = models.PositiveIntegerField(default=0)  # by which a run notices that only its secrets have changed
    script = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_model_a_name")]

    @property
    def scripted(self) -> bool:
        return self.api == self.Api.SCRIPTED

    @property
    def converses(self) -> bool:
        return self.api != self.Api.OPENAI_EMBEDDINGS

    @property
    def destination(self) -> str:
        """Stands for all that decides who gets to read a request."""
        return hashlib.sha256("\n".join((self.base_url, self.proxy, self.ca_certificate)).encode()).hexdigest()

    @cached_property
    def credentials(self) -> list["Credential"]:
        """Only those entered for this destination, so a row that was read before an edit gets none from after it."""
        return _entered(self.id, self.destination)

    @staticmethod
    def load_credentials(endpoints: Sequence["Endpoint"]) -> None:
        """In one query for all."""
        rows = Credential.objects.filter(endpoint__in=[each.id for each in endpoints]).order_by("place")
        for endpoint in endpoints:
            place = endpoint.id, endpoint.destination
            endpoint.credentials = [each for each in rows if (each.endpoint_id, each.destination) == place]

    def held(self, kind: "Credential.Kind") -> list["Credential"]:
        return [each for each in self.credentials if each.kind == kind]

    def cost_of(self, usage: Usage) -> Decimal | None:
        """None if there is no price, which is not the same as free. Cache prices fall back on input."""
        if not self.prices:
            return None
        total = Decimal()
        for field, tokens in vars(usage).items():
            total += tokens * Decimal(self.prices.get(field.removesuffix("_tokens")) or self.prices["input"])
        return total.scaleb(-6)


class Credential(TenantObject):
    """Something that is sent with a model's requests, and never shown again."""

    class Kind(models.TextChoices):
        KEY = "key"
        HEADER = "header"
        PROXY_LOGIN = "proxy_login"

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="+")
    destination = models.CharField(max_length=64)
    place = models.PositiveIntegerField()
    kind = models.CharField(max_length=16, choices=Kind)
    label = models.CharField(max_length=100, blank=True)  # a header's name, or the end of a key
    secret = models.OneToOneField(Secret, models.CASCADE, null=True, related_name="+")
    sealed = SealedField(blank=True)  # in place of `secret`, for a value too ordinary to be masked wherever it appears

    entered = ""  # until it is stored

    @property
    def value(self) -> str:
        return self.entered or unseal(self.secret.sealed if self.secret else self.sealed)


@Prepared
def _entered(endpoint_id: str, destination: str) -> models.QuerySet[Credential]:
    entered = Credential.objects.filter(endpoint=endpoint_id, destination=destination)
    return entered.select_related("secret").order_by("place")
