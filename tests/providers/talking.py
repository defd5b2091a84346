"""Calls a provider as a run does, without a database."""

import asyncio
import json

import pytest
from pydantic import TypeAdapter

from agents.background import background_loop
from agents.engine.messages import Text, ToolResult
from agents.history import Private
from agents.providers.base import Call, Connection, ModelError, ToolSpec
from agents.providers.opening import open_provider
from agents.providers.presets import ANTHROPIC, CHAT, PRESETS, RESPONSES, quirks_for
from tenants import outbound
from tests.support import model_rules
from tests.support.model import KEY, call

APIS = [CHAT, RESPONSES, ANTHROPIC]
every_api = pytest.mark.parametrize("api", APIS)
_PROPERTIES = {"path": {"type": "string"}, "lines": {"type": "integer"}}
TOOLS = [ToolSpec(name, "A tool.", {"type": "object", "properties": _PROPERTIES}) for name in ("read", "write")]
READ = call("read", path="a.txt")
_STORED = TypeAdapter(Private)


def wait_for(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, background_loop()).result(60)


def connect(url, api=CHAT, model="scripted", **more):
    return Connection(api, url, model, outbound.streaming_transport(), **more)


def reloaded(history):
    return [_STORED.validate_python(json.loads(Private(message).encode())).message for message in history]


class Talk:
    """A conversation with the scripted server, which holds it to the API's rules."""

    def __init__(self, server, api=CHAT, name="scripted", *, preset="", history=None, tools=TOOLS, **quirks):
        api = PRESETS[preset].api if preset else api
        quirks = quirks_for(preset, server.url, name, api).model_copy(update=quirks)
        self.server, self.api, self.deltas = server, api, []
        self.history = [Text("user", "Hi.")] if history is None else reloaded(history)
        self.provider = open_provider(connect(server.url, api, name, quirks=quirks), tools)

    def ask(self, reply=None, *, rules=(), **options):
        """The answer joins the history, followed by its calls' results or by the user's next words."""
        self.server.rules = [model_rules.of_chat] * (self.api == CHAT) + list(rules)
        self.server.replies.clear()
        self.server.script(*filter(None, [reply]))
        self.call = Call(KEY, on_delta=lambda *delta: self.deltas.append(delta), **options)
        got = wait_for(self.provider.complete(self.history, self.call))
        results = [ToolResult(each.id, f"Result of {each.name}.", True) for each in got.answer.calls]
        self.history += [got.answer, *(results or [Text("user", "And now?")])]
        return got

    def fail(self, reply=None, **options):
        with pytest.raises(ModelError) as raised:
            self.ask(reply, **options)
        return raised.value

    def shown(self, kind):
        return "".join(text for each, text in self.deltas if each == kind)

    @property
    def sent(self):
        return json.loads(self.server.bodies[-1])
