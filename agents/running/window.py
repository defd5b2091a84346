"""How much of a model's context window a conversation may fill."""

from dataclasses import dataclass

from agents.endpoints.models import Endpoint
from agents.running.allowance import USUAL_OUTPUT

_MARGIN = 0.9  # for what our guess at the tokens gets wrong


@dataclass(frozen=True)
class Window:
    tokens: int
    output: int  # kept free for the reply

    @classmethod
    def of(cls, endpoint: Endpoint, found: int | None = None) -> "Window | None":
        """`found` is where the endpoint has been seen to overflow. None if neither that nor its window is known."""
        if not (known := [tokens for tokens in (endpoint.context_window, found) if tokens]):
            return None
        return cls(min(known), min(endpoint.max_output_tokens or USUAL_OUTPUT, min(known) // 4))

    @property
    def limit(self) -> int:
        """A request past this is compacted."""
        return int(_MARGIN * (self.tokens - self.output))
