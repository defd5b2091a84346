"""For tools that reach outside: a wait that a person can interrupt, and text that is marked as not to be trusted."""

import asyncio
import re
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import wait
from typing import Any, TypeVar

from agents.background import background_loop
from agents.engine.weights import shorten
from audit.redaction import Redactor
from tenants.outages import release_connection
from tenants.problems import Invalid

LONGEST = 10_000  # tokens
LOOK_SECONDS = 0.05
_OUR_TAG = re.compile(r"<(?=[\s/]*+untrusted)", re.IGNORECASE)
_Result = TypeVar("_Result")


def await_outside(work: Coroutine[Any, Any, _Result], seconds: float, interrupted: Callable[[], bool]) -> _Result:
    """Holds no database connection meanwhile. The work is cancelled when the wait ends."""
    release_connection()
    future, deadline = asyncio.run_coroutine_threadsafe(work, background_loop()), time.monotonic() + seconds
    try:
        while not wait([future], LOOK_SECONDS).done:
            if interrupted():
                raise Invalid("interrupted", "Interrupted before it answered, so its result is unknown.")
            if time.monotonic() > deadline:
                raise Invalid("timeout", f"It gave no answer within {seconds:g} s, so its result is unknown.")
        return future.result()
    finally:
        future.cancel()


def untrusted(source: str, text: str, redactor: Redactor, longest: int = LONGEST) -> str:
    """The text cannot close its own tag. It is masked before it is clipped, or half a secret could pass."""
    body = _OUR_TAG.sub("&lt;", shorten(redactor.for_model(text), min(longest, LONGEST)))
    name = re.sub(r'[<>"\s]+', " ", source)[:300]
    return f'<untrusted source="{name}">\n{body}\n</untrusted>'
