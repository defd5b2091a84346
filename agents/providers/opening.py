"""Picks the provider for an API."""

from collections.abc import Sequence

from agents.providers.anthropic_messages import AnthropicMessages
from agents.providers.base import Connection, Provider, ToolSpec
from agents.providers.openai_chat import OpenAIChat
from agents.providers.openai_responses import OpenAIResponses
from agents.providers.presets import ANTHROPIC, CHAT, RESPONSES
from agents.providers.streamed import Streamed

_BY_API: dict[str, type[Streamed]] = {CHAT: OpenAIChat, RESPONSES: OpenAIResponses, ANTHROPIC: AnthropicMessages}


def open_provider(connection: Connection, tools: Sequence[ToolSpec]) -> Provider:
    return _BY_API[connection.api](connection, tools)
