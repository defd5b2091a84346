from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import httpx2

from agents.engine.messages import Attached, Message, Reply, Usage
from agents.providers.images import Loader
from agents.providers.quirks import Effort as Effort
from agents.providers.quirks import Quirks
from tenants.problems import Unreachable


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]


class ModelError(Unreachable):
    """`wait` is how long the endpoint asked for, if it did. `billed` is false if the call is known to cost nothing."""

    def __init__(
        self, code: str, detail: str, *, retry: bool = False, wait: float | None = None, billed: bool = True
    ) -> None:
        super().__init__(code, detail)
        self.retry, self.wait, self.billed = retry, wait, billed


@dataclass(frozen=True)
class Connection:
    api: str
    base_url: str
    model: str
    transport: httpx2.AsyncBaseTransport  # it keeps the egress rule, and knows of any proxy or private authority
    headers: Mapping[str, str] = field(default_factory=dict)
    quirks: Quirks = field(default_factory=Quirks)
    mask: Callable[[str], str] = str  # for a failure's words, which may quote the request
    load_image: Loader | None = None  # None if the model cannot see


@dataclass
class Call:
    """One attempt. The provider keeps its second half up to date, which so outlives a call that breaks off."""

    key: str = ""
    most_output: int | None = None
    effort: Effort | None = None  # or the endpoint's own default
    on_delta: Callable[[Literal["text", "reasoning"], str], None] = lambda kind, text: None

    output_tokens: int = 0  # a guess at what has arrived
    reported: Usage | None = None  # as far as the endpoint has counted
    warnings: dict[str, str] = field(default_factory=dict)  # for the member, by code


class Provider(Protocol):
    """Between calls on one provider, `history` only grows."""

    def size(self, history: Sequence[Message]) -> int:
        """The most tokens that the request may have now: its bytes, but for images. It loads those, so it may block."""

    def unseen(self, history: Sequence[Message]) -> Sequence[Attached]:
        """The images that the request leaves out."""

    async def complete(self, history: Sequence[Message], call: Call) -> Reply:
        """One streamed attempt."""
