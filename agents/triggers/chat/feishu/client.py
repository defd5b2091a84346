"""Feishu's API. The SDK builds each request, and it is sent from here.

The SDK's own client would dial any address, and keeps one token for each App ID in the whole process. So a tenant that
named another's App ID would be given their token.
"""

import json
import re
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

import httpx2
from lark_oapi import JSON, BaseRequest, HttpMethod
from lark_oapi.api.application.v6 import ListScopeRequest
from lark_oapi.api.im import v1 as im
from lark_oapi.core.token import CreateSelfTenantTokenRequest, CreateTokenRequestBody
from lark_oapi.core.token.create_self_tenant_token_request import CreateSelfTenantTokenRequestBuilder

from agents.triggers.chat import calling
from agents.triggers.chat.cards import Card
from agents.triggers.chat.feishu.layout import card_of
from agents.triggers.chat.interface import Bot, Later, Place, Posted
from agents.triggers.chat.models import ChatApp
from tenants.problems import Invalid
from tenants.vault import reveal

RENEW_EARLY = 600
_STALE_TOKEN = (99991661, 99991663)
_TOO_OFTEN = (99991400, 230020)
_BEING_SENT = 230049
_NO_THREADS = (230071, 230072)  # in that group, or under that message
_ADVICE = {
    99991672: ("chat_scope_missing", "The app lacks a scope. Add it, and publish a new version."),
    230002: ("chat_channel_closed", "The bot is not in that group. Add it there."),
    230006: ("chat_refused", "The app has no bot. Add that feature, and publish a new version."),
    11205: ("chat_refused", "The app has no bot. Add that feature, and publish a new version."),
    230035: ("chat_channel_closed", "The bot may not speak in that group. Its owner can allow that."),
    230013: ("chat_refused", "The app is not available to that user. Widen its availability."),
}
# By our app's id: the stored secret that it was got with, the token, and when to renew it.
_tokens: dict[str, tuple[str | None, str, float]] = {}


class FeishuClient:
    def __init__(self, app: ChatApp, scopes: Mapping[str, list[str]]) -> None:
        self._app, self._scopes = app, scopes

    def bot(self) -> Bot:
        _tokens.pop(self._app.id, None)  # so that this tries the secret itself
        match self._call(BaseRequest.builder().http_method(HttpMethod.GET).uri("/open-apis/bot/v3/info").build()):
            case {"bot": {"open_id": id, "app_name": name}}:
                return Bot(calling.name_in(id), calling.quoted(name))
        raise calling.not_the_api()

    def missing_scopes(self) -> list[str]:
        match self._call(ListScopeRequest.builder().build()):
            case {"data": {"scopes": list(scopes)}}:
                granted = [each.get("scope_name") for each in scopes if _is_granted(each)]
            case _:
                granted = []
        return [scope for scope, wider in self._scopes.items() if not any(map(granted.__contains__, [scope, *wider]))]

    def post(self, place: Place, card: Card, key: str, tried_at: datetime | None) -> Posted:
        """Feishu posts one message for each `uuid` within an hour."""
        answer = self._ask(_message(place, card, key, in_thread=True))
        if answer["code"] in _NO_THREADS:
            answer = self._ask(_message(place, card, key, in_thread=False))
        match _accepted(answer):
            case {"data": {"chat_id": channel, "message_id": id}}:
                return Posted(calling.name_in(channel), calling.name_in(id))
        raise calling.not_the_api()

    def update(self, posted: Posted, card: Card) -> None:
        body = im.PatchMessageRequestBody.builder().content(_content(card)).build()
        self._call(im.PatchMessageRequest.builder().message_id(posted.id).request_body(body).build())

    def _call(self, request: Any) -> dict[str, Any]:
        return _accepted(self._ask(request))

    def _ask(self, request: Any) -> dict[str, Any]:
        answer = self._send(request, self._token())
        if answer["code"] in _STALE_TOKEN:
            _tokens.pop(self._app.id, None)
            answer = self._send(request, self._token())
        return answer

    def _token(self) -> str:
        app = self._app
        secret_id, token, until = _tokens.get(app.id, (None, "", 0))
        if secret_id == app.api_secret_id and time.monotonic() < until:
            return token
        body = CreateTokenRequestBody.builder().app_id(app.app_id).app_secret(reveal(app.api_secret)).build()
        # Given no request of its own, the builder fills in one that all threads share.
        request = CreateSelfTenantTokenRequestBuilder(CreateSelfTenantTokenRequest()).request_body(body).build()
        match answer := self._send(request):
            case {"code": 0, "tenant_access_token": str(token), "expire": int(life)} if re.fullmatch("[!-~]+", token):
                _tokens[app.id] = app.api_secret_id, token, time.monotonic() + min(life, 7200) - RENEW_EARLY
                return token
            case {"code": 0}:
                raise calling.not_the_api()
        advice = "Copy both from Credentials & Basic Info."
        raise Invalid("chat_token_refused", f"Feishu refuses the App ID or App Secret ({_said(answer)}). {advice}")

    def _send(self, request: Any, token: str = "") -> dict[str, Any]:
        path = re.sub(r":(\w+)", lambda found: quote(request.paths[found[1]], safe=""), request.uri)
        headers = {"Content-Type": "application/json; charset=utf-8"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        url = httpx2.URL(self._app.api_url.rstrip("/") + path, params=request.queries)
        body = None if request.body is None else JSON.marshal(request.body).encode()
        response = calling.send(request.http_method.name, url, headers, body)
        answer: dict[str, Any] = json.loads(response.text)
        if not isinstance(answer.get("code"), int):
            raise calling.not_the_api()
        if answer["code"] in _TOO_OFTEN:  # older routes give these with a 400
            raise calling.rate_limited({"x-ogw-ratelimit-reset": "2", **response.headers})
        return answer


def _message(place: Place, card: Card, key: str, *, in_thread: bool) -> Any:
    body = (im.ReplyMessageRequestBody if place.root else im.CreateMessageRequestBody).builder()
    body.msg_type("interactive").content(_content(card)).uuid(key)
    if place.root:
        request = im.ReplyMessageRequest.builder().message_id(place.root)
        body.reply_in_thread(in_thread)
    else:
        request = im.CreateMessageRequest.builder().receive_id_type("chat_id" if place.channel else "open_id")
        body.receive_id(place.channel or place.user)
    return request.request_body(body.build()).build()


def _is_granted(scope: Any) -> bool:
    return isinstance(scope, dict) and scope.get("grant_status") == 1 and scope.get("scope_type") != "user"


def _content(card: Card) -> str:
    return json.dumps(card_of(card), ensure_ascii=False)


def _said(answer: dict[str, Any]) -> str:
    return calling.quoted(f"{answer['code']}: {answer.get('msg')}")


def _accepted(answer: dict[str, Any]) -> dict[str, Any]:
    if not answer["code"]:
        return answer
    if answer["code"] == _BEING_SENT:
        raise Later("chat_unreachable", "Feishu is still sending that message.")
    code, advice = _ADVICE.get(answer["code"], ("chat_refused", "Feishu refused the call."))
    raise Invalid(code, f"{advice} ({_said(answer)})")
