"""Puts a Chat Completions stream back together, in every shape that endpoints are known to send."""

from typing import Any

from agents.engine.messages import Usage
from agents.providers.base import Call
from agents.providers.failures import classify
from agents.providers.quirks import Quirks
from agents.providers.stream import OpenCall, Stream, count, joined, split_usage
from agents.providers.tags import Tags
from agents.providers.transcript import Json, encode
from audit.redaction import clean_text
from tenants.strict_json import read_json

REASONING_FIELDS = ("reasoning_content", "reasoning")
_BLOCK_FIELDS = ("reasoning_details", "thinking_blocks")  # OpenRouter's and LiteLLM's, which carry signatures
_BLOCK_TEXTS = ("text", "summary", "thinking")


class ChatStream(Stream):
    def __init__(self, call: Call, quirks: Quirks) -> None:
        super().__init__(call)
        self._tags, self._replay_tags = Tags(quirks.reasoning_tags, self.show), quirks.replay_reasoning_tags
        self._content: list[str] = []
        self._thoughts: dict[str, list[str]] = {}  # by the field that they came in
        self._blocks: dict[str, list[tuple[Json, list[str]]]] = {}
        self._extra: Json = {}
        self._by_index: dict[Any, OpenCall] = {}

    def add(self, event: Json) -> None:
        choice = next(iter(event.get("choices") or ()), None) or {}
        if usage := event.get("usage") or choice.get("usage"):
            self.call.reported, self.counted = _read_usage(usage), True
        if choice.get("error"):
            raise classify(None, encode(choice).decode())
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        delta = choice.get("delta") or {}
        self._add_reasoning(delta)
        for fragment in delta.get("tool_calls") or ():
            self._add_to_call(fragment)
        content = delta.get("content") or delta.get("refusal") or ""
        parts: list[Json] = content if isinstance(content, list) else [{"text": content}]
        for part in parts:
            for thought in part.get("thinking") or ():  # Mistral's
                self._think("content", thought.get("text") or "")
            if text := part.get("text"):
                self._content.append(text)
                self._tags.add(text)
                self.size += len(text)

    def _think(self, field: str, text: str) -> None:
        self._thoughts.setdefault(field, []).append(text)
        self.show("reasoning", text)
        self.size += len(text)

    def _add_reasoning(self, delta: Json) -> None:
        given = [name for name in REASONING_FIELDS if isinstance(delta.get(name), str)]
        if given:  # a server that sends both says the same in each
            self._think(next(iter(self._thoughts), given[0]), next(filter(None, map(delta.get, given)), ""))
        for name in _BLOCK_FIELDS:
            for piece in delta.get(name) or ():
                text = _add_to_blocks(self._blocks.setdefault(name, []), piece)
                if not self._thoughts:
                    self.show("reasoning", text)
                    self.size += len(text)
        if "thought_signature" in ((delta.get("extra_content") or {}).get("google") or {}):
            self._extra["extra_content"] = delta["extra_content"]

    def _add_to_call(self, fragment: Json) -> None:
        id, index, function = str(fragment.get("id") or ""), fragment.get("index"), fragment.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        last = self.calls[-1] if self.calls else None
        call = last if index is None else self._by_index.get(index)
        if id and (call is None or call.id != id):
            call = None if name else next((other for other in self.calls if other.id == id), None)
        elif not id and call is None and not name:
            call = last
        elif not id and name and call and call.name and _is_whole(call.arguments) and arguments:
            call = None  # a second whole call, from an endpoint that sends neither ids nor indexes
        if call is None:
            call = OpenCall(id)
            self.calls.append(call)
        self._by_index[index] = call
        call.name = call.name or name
        call.extra |= {k: v for k, v in fragment.items() if k not in ("id", "index", "type", "function") and v}
        self.size += call.add(arguments)

    def close(self) -> Json:
        self._tags.close()
        extra: Json = {name: clean_text(joined(parts)) for name, parts in self._thoughts.items()}
        if "content" in extra:
            thinking = {"type": "thinking", "thinking": [{"type": "text", "text": extra["content"]}]}
            extra["content"] = [thinking, *([{"type": "text", "text": self.whole("text")}] * bool(self._content))]
        elif self._tags.closer and self._replay_tags:
            extra["content"] = clean_text(joined(self._content))
        for name, blocks in self._blocks.items():
            whole = [block | {key: joined(texts) for key in _BLOCK_TEXTS if key in block} for block, texts in blocks]
            if name == "thinking_blocks":  # they are passed on to Anthropic, whose blocks have no index
                whole = [{key: value for key, value in block.items() if key != "index"} for block in whole]
            if kept := [block for block in whole if not self.cut_off or block.get("signature") or block.get("data")]:
                extra[name] = kept
        return extra | self._extra


def _add_to_blocks(blocks: list[tuple[Json, list[str]]], piece: Json) -> str:
    """A block comes in pieces, and its signature ends it. Returns the text that is new."""
    text: str = next(filter(None, map(piece.get, _BLOCK_TEXTS)), "")
    last = blocks[-1][0] if blocks else {}
    same = blocks and all(piece.get(key) == last.get(key) for key in ("type", "index"))
    if not same or last.get("signature") or "data" in piece:
        blocks.append(({}, []))
    block, texts = blocks[-1]
    if piece.get("signature") and text == "".join(texts):  # some say it all again with the signature
        text = ""
    block |= {key: value for key, value in piece.items() if value is not None and (value or key not in block)}
    texts.append(text)
    return text


def _is_whole(arguments: list[str]) -> bool:
    if not next(filter(str.strip, reversed(arguments)), "").rstrip().endswith("}"):
        return False
    try:
        read_json("".join(arguments))
    except ValueError:
        return False
    return True


def _read_usage(usage: Json) -> Usage:
    details, prompt = usage.get("prompt_tokens_details") or {}, count(usage.get("prompt_tokens"))
    read = count(
        details.get("cached_tokens"),
        *map(usage.get, ("prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens")),
    )
    written = count(
        *map(details.get, ("cache_write_tokens", "cache_creation_input_tokens")),
        usage.get("cache_creation_input_tokens"),
    )
    # Some endpoints leave thinking out of the completion, but not out of the total.
    output = max(count(usage.get("completion_tokens")), count(usage.get("total_tokens")) - prompt if prompt else 0)
    return split_usage(prompt, read, written, output)
