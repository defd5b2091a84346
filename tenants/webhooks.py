"""Signed calls to a tenant's URL, as the Standard Webhooks specification has them."""

import base64
import secrets

import httpx2
from django.utils import timezone
from standardwebhooks.webhooks import Webhook

from tenants import outbound
from tenants.outages import release_connection


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def _headers(id: str, body: str, *signers: str) -> dict[str, str]:
    now = timezone.now().replace(microsecond=0)
    return {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(each).sign(id, now, body) for each in signers if each),
    }


def post(url: str, secret: str, id: str, body: str, seconds: float = 10) -> httpx2.Response:
    release_connection()
    with outbound.client() as client:
        return client.post(url, content=body, headers=_headers(id, body, secret), timeout=seconds)


def tell(url: str, secret: str, id: str, body: str, seconds: float = 10, *, old_secret: str = "") -> httpx2.Response:
    """Reads only the answer's status and headers, so a long, slow or compressed body cannot undo a success."""
    release_connection()
    with outbound.client() as client:
        client.event_hooks = {}
        headers = _headers(id, body, secret, old_secret)
        with client.stream("POST", url, content=body, headers=headers, timeout=seconds) as answer:
            return answer
