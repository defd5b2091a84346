"""A session over a WebSocket: its events out, and the commands run, steer, stop and compact in."""

from typing import Any

from channels.db import database_sync_to_async
from django.http import QueryDict
from rest_framework.exceptions import ValidationError

from agents.access import open_transcript
from agents.api.commands import COMMANDS
from agents.api.events import EventQuerySerializer
from agents.live.following import Subscription, follow
from agents.live.sockets import Feed, MemberSocket
from tenants.api.base import parse
from tenants.api.errors import describe_error
from tenants.authentication import Credential
from tenants.models import Member
from tenants.problems import Invalid, Problem
from tenants.scoping import tenant_scope
from tenants.strict_json import read_json


class SessionSocket(MemberSocket):
    _subscription: Subscription | None = None

    def open_feed(self, member: Member, credential: Credential, id: str) -> Feed:
        after = parse(EventQuerySerializer, QueryDict(self.scope["query_string"]))["after"]
        self._subscription = Subscription(member.tenant_id, open_transcript(member, id).id, credential, after)
        return follow(self._subscription)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self._subscription:
            obey = database_sync_to_async(self._obey, thread_sensitive=False)
            await self.send_json(await obey(self._subscription, text_data or bytes_data or ""))

    def _obey(self, subscription: Subscription, text: str | bytes) -> dict[str, Any]:
        answering: dict[str, Any] = {}
        try:
            name, body = _read_command(text)
            answering = {"command": name, "request_id": body.get("request_id")}
            with tenant_scope(subscription.tenant_id):
                member = subscription.credential.member()
            result = self.act(member, name, lambda: COMMANDS[name](member, subscription.session_id, body))
        except (Problem, ValidationError) as error:
            return {"type": "error", **answering, "data": describe_error(error)}
        return {"type": "ack", **answering, "data": result}


def _read_command(text: str | bytes) -> tuple[str, dict[str, Any]]:
    try:
        body = read_json(text)
    except ValueError as error:
        raise Invalid("malformed_json", f"The message is not valid JSON ({error}).") from None
    if not isinstance(body, dict) or str(body.get("type")) not in COMMANDS:
        raise Invalid("unknown_command", f"Send an object whose `type` is one of: {', '.join(COMMANDS)}.")
    return body["type"], body
