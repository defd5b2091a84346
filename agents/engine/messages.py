"""A conversation, in no vendor's format. It becomes a provider's messages only at the call."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0  # those not read from or written to a cache
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0

    @property
    def asked(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Image:
    media_type: str
    width: int
    height: int


@dataclass(frozen=True)
class Attached:
    """A file that came with a message. An image's bytes are fetched by `id`, and only for a model that sees."""

    id: str
    name: str
    text: str  # what the model reads of it
    image: Image | None = None


@dataclass(frozen=True)
class Text:
    role: Literal["system", "user"]
    text: str
    attached: tuple[Attached, ...] = ()


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # always a JSON object, and the model's own text if that was one
    fault: str = ""  # why it must not run: it was cut off, or its arguments were not JSON
    extra: dict[str, Any] = field(default_factory=dict)  # what the vendor wants back with it


@dataclass(frozen=True)
class Answer:
    text: str
    calls: tuple[ToolCall, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)
    reasoning: str = ""  # to show. What is replayed is in `extra`.
    origin: str = ""  # names whoever may be sent its `extra` and its calls' again. Nobody, if empty.
    leaked: bool = False  # it has no calls, but its text spells one out
    role: Literal["assistant"] = "assistant"


@dataclass(frozen=True)
class Ending:
    status: Literal["succeeded", "failed", "stopped"]
    code: str = ""
    detail: str = ""


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    ok: bool
    ending: Ending | None = None  # it ends the run, once its turn is over
    role: Literal["tool"] = "tool"


Message = Text | Answer | ToolResult


@dataclass(frozen=True)
class Reply:
    answer: Answer
    usage: Usage
    estimated: bool = False  # the endpoint reported no usage
    cut_off: bool = False  # it hit the output limit

    @property
    def leaked(self) -> bool:
        return self.answer.leaked

    @property
    def is_final(self) -> bool:
        return bool(self.answer.text.strip()) and not (self.answer.calls or self.cut_off or self.leaked)


def attached_to(messages: Iterable[Message]) -> list[Attached]:
    return [each for message in messages if isinstance(message, Text) for each in message.attached]


def turn_ends_at(history: list[Message]) -> int:
    """The place after the last answer and its results. Only what people said since lies beyond it."""
    end = len(history)
    while end and history[end - 1].role == "user":
        end -= 1
    return end


def unanswered(history: list[Message]) -> tuple[ToolCall, ...]:
    """The last answer's calls that have no result. Results come in the order of the calls."""
    for answered, message in enumerate(reversed(history[: turn_ends_at(history)])):
        if not isinstance(message, ToolResult):
            return message.calls[answered:] if isinstance(message, Answer) else ()
    return ()
