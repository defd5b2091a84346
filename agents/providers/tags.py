"""Reasoning that a model writes in its text, as in <think>…</think>."""

from collections.abc import Callable, Sequence
from typing import Literal


class Tags:
    """Only a tag that opens the reply counts. What might be the start of a tag is held back until that is clear."""

    def __init__(self, names: Sequence[str], show: Callable[[Literal["text", "reasoning"], str], None]) -> None:
        self._openers, self._show = [f"<{name}>" for name in names], show
        self._state: Literal["before", "inside", "after", "text"] = "before"
        self._held = self.closer = ""

    def add(self, piece: str) -> None:
        text, self._held = self._held + piece, ""
        if self._state == "before":
            start = text.lstrip()
            if opener := next((each for each in self._openers if start.startswith(each)), None):
                self._state, self.closer, text = "inside", f"</{opener[1:]}", start.removeprefix(opener)
            elif len(text) < 100 and any(each.startswith(start) for each in self._openers):
                self._held = text
                return
            else:
                self._state = "text"
        if self._state == "inside":
            thought, closed, text = text.partition(self.closer)
            if not closed:
                held = max(size for size in range(len(self.closer)) if thought.endswith(self.closer[:size]))
                thought, self._held = thought[: len(thought) - held], self.closer[:held]
            self._show("reasoning", thought)
            self._state = "after" if closed else "inside"
        if self._state == "after" and (text := text.lstrip()):
            self._state = "text"
        self._show("text", text)

    def close(self) -> None:
        self._show("reasoning" if self._state == "inside" else "text", self._held)
