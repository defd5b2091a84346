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


def post(url: str, secret: str, id: str, body: str, seconds: float = 10, *, old_secret: str = "") -> httpx2.Response:
    now = timezone.now().replace(microsecond=0)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(each).sign(id, now, body) for each in (secret, old_secret) if each),
    }
    release_connection()
    with outbound.client() as client:
        return client.post(url, content=body, headers=headers, timeout=seconds)
