"""How a request's thread waits for an endpoint."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from agents.background import background_loop
from tenants.outages import release_connection

_Result = TypeVar("_Result")


def wait_for(asking: Coroutine[Any, Any, _Result]) -> _Result:
    """Its database connection serves others meanwhile. The coroutine keeps its own deadline."""
    release_connection()
    return asyncio.run_coroutine_threadsafe(asking, background_loop()).result()
