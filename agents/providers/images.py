"""Which of a conversation's images go in a request."""

import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field

from agents.engine.messages import Attached, Text

MOST_SENT, AT_ONCE = 20, 10
REFUSED = re.compile(r"(\b|_)image|multi-?modal|\bvision", re.IGNORECASE)
_NOT_SHOWN = "It is not shown to you. If you need it, say so, and do not guess what it holds."
# Families that take images, by their names wherever they are served.
_SIGHTED = re.compile(
    r"claude|gemini|gpt-(4o|4\.[15]|4-turbo|[5-9])|(^|/)o(1|3|4-mini)(-pro|-\d|$)|pixtral|llava|llama-?4|gemma-?[34]"
    r"|kimi-k(2\.[5-9]|[3-9])|glm-[\d.]+v|vision|[-\d]vl\b",
    re.IGNORECASE,
)
_NOT_FOR_CHAT = re.compile(r"embed|audio|tts|transcribe|realtime", re.IGNORECASE)

Loader = Callable[[str], bytes | None]  # by an attachment's id. None once it has been erased.


def is_known_to_see(model: str) -> bool:
    return bool(_SIGHTED.search(model)) and not _NOT_FOR_CHAT.search(model)


@dataclass(frozen=True)
class Picture:
    media_type: str
    base64: str

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"


@dataclass(frozen=True)
class Words:
    """A user's message. Its pictures go before its text, as Anthropic advises."""

    text: str
    pictures: tuple[Picture, ...] = ()


@dataclass
class Album:
    """The images of some messages, in order."""

    sent: int = 0
    bytes: int = 0
    unseen: list[Attached] = field(default_factory=list)

    @property
    def count(self) -> int:
        return self.sent + len(self.unseen)

    def copy(self) -> "Album":
        return Album(self.sent, self.bytes, [*self.unseen])

    def word(self, message: Text, load: Loader | None, skipped: int) -> Words:
        """Adds the message's images. The album's first `skipped` are not sent."""
        texts, pictures = [], []
        for each in message.attached:
            texts.append(each.text)
            if each.image is None:
                continue
            if load and self.count >= skipped and (data := load(each.id)):
                pictures.append(Picture(each.image.media_type, b64encode(data).decode()))
                self.sent, self.bytes = self.sent + 1, self.bytes + len(pictures[-1].base64)
            else:
                texts[-1] += f" {_NOT_SHOWN}"
                self.unseen.append(each)
        return Words("\n\n".join([*texts, message.text]), tuple(pictures))


def to_skip(count: int) -> int:
    """Vendors limit a request's images and bytes. The oldest go several at once, since that loses the cache."""
    return -(-max(count - MOST_SENT, 0) // AT_ONCE) * AT_ONCE
