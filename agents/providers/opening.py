"""Picks the provider for an API."""

from collections.abc import Sequence

from agents.providers.base import Connection, Provider, ToolSpec
from agents.providers.openai_chat import OpenAIChat


def open_provider(connection: Connection, tools: Sequence[ToolSpec]) -> Provider:
    return OpenAIChat(connection, tools)
