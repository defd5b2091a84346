"""A reply as it arrives. Each API's reader fills it in from that API's events."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any, Literal

from agents.engine.messages import Answer, ToolCall, Usage
from agents.providers.base import Call, ModelError
from agents.providers.failures import filtered, overflow
from agents.providers.transcript import Json
from audit.redaction import clean_text
from tenants.strict_json import read_json

_CUT_OFF = "Your reply hit the output limit, so none of its calls ran. Write in smaller parts."
_LONGEST_ID = 200
# Why a reply ended, in every vendor's words. Any other reason is an ordinary end.
_AT_THE_LIMIT = ("length", "model_length", "max_tokens", "max_output_tokens")
_FILTERED = ("content_filter", "sensitive", "refusal")
_BROKEN = ("", "error", "abort", "network_error", "insufficient_system_resource")


def joined(parts: list[str]) -> str:
    """Mends a surrogate pair that was split between chunks, and replaces any half that is left."""
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def count(*synonyms: Any) -> int:
    """The first that is given. They are never added up."""
    return min(max(int(next(filter(None, synonyms), 0)), 0), 10**9)


def split_usage(prompt: int, read: int, written: int, output: int) -> Usage:
    """For the APIs whose count of the prompt includes what was cached."""
    return Usage(max(prompt - read - written, 0), read, written, output)


@dataclass
class OpenCall:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)

    def add(self, arguments: Any) -> int:
        """Some servers send an object. Returns how much was added."""
        self.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments) if arguments else "")
        return len(self.arguments[-1])

    def close(self, id: str, names: Mapping[str, str], *, cut_off: bool) -> ToolCall:
        text, fault = joined(self.arguments).strip() or "{}", _CUT_OFF if cut_off else ""
        try:
            value = read_json(text)
            if not isinstance(value, dict):
                raise ValueError("not an object")
            plain = json.dumps(value, ensure_ascii=False)
            text = text if joined([plain]) == plain else joined([plain])
        except ValueError as error:
            advice = "Send the call again. If it was long, it may have been cut off: write in smaller parts."
            text, fault = "{}", fault or f"The arguments were not a valid JSON object ({error}). {advice}"
        return ToolCall(id, names.get(self.name) or clean_text(self.name)[:64] or "unnamed", text, fault, self.extra)


class Stream(ABC):
    def __init__(self, call: Call) -> None:
        self.call = call
        self.size = 0  # characters of output
        self.finish_reason = ""
        self.ended = False  # nothing more will come
        self.counted = False  # `call.reported` covers the whole reply
        self.calls: list[OpenCall] = []
        self.parts: dict[str, list[str]] = {"text": [], "reasoning": []}

    @abstractmethod
    def add(self, event: Json) -> None: ...

    @abstractmethod
    def close(self) -> Json:
        """Takes in whatever was held back, and returns what must be replayed."""

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in _AT_THE_LIMIT

    def show(self, kind: Literal["text", "reasoning"], text: str) -> None:
        if text:
            self.parts[kind].append(text)
            self.call.on_delta(kind, clean_text(text))

    def new_paragraph(self, kind: Literal["text", "reasoning"]) -> None:
        if self.parts[kind] and not self.parts[kind][-1].endswith("\n\n"):
            self.show(kind, "\n\n")

    def whole(self, kind: Literal["text", "reasoning"]) -> str:
        return clean_text(joined(self.parts[kind]))

    def finish(self) -> Json:
        if self.finish_reason in _BROKEN:
            raise ModelError("model_cut_off", "The model's reply broke off before its end. Try again.", retry=True)
        if self.finish_reason in _FILTERED:
            raise filtered()
        if self.finish_reason == "model_context_window_exceeded":
            raise overflow()
        return self.close()

    def answer(self, extra: Json, origin: str, used_ids: Set[str], names: Mapping[str, str]) -> Answer:
        calls, taken = [], set[str]()
        for call in self.calls:
            id = clean_text(call.id)
            if not id or len(id) > _LONGEST_ID or id in used_ids or id in taken:
                id = f"call_{secrets.token_hex(12)}"
            taken.add(id)
            calls.append(call.close(id, names, cut_off=self.cut_off))
        return Answer(self.whole("text"), tuple(calls), extra, self.whole("reasoning").strip(), origin)
