import re
from typing import Any

from agents.triggers.chat.interface import Client, Platform
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.slack import deliveries

SCOPES = [
    "app_mentions:read",
    "channels:history",
    "chat:write",
    "groups:history",
    "im:history",
    "im:write",
    "mpim:history",
]


def connect(app: ChatApp) -> Client:
    from agents.triggers.chat.slack.client import SlackClient  # noqa: PLC0415 - the SDK is slow to load

    return SlackClient(app, SCOPES)


def manifest(request_url: str) -> dict[str, Any]:
    events = ["app_mention", "message.channels", "message.groups", "message.im", "message.mpim"]
    return {
        "display_information": {"name": "Countersign", "description": "Coding agents whose changes a person signs."},
        "features": {
            "bot_user": {"display_name": "Countersign", "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        },
        "oauth_config": {"scopes": {"bot": SCOPES}},
        "settings": {
            "event_subscriptions": {"request_url": request_url, "bot_events": events},
            "interactivity": {"is_enabled": True, "request_url": request_url},
            "socket_mode_enabled": False,
            "token_rotation_enabled": False,
        },
    }


SLACK = Platform(deliveries.read, connect, manifest, re.compile(r"[CG][A-Z0-9]{6,30}"), "C024BE91L")
