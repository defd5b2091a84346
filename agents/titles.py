"""A session's first title, cut from its prompt. No model is asked, so it is free and there at once."""

import re
from itertools import accumulate
from unicodedata import east_asian_width

WIDEST = 60  # in columns, of which a Chinese character takes two
CLIPPED = "…"
_SCANNED = 20_000
_CODE_BLOCK = re.compile(r"^ *(```|~~~).*?(^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_LINE_MARK = re.compile(r"^(?:(?:#+|>|[-*]|\d+[.)])\s+)+")
_COURTESY = re.compile(
    r"^(?:(?:hi|hello|hey)(?: there)?(?:[,!.]+\s*|$)|please\b,?\s*|(?:can|could|would) you\s+"
    r"|i(?: want| need| would like|'d like) you to\s+|你好\W*|请你?(?!求)|帮我)+",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?:\s|$)|[\u3002\uff01\uff1f]")
_MENTION = re.compile(r"(?<!\S)@(?:\S+/)+(?=\S)")


def title_for(prompt: str) -> str:
    """The first sentence of prose, without its courtesies and markup."""
    prompt = prompt[:_SCANNED]
    sentences = map(_first_sentence, _CODE_BLOCK.sub("", prompt).splitlines())
    return _shorten(next(filter(None, sentences), None) or " ".join(prompt.replace("`", "").split()))


def _first_sentence(line: str) -> str:
    line = _LINE_MARK.sub("", " ".join(line.split()))
    line = _COURTESY.sub("", _MENTION.sub("", line).replace("`", "").replace("**", ""))
    sentence = _SENTENCE_END.split(line, maxsplit=1)[0].rstrip(" .:,\uff1a")
    first_word = sentence.partition(" ")[0]
    is_plain_word = first_word.isalpha() and first_word.islower()  # a name from the code keeps its case
    return sentence[0].upper() + sentence[1:] if is_plain_word else sentence


def _shorten(text: str) -> str:
    columns = accumulate(2 if east_asian_width(character) in "WF" else 1 for character in text)
    fitting = sum(column <= WIDEST for column in columns)
    if fitting == len(text):
        return text
    last_space = text.rfind(" ", fitting // 2, fitting)
    return text[: last_space if last_space > 0 else fitting - 1].rstrip(" ,;:") + CLIPPED
