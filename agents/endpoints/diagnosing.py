"""Tests the connection to a model."""

import asyncio
import time
from dataclasses import dataclass

from agents.background import background_loop
from agents.endpoints.connecting import keys_of, provider_for
from agents.endpoints.models import Endpoint
from agents.endpoints.saving import describe
from agents.engine.messages import Text
from agents.providers.base import Call, ToolSpec
from tenants.models import Member
from tenants.problems import Problem
from tenants.recording import record
from tenants.vault import tenant_redactor

TEST_SECONDS = 60
_PING = ToolSpec("ping", "Shows that tool calls work.", {"type": "object", "properties": {}})


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    code: str
    detail: str
    latency_ms: int


def diagnose(endpoint: Endpoint, *, actor: Member) -> Diagnosis:
    """Makes one small real call, which asks for a tool."""
    record("model:test", describe(endpoint), actor=actor)
    started, asking = time.monotonic(), [Text("user", "Call the tool named ping.")]
    try:
        call = asyncio.wait_for(
            provider_for(endpoint, [_PING]).complete(asking, Call(keys_of(endpoint)[0])), TEST_SECONDS
        )
        called = asyncio.run_coroutine_threadsafe(call, background_loop()).result().answer.calls
    except TimeoutError:
        ok, code, detail = (
            False,
            "model_timeout",
            f"No reply came in {TEST_SECONDS} s. Check the server's load.",
        )
    except Problem as problem:
        ok, code, detail = False, problem.code, tenant_redactor().text(problem.detail)
    else:
        ok, code, detail = True, "ok", "The model answered and called a tool."
        if not called:
            code, detail = (
                "no_tool_call",
                "The model answered but called no tool. Check that it supports tools.",
            )
    return Diagnosis(ok, code, detail, round((time.monotonic() - started) * 1000))
