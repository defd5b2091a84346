"""Signed calls to a tenant's URL, as the Standard Webhooks specification has them."""

import base64
import json
import secrets
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import httpx2
from django.utils import timezone
from standardwebhooks.webhooks import Webhook

from audit.verifier.leaf import format_time
from tenants import outbound
from tenants.models import SharesSecret
from tenants.outages import release_connection
from tenants.problems import Failure
from tenants.vault import replace_secret, reveal


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def secrets_in_force(end: SharesSecret) -> list[str]:
    old_holds = end.old_secret_until and end.old_secret_until > timezone.now()
    return [reveal(each) for each in (end.secret, end.old_secret if old_holds else None) if each]


def rotate(end: SharesSecret, keep_old_hours: int) -> str:
    """Returns the new secret. The caller has locked the row, and saves it."""
    value, current = new_secret(), end.secret
    replace_secret(end.old_secret, "")
    end.secret = replace_secret(None if keep_old_hours else current, value)
    end.old_secret = current if keep_old_hours else None
    end.old_secret_until = timezone.now() + timedelta(hours=keep_old_hours) if keep_old_hours else None
    return value


def message(type: str, data: Mapping[str, Any], time: datetime) -> str:
    return json.dumps({"type": type, "timestamp": format_time(time), "data": data})


def _headers(id: str, body: str, *signers: str) -> dict[str, str]:
    now = timezone.now().replace(microsecond=0)
    return {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(each).sign(id, now, body) for each in signers),
    }


def post(url: str, secret: str, id: str, body: str, seconds: float = 10) -> httpx2.Response:
    release_connection()
    with outbound.client() as client:
        return client.post(url, content=body, headers=_headers(id, body, secret), timeout=seconds)


def tell(url: str, signers: Sequence[str], id: str, body: str, seconds: float = 10) -> httpx2.Response:
    """Reads only the answer's status and headers, so a long, slow or compressed body cannot undo a success."""
    release_connection()
    with outbound.client() as client:
        client.event_hooks = {}
        headers = _headers(id, body, *signers)
        with client.stream("POST", url, content=body, headers=headers, timeout=seconds) as answer:
            return answer


def refusal(status: int) -> Failure:
    detail = f"It answered {status}." + " Redirects are not followed." * (300 <= status < 400)
    return Failure(code="webhook_refused", detail=detail)


def silence(error: httpx2.RequestError) -> Failure:
    return Failure(code="webhook_unreachable", detail=f"It could not be reached ({str(error)[:250]}).")
