"""What turns text into vectors: the tenant's endpoint, or else the operator's local model."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from django.conf import settings

from agents.endpoints.connecting import keys_of
from agents.endpoints.models import Endpoint
from agents.providers.base import ModelError
from agents.routing.allowed import allowed_ids
from agents.search.calling import Asker, request_vectors
from agents.search.local import embed_locally
from changes.retrieval.vectors import pack
from tenants.outages import release_connection
from tenants.vault import tenant_redactor

_OF_ONE_KEY = ("model_auth_failed", "model_billing", "model_rate_limited")
_turns = count()


@dataclass(frozen=True)
class Embedder:
    endpoint: Endpoint | None

    @property
    def space(self) -> str:
        """Vectors of two spaces cannot be compared."""
        source = (self.endpoint.base_url, self.endpoint.model) if self.endpoint else settings.EMBEDDING_MODEL
        return hashlib.sha256(ascii(source).encode()).hexdigest()[:16]

    def embed(self, asker: Asker, texts: Sequence[str], *, files: Sequence[str] = (), seconds: float) -> list[bytes]:
        redactor = tenant_redactor()
        texts = [redactor.for_model(text) for text in texts]
        if self.endpoint is None:
            release_connection()
            return [*map(pack, embed_locally(settings.EMBEDDING_MODEL, texts))]
        keys = keys_of(self.endpoint)
        first = next(_turns) % len(keys)
        waiting = [*keys[first:], *keys[:first]]
        while True:
            try:
                vectors = request_vectors(self.endpoint, waiting.pop(0), asker, texts, files=files, seconds=seconds)
                return [*map(pack, vectors)]
            except ModelError as error:
                if not waiting or error.code not in _OF_ONE_KEY:
                    raise


def embedder_for(repository_id: str | None) -> Embedder | None:
    """The oldest of the models for embeddings that the repository's code may be sent to, so that it stays the same.

    Documents belong to no repository, and get the oldest of all.
    """
    endpoints = Endpoint.objects.filter(api=Endpoint.Api.OPENAI_EMBEDDINGS).order_by("created_at")
    if repository_id and (allowed := allowed_ids(repository_id)) is not None:
        endpoints = endpoints.filter(pk__in=allowed)
    endpoint = endpoints.first()
    return Embedder(endpoint) if endpoint or settings.EMBEDDING_MODEL else None
