"""Tells a change's reviewers when to look again. It needs no right to the session, so it says nothing of it."""

import asyncio
import time
from functools import partial

from agents.live import bus
from agents.live.following import HEARTBEAT_SECONDS, READ_SECONDS, patiently, watching
from agents.live.hints import Hints
from agents.live.sockets import Feed, MemberSocket
from changes.review import access_change
from tenants.authentication import Credential
from tenants.models import Level, Member
from tenants.scoping import tenant_scope

POLL_SECONDS = 1  # a check starts and ends without a hint


class ChangeSocket(MemberSocket):
    def open_feed(self, member: Member, credential: Credential, id: str) -> Feed:
        change, _ = access_change(member, id, Level.READ)
        return _follow(member.tenant_id, credential, change.id, change.session_id)


def _revision(tenant_id: str, credential: Credential, change_id: str) -> int:
    with tenant_scope(tenant_id):
        return access_change(credential.member(), change_id, Level.READ)[0].revision


async def _follow(tenant_id: str, credential: Credential, change_id: str, session_id: str) -> Feed:
    stored, told, told_at = Hints(), None, time.monotonic()

    def take(hint: bus.Hint) -> None:
        if hint["type"] == "stored":
            stored.add(hint)

    with watching(tenant_id, session_id, take):
        while True:
            stored.clear()
            revision = await patiently(partial(_revision, tenant_id, credential, change_id))
            if revision != told or time.monotonic() - told_at >= HEARTBEAT_SECONDS:
                yield [{"type": "revision", "revision": revision}] if revision != told else []
                told, told_at = revision, time.monotonic()
            await asyncio.sleep(READ_SECONDS)
            await stored.wait(POLL_SECONDS)
