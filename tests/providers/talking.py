"""Calls a provider as a run does, without a database."""

import asyncio

from agents.background import background_loop
from agents.providers.base import Connection
from agents.providers.presets import CHAT
from tenants import outbound


def wait_for(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, background_loop()).result(60)


def connect(url, api=CHAT, model="scripted", **more):
    return Connection(api, url, model, outbound.streaming_transport(), **more)
