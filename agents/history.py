"""What a session's model has been told, and which files that came from. Read from the log once a run."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from django.db.models import Case, Q, QuerySet, When
from pydantic import Field, TypeAdapter

from agents.engine.compaction import Cut
from agents.engine.messages import (
    Answer,
    Attached,
    Message,
    Text,
    ToolResult,
    Usage,
    attached_to,
    turn_ends_at,
    unanswered,
)
from agents.engine.weights import weigh
from agents.models import Event
from agents.rewinding.course import Course
from agents.rewinding.events import Forked, Rewound
from agents.sources import Sandboxed, Sources, holds_grants
from changes.git.mirror import Mirror
from tenants.access import Rights
from tenants.paths import PathPolicy
from tenants.prepared import Prepared


@dataclass(frozen=True)
class Excerpt:
    """Lines `first` to `last` of a file were shown whole, and `more` says whether any follow."""

    path: str
    first: int
    last: int
    more: bool


@dataclass(frozen=True)
class Count:
    """What a model counted in a request of so many bytes, at which we had guessed `weight`."""

    model: str
    usage: Usage
    size: int
    weight: int
    compactions: int  # that came before the request
    unseen: int = 0  # images that it left out


@dataclass(frozen=True)
class Recap:
    """The message takes the place of all that `cut` does not keep."""

    cut: Cut
    notes: str  # the part that a model wrote


@dataclass(frozen=True)
class Private:
    message: Annotated[Message, Field(discriminator="role")]
    read: tuple[str, ...] = ()
    excerpt: Excerpt | None = None
    sources: Sources | None = None  # besides `read`
    jobs: tuple[str, ...] | None = None  # the background jobs that the model now takes to be running
    said: Literal["prompt", "steer", "review", "goal"] | None = None  # a person's words, which outlast compaction
    keep: tuple[str, str] | None = None  # a kind and a text that do too
    mode: str | None = None  # that the model now knows the session to be in
    about: int | None = None  # the event that a review note tells of
    guide: str | None = None
    count: Count | None = None
    recap: Recap | None = None

    def encode(self) -> str:
        return json.dumps({name: value for name, value in vars(self).items() if value is not None}, default=vars)


_PRIVATE = TypeAdapter(Private)
_TURNINGS = (Rewound.type, Forked.type)
_NOT_MADE = "Not run: the member took the conversation back to before this call. Make it again if it is still needed."


@Prepared
def _told(session_id: str, after: int) -> QuerySet[Event, tuple[int, str, str]]:
    events = Event.objects.filter(~Q(private="") | Q(type__in=_TURNINGS), session=session_id, seq__gt=after)
    stored = Case(When(type__in=_TURNINGS, then="data"), default="private")
    return events.order_by("seq").values_list("seq", "type", stored)


class History:
    def __init__(self, items: Iterable[Private] = ()) -> None:
        self.messages: list[Message] = []
        self.weight = 0
        self.counts: dict[str, Count] = {}  # each model's last
        self.compactions = 0
        self.recap: Message | None = None
        self.notes, self.mode = "", "build"
        self.said: list[tuple[str, Message]] = []  # by people, and the agent's last final answer
        self.guides: dict[str, Message] = {}  # those among `messages`
        self.attached: dict[str, Attached] = {}  # by id, whether or not among `messages`
        self.jobs_started: set[str] = set()
        self.jobs_running: tuple[str, ...] = ()
        self._read: set[str] = set()
        self._sandboxes: set[Sandboxed] = set()
        self.grants: set[tuple[str, str]] = set()
        self._granted_to: Rights | None = None
        self._seen_up_to: dict[str, int | None] = {}  # None once all of the file was seen
        self._read_in_order: dict[str, None] = {}
        self._cleared_for: PathPolicy | None = None
        for item in items:
            self.add(item, None)

    @classmethod
    def load(cls, session_id: str, after: int = 0) -> "History":
        """The model forgets what was rewound. What that read still counts, since the transcript still shows it."""
        rows, history = _told(session_id, after), cls()
        course = Course(((seq, text) for seq, type, text in rows if type == Rewound.type), rows[-1][0] if rows else 0)
        for seq, type, text in rows:
            if type not in _TURNINGS:
                item = _PRIVATE.validate_python(json.loads(text))
                if seq in course:
                    history.add(item, None)
                else:
                    history._note_sources(item)
            elif seq in course:
                for call in unanswered(history.messages):
                    history._append(Private(ToolResult(call.id, _NOT_MADE, False)))
        return history

    @property
    def has_system_prompt(self) -> bool:
        return bool(self.messages) and self.messages[0].role == "system"

    def add(self, item: Private, read_under: PathPolicy | None) -> None:
        if item.recap:
            self._compact(item.message, item.recap)
        else:
            self._append(item)
        self._note_sources(item)
        if item.jobs is not None:
            self.jobs_running = item.jobs
            self.jobs_started.update(item.jobs)
        if read_under != self._cleared_for:
            self._cleared_for = None
        if excerpt := item.excerpt:
            self._read_in_order[excerpt.path] = self._read_in_order.pop(excerpt.path, None)  # to the end
            seen = self._seen_up_to.setdefault(excerpt.path, 0)
            if seen is not None and excerpt.first <= seen + 1:
                self._seen_up_to[excerpt.path] = max(seen, excerpt.last) if excerpt.more else None

    def _note_sources(self, item: Private) -> None:
        self._read.update(item.read)
        if sources := item.sources:
            self._read.update(sources.paths)
            self._sandboxes.update(sources.sandboxes)
            self.grants.update(sources.grants)
            self._granted_to = None

    def _append(self, item: Private) -> None:
        message = item.message
        places = {"system": 0, "tool": turn_ends_at(self.messages)}
        self.messages.insert(places.get(message.role, len(self.messages)), message)
        self.weight += weigh(message)
        if item.said:
            self.attached.update((each.id, each) for each in attached_to([message]))
            self.said.append((item.said, message))
        elif isinstance(message, Answer) and message.text.strip() and not message.calls:
            self._keep("your_last_answer", message)
        if item.keep:
            self._keep(item.keep[0], Text("user", item.keep[1]))
        self.mode = item.mode or self.mode
        if item.guide:
            self.guides[item.guide] = message
        if item.count:
            self.counts[item.count.model] = item.count

    def _keep(self, kind: str, message: Message) -> None:
        """Of what the agent itself wrote, only the last of each kind counts."""
        outdated = kind if kind.startswith("your_") else None
        self.said = [*(each for each in self.said if each[0] != outdated), (kind, message)]

    def _compact(self, message: Message, recap: Recap) -> None:
        kept = recap.cut.kept(self.messages)
        self.messages = [*self.messages[:1], message, *kept]
        self.weight = sum(map(weigh, self.messages))
        self.recap, self.notes, self.compactions = message, recap.notes, self.compactions + 1
        self.guides = {path: guide for path, guide in self.guides.items() if guide in kept}
        self._seen_up_to = {path: 0 for path, line in self._seen_up_to.items() if line is not None}

    def last_read(self, most: int) -> list[str]:
        return list(self._read_in_order)[-most:]

    def saw_only_part_of(self, path: str) -> bool:
        return self._seen_up_to.get(path) is not None

    @property
    def sources(self) -> Sources:
        """All that it drew on, which whatever is made from it inherits."""
        return Sources(tuple(sorted(self._read)), tuple(self._sandboxes), tuple(sorted(self.grants)))

    def is_open_to(self, rights: Rights, mirror: Mirror) -> bool:
        """Whether the member may still read all that it drew on. Any change to a grant makes new `rights`."""
        if rights.policy != self._cleared_for:
            if not self.sources.within(rights.policy, mirror):
                return False
            self._cleared_for = rights.policy
        if rights is not self._granted_to and not holds_grants(rights.member, self.grants):
            return False
        self._granted_to = rights
        return True
