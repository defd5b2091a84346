"""All that the rest knows of a platform."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, Protocol

from pydantic import Field

from agents.events import Frozen
from agents.triggers.chat.cards import Card
from agents.triggers.chat.models import ChatApp
from tenants.problems import Problem, Unauthenticated

ID = r"[\w.-]{1,100}"
Id = Annotated[str, Field(pattern=f"^{ID}$")]
_MENTION = re.compile(rf"<@({ID})(?:\|([^<>]{{0,200}}))?>")


class Said(Frozen):
    """A person's message. A mention in its text reads `<@ID>` or `<@ID|name>`."""

    kind: Literal["message"] = "message"
    id: Id
    user: Id
    channel: Id
    root: Id  # its thread's first message, which may be itself
    private: bool
    text: str
    has_files: bool = False

    @property
    def begins_with_mention(self) -> bool:
        return bool(_MENTION.match(self.text.lstrip()))

    def mentions(self, bot_id: str) -> bool:
        """With no id to go by, any mention may be the bot's."""
        return any(bot_id in ("", id) for id, _ in _MENTION.findall(self.text))

    def words(self, bot_id: str) -> str:
        text = _MENTION.sub(lambda found: "" if found[1] == bot_id else f"@{found[2] or found[1]}", self.text)
        return text.strip().lstrip(":,\uff1a\uff0c").lstrip()  # which often follow a mention


class Pressed(Frozen):
    kind: Literal["button"] = "button"
    id: str
    user: Id
    action: str = Field(max_length=200)


class Challenge(Frozen):
    """The platform tries the request URL."""

    kind: Literal["url_verification"] = "url_verification"
    challenge: str = Field(max_length=1000)


Delivery = Said | Pressed | Challenge


class Place(NamedTuple):
    """A channel, a thread in it, or with only `user` their direct conversation."""

    channel: str = ""
    root: str = ""
    user: str = ""


class Posted(NamedTuple):
    channel: str
    id: str


class Bot(NamedTuple):
    id: str
    name: str


class Later(Problem):
    """The call may work if it is made again. With `seconds`, the platform asked for that much quiet."""

    status = 502

    def __init__(self, code: str, detail: str, seconds: float = 0) -> None:
        super().__init__(code, detail)
        self.seconds = seconds


class Client(Protocol):
    """Each call raises a Problem that says what is wrong."""

    def bot(self) -> Bot: ...

    def missing_scopes(self) -> list[str]: ...

    def post(self, place: Place, card: Card, key: str, tried_at: datetime | None) -> Posted:
        """If a call with this `key` since `tried_at` got through, that message is returned, and none is posted."""

    def update(self, posted: Posted, card: Card) -> None: ...


@dataclass(frozen=True)
class Platform:
    read: Callable[[ChatApp, Mapping[str, str], bytes], Delivery | None]  # None for what is signed, but of no interest
    connect: Callable[[ChatApp], Client]
    manifest: Callable[[str], dict[str, Any]]  # from the request URL, what to paste into the platform's console
    channel: re.Pattern[str]
    channel_example: str


def bad_signature() -> Unauthenticated:
    """One answer for every fault, so that it tells a forger nothing."""
    return Unauthenticated(
        "bad_signature", "This delivery is not signed with the app's secret, or is too old. Check the secret and clock."
    )
