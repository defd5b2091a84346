"""The Chat Completions API, streamed."""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import httpx2

from agents.engine.messages import Answer, Message, Reply, Text, ToolResult
from agents.providers.base import Call, Connection, ModelError, ToolSpec
from agents.providers.chat_stream import ChatStream
from agents.providers.http import classify, post_for_stream

# Our own deadlines: keep-alive comments would reset a socket's timeout for ever.
FIRST_CHUNK_SECONDS = 600
NEXT_CHUNK_SECONDS = 300
WHOLE_REPLY_SECONDS = 3600
LONGEST_REPLY = 4_000_000  # characters
_OTHER_CAP_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}


def _encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _to_wire(message: Message) -> dict[str, Any]:
    match message:
        case Text(role, text):
            return {"role": role, "content": text}
        case ToolResult(call_id, text):
            return {"role": "tool", "tool_call_id": call_id, "content": text}
        case Answer(text, (), extra):
            return {"role": "assistant", "content": text if text.strip() else "(no reply)", **extra}
        case _:
            calls = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.name, "arguments": c.arguments},
                    **c.extra,
                }
                for c in message.calls
            ]
            return {"role": "assistant", "content": message.text, "tool_calls": calls, **message.extra}


class OpenAIChat:
    """Encodes each message once, so that a turn costs the same however long the history is."""

    def __init__(self, connection: Connection, tools: Sequence[ToolSpec]) -> None:
        base_url, model, cap_field = connection.base_url, connection.model, connection.quirks.output_cap_field
        self._url = httpx2.URL(base_url).copy_with(path=_completions_path(base_url))
        self._headers = {"Content-Type": "application/json", "Accept": "text/event-stream"}
        fixed = {
            "model": model,
            "stream": True,
            "stream_options": {"include_usage": True},
            "tools": [{"type": "function", "function": vars(tool)} for tool in tools],
        }
        self._body = _encode(fixed)[:-1] + b',"messages":['  # the last request, whose bytes are kept only once
        self._size = len(self._body)  # of the part that the next one starts with
        self._encoded = 0
        self._call_ids: set[str] = set()
        self._cap_field = cap_field

    def size(self, history: Sequence[Message]) -> int:
        self._encode_new(history)
        return self._size

    def _encode_new(self, history: Sequence[Message]) -> None:
        if new := history[self._encoded :]:
            self._go_on_with(b"," * bool(self._encoded) + _encode([*map(_to_wire, new)])[1:-1])
            self._encoded, self._size = len(history), len(self._body)
            self._call_ids.update(message.call_id for message in new if isinstance(message, ToolResult))

    def _go_on_with(self, more: bytes) -> None:
        self._body = b"".join((memoryview(self._body)[: self._size], more))

    async def complete(self, history: Sequence[Message], call: Call) -> Reply:
        self._encode_new(history)
        most_output = call.most_output
        if call.key:
            self._headers["Authorization"] = f"Bearer {call.key}"

        def on_text(text: str) -> None:
            call.output_tokens += len(text) // 4 + 1
            call.on_delta("text", text)

        try:
            return await self._ask(on_text, most_output)
        except ModelError as error:
            # OpenAI's reasoning models refuse the one name, and some servers the other.
            if most_output and error.code == "model_refused" and _refuses(error.detail, self._cap_field):
                self._cap_field, error.retry = _OTHER_CAP_FIELD[self._cap_field], True
            raise

    async def _ask(self, on_text: Callable[[str], None], most_output: int | None) -> Reply:
        cap = f',"{self._cap_field}":{most_output}' if most_output else ""
        self._go_on_with(f"]{cap}}}".encode())
        body, stream = self._body, ChatStream()
        try:
            async with (
                asyncio.timeout(WHOLE_REPLY_SECONDS),
                asyncio.timeout(FIRST_CHUNK_SECONDS) as silence,
                post_for_stream(self._url, self._headers, body) as response,
            ):
                await _read(response, stream, on_text, silence, most_output)
            return stream.reply(self._call_ids, len(body))
        except TimeoutError:
            raise ModelError("model_timeout", "The model went silent. Try again later.", retry=True) from None
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            detail = f"The endpoint sent something that is not a Chat Completions chunk ({error})."
            raise ModelError("model_bad_reply", f"{detail} Check the base URL.", retry=True) from None


def _refuses(said: str, field: str) -> bool:
    return field in said and bool(
        re.search(r"unsupported|not supported|unknown|unrecognized|not permitted", said, re.I)
    )


def _completions_path(base_url: str) -> str:
    return httpx2.URL(base_url).path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"


async def _read(
    response: httpx2.Response,
    stream: ChatStream,
    on_text: Callable[[str], None],
    silence: asyncio.Timeout,
    most_output: int | None,
) -> None:
    events = aiter(httpx2.EventSource(response, max_event_size=4 * LONGEST_REPLY))
    async for event in events:
        if event.data == "[DONE]":
            with suppress(TimeoutError, httpx2.RequestError):  # reading to the end frees the connection for reuse
                async with asyncio.timeout(0.1):
                    await anext(events, None)
            return
        if not event.data:
            continue
        chunk = json.loads(event.data)
        if chunk.get("error") or event.event == "error":
            raise classify(None, event.data)
        before = stream.tokens
        if text := stream.add(chunk):
            on_text(text)
        # Some servers ignore the cap. One that has only reached it is left to send its count.
        if stream.size > LONGEST_REPLY or (most_output and stream.tokens > before >= most_output):
            stream.finish_reason = "length"
            return
        if stream.size:
            silence.reschedule(asyncio.get_running_loop().time() + NEXT_CHUNK_SECONDS)
