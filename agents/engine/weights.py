"""Guesses at tokens, with no tokenizer. An endpoint's own count corrects them."""

from collections.abc import Sequence

from agents.engine.messages import Answer, Attached, Message, Text

BYTES_A_TOKEN = 3.5  # of UTF-8: about right for code and for Chinese, and high for English
PIXELS_A_TOKEN = 750  # Anthropic's rule. Most others count fewer.
_FRAME = 5


def weigh_text(text: str) -> int:
    return int(len(text.encode(errors="replace")) / BYTES_A_TOKEN)


def weigh(message: Message) -> int:
    weight = _FRAME + weigh_text(message.text)
    if isinstance(message, Answer):
        weight += weigh_text(message.reasoning) * bool(message.origin)
        weight += sum(_FRAME + weigh_text(call.name + call.arguments) for call in message.calls)
    elif isinstance(message, Text):
        weight += sum(weigh_text(each.text) + weigh_image(each) for each in message.attached)
    return weight


def weigh_image(attached: Attached) -> int:
    return image.width * image.height // PIXELS_A_TOKEN if (image := attached.image) else 0


def shorten(text: str, most: int, mark: str = " [...] ") -> str:
    """To `most` tokens, by putting `mark` in place of the middle."""
    if weigh_text(text) <= most:
        return text
    data, each = text.encode(errors="replace"), max(int(most * BYTES_A_TOKEN) - len(mark), 0) // 2
    return data[:each].decode(errors="ignore") + mark + data[len(data) - each :].decode(errors="ignore")


def share_out(texts: Sequence[str], most: int, least: int) -> list[str]:
    """Shortens the longest until all fit. Where that would leave each under `least`, the earliest are left out."""
    texts = texts[-max(most // least, 1) :]
    weights = sorted(map(weigh_text, texts))
    for place, weight in enumerate(weights):
        if weight > (share := most // (len(weights) - place)):
            return [shorten(text, share) for text in texts]
        most -= weight
    return list(texts)
