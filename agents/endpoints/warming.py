"""Loads the clients of the APIs in use once a worker is ready, so that its first prompt need not wait for them."""

from contextlib import suppress

from django.db import Error

from agents.endpoints.models import Endpoint
from agents.providers.presets import ANTHROPIC
from agents.providers.sdk import load
from tenants import outbound
from tenants.outages import release_connection
from tenants.scoping import across_tenants


def warm_up() -> None:
    apis = set[str]()
    with suppress(Error), across_tenants():  # then the first prompt loads them
        apis.update(Endpoint.objects.exclude(base_url="").values_list("api", flat=True).distinct())
    release_connection()
    for is_anthropic in {api == ANTHROPIC for api in apis}:
        load(is_anthropic, outbound.streaming_transport("", "", ""))
