"""Reads what Feishu sends. The SDK has no part in it, since loading that would miss the deadline for the reply."""

import hmac
import re
import time
from base64 import b64decode
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from agents.triggers.chat.interface import Challenge, Delivery, Pressed, Said, bad_signature
from agents.triggers.chat.models import ChatApp
from audit.redaction import clean_text
from tenants.strict_json import read_json
from tenants.vault import reveal

OLDEST_SECONDS = 24 * 3600  # Feishu tries an event again for hours
_PLACEHOLDER = re.compile(r"@_user_\d+")


def read(app: ChatApp, headers: Mapping[str, str], body: bytes) -> Delivery | None:
    key = reveal(app.signing_secret)
    signed = _is_signed(key, headers, body)
    match _decrypt(key, body):
        case {"type": "url_verification", "challenge": str(challenge)}:  # which is encrypted, but never signed
            return Challenge(challenge=challenge)
        case {"header": {"app_id": app.app_id} as header, "event": event} if signed and _is_fresh(header):
            return _delivery(header, event)
        case {"uuid": _} if signed:  # an event of the first version
            return None
    raise bad_signature()


def _is_signed(key: str, headers: Mapping[str, str], body: bytes) -> bool:
    start = headers.get("X-Lark-Request-Timestamp", "") + headers.get("X-Lark-Request-Nonce", "") + key
    expected = sha256(start.encode(errors="replace") + body).hexdigest()
    return hmac.compare_digest(expected.encode(), headers.get("X-Lark-Signature", "").encode(errors="replace"))


def _decrypt(key: str, body: bytes) -> Any:
    try:
        data = b64decode(read_json(body)["encrypt"], validate=True)
        cipher = Cipher(algorithms.AES(sha256(key.encode()).digest()), modes.CBC(data[:16])).decryptor()
        padding = PKCS7(128).unpadder()
        return read_json(padding.update(cipher.update(data[16:]) + cipher.finalize()) + padding.finalize())
    except (KeyError, TypeError, ValueError):
        return None


def _is_fresh(header: dict[str, Any]) -> bool:
    """An event's time is in milliseconds, and a card's in microseconds."""
    seconds = str(header.get("create_time"))[:10]
    return seconds.isdecimal() and abs(time.time() - int(seconds)) < OLDEST_SECONDS


def _delivery(header: dict[str, Any], event: Any) -> Delivery | None:
    match header.get("event_type"), event:
        case "im.message.receive_v1", {
            "sender": {"sender_type": "user", "sender_id": {"open_id": user}},
            "message": {"message_id": id, "chat_id": channel, "content": str(content)} as message,
        }:
            text, has_files = _text_of(message.get("message_type"), read_json(content))
            return Said(
                id=id,
                user=user,
                channel=channel,
                root=message.get("root_id") or id,
                private=message.get("chat_type") == "p2p",
                text=clean_text(_with_mentions(text, message.get("mentions"))),
                has_files=has_files,
            )
        case "card.action.trigger", {"operator": {"open_id": user}, "action": {"value": {"action": action}}}:
            return Pressed(id=str(header.get("event_id")), user=user, action=action)
    return None


def _text_of(type: Any, content: Any) -> tuple[str, bool]:
    """Also whether it holds a picture or a file."""
    match type, content:
        case "text", {"text": str(text)}:
            return text, False
        case "post", {"content": list(rows)}:
            lines = [list(map(_piece, row)) for row in rows if isinstance(row, list)]
            text = "\n".join([str(content.get("title") or ""), *("".join(filter(None, line)) for line in lines)])
            return text, any(None in line for line in lines)
    return "", True


def _piece(element: Any) -> str | None:
    match element:
        case {"tag": "at", "user_id": str(placeholder)}:
            return placeholder
        case {"tag": "code_block", "text": str(code)}:
            return f"```\n{code.rstrip()}\n```"
        case {"tag": "a", "text": str(text), "href": str(target)} if not target.endswith(text):
            return f"{text} ({target})"
        case {"text": str(text)}:
            return text
        case {"tag": "img" | "media" | "file"}:
            return None
    return ""


def _with_mentions(text: str, mentions: Any) -> str:
    named = {}
    for mention in mentions if isinstance(mentions, list) else []:
        match mention:
            case {"key": str(key), "id": {"open_id": str(id)}}:
                name = re.sub("[<>]", "", str(mention.get("name") or ""))[:200]
                named[key] = f"<@{id}|{name}>"
    return _PLACEHOLDER.sub(lambda found: named.get(found[0], found[0]), text)
