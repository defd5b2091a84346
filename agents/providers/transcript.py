"""A history as the bytes of a request. Old turns are encoded once, so a turn costs the same however many came before.

The bytes depend on nothing but the history, so a session that is loaded again finds the endpoint's cache warm.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from agents.engine.messages import Answer, Message, Text, ToolCall, ToolResult, attached_to
from agents.providers.base import Connection
from agents.providers.images import Album, Words, to_skip
from agents.providers.presets import ANTHROPIC

Json = dict[str, Any]
MARKER = {"cache_control": {"type": "ephemeral"}}
NO_REPLY, GO_ON = "(no reply)", "Go on."
INTERRUPTED = "Interrupted: this call has no result. Make it again if you still need it."
_ID_FORMS = {"plain": re.compile(r"[\w-]{1,40}", re.ASCII), "nine": re.compile(r"[A-Za-z0-9]{9}")}


@dataclass(frozen=True)
class Turn:
    """An answer and what followed. Each call has one result, ids and names suit the endpoint, and no text is blank."""

    answer: Answer | None  # None in the first. It has `extra` only if this endpoint may be sent that.
    results: list[ToolResult]
    said: list[Words]


class Wording(Protocol):
    def opening(self, system: str) -> Json:
        """The fields that never change. The last is the list of messages."""

    def messages(self, turn: Turn) -> list[Json]: ...

    def marked(self, message: Json) -> Json:
        """With a cache marker at its end."""


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _listed(messages: list[Json]) -> bytes:
    """With a comma after each."""
    return encode(messages)[1:-1] + b"," if messages else b""


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def wire_name(name: str) -> str:
    """One name that a vendor dislikes fails the whole request."""
    plain = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    return name if plain == name and 0 < len(name) <= 64 else f"{plain[:55]}_{_hash(name)[:8]}"


class Transcript:
    def __init__(self, wording: Wording, connection: Connection, *, markers: bool, replay_from: int = 0) -> None:
        self._wording, self._quirks = wording, connection.quirks
        self._markers, self._replay_from = markers, replay_from
        self._model = _hash(f"{connection.api} {connection.base_url} {connection.model}")[:16]
        bound = connection.quirks.bound_reasoning
        self._bound = connection.api == ANTHROPIC if bound is None else bound
        self._load_image = connection.load_image
        self._reset(0)

    def _reset(self, skipped: int) -> None:
        self._skipped = skipped  # of the images
        self.album, self._closed_album = Album(), Album()  # of the request, and of its turns but the last
        self.size = 0
        self.origin = ""  # of an answer to the request as it stands
        self.name = ""  # of the conversation
        self.used_ids: set[str] = set()
        self.replayed: set[int] = set()  # the places of the answers that went with their `extra`
        self._body = b""  # the last request, whose bytes are kept only once
        self._settled = 0  # how many of them every later request starts with
        self._digest = hashlib.sha256()  # of all before the last answer, but for its moving markers
        self._seen, self._start = -1, 0  # of the history: its length, and where its last turn begins
        self._answer: Answer | None = None  # that turn's, as it is sent
        self._before: list[Json] = []  # the turn before that, while it carries a marker
        self._wire_ids: set[str] = set()

    @property
    def most_tokens(self) -> int:
        """No token of text is shorter than a byte. An image's bytes say nothing of its tokens."""
        return self.size - self.album.bytes + self.album.sent * self._quirks.most_image_tokens

    def update(self, history: Sequence[Message]) -> None:
        if len(history) == self._seen:
            return
        images = self._closed_album.count + sum(bool(each.image) for each in attached_to(history[self._start :]))
        if self._load_image and to_skip(images) != self._skipped:
            self._reset(to_skip(images))
        if not self._answer:
            self._open(history)
        settled = []
        for place in range(self._start + bool(self._answer), len(history)):
            if isinstance(answer := history[place], Answer):
                settled.append(self._close(history[self._start : place]))
                self._start, self._answer = place, self._prepared(answer, place)
        self.album = self._closed_album.copy()
        last, digest = self._wording.messages(self._turn(history[self._start :], self.album)), self._digest.copy()
        digest.update(tail := _listed(last))
        self.origin = self._origin(digest.hexdigest())
        if not self._answer:
            self.name = digest.hexdigest()[:32]
        if self._markers:  # the one before finds the last request's cache, however many blocks a turn adds
            turns = [[*turn[:-1], self._wording.marked(turn[-1])] for turn in (self._before, last) if turn]
            tail = b"".join(map(_listed, turns))
        self._body = b"".join((memoryview(self._body)[: self._settled], *settled, tail))
        self._seen, self.size, self._settled = len(history), len(self._body), len(self._body) - len(tail)

    def request(self, fields: Json) -> bytes:
        self._body = b"".join((memoryview(self._body)[: self.size - 1], b"],", encode(fields)[1:]))
        return self._body

    def _open(self, history: Sequence[Message]) -> None:
        system = history[0].text if history and history[0].role == "system" else ""
        opening = encode(self._wording.opening(system if system.strip() else "")).removesuffix(b"]}")
        self._body = opening if opening.endswith(b"[") else opening + b","
        self._settled, self._digest = len(self._body), hashlib.sha256(self._body)

    def _close(self, messages: Sequence[Message]) -> bytes:
        """Returns the bytes that will not change again."""
        closed = self._wording.messages(self._turn(messages, self._closed_album))
        self._digest.update(encoded := _listed(closed))
        self.name = self.name if self._answer else self._digest.hexdigest()[:32]
        if not self._markers:
            return encoded
        closed, self._before = self._before, closed
        return _listed(closed)

    def _origin(self, digest: str) -> str:
        """Claude signs its thinking together with all that it had read, and refuses it after anything else."""
        return f"{self._model}/{digest[:16]}" if self._bound else self._model

    def _prepared(self, answer: Answer, place: int) -> Answer:
        own = place >= self._replay_from and answer.origin == self._origin(self._digest.hexdigest())
        if own and (answer.extra or any(call.extra for call in answer.calls)):
            self.replayed.add(place)
        self.used_ids.update(call.id for call in answer.calls)
        calls = [
            ToolCall(self._wire_id(call, own), wire_name(call.name), call.arguments, extra=call.extra if own else {})
            for call in answer.calls
        ]
        return Answer(answer.text if answer.text.strip() else "", tuple(calls), answer.extra if own else {})

    def _wire_id(self, call: ToolCall, own: bool) -> str:
        style, id, number = self._quirks.call_ids, call.id, len(self._wire_ids)
        if style == "kimi":
            id = f"functions.{wire_name(call.name)}:{number}"
        elif not (_ID_FORMS[style].fullmatch(id) or (own and style == "plain")):
            id = ""
        while not id or id in self._wire_ids:
            id = _hash(f"{number} {call.id} {id}")[:9]
        self._wire_ids.add(id)
        return id

    def _turn(self, messages: Sequence[Message], album: Album) -> Turn:
        """A call without a result, or a result without a call, would be refused for the rest of the session."""
        left, results = [each for each in messages if isinstance(each, ToolResult)], []
        if self._answer and isinstance(messages[0], Answer):
            for call, sent in zip(messages[0].calls, self._answer.calls, strict=True):
                found = next((place for place, each in enumerate(left) if each.call_id == call.id), None)
                result = ToolResult("", INTERRUPTED, False) if found is None else left.pop(found)
                results.append(ToolResult(sent.id, result.text if result.text.strip() else "(empty)", result.ok))
        texts = messages[1:] if messages and messages[0].role == "system" else messages
        words = (album.word(each, self._load_image, self._skipped) for each in texts if isinstance(each, Text))
        said = [each for each in words if each.text.strip()]
        return Turn(self._answer, results, said if said or results else [Words(GO_ON)])
