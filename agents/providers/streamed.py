"""What the three APIs share: one streamed attempt, within our own deadlines and output limit."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

import httpx2

from agents.engine.messages import Attached, Message, Reply, Usage
from agents.providers import images, leaks, lessons
from agents.providers.base import Call, Connection, ModelError, ToolSpec
from agents.providers.failures import bad_reply, classify
from agents.providers.quirks import Efforts, Quirks, merged
from agents.providers.sdk import LONGEST_ERROR, exchange, read_at_most, url_of
from agents.providers.stream import Stream
from agents.providers.transcript import Json, Transcript, Turn, wire_name

# Our own deadlines: keep-alive comments would reset a socket's timeout for ever.
FIRST_CHUNK_SECONDS = 600
NEXT_CHUNK_SECONDS = 300
WHOLE_REPLY_SECONDS = 3600
LONGEST_REPLY = 4_000_000  # characters
LONGEST_STREAM = 2**27  # with all that wraps them
_MAY_BE_OF_IMAGES = ("model_refused", "model_not_found", "model_unavailable")  # OpenRouter says 404, llama.cpp 500
_OURS = ("model", "system", "tools", "messages", "input", "stream")  # no quirk replaces these


class Streamed(ABC):
    route: ClassVar[str]
    usual_efforts: ClassVar[Efforts]
    usually_marks_cache: ClassVar[bool] = False

    def __init__(self, connection: Connection, tools: Sequence[ToolSpec]) -> None:
        self._connection, self._url = connection, url_of(connection, self.route)
        self._names = {wire_name(tool.name): tool.name for tool in tools}
        self.model, self.tools = connection.model, [replace(tool, name=wire_name(tool.name)) for tool in tools]
        self._replay_from = 0
        self._why_unseen = (
            f"A request holds only the last {images.MOST_SENT} images at most, and none that was erased."
            if connection.load_image
            else f"{self.model} cannot see images. Choose a model that can, or have an admin mark this one as able to."
        )
        self._start_again(connection.quirks)

    @abstractmethod
    def opening(self, system: str) -> Json: ...

    @abstractmethod
    def messages(self, turn: Turn) -> list[Json]: ...

    def marked(self, message: Json) -> Json:
        return message

    @abstractmethod
    def fields(self, history: Sequence[Message], call: Call) -> Json:
        """Those that may differ between calls."""

    @abstractmethod
    def stream(self, call: Call) -> Stream: ...

    def size(self, history: Sequence[Message]) -> int:
        self.transcript.update(history)
        return self.transcript.most_tokens

    def unseen(self, history: Sequence[Message]) -> Sequence[Attached]:
        self.transcript.update(history)
        return self.transcript.album.unseen

    async def complete(self, history: Sequence[Message], call: Call) -> Reply:
        if unseen := self.unseen(history):
            call.warnings["images_not_sent"] = (
                f"{self._why_unseen} Not sent: {', '.join(each.name for each in unseen)}."
            )
        body, stream = self.transcript.request({"stream": True, **self.fields(history, call)}), self.stream(call)
        try:
            async with (
                asyncio.timeout(WHOLE_REPLY_SECONDS),
                asyncio.timeout(FIRST_CHUNK_SECONDS) as silence,
                exchange(self._connection, call.key, self._url, body, "text/event-stream") as response,
            ):
                await _read(response, stream, silence)
            return self._reply(stream, call)
        except TimeoutError:
            raise ModelError("model_timeout", "The model went silent. Try again later.", retry=True) from None
        except (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError) as error:
            what = f"sent something that is not part of the {self._connection.api} API ({str(error)[:200]})"
            raise bad_reply(what, retry=True) from None
        except ModelError as error:
            if (error.code == "model_refused" and self._learn(error.detail, len(history), call)) or (
                error.code in _MAY_BE_OF_IMAGES and self._goes_blind(error.detail)
            ):
                error.retry = True
            raise

    def with_quirks(self, fields: Json, call: Call) -> Json:
        quirks, effort = self.quirks, call.effort
        efforts = self.usual_efforts if quirks.efforts is None else quirks.efforts
        if quirks.tools_stop_reasoning and self.tools and effort != "none":
            effort = "none"
            call.warnings["reasoning_off"] = (
                f"{self.model} cannot reason while it has tools on this API, so its reasoning is off. "
                "An admin can change its API to openai-responses."
            )
        elif effort and effort not in efforts:
            call.warnings["effort_ignored"] = f"{self.model} has no reasoning effort “{effort}”, so it uses its own."
        if quirks.prompt_cache_key:
            fields = {**fields, "prompt_cache_key": self.transcript.name}
        fields = merged(merged(fields, quirks.extra_body), efforts.get(effort, {}) if effort else {})
        return {name: value for name, value in fields.items() if name not in _OURS}

    def _start_again(self, quirks: Quirks) -> None:
        self.quirks, self._connection = quirks, replace(self._connection, quirks=quirks)
        markers = self.usually_marks_cache if quirks.cache_markers is None else quirks.cache_markers
        self.markers = markers and bool(self.tools)  # a request without tools has no sequel to pay for the write
        self.transcript = Transcript(self, self._connection, markers=self.markers, replay_from=self._replay_from)

    def _learn(self, refusal: str, length: int, call: Call) -> bool:
        """True if the next attempt will differ in what was refused."""
        if self.transcript.replayed and lessons.BAD_REASONING.search(refusal):
            self._replay_from, quirks = length, self.quirks
        elif (quirks := lessons.corrected(self.quirks, refusal, call)) == self.quirks:
            return False
        self._start_again(quirks)
        return True

    def _goes_blind(self, refusal: str) -> bool:
        """Or one image would fail every later request of its session."""
        if not (self.transcript.album.sent and images.REFUSED.search(refusal)):
            return False
        self._connection = replace(self._connection, load_image=None)
        self._why_unseen = f"{self.model} refused a request with images, so it is sent none."
        self._start_again(self.quirks)
        return True

    def _reply(self, stream: Stream, call: Call) -> Reply:
        extra, leaked = stream.finish(), False
        if not stream.calls and not stream.cut_off:
            found, rest = leaks.find(stream.whole("text"), self.tools)
            if found and self.quirks.parse_text_calls and all(each.arguments for each in found):
                stream.calls, stream.parts["text"], extra = found, [rest], {}
            else:
                leaked = bool(found)
        answer = stream.answer(extra, self.transcript.origin, self.transcript.used_ids, self._names)
        answer, usage = replace(answer, leaked=leaked), call.reported
        if usage and usage.asked and stream.counted:
            return Reply(answer, usage, cut_off=stream.cut_off)
        usage = usage if usage and usage.asked else Usage(self.transcript.most_tokens // 4 + 1)
        output = max(call.output_tokens + 1, call.reported.output_tokens if call.reported else 0)
        return Reply(answer, replace(usage, output_tokens=output), estimated=True, cut_off=stream.cut_off)


async def _read(response: httpx2.Response, stream: Stream, silence: asyncio.Timeout) -> None:
    if "text/event-stream" not in (kind := response.headers.get("content-type", "")).lower():
        body = (await read_at_most(response, LONGEST_ERROR)).decode(errors="replace")
        if "json" in kind and '"error"' in body[:100]:
            raise classify(None, body)
        raise bad_reply(f"did not stream a reply, but sent {kind[:100] or 'something else'}", retry=False)
    call, pieces, received = stream.call, 0, 0
    events = aiter(httpx2.EventSource(response, max_event_size=4 * LONGEST_REPLY))
    async for event in events:
        size, received = stream.size, received + len(event.data)
        if event.data and event.data != "[DONE]":
            data = json.loads(event.data)
            if data.get("error") or "error" in (event.event, data.get("type")):
                raise classify(None, event.data)
            stream.add(data)
        if stream.ended or event.data == "[DONE]":
            with suppress(TimeoutError, httpx2.RequestError):  # reading to the end frees the connection for reuse
                async with asyncio.timeout(0.1):
                    async for _ in events:
                        pass
            return
        overrun = False
        if stream.size > size:
            # Some servers ignore the cap. One that has only reached it is left to send its count.
            overrun = bool(call.most_output and call.output_tokens >= call.most_output)
            call.output_tokens = max(stream.size // 4, pieces := pieces + 1)  # a piece holds a token at least
            silence.reschedule(asyncio.get_running_loop().time() + NEXT_CHUNK_SECONDS)
        if overrun or stream.size > LONGEST_REPLY or received > LONGEST_STREAM:
            stream.finish_reason, stream.counted = "length", False
            return
