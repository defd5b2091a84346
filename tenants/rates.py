"""How often one token or login may ask. The count is shared by all web servers, and a fault in it refuses nobody."""

import logging
import threading
import time
from functools import cache
from typing import Any

from django.conf import settings
from limits import RateLimitItemPerSecond
from limits.errors import StorageError
from limits.storage import MemoryStorage, storage_from_string
from limits.strategies import MovingWindowRateLimiter
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from tenants.authentication import bearer_hash
from tenants.metrics import DENIALS
from tenants.models import Member
from tenants.problems import TooMany

LOGIN_WINDOW_SECONDS = 10  # a page asks for many things at once
REST_SECONDS = 5

logger = logging.getLogger(__name__)


class _Memory(MemoryStorage):
    """The library's own starts a thread for nearly every request, to forget old ones 10 ms later."""

    STORAGE_SCHEME = ["memory"]

    def _MemoryStorage__schedule_expiry(self: Any) -> None:
        if not self.timer.is_alive():
            self.timer = threading.Timer(LOGIN_WINDOW_SECONDS, self._MemoryStorage__expire_events)
            self.timer.daemon = True
            self.timer.start()


class Counter:
    def __init__(self, url: str) -> None:
        quick: dict[str, Any] = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5, "retry": None}
        storage = storage_from_string(url, key_prefix="countersign:rates", wrap_exceptions=True, **quick)
        self._limiter = MovingWindowRateLimiter(storage)
        self._resting_until = 0.0

    def admits(self, key: str, requests: int, seconds: int) -> bool:
        if time.monotonic() < self._resting_until:  # or every request would wait out the timeout
            return True
        try:
            return self._limiter.hit(RateLimitItemPerSecond(requests, seconds), key)
        except StorageError as error:
            logger.warning("Redis does not answer, so request rates are not limited: %s", error.storage_error)
            self._resting_until = time.monotonic() + REST_SECONDS
            return True


_counter = cache(Counter)


def admits(key: str, requests: int, seconds: int) -> bool:
    return _counter(settings.RATE_STORE).admits(key, requests, seconds)


def count_request(member: Member, token_hash: str) -> None:
    """Without a token, all of a member's browsers count as one."""
    rate, seconds = settings.REQUEST_RATE, 1 if token_hash else LOGIN_WINDOW_SECONDS
    if not admits(token_hash[:24] or member.id, rate * seconds, seconds):
        DENIALS.labels("rate").inc()
        detail = f"A token or login may make {rate:,} requests a second. Slow down, and try again."
        raise TooMany("rate_limited", detail, retry_after=seconds)


class WithinRate(BasePermission):
    """Not a DRF throttle, since those run after permissions, and each refused permission writes a record."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if isinstance(request.auth, Member):
            count_request(request.auth, bearer_hash(request.headers.get("Authorization", "")))
        return True
