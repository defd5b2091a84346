"""The Responses API. Nothing is stored at the vendor: reasoning comes back encrypted, and is sent again."""

from collections.abc import Sequence

from agents.engine.messages import Answer, Message
from agents.providers import efforts
from agents.providers.base import Call
from agents.providers.failures import classify
from agents.providers.images import Words
from agents.providers.stream import OpenCall, Stream, count, split_usage
from agents.providers.streamed import Streamed
from agents.providers.transcript import NO_REPLY, Json, Turn, encode

_LEAST_CAP = 16
_TEXT = ("response.output_text.delta", "response.refusal.delta")
_REASONING = ("response.reasoning_summary_text.delta", "response.reasoning_text.delta", "response.reasoning.delta")
_ENDS = ("response.completed", "response.incomplete", "response.failed")


class OpenAIResponses(Streamed):
    route = "/responses"
    usual_efforts = efforts.responses()

    def opening(self, system: str) -> Json:
        # Unless told otherwise, it makes every optional argument a required one.
        tools = [{"type": "function", **vars(tool), "strict": False} for tool in self.tools]
        first = [{"role": "system", "content": system}] if system else []
        return {"model": self.model, **({"tools": tools} if tools else {}), "input": first}

    def messages(self, turn: Turn) -> list[Json]:
        results = [{"type": "function_call_output", "call_id": r.call_id, "output": r.text} for r in turn.results]
        said = [{"role": "user", "content": _content(words)} for words in turn.said]
        return [*(_items(turn.answer) if turn.answer else ()), *results, *said]

    def fields(self, history: Sequence[Message], call: Call) -> Json:
        cap = {"max_output_tokens": max(call.most_output, _LEAST_CAP)} if call.most_output else {}
        return self.with_quirks({"store": False}, call) | cap

    def stream(self, call: Call) -> "ResponsesStream":
        return ResponsesStream(call)


def _content(words: Words) -> str | list[Json]:
    pictures = [{"type": "input_image", "image_url": each.url, "detail": "auto"} for each in words.pictures]
    return [*pictures, {"type": "input_text", "text": words.text}] if pictures else words.text


def _items(answer: Answer) -> list[Json]:
    calls = ({"call_id": call.id, "name": call.name, "arguments": call.arguments} for call in answer.calls)
    if not (items := answer.extra.get("items")):
        text = {"type": "message", "role": "assistant", "content": answer.text or NO_REPLY}
        items = [text] * bool(answer.text or not answer.calls) + [{"type": "function_call"}] * len(answer.calls)
    return [item | next(calls) if item["type"] == "function_call" else item for item in items]


class ResponsesStream(Stream):
    """Deltas are only shown and counted. What is kept comes from whole items, which every server sends alike."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._items: list[Json] = []

    def add(self, event: Json) -> None:
        kind = event.get("type")
        if kind in (*_TEXT, *_REASONING, "response.function_call_arguments.delta"):
            self.size += len(delta := event.get("delta") or "")
            if kind in _TEXT or kind in _REASONING:
                self.show("text" if kind in _TEXT else "reasoning", delta)
        elif kind == "response.reasoning_summary_part.added":
            self.new_paragraph("reasoning")
        elif kind == "response.output_item.added" and event["item"].get("type") == "message":
            self.new_paragraph("text")
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind in _ENDS:
            self._end(event["response"], failed=kind == "response.failed")

    def _end(self, response: Json, *, failed: bool) -> None:
        self.ended, cap = True, self.call.most_output
        if usage := response.get("usage"):
            details = usage.get("input_tokens_details") or {}
            read, written = count(details.get("cached_tokens")), count(details.get("cache_write_tokens"))
            self.call.reported = split_usage(
                count(usage.get("input_tokens")), read, written, count(usage.get("output_tokens"))
            )
            self.counted = True
        if failed or response.get("error"):
            raise classify(None, encode({"error": response.get("error") or "The response failed."}).decode())
        self._items = max(self._items, response.get("output") or [], key=len)
        if response.get("status") == "incomplete":
            self.finish_reason = (response.get("incomplete_details") or {}).get("reason") or "length"
        else:  # llama.cpp says "completed" at the limit too
            at_limit = cap and self.call.reported and self.call.reported.output_tokens >= max(cap, _LEAST_CAP)
            self.finish_reason = "length" if at_limit else "stop"

    def close(self) -> Json:
        items = [{key: value for key, value in item.items() if value is not None} for item in self._items]
        items = [item for item in items if item["type"] in ("reasoning", "message", "function_call")]
        for item in items:
            if item["type"] == "function_call":
                self.calls.append(OpenCall(item.pop("call_id", ""), item.pop("name", "")))
                self.calls[-1].add(item.pop("arguments", ""))
        if not self.parts["text"]:
            self.show("text", _texts(items, "message", "content"))
        if not self.parts["reasoning"]:
            self.show("reasoning", _texts(items, "reasoning", "summary") or _texts(items, "reasoning", "content"))
        # It refuses reasoning that nothing follows, and looks any that is only an id up in a store that has none.
        if not items or items[-1]["type"] == "reasoning" or self.cut_off:
            return {}
        kept = [
            each
            for each in items
            if each["type"] != "reasoning" or each.get("encrypted_content") or each.get("content")
        ]
        if len(kept) < len(items):  # an id ties an item to the reasoning before it
            kept = [{key: value for key, value in item.items() if key != "id"} for item in kept]
        return {"items": kept}


def _texts(items: list[Json], kind: str, field: str) -> str:
    parts = (part for item in items if item["type"] == kind for part in item.get(field, ()))
    return "\n\n".join(part.get("text") or part.get("refusal") or "" for part in parts)
