"""Which models a repository's code may be sent to."""

from agents.routing.models import AllowedModels


def allowed_ids(repository_id: str) -> list[str] | None:
    """None if any is."""
    return AllowedModels.objects.filter(repository=repository_id).values_list("model_ids", flat=True).first()


def may_receive(repository_id: str, endpoint_id: str) -> bool:
    allowed = allowed_ids(repository_id)
    return allowed is None or endpoint_id in allowed
