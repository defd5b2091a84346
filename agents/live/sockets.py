"""What every WebSocket shares: who is calling, how they are refused, and a feed to send them."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any, TypeVar
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from rest_framework.exceptions import ValidationError

from agents.live.following import check_room
from tenants.access import require_scope
from tenants.api.errors import describe_error, record_denial
from tenants.authentication import Credential, bearer_hash, cookie_holder, token_holder
from tenants.log_context import add_log_ids
from tenants.models import Member
from tenants.problems import Forbidden, Problem, Unauthenticated
from tenants.rates import count_request
from tenants.scoping import tenant_scope

Feed = AsyncGenerator[list[dict[str, Any]]]  # an empty list is a heartbeat
_Result = TypeVar("_Result")


class MemberSocket(AsyncWebsocketConsumer):
    """A refusal closes it with 4000 plus the HTTP status."""

    channel_layer_alias = ""  # hints come through the process's one subscription, so a socket needs none
    _sender: "asyncio.Task[None] | None" = None

    def open_feed(self, member: Member, credential: Credential, id: str) -> Feed:
        """Checks rights, on a thread and in the member's tenant."""
        raise NotImplementedError

    async def connect(self) -> None:
        try:
            feed = await database_sync_to_async(self._open, thread_sensitive=False)()
        except (Problem, ValidationError) as error:
            if self._header("origin"):  # a browser learns the code only of a socket that opened
                await self.accept()
            await self.close(4000 + describe_error(error)["status"])
            return
        await self.accept()
        self._sender = asyncio.create_task(self._forward(feed))

    async def disconnect(self, code: int) -> None:
        if self._sender:
            self._sender.cancel()

    async def send_json(self, message: dict[str, Any]) -> None:
        await self.send(json.dumps(message))

    def act(self, member: Member, action: str, work: Callable[[], _Result]) -> _Result:
        count_request(member, bearer_hash(self._header("authorization")))
        try:
            with tenant_scope(member.tenant_id):
                require_scope(member, "read" if action == "open" else "propose")
                return work()
        except Forbidden as refusal:
            record_denial(member, refusal.code, {"method": f"WebSocket {action}", "route": self.scope["path"]})
            raise

    async def _forward(self, feed: Feed) -> None:
        code = 1011
        try:
            async with aclosing(feed):
                async for messages in feed:
                    for message in messages or [{"type": "heartbeat"}]:
                        # Unescaped, the longest text stays under the 1 MiB that clients commonly allow a message.
                        await self.send(json.dumps(message, ensure_ascii=False))
        except Problem as problem:
            code = 4000 + problem.status
        finally:
            await self.close(code)

    def _header(self, name: str) -> str:
        return dict(self.scope["headers"]).get(name.encode(), b"").decode("latin-1")

    def _open(self) -> Feed:
        scope: Any = self.scope
        token_hash, origin, member = bearer_hash(self._header("authorization")), self._header("origin"), None
        if token_hash:
            member = token_holder(token_hash)
        elif scope["session"].session_key:
            # Any page can open a socket with this browser's cookie, so only our own pages may.
            if origin and origin != settings.PUBLIC_URL and urlsplit(origin).netloc != self._header("host"):
                raise Forbidden("wrong_origin", "This page may not open the socket.")
            member = cookie_holder(
                scope["user"], scope["session"], {"method": "WebSocket open", "route": scope["path"]}
            )
        if member is None:
            raise Unauthenticated("not_authenticated", "Log in, or send a token.")
        add_log_ids(tenant_id=member.tenant_id, member_id=member.id)
        check_room(member.tenant_id)
        credential = Credential(member.id, token_hash, scope["session"].session_key or "")
        return self.act(member, "open", lambda: self.open_feed(member, credential, scope["url_route"]["kwargs"]["id"]))
