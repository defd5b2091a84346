"""The model under test, described as a tenant would describe it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, cast

import httpx2
from rest_framework.exceptions import ValidationError

from agents.api.endpoints.fields import ModelInputSerializer
from agents.endpoints.facts import look_up
from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from agents.providers.base import Call, Connection, ModelError
from agents.providers.failures import classify
from agents.providers.opening import open_provider
from agents.providers.presets import PRESETS, preset_at, quirks_for
from agents.providers.sdk import url_of
from agents.providers.streamed import Streamed
from tenants.api.base import parse
from tenants.problems import Invalid

_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


class Reading(NamedTuple):
    usage: Usage
    counted: bool  # by the endpoint. If not, it is a guess from the sizes.
    failure: ModelError | None


@dataclass(frozen=True)
class Model:
    """`fields` are those of `POST /api/models`, with no key."""

    fields: Mapping[str, Any]
    key: str = field(repr=False)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Model":
        try:
            fields = parse(ModelInputSerializer, {name: value for name, value in given.items() if value})
            if httpx2.URL(fields["base_url"]).scheme not in ("http", "https"):
                raise ValidationError({"base_url": "It must begin with http:// or https://."})
        except (ValidationError, httpx2.InvalidURL) as error:
            cause = _words(getattr(error, "detail", error))
            raise Invalid("invalid_model", f"The model cannot be used. {cause}") from None
        key = "".join(fields.pop("api_keys", ()))
        # An agent is given the meter's URL, by which no vendor would be known.
        preset = PRESETS.get(fields.get("preset", "")) or preset_at(fields["base_url"], fields["api"])
        fields["preset"] = preset.id if preset else ""
        known = look_up(fields["preset"], fields["base_url"], fields["model"])
        return cls({"prices": known.prices, "context_window": known.context_window, **fields}, key)

    @cached_property
    def connection(self) -> Connection:
        api, url, model = (self.fields[name] for name in ("api", "base_url", "model"))
        quirks = quirks_for(self.fields["preset"], url, model, api)
        quirks = quirks.model_copy(update=self.fields.get("quirks", {}))
        return Connection(api, url, model, httpx2.AsyncBaseTransport(), quirks=quirks)

    @cached_property
    def _provider(self) -> Streamed:
        return cast(Streamed, open_provider(self.connection, ()))

    @property
    def route(self) -> str:
        return self._provider.route

    @property
    def url(self) -> httpx2.URL:
        return url_of(self.connection, self.route)

    def cost_of(self, usage: Usage) -> Decimal | None:
        return Endpoint(tenant_id="", prices=self.fields["prices"]).cost_of(usage)

    def worst_cost(self, request: Mapping[str, Any], size: int) -> Decimal:
        """A token for each byte at the dearest price, and all the output that it asks for."""
        asked = [cap for cap in map(request.get, _CAPS) if isinstance(cap, int) and cap > 0]
        output = max(asked, default=self.fields["max_output_tokens"])
        kinds = ("input_tokens", "cache_read_tokens", "cache_write_tokens")
        return max(self.cost_of(Usage(**{kind: size}, output_tokens=output)) or Decimal() for kind in kinds)

    def read(self, reply: bytes, request_size: int, *, whole: bool) -> Reading:
        """`whole` is false if the agent hung up first, which is no fault of the endpoint's."""
        stream, failure = self._provider.stream(call := Call()), None
        try:
            for line in reply.splitlines():
                with suppress(ValueError, TypeError, AttributeError, LookupError, OverflowError):
                    event = json.loads(line.removeprefix(b"data:"))
                    if event.get("error") or event.get("type") == "error":
                        raise classify(None, json.dumps(event))
                    stream.add(event)
            if whole:
                stream.finish()
        except ModelError as error:
            failure = error
        if call.reported and call.reported.asked and stream.counted:
            return Reading(call.reported, True, failure)
        return Reading(Usage(request_size // 4 + 1, output_tokens=stream.size // 4), False, failure)


def _words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{name.replace('_', ' ')}: {_words(each)}" for name, each in detail.items())
    return " ".join(map(_words, detail)) if isinstance(detail, list) else str(detail)
