"""What a session's model has been told, and which files that came from. Read from the log once a run."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from agents.engine.messages import Message, turn_ends_at
from agents.models import Event
from changes.git.mirror import Mirror
from changes.git.snapshot import readable_files
from tenants.paths import PathPolicy, Rule


@dataclass(frozen=True)
class Excerpt:
    """Lines `first` to `last` of a file were shown whole, and `more` says whether any follow."""

    path: str
    first: int
    last: int
    more: bool


@dataclass(frozen=True)
class Sandboxed:
    """A command ran, and so could read all that these rules allowed of this commit."""

    commit: str
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Private:
    message: Annotated[Message, Field(discriminator="role")]
    read: tuple[str, ...] = ()
    excerpt: Excerpt | None = None
    sandboxed: Sandboxed | None = None
    jobs: tuple[str, ...] | None = None  # the background jobs that the model now takes to be running

    def encode(self) -> str:
        return json.dumps(self, default=vars)


_PRIVATE = TypeAdapter(Private)


class History:
    def __init__(self, items: Iterable[Private] = ()) -> None:
        self.messages: list[Message] = []
        self.jobs_started: set[str] = set()
        self.jobs_running: tuple[str, ...] = ()
        self._read: set[str] = set()
        self._sandboxes: set[Sandboxed] = set()
        self._seen_up_to: dict[str, int | None] = {}  # None once all of the file was seen
        self._cleared_for: PathPolicy | None = None
        for item in items:
            self.add(item, None)

    @classmethod
    def load(cls, session_id: str, after: int = 0) -> "History":
        events = Event.objects.filter(session=session_id, seq__gt=after).exclude(private="").order_by("seq")
        return cls(_PRIVATE.validate_python(json.loads(text)) for text in events.values_list("private", flat=True))

    @property
    def has_system_prompt(self) -> bool:
        return bool(self.messages) and self.messages[0].role == "system"

    def add(self, item: Private, read_under: PathPolicy | None) -> None:
        places = {"system": 0, "tool": turn_ends_at(self.messages)}
        self.messages.insert(places.get(item.message.role, len(self.messages)), item.message)
        self._read.update(item.read)
        if item.sandboxed:
            self._sandboxes.add(item.sandboxed)
        if item.jobs is not None:
            self.jobs_running = item.jobs
            self.jobs_started.update(item.jobs)
        if read_under != self._cleared_for:
            self._cleared_for = None
        if excerpt := item.excerpt:
            seen = self._seen_up_to.setdefault(excerpt.path, 0)
            if seen is not None and excerpt.first <= seen + 1:
                self._seen_up_to[excerpt.path] = max(seen, excerpt.last) if excerpt.more else None

    def saw_only_part_of(self, path: str) -> bool:
        return self._seen_up_to.get(path) is not None

    def is_within(self, policy: PathPolicy, mirror: Mirror) -> bool:
        """Whether the member may still read all that this history drew on."""
        if policy != self._cleared_for:
            held = (readable_files(mirror.snapshot(s.commit), PathPolicy(s.rules)) for s in self._sandboxes)
            if not all(policy.can_read(path) for paths in (self._read, *held) for path in paths):
                return False
            self._cleared_for = policy
        return True
