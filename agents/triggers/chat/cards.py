"""What the bot shows, in no platform's markup. All of its text is literal."""

import json
import re
import unicodedata
from typing import Any, Literal

from agents.events import Frozen

# What either platform could take for a mention: `<!here>`, `<@U1>`, `<at id=all>` and `@channel`.
_PING = re.compile(r"<(?=[\s/]*+(?:[!@#]|at\b))|@(?=_?(?:all|channel|everyone|group|here)\b|\u6240\u6709\u4eba)", re.I)
_WIDE = {"<": "\uff1c", "@": "\uff20"}
Tone = Literal["plain", "busy", "good", "warn", "bad"]


class Button(Frozen):
    """It has an `action`, which comes back when it is pressed, or a `url`."""

    label: str
    action: str = ""
    url: str = ""
    style: Literal["default", "primary", "danger"] = "default"


class Card(Frozen):
    title: str
    lines: list[str] = []
    code: str = ""
    buttons: list[Button] = []
    tone: Tone = "plain"


def defang(text: str) -> str:
    """The platforms are told that text is literal. This holds even where one of them reads it otherwise."""
    return _PING.sub(lambda found: _WIDE[found[0]], text)


def shorten(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def exact_json(value: Any) -> str:
    """Nothing in it is invisible or reordered, and `defang` leaves it as it is. It still parses to `value`."""
    text = _PING.sub(lambda found: _escaped(found[0]), json.dumps(value, indent=2, ensure_ascii=False))
    return "".join(_escaped(each) if _is_hidden(each) else each for each in text)


def _is_hidden(character: str) -> bool:
    return character not in " \n" and unicodedata.category(character)[0] in "CZM"


def _escaped(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2)
    return "".join(f"\\u{unit}" for unit in units.split())
