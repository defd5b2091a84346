"""Answers with a file that is written while it is sent."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from tenants.outages import release_connection
from tenants.scoping import own_tenant, tenant_scope

CSV, PLAIN, JSON_LINES = (f"{type}; charset=utf-8" for type in ("text/csv", "text/plain", "application/jsonl"))


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": str(content_disposition_header(True, name))}


def download(pieces: Iterator[str | bytes], name: str, content_type: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(_streamed(pieces, own_tenant()), content_type=content_type, headers=attachment(name))


async def _streamed(pieces: Iterator[str | bytes], tenant_id: str) -> AsyncIterator[str | bytes]:
    """Django would read a plain iterator to its end before sending any of it."""

    def take() -> str | bytes | None:
        try:
            with tenant_scope(tenant_id):
                return next(pieces, None)
        finally:
            release_connection()

    while (piece := await sync_to_async(take)()) is not None:
        yield piece
