"""The one interface to a git host. Every method may raise a Problem that names the host and the next step."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

from changes.hosts.facts import Account, Comment, Event, Job, Pull, Remark, Remote, Topic
from changes.hosts.models import GitHost, Tie
from changes.hosts.wire import Wire

Headers = Mapping[str, str]


class Client(ABC):
    events: ClassVar[tuple[str, ...]]  # that its webhook needs, as its own settings page names them
    wire: Wire

    def __init__(self, host: GitHost, token: str) -> None:
        self.host = host
        self.wire = Wire(host, self.api_url(host.url), token, self.headers(token))

    @staticmethod
    @abstractmethod
    def api_url(url: str) -> str: ...

    @staticmethod
    def headers(token: str) -> Headers:
        return {"Authorization": f"Bearer {token}", "Accept": "application/json"}

    @staticmethod
    @abstractmethod
    def is_signed(secret: str, headers: Headers, body: bytes) -> bool:
        """In constant time."""

    @staticmethod
    @abstractmethod
    def parse(headers: Headers, payload: Any, label: str) -> tuple[str, Event]:
        """Also gives the host's own name for the event. It makes no request, and may raise any of MISSHAPEN."""

    def complete(self, tie: Tie, event: Event, is_known: Callable[[str], bool]) -> Event:
        """Asks for what the delivery left out. `is_known` says whether a cause has been acted on."""
        return event

    @abstractmethod
    def account(self) -> Account: ...

    @abstractmethod
    def repositories(self, words: str) -> Iterator[Remote]:
        """Those that the token may push to. `words` is a hint, with which a host may narrow them."""

    @abstractmethod
    def repository(self, path: str) -> Remote: ...

    @abstractmethod
    def hooks(self, tie: Tie) -> dict[int, str]:
        """The URL of each."""

    @abstractmethod
    def add_hook(self, tie: Tie, url: str, secret: str) -> int: ...

    @abstractmethod
    def remove_hook(self, tie: Tie, id: int) -> None: ...

    @abstractmethod
    def pull(self, tie: Tie, number: int) -> Pull: ...

    @abstractmethod
    def pulls_from(self, tie: Tie, branch: str) -> list[Pull]:
        """The open ones and those closed lately. A fork's branch of the same name may be among them."""

    @abstractmethod
    def open_pull(self, tie: Tie, branch: str, base: str, title: str, body: str) -> Pull: ...

    @abstractmethod
    def describe_pull(self, tie: Tie, number: int, body: str) -> None: ...

    @abstractmethod
    def comments(self, tie: Tie, topic: Topic) -> Iterator[Comment]:
        """Oldest first, and none that is on a file."""

    @abstractmethod
    def remarks(self, tie: Tie, number: int) -> Iterator[Remark]:
        """The comments on a pull request's files, oldest first."""

    @abstractmethod
    def add_comment(self, tie: Tie, topic: Topic, text: str) -> int: ...

    @abstractmethod
    def edit_comment(self, tie: Tie, topic: Topic, id: int, text: str) -> None: ...

    @abstractmethod
    def failed_jobs(self, tie: Tie, pipeline_id: int) -> Iterator[Job]: ...

    @abstractmethod
    def log_tail(self, tie: Tie, job_id: int, size: int) -> str: ...
