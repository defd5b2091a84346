"""Anthropic's Messages API."""

import json
from collections.abc import Sequence

from agents.engine.messages import Answer, Message, Usage
from agents.providers import efforts
from agents.providers.base import Call
from agents.providers.images import Words
from agents.providers.stream import OpenCall, Stream, count, joined
from agents.providers.streamed import Streamed
from agents.providers.transcript import MARKER, NO_REPLY, Json, Turn

_LEAST_BUDGET = 1024
_THINKING = ("thinking", "redacted_thinking")
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class AnthropicMessages(Streamed):
    route = "/messages"
    usual_efforts = efforts.BUDGETS
    usually_marks_cache = True

    def opening(self, system: str) -> Json:
        tools = [{"name": t.name, "description": t.description, "input_schema": t.parameters} for t in self.tools]
        first = [{"type": "text", "text": system, **(MARKER if self.markers else {})}] if system else []
        given = {name: value for name, value in (("tools", tools), ("system", first)) if value}
        return {"model": self.model, **given, "messages": []}

    def messages(self, turn: Turn) -> list[Json]:
        blocks: list[Json] = [
            {"type": "tool_result", "tool_use_id": each.call_id, "content": each.text, "is_error": not each.ok}
            for each in turn.results
        ]
        told = {"role": "user", "content": blocks + [block for words in turn.said for block in _said(words)]}
        return [{"role": "assistant", "content": self._blocks(turn.answer)}, told] if turn.answer else [told]

    def marked(self, message: Json) -> Json:
        *blocks, last = message["content"]
        return {**message, "content": [*blocks, last | MARKER]}

    def _blocks(self, answer: Answer) -> list[Json]:
        calls = ({"id": call.id, "name": call.name, "input": json.loads(call.arguments)} for call in answer.calls)
        if not (blocks := answer.extra.get("blocks")):
            placeholder = self.quirks.reasoning_placeholder
            blocks = [{"type": "thinking", "thinking": placeholder, "signature": ""}] * (placeholder is not None)
            blocks += [{"type": "text", "text": answer.text}] * bool(answer.text)
            blocks += [{"type": "tool_use"}] * len(answer.calls)
        if not blocks or blocks[-1]["type"] in _THINKING:
            blocks = [*blocks, {"type": "text", "text": NO_REPLY}]
        return [block | next(calls) if block["type"] == "tool_use" else block for block in blocks]

    def fields(self, history: Sequence[Message], call: Call) -> Json:
        fields = self.with_quirks({"max_tokens": self.quirks.default_output_cap}, call)
        cap = fields["max_tokens"] = call.most_output or fields.get("max_tokens") or self.quirks.default_output_cap
        if isinstance(thinking := fields.get("thinking"), dict) and isinstance(thinking.get("budget_tokens"), int):
            budget = min(thinking["budget_tokens"], cap * 3 // 4)  # the cap covers both thinking and the answer
            if budget < _LEAST_BUDGET:
                call.warnings["no_room_to_reason"] = (
                    f"An output limit of {cap:,} tokens leaves {self.model} no room to reason, so its reasoning is off."
                )
            elif not self._began_with_thinking(history):
                call.warnings["reasoning_paused"] = (
                    f"{self.model} cannot start to reason in the middle of a task. It will from your next prompt."
                )
            else:
                return fields | {"thinking": thinking | {"budget_tokens": budget}}
            fields |= efforts.THINKING_OFF
        return fields

    def _began_with_thinking(self, history: Sequence[Message]) -> bool:
        """With a budget, the answers of a loop of tool calls count as one, which must open with thinking."""
        first = None
        for place in reversed(range(len(history))):
            if isinstance(answer := history[place], Answer):
                if not answer.calls:
                    break
                first = place
        return first is None or first in self.transcript.replayed or self.quirks.reasoning_placeholder is not None

    def stream(self, call: Call) -> "MessagesStream":
        return MessagesStream(call)


def _said(words: Words) -> list[Json]:
    sources = ({"type": "base64", "media_type": each.media_type, "data": each.base64} for each in words.pictures)
    return [*({"type": "image", "source": source} for source in sources), {"type": "text", "text": words.text}]


class MessagesStream(Stream):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._blocks: list[tuple[Json, list[str]]] = []
        self._by_index: dict[object, tuple[Json, list[str]]] = {}  # llama.cpp keeps several open at once

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self._count(event["message"].get("usage") or {})
            case "content_block_start":
                block = dict(event["content_block"])
                if block["type"] == "thinking":
                    self.new_paragraph("reasoning")
                self._blocks.append((block, []))
                self._by_index[event.get("index")] = self._blocks[-1]
                self._add_to(*self._blocks[-1], block.get("text") or block.get("thinking") or "")
            case "content_block_delta":
                (block, parts), delta = self._by_index[event.get("index")], event["delta"]
                if "signature" in delta:
                    block["signature"] = (block.get("signature") or "") + (delta["signature"] or "")
                self._add_to(
                    block, parts, delta.get("text") or delta.get("thinking") or delta.get("partial_json") or ""
                )
            case "message_delta":
                self.finish_reason = (event.get("delta") or {}).get("stop_reason") or self.finish_reason
                if usage := event.get("usage"):
                    self._count(usage)
                    self.counted = True
            case "message_stop":
                self.ended = True

    def _add_to(self, block: Json, parts: list[str], text: str) -> None:
        parts.append(text)
        self.size += len(text)
        if block["type"] in ("text", "thinking"):
            self.show("text" if block["type"] == "text" else "reasoning", text)

    def _count(self, usage: Json) -> None:
        """Counts are totals so far, and the cached ones are not among `input_tokens`. Some come only at the end."""
        known = self.call.reported or Usage()
        inputs = [known.input_tokens, known.cache_read_tokens, known.cache_write_tokens]
        if any(map(usage.get, _INPUT_COUNTS)):
            inputs = [
                old if usage.get(name) is None else count(usage[name])
                for name, old in zip(_INPUT_COUNTS, inputs, strict=True)
            ]
        self.call.reported = Usage(
            inputs[0], inputs[1], inputs[2], count(usage.get("output_tokens"), known.output_tokens)
        )

    def close(self) -> Json:
        kept: list[Json] = []
        for block, parts in self._blocks:
            kind, text = block["type"], joined(parts)
            if kind == "tool_use":
                self.calls.append(OpenCall(block.get("id") or "", block.get("name") or ""))
                self.calls[-1].add(text or block.get("input"))
                kept.append({"type": kind})
            elif kind == "text" and text.strip():
                kept.append({"type": kind, "text": text})
            elif kind == "thinking" and (block.get("signature") or not self.cut_off):
                kept.append({"type": kind, "thinking": text, "signature": block.get("signature") or ""})
            elif kind == "redacted_thinking":
                kept.append(block)
        return {"blocks": kept} if any(block["type"] in _THINKING for block in kept) else {}
