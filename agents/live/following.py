"""A session's events as they happen, for any transport. A slow reader catches up from the log."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet

from agents.access import access_session, is_guest
from agents.events import Shown, for_client
from agents.live import bus
from agents.live.hints import Hints
from agents.models import Event, Session
from tenants.authentication import Credential
from tenants.models import Member
from tenants.outages import database_up, release_connection
from tenants.prepared import Prepared
from tenants.problems import Forbidden, TooMany
from tenants.remembering import Remembered, rights_version
from tenants.scoping import tenant_scope
from tenants.tokens import has_expired

HEARTBEAT_SECONDS = 15
POLL_SECONDS = 3
READ_SECONDS = 0.015  # a burst of events is read as one batch, so that watchers do not slow the run
LONGEST_READ_SECONDS = 0.1  # while the burst goes on, the pause doubles up to this
BATCH = 200
MOST_STREAMS = 2000
_Result = TypeVar("_Result")
_ENDS_A_REPLY = ("message", "retry", "model_switch", "compacting", "resumed", "steer", "session_end")


@dataclass(frozen=True)
class Subscription:
    tenant_id: str
    session_id: str
    credential: Credential
    after: int
    until_run_ends: str | None = None


_version = Prepared(lambda id: Session.objects.filter(pk=id).values_list(rights_version()))


@Prepared
def _between(session_id: str, after: int, last: int) -> QuerySet[Event, tuple[Any, ...]]:
    events = Event.objects.filter(session=session_id, seq__gt=after, seq__lte=last)
    return events.order_by("seq").values_list(*Shown._fields, rights_version())


class Reader:
    def __init__(self, subscription: Subscription) -> None:
        self.subscription, self.guest = subscription, True
        self._cleared = Remembered(self._clear)

    def read(self, after: int, up_to: int | None) -> list[dict[str, Any]]:
        """Rights are checked last, and so cover all that was read. Raises once the token, login or grant is gone."""
        session_id, last = self.subscription.session_id, after + BATCH  # seq has no gaps
        with tenant_scope(self.subscription.tenant_id):
            rows = _between(session_id, after, last if up_to is None else min(last, up_to))
            *_, version = rows[0] if rows else _version.first(session_id) or [None]
            token = self._cleared.under(version).token
            # What a guest may see also depends on what the session has read.
            if self.guest or (token and has_expired(token)):
                self._clear()
        return [for_client(Shown(*row[:-1])) for row in rows]

    def _clear(self) -> Member:
        credential = self.subscription.credential
        member = credential.member()
        try:
            self.guest = is_guest(member, access_session(member, self.subscription.session_id))
        except Forbidden:
            credential.member()  # if they were removed just now, that is the cause
            raise
        return member


streams: Counter[str] = Counter()  # open in this process, by tenant


def check_room(tenant_id: str) -> None:
    if streams[tenant_id] >= MOST_STREAMS:
        raise TooMany("too_many_streams", f"This tenant has {MOST_STREAMS:,} live streams open. Close some, or poll.")


@contextmanager
def watching(tenant_id: str, session_id: str, listener: bus.Listener) -> Iterator[None]:
    streams[tenant_id] += 1
    try:
        with bus.watchers.listening(session_id, listener):
            yield
    finally:
        streams[tenant_id] -= 1


def _with_connection(read: Callable[[], _Result]) -> _Result:
    try:
        return read()
    finally:
        release_connection()


async def patiently(read: Callable[[], _Result]) -> _Result:
    """A stream stays open while the database is away."""
    while True:
        try:
            if database_up.is_set():
                return await asyncio.to_thread(_with_connection, read)
        except (OperationalError, InterfaceError):
            pass
        await asyncio.sleep(1)


async def follow(subscription: Subscription) -> AsyncGenerator[list[dict[str, Any]]]:
    """Yields events in order, deltas between them, and none when a heartbeat is due."""
    hints = Hints()
    reader, cursor, reply_ended_at = Reader(subscription), subscription.after, 0
    pause, next_poll, next_heartbeat = READ_SECONDS, 0.0, time.monotonic() + HEARTBEAT_SECONDS
    with watching(subscription.tenant_id, subscription.session_id, hints.add):
        while True:
            hint = hints.take()
            # A hint reads no further than itself, which keeps later deltas ahead of their message.
            more = hint is None or hint["seq"] > cursor or time.monotonic() >= next_poll
            while more:
                events = await patiently(partial(reader.read, cursor, hint["seq"] if hint else None))
                more, next_poll = len(events) == BATCH, time.monotonic() + POLL_SECONDS
                for place, event in enumerate(events, 1):
                    cursor = event["seq"]
                    reply_ended_at = cursor if event["type"] in _ENDS_A_REPLY else reply_ended_at
                    if event["type"] == "session_end" and event["run_id"] == subscription.until_run_ends:
                        yield events[:place]
                        return
                if events:
                    yield events
            # A guest gets a reply only once it is whole, and has been searched for names hidden from them.
            if hint and hint["type"] == "delta" and not reader.guest and hint["seq"] >= reply_ended_at:
                yield [hint["event"]]
            if time.monotonic() >= next_heartbeat:
                next_heartbeat = time.monotonic() + HEARTBEAT_SECONDS
                yield []
            if hints:
                continue
            await hints.wait(min(POLL_SECONDS, next_heartbeat - time.monotonic()))
            if (since_read := time.monotonic() - (next_poll - POLL_SECONDS)) >= pause:
                pause = READ_SECONDS
            elif hints.next_type == "stored":
                await hints.gather(pause - since_read)
                pause = min(2 * pause, LONGEST_READ_SECONDS)
