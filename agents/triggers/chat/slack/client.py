"""Slack's Web API."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, cast
from urllib.request import Request

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from agents.triggers.chat import calling
from agents.triggers.chat.cards import Card
from agents.triggers.chat.interface import Bot, Later, Place, Posted
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.slack.blocks import message_of
from tenants.problems import Invalid, Problem
from tenants.vault import reveal

CLOCKS_DIFFER = 300  # seconds at most, or deliveries would be refused
MOST_PAGES = 10
_BAD_TOKEN = ("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive")
_NO_CHANNEL = ("channel_not_found", "not_in_channel", "is_archived")
_PASSING = ("internal_error", "fatal_error", "service_unavailable", "request_timeout")
_silent = logging.Logger("slack_sdk", logging.CRITICAL)  # it would log the messages, and each fault a second time


class _WebClient(WebClient):
    """The SDK has no setting for its transport, and urllib would dial any address and follow redirects."""

    def _perform_urllib_http_request_internal(self, url: str, req: Request) -> dict[str, Any]:
        response = calling.send("POST", url, dict(req.header_items()), cast(bytes | None, req.data))
        return {"status": response.status_code, "headers": response.headers, "body": response.text}


class SlackClient:
    def __init__(self, app: ChatApp, scopes: list[str]) -> None:
        self._web = _WebClient(reveal(app.api_secret), app.api_url, logger=_silent, retry_handlers=[])
        self._scopes = scopes

    def bot(self) -> Bot:
        with _explained():
            answer = self._web.auth_test()
        if not answer.get("bot_id"):
            raise Invalid("chat_token_refused", "That is a user's token. Give the bot's, which starts with xoxb-.")
        return Bot(calling.name_in(answer.get("user_id")), calling.name_in(answer.get("user")))

    def missing_scopes(self) -> list[str]:
        with _explained():
            granted = self._web.auth_test().headers.get("x-oauth-scopes", "").replace(" ", "").split(",")
        return [scope for scope in self._scopes if scope not in granted]

    def post(self, place: Place, card: Card, key: str, tried_at: datetime | None) -> Posted:
        if tried_at and (earlier := self._find(place, key, tried_at)):
            return earlier
        with _explained():
            answer = self._web.chat_postMessage(
                channel=place.channel or place.user,
                thread_ts=place.root or None,
                mrkdwn=False,
                unfurl_links=False,
                unfurl_media=False,
                **message_of(card, key),
            )
        return Posted(calling.name_in(answer.get("channel")), calling.name_in(answer.get("ts")))

    def update(self, posted: Posted, card: Card) -> None:
        with _explained():
            self._web.chat_update(channel=posted.channel, ts=posted.id, **message_of(card))

    def _find(self, place: Place, key: str, tried_at: datetime) -> Posted | None:
        """Slack takes no idempotency key, so the conversation is read instead."""
        asked: dict[str, Any] = {"oldest": f"{tried_at.timestamp() - CLOCKS_DIFFER:.6f}", "limit": 100}
        with _explained():
            channel = place.channel or self._conversation_with(place.user)
            for _ in range(MOST_PAGES):
                if place.root:
                    page = self._web.conversations_replies(channel=channel, ts=place.root, **asked)
                else:
                    page = self._web.conversations_history(channel=channel, **asked)
                for message in page.get("messages") or []:
                    match message:
                        case {"bot_id": _, "blocks": [{"block_id": found}, *_], "ts": id} if found == key:
                            return Posted(channel, calling.name_in(id))
                match page.get("response_metadata"):
                    case {"next_cursor": str(cursor)} if cursor:
                        asked["cursor"] = cursor
                    case _:
                        break
        return None

    def _conversation_with(self, user: str) -> str:
        match self._web.conversations_open(users=user).get("channel"):
            case {"id": id}:
                return calling.name_in(id)
        raise calling.not_the_api()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        raise _problem(error.response.get("error"), error.response.get("needed"), error.response.headers) from None


def _problem(error: Any, needed: Any, headers: dict[str, str]) -> Problem:
    if not isinstance(error, str):
        return calling.not_the_api()
    said = calling.quoted(error)
    if error in ("ratelimited", "rate_limited"):
        return calling.rate_limited(headers)
    if error in _PASSING:
        return Later("chat_unreachable", f"Slack has a fault of its own ({said}). Try again later.")
    if error in _BAD_TOKEN:
        return Invalid("chat_token_refused", f"Slack refuses the bot token ({said}). Copy it from OAuth & Permissions.")
    if error == "missing_scope":
        scope = calling.quoted(needed)
        return Invalid("chat_scope_missing", f"The app lacks the scope {scope}. Add it, and install the app again.")
    if error in _NO_CHANNEL:
        return Invalid("chat_channel_closed", f"The bot cannot post in that channel ({said}). Invite it there.")
    return Invalid("chat_refused", f"Slack refused the call: {said}.")
