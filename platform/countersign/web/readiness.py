"""What keeps this process from serving. It answers within seconds even if a server has frozen."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from django.conf import settings
from django.db import connection

from countersign.keeper import leave_pool
from tenants.outages import database_up, disk_is_full

PATIENCE_SECONDS = 2
_probes = {name: ThreadPoolExecutor(1, name, leave_pool) for name in ("database", "redis")}


def _database() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Exception:
        connection.close()
        raise
    return database_up.is_set()


def _redis() -> bool:
    if not settings.IS_CLUSTER:
        return True
    from redis import Redis  # noqa: PLC0415 - slow to load, and the embedded size does without

    with Redis.from_url(settings.REDIS_URL, socket_timeout=PATIENCE_SECONDS, retry=None) as redis:
        return bool(redis.ping())


_PARTS: dict[str, tuple[Callable[[], bool], str]] = {
    "database": (_database, "The database does not answer, or takes no writes."),
    "redis": (_redis, "Redis does not answer."),
}


def faults() -> dict[str, str]:
    asked = {name: _probes[name].submit(probe) for name, (probe, _) in _PARTS.items()}
    done, _ = wait(asked.values(), PATIENCE_SECONDS)
    found = {"disk": "The data folder's disk is full."} if disk_is_full() else {}
    for name, answer in asked.items():
        if answer not in done or answer.exception() or not answer.result():
            answer.cancel()
            found[name] = _PARTS[name][1]
    return found
