"""Calls a function in a process of its own, which has none of the server's environment and can be ended at any time.

It is for work on outside input that no thread could be stopped in, or held to a share of memory.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from agents.tools.outside import LOOK_SECONDS
from tenants.outages import release_connection
from tenants.problems import Invalid, TooMany
from tenants.scoping import own_tenant

GRACE_SECONDS = 3  # for it to take leave of a server
SECONDS_FOR_A_PLACE = 60
PLACES_A_TENANT = 4
_places = threading.BoundedSemaphore(8)  # each may take all of its memory
_shares: dict[str, threading.BoundedSemaphore] = {}  # by tenant


def call_apart(function: str, arguments: dict[str, Any], seconds: float, interrupted: Callable[[], bool]) -> Any:
    """`function` is module:name, and takes and gives JSON. A Problem that it raises is raised here."""
    release_connection()
    with _place(interrupted), _start(function, arguments, seconds) as child:
        try:
            answer = _await(child, time.monotonic() + seconds, interrupted)
        finally:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.wait(GRACE_SECONDS)
            child.kill()
    if answer is None:
        raise Invalid("timeout", f"It was not done within {seconds:g} s, and was cancelled.")
    if child.returncode:
        raise Invalid("reader_failed", "The process that read it broke off, most likely for want of memory.")
    if "code" in (outcome := json.loads(answer)):
        raise Invalid(outcome["code"], outcome["detail"])
    return outcome["result"]


@contextmanager
def _place(interrupted: Callable[[], bool]) -> Iterator[None]:
    deadline = time.monotonic() + SECONDS_FOR_A_PLACE
    with ExitStack() as held:
        for places in (_shares.setdefault(own_tenant(), threading.BoundedSemaphore(PLACES_A_TENANT)), _places):
            while not places.acquire(timeout=LOOK_SECONDS):
                if interrupted() or time.monotonic() > deadline:
                    detail = "It did not start, since the server is busy with others. Try again."
                    raise TooMany("decoders_busy", detail, retry_after=10)
            held.callback(places.release)
        yield


def _start(function: str, arguments: dict[str, Any], seconds: float) -> subprocess.Popen[bytes]:
    """The arguments may hold a password, so they are neither in the command line nor on a disk."""
    environment = {"HOME": "/nonexistent", "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    if libraries := os.environ.get("LD_LIBRARY_PATH"):
        environment["LD_LIBRARY_PATH"] = libraries
    lifetime = str(int(seconds) + 2 * GRACE_SECONDS)
    with os.fdopen(os.memfd_create("arguments"), "w+") as given:
        json.dump(arguments, given)
        given.seek(0)
        command = [sys.executable, "-S", "-P", "-m", "agents.tools.child", function, lifetime]
        return subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, env=environment)


def _await(child: subprocess.Popen[bytes], deadline: float, interrupted: Callable[[], bool]) -> bytes | None:
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=LOOK_SECONDS)[0]
        if interrupted():
            raise Invalid("interrupted", "Interrupted before it was done, and cancelled.")
    return None
