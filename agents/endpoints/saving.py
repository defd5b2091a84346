"""Sets up a tenant's models."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from agents.endpoints.models import Endpoint
from tenants import caps, egress
from tenants.access import find
from tenants.models import Member, Repository
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.vault import replace_secret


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


def save_endpoint(endpoint: Endpoint, fields: Mapping[str, Any], *, actor: Member) -> Endpoint:
    if endpoint.scripted:
        raise Conflict("scripted_model", "The scripted tour cannot be changed. Add a real model instead.")
    if fields.get("base_url", endpoint.base_url) != endpoint.base_url:
        egress.check_url(fields["base_url"], "The base URL must look like https://host/v1, with the key given apart.")
        if endpoint.secret_id and "api_key" not in fields:  # or an admin could have the key sent to themselves
            raise Invalid("key_needed", "A stored key is never sent to a new URL. Enter the key again.")
    with transaction.atomic():
        others = Endpoint.objects.exclude(pk=endpoint.pk)
        new = not Endpoint.objects.filter(pk=endpoint.pk).exists()
        for name in (
            "name",
            "api",
            "base_url",
            "model",
            "context_window",
            "max_output_tokens",
            "output_cap_field",
            "prices",
        ):
            setattr(endpoint, name, fields.get(name, getattr(endpoint, name)))
        if others.filter(name=endpoint.name).exists():
            raise Conflict("name_taken", f"A model named {endpoint.name} exists already.")
        if "api_key" in fields:
            endpoint.secret = replace_secret(endpoint.secret, fields["api_key"])
        if endpoint.converses and (fields.get("is_default") or not others.filter(is_default=True).exists()):
            others.update(is_default=False)
            endpoint.is_default = True
        endpoint.save()
        record(
            "model:create" if new else "model:update",
            describe(endpoint, changed=sorted(fields)),
            actor=actor,
        )
        caps.MODELS.check(Endpoint.objects.count())
    return endpoint


@transaction.atomic
def delete_endpoint(endpoint: Endpoint, *, actor: Member) -> None:
    replace_secret(endpoint.secret, "")
    Endpoint.objects.filter(pk=endpoint.pk).delete()
    heir = (
        Endpoint.objects.exclude(api__in=(Endpoint.Api.SCRIPTED, Endpoint.Api.OPENAI_EMBEDDINGS))
        .order_by("created_at")
        .first()
    )
    if endpoint.is_default and heir:
        heir.is_default = True
        heir.save(update_fields=["is_default"])
    record("model:delete", describe(endpoint), actor=actor)


def describe(endpoint: Endpoint, **more: Any) -> dict[str, Any]:
    names = ("name", "base_url", "model", "prices", "is_default")
    return {"model_id": endpoint.id, **{name: getattr(endpoint, name) for name in names}, **more}
