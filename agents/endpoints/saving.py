"""Sets up a tenant's models."""

import hashlib
from collections.abc import Mapping
from typing import Any

import httpx2
from django.db import transaction

from agents.endpoints import credentials
from agents.endpoints.facts import look_up
from agents.endpoints.models import Credential, Endpoint
from agents.models import Session
from agents.routing.health import wake
from tenants import caps, egress
from tenants.access import find
from tenants.models import Member, Repository
from tenants.problems import Conflict, Invalid
from tenants.recording import record

_COLUMNS = (
    *("name", "api", "base_url", "model", "preset", "quirks", "proxy", "ca_certificate"),
    *("context_window", "max_output_tokens", "sees_images", "prices", "rating", "reasoning_effort"),
)


def choose_endpoint(repository: Repository, endpoint_id: str | None) -> Endpoint | None:
    """The named model, else the default, else the tour if this is the tour's repository."""
    if not endpoint_id:
        tour = Endpoint.objects.filter(script__repo_id=repository.id)
        return Endpoint.objects.filter(is_default=True).first() or tour.first()
    endpoint = find(Endpoint.objects.all(), endpoint_id, "model")
    if endpoint.script and endpoint.script["repo_id"] != repository.id:
        raise Invalid("scripted_model", "The scripted tour fits only the sample repository. Add a real model.")
    if not endpoint.converses:
        raise Invalid("embeddings_model", f"{endpoint.name} only makes embeddings, for search. Choose a chat model.")
    return endpoint


def draft_endpoint(stored: Endpoint | None, fields: Mapping[str, Any]) -> Endpoint:
    """The model as it would be saved, to try it out. A new one has no id."""
    endpoint = stored or Endpoint(id="")
    _check_addresses(endpoint, fields)
    if fields:
        _edit(endpoint, _with_known(fields) if not stored and "model" in fields else fields)
    return endpoint


def save_endpoint(stored: Endpoint | None, fields: Mapping[str, Any], *, actor: Member) -> Endpoint:
    _check_addresses(stored or Endpoint(), fields)
    fields = fields if stored else _with_known(fields)
    with transaction.atomic():
        endpoint = find(Endpoint.objects.select_for_update(no_key=True), stored.id, "model") if stored else Endpoint()
        _edit(endpoint, fields)
        others = Endpoint.objects.exclude(pk=endpoint.pk)
        if others.filter(name=endpoint.name).exists():
            raise Conflict("name_taken", f"A model named {endpoint.name} exists already.")
        if endpoint.converses and (fields.get("is_default") or not others.filter(is_default=True).exists()):
            others.filter(is_default=True).update(is_default=False)
            endpoint.is_default = True
        endpoint.revision += 1
        endpoint.save()
        wake(endpoint.id)
        credentials.store(endpoint)
        record("model:update" if stored else "model:create", describe(endpoint, changed=sorted(fields)), actor=actor)
        caps.MODELS.check(Endpoint.objects.count())
    return endpoint


def _with_known(fields: Mapping[str, Any]) -> dict[str, Any]:
    known = look_up(fields.get("preset", ""), fields["base_url"], fields["model"])
    names = ("prices", "context_window", "sees_images")
    return {name: value for name in names if (value := getattr(known, name))} | {**fields}


def _check_addresses(endpoint: Endpoint, fields: Mapping[str, Any]) -> None:
    if fields.get("base_url", endpoint.base_url) != endpoint.base_url:
        _check_base_url(fields["base_url"])
    if fields.get("proxy") and fields["proxy"] != endpoint.proxy:
        egress.check_url(fields["proxy"], "The proxy must look like http://host:3128.")


def _check_base_url(text: str) -> None:
    """Every member can read it, and it is recorded."""
    advice = "The base URL must look like https://host/v1, with the key given apart."
    egress.check_url(text, advice)
    url = httpx2.URL(text)
    if "%" in url.host or any(map(credentials.SECRET_NAME.search, url.params)):  # a % is left of such as <your host>
        raise Invalid("invalid_url", advice)


def _edit(endpoint: Endpoint, fields: Mapping[str, Any]) -> None:
    if endpoint.scripted:
        raise Conflict("scripted_model", "The scripted tour cannot be changed. Add a real model instead.")
    destination, conversed = endpoint.destination, endpoint.converses if endpoint.api else None
    endpoint.credentials = credentials.edited(endpoint, fields)
    for name in _COLUMNS:
        setattr(endpoint, name, fields.get(name, getattr(endpoint, name)))
    if endpoint.destination != destination:
        credentials.refuse_to_move(endpoint)
    if conversed not in (None, endpoint.converses):  # sessions, routes or an index rely on what it is
        raise Invalid(
            "model_kind_fixed", "A chat model cannot become an embeddings model, or the reverse. Add another."
        )
    if fields.get("is_default") and not endpoint.converses:
        raise Invalid("embeddings_model", "An embeddings model serves only search, so it cannot be the default.")


@transaction.atomic
def delete_endpoint(endpoint: Endpoint, *, actor: Member) -> None:
    detail = describe(endpoint)
    endpoint.credentials = []
    credentials.store(endpoint)
    Endpoint.objects.filter(pk=endpoint.pk).delete()
    wake(endpoint.id)
    for session in Session.objects.filter(fallback_ids__icontains=endpoint.id).select_for_update(no_key=True):
        left = [id for id in session.fallback_ids if id != endpoint.id]
        Session.objects.filter(pk=session.pk).update(fallback_ids=left)
    heirs = Endpoint.objects.exclude(api__in=(Endpoint.Api.SCRIPTED, Endpoint.Api.OPENAI_EMBEDDINGS))
    if endpoint.is_default and (heir := heirs.order_by("created_at").first()):
        heir.is_default = True
        heir.save(update_fields=["is_default"])
    record("model:delete", detail, actor=actor)


def describe(endpoint: Endpoint, **more: Any) -> dict[str, Any]:
    names = ("name", "api", "base_url", "model", "preset", "proxy", "prices", "is_default")
    return {
        "model_id": endpoint.id,
        **{name: getattr(endpoint, name) for name in names},
        "keys": len(endpoint.held(Credential.Kind.KEY)),
        "header_names": [header.label for header in endpoint.held(Credential.Kind.HEADER)],
        "ca_sha256": endpoint.ca_certificate and hashlib.sha256(endpoint.ca_certificate.encode()).hexdigest(),
        **more,
    }
