"""Reads what Slack sends: events as JSON, and presses of buttons as a form."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs

from agents.triggers.chat.interface import Challenge, Delivery, Pressed, Said, bad_signature
from agents.triggers.chat.models import ChatApp
from audit.redaction import clean_text
from tenants.strict_json import read_json
from tenants.vault import reveal

_TYPED_BY_A_PERSON = (None, "file_share", "thread_broadcast")  # other subtypes tell of edits, joins and bots
_LINK = re.compile(r"<(?!@)([^<>|]*)(?:\|([^<>]*))?>")


def read(app: ChatApp, headers: Mapping[str, str], body: bytes) -> Delivery | None:
    from slack_sdk.signature import SignatureVerifier  # noqa: PLC0415 - the SDK is slow to load

    try:  # it also refuses a timestamp that is five minutes off
        signed = SignatureVerifier(reveal(app.signing_secret)).is_valid_request(body, headers)
    except OverflowError:
        signed = False
    if not signed:
        raise bad_signature()
    text = body.decode()
    match read_json(text if text.lstrip().startswith("{") else parse_qs(text).get("payload", ["{}"])[0]):
        case {"type": "url_verification", "challenge": challenge}:
            return Challenge(challenge=challenge)
        case {"type": "event_callback", "event": {"type": "message" | "app_mention"} as event}:
            return _said(event)
        case {"type": "block_actions", "user": {"id": user}, "actions": [{"value": action, "action_ts": time}]}:
            return Pressed(id=f"{user} {time}", user=user, action=action)
    return None


def _said(event: dict[str, Any]) -> Said | None:
    if event.get("bot_id") or event.get("subtype") not in _TYPED_BY_A_PERSON or event.get("user") == "USLACKBOT":
        return None
    fields = {
        "id": event.get("ts"),
        "user": event.get("user"),
        "channel": event.get("channel"),
        "root": event.get("thread_ts") or event.get("ts"),
        "private": str(event.get("channel")).startswith("D"),  # an `app_mention` has no `channel_type`
        "text": as_typed(clean_text(str(event.get("text") or ""))),
        "has_files": bool(event.get("files")),
    }
    return Said.model_validate(fields)


def as_typed(text: str) -> str:
    return _LINK.sub(_unlinked, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _unlinked(found: re.Match[str]) -> str:
    """Slack makes a link of whatever looks like an address, such as `setup.py`."""
    target, label = found[1], found[2]
    if target.startswith("#"):
        return f"#{label or target[1:]}"
    if target.startswith("!"):
        return label or f"@{target[1:]}"
    return label if label and target.endswith(label) else f"{label} ({target})" if label else target
