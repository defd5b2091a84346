"""One request, under the egress rule, with a bounded answer. It follows no redirect."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import httpx2

from agents.tools.outside import await_outside
from tenants import outbound
from tenants.problems import TooLarge, Unreachable

SECONDS = 30
LARGEST = 10 * 2**20


@dataclass(frozen=True)
class Reply:
    status: int
    content_type: str
    location: str | None
    body: bytes  # empty unless it was wanted


def send(
    request: httpx2.Request, wanted: Callable[[str], bool], seconds: float, interrupted: Callable[[], bool]
) -> Reply:
    """`wanted` is asked about the content type, before the body is read."""
    request.headers["Accept-Encoding"] = "gzip"
    try:
        return await_outside(_exchange(outbound.streaming_transport(), request, wanted), seconds, interrupted)
    except httpx2.RequestError as error:
        cause = str(error)[:100] if isinstance(error, httpx2.ConnectError) else "its answer broke off or is not HTTP"
        raise Unreachable("site_unreachable", f"{request.url.raw_host.decode()} could not be read: {cause}.") from None
    except Unreachable as problem:
        if problem.code != "tls_untrusted":
            raise
        advice = "The operator can add its authority to the file that SSL_CERT_FILE names."
        raise Unreachable("site_unreachable", f"The site's certificate is not trusted. {advice}") from None
    except zlib.error:
        raise Unreachable("bad_answer", "The answer says that it is gzip, but it cannot be unpacked.") from None


async def _exchange(
    transport: httpx2.AsyncBaseTransport, request: httpx2.Request, wanted: Callable[[str], bool]
) -> Reply:
    response = await transport.handle_async_request(request)
    try:
        kind = response.headers.get("Content-Type", "")
        location = response.headers["Location"] if response.has_redirect_location else None
        body = await _read(response) if location is None and wanted(kind) else b""
        return Reply(response.status_code, kind, location, body)
    finally:
        await response.aclose()


async def _read(response: httpx2.Response) -> bytes:
    coding = response.headers.get("Content-Encoding", "identity").lower()
    if coding not in ("identity", "gzip"):
        raise Unreachable("bad_answer", "The answer is compressed in a way that was not asked for.")
    body, received, unpacker = bytearray(), 0, zlib.decompressobj(16 + zlib.MAX_WBITS)
    async for chunk in response.aiter_raw():
        received += len(chunk)
        body += unpacker.decompress(chunk, LARGEST + 1 - len(body)) if coding == "gzip" else chunk
        if max(received, len(body)) > LARGEST:
            raise TooLarge("page_too_large", f"It is larger than {LARGEST >> 20} MiB. Look for a smaller page.")
    if coding == "gzip" and received and not unpacker.eof:
        raise zlib.error
    return bytes(body)
