"""A gateway that plays an agent, fails now and then, and keeps its own ledger. It imports nothing of the product."""

import hashlib
import json
import queue
import random
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from tests.support.model import Gate, Reply, chunk, ending, error

# The share of calls that end each way.
FATES = {"reported": 0.84, "throttled": 0.03, "refused": 0.02, "broken": 0.03, "aborted": 0.04, "unreported": 0.04}
EVICTED = 0.04  # of calls find the cache empty
LEAST_CACHED, CACHE_BLOCK = 1024, 64
MOST_UNSEEN = 20  # tokens written after a client has gone


@dataclass(frozen=True)
class Vendor:
    """A token is at most so many letters, digits, Chinese characters or signs, and takes the space before it."""

    name: str
    api: str
    letters: int
    digits: int
    chinese: int
    signs: int
    prices: dict = field(hash=False)
    thinks_unseen: int = 0  # at most so many tokens, before each reply

    @lru_cache(maxsize=20_000)  # noqa: B019 - there are few vendors
    def tokens(self, text):
        runs = (
            rf" ?[A-Z]?[a-z]{{1,{self.letters}}}| ?[A-Z]{{1,3}}|\d{{1,{self.digits}}}"
            rf"|[\u4e00-\u9fff]{{1,{self.chinese}}}| ?[!-/:-@\[-`{{-~]{{1,{self.signs}}}|\s{{1,16}}|."
        )
        return re.findall(runs, text, re.DOTALL)


@dataclass(frozen=True)
class Entry:
    fate: str
    tokens: dict
    cost: Decimal


@dataclass
class Turn:
    """What the model writes: text, and perhaps a tool's name with its arguments."""

    text: str
    tool: str = ""
    arguments: str = ""


class Gateway:
    """Answers one request at a time. `play(has_tools)` gives each Turn. An abort is asked for through `gates`."""

    def __init__(self, vendor, play, seed, gates=None):
        self.vendor, self.ledger, self.gates = vendor, [], gates or queue.SimpleQueue()
        self._play, self._chance, self._cached = play, random.Random(seed), set()
        self._luck = random.Random(f"{seed}/luck")  # apart, so that other texts meet the same faults

    def __call__(self, request):
        chance, (fate,) = self._chance, self._luck.choices(list(FATES), FATES.values())
        if fate in ("throttled", "refused"):
            self._enter(fate, {})
            return error(chance.choice([429, 503]) if fate == "throttled" else 400)
        used = self._read(request)
        turn = self._play(bool(request.get("tools")))
        pieces = [(kind, piece) for kind in ("text", "arguments") for piece in self._in_pieces(getattr(turn, kind))]
        thought, unseen = chance.randint(0, self.vendor.thinks_unseen), 0
        if fate in ("broken", "aborted"):
            pieces, unseen = pieces[: chance.randrange(len(pieces))], chance.randint(0, MOST_UNSEEN)
        used["output"] = thought + sum(len(piece) for _, piece in pieces) + unseen
        self._enter(fate, used)
        parts, end = self._write(turn, [(kind, "".join(piece)) for kind, piece in pieces], used, fate == "reported")
        if self.vendor.api == "anthropic" and fate in ("broken", "aborted"):  # it tells the input before it writes
            parts.append({"choices": [], "usage": _usage(used)})
        if fate == "aborted":
            self.gates.put(gate := Gate())
            return Reply([*parts, gate])
        return Reply(parts if fate == "broken" else parts + end)

    def _enter(self, fate, used):
        cost = sum(count * Decimal(self.vendor.prices[kind]) for kind, count in used.items() if count)
        self.ledger.append(Entry(fate, used, Decimal(cost) / 10**6))

    def _in_pieces(self, text):
        tokens, start = self.vendor.tokens(text), 0
        while start < len(tokens):
            yield tokens[start : (start := start + self._chance.randint(1, 4))]

    def _read(self, request):
        """Counts the prompt, and how much of its start has been seen before."""
        if self._luck.random() < EVICTED:
            self._cached.clear()
        asked, seen, digest = 0, 0, hashlib.sha256()
        for text in _texts(request):
            asked += 4 + len(self.vendor.tokens(text))
            digest.update(text.encode())
            seen = asked if digest.digest() in self._cached else seen
            self._cached.add(digest.digest())
        if self.vendor.api == "anthropic" and '"cache_control"' not in json.dumps(request):
            return {"input": asked}
        read = seen // CACHE_BLOCK * CACHE_BLOCK if seen >= LEAST_CACHED else 0
        return {"cache_write" if "cache_write" in self.vendor.prices else "input": asked - read, "cache_read": read}

    def _write(self, turn, pieces, used, reports):
        """The chunks of the reply, and those that end it."""
        parts, opening = [chunk(role="assistant")], {"id": f"call_{len(self.ledger)}"}
        for kind, piece in pieces:
            if kind == "text":
                parts.append(chunk(content=piece))
                continue
            function = {"arguments": piece} | ({"name": turn.tool} if opening else {})
            parts.append(chunk(tool_calls=[{"index": 0, **opening, "function": function}]))
            opening = {}
        return parts, ending("tool_calls" if turn.tool else "stop", _usage(used) if reports else None)


def _usage(used):
    details = {"cached_tokens": used.get("cache_read", 0), "cache_write_tokens": used.get("cache_write", 0)}
    asked = sum(used.values()) - used["output"]
    return {"prompt_tokens": asked, "completion_tokens": used["output"], "prompt_tokens_details": details}


def _texts(request):
    """The prompt in order, block by block, in whichever API it came."""
    tools = [
        {key: value for key, value in tool.items() if key != "cache_control"} for tool in request.get("tools") or ()
    ]
    yield json.dumps(tools)
    yield from _blocks([request.get(name) for name in ("system", "instructions", "messages", "input")])


def _blocks(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _blocks(each)
    elif isinstance(value, dict):
        if "name" in value:
            yield value["name"] + (value.get("arguments") or json.dumps(value.get("input"), ensure_ascii=False))
        yield from _blocks([value.get(name) for name in ("text", "content", "output", "tool_calls", "function")])
