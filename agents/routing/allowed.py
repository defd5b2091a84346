"""Which models a repository's code may be sent to."""

from collections.abc import Sequence

from django.db import transaction

from agents.endpoints.models import Endpoint
from agents.routing.models import AllowedModels
from tenants.access import find
from tenants.models import Member, Repository
from tenants.prepared import Prepared
from tenants.problems import Forbidden
from tenants.recording import record

_allowed = Prepared(lambda id: AllowedModels.objects.filter(repository=id).values_list("model_ids"))


def allowed_ids(repository_id: str) -> list[str] | None:
    """None if any is."""
    return next((ids for (ids,) in _allowed(repository_id)), None)


def may_receive(repository_id: str, endpoint_id: str) -> bool:
    allowed = allowed_ids(repository_id)
    return allowed is None or endpoint_id in allowed


def not_allowed(endpoint: Endpoint) -> Forbidden:
    detail = f"This repository's code may not be sent to {endpoint.name}. Choose another model, or ask an admin."
    return Forbidden("model_not_allowed", detail)


@transaction.atomic
def allow_only(repository: Repository, ids: Sequence[str] | None, *, actor: Member) -> None:
    """None lifts the limit."""
    models = None if ids is None else [find(Endpoint.objects.all(), id, "model") for id in dict.fromkeys(ids)]
    if models is None:
        AllowedModels.objects.filter(repository=repository).delete()
    else:
        AllowedModels.objects.update_or_create(repository=repository, defaults={"model_ids": [m.id for m in models]})
    named = None if models is None else {model.id: model.name for model in models}
    record("repo:models", {"repo_id": repository.id, "models": named}, actor=actor)
