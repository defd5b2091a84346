"""What hosts answer and deliver, in one shape. A value of the wrong type is refused here."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter

from audit.redaction import clean_text

LONGEST_TEXT = 65_536


def _text(value: object) -> object:
    """Hosts give null for an empty text."""
    return clean_text(value[:LONGEST_TEXT]) if isinstance(value, str) else "" if value is None else value


def _time(value: object) -> object:
    """Older GitLabs write `2015-05-17 18:21:36 UTC`, or an offset after a space."""
    return datetime.fromisoformat(value.replace(" UTC", "Z")) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_text)]
Name = Annotated[str, BeforeValidator(_text), Field(max_length=255)]
Path = Annotated[str, Field(max_length=500, pattern=r"^[\w.+-]+(/[\w.+-]+)+$")]
Link = Annotated[Text, AfterValidator(lambda url: url[:2000] if url.startswith(("https://", "http://")) else "")]
Id = Annotated[int, Field(gt=-(2**63), lt=2**63)]
Time = Annotated[AwareDatetime, BeforeValidator(_time)]


class Fact(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Account(Fact):
    id: Id
    name: Name


class Remote(Fact):
    """A repository."""

    id: Id
    path: Path


class Topic(Fact):
    """An issue or a pull request. GitLab numbers the two apart."""

    number: Id
    is_pull: bool
    title: Text = ""
    body: Text = ""
    url: Link = ""


class Pull(Topic):
    is_pull: bool = True
    branch: Name
    base: Name
    open: bool
    from_fork: bool


class Comment(Fact):
    id: Id
    author: Account
    text: Text


class Remark(Fact):
    """On a file."""

    author: Account
    path: Text
    line: Id | None
    text: Text


class Job(Fact):
    id: Id
    name: Text


class Ignored(Fact):
    kind: Literal["ignored"] = "ignored"
    reason: str


class Pushed(Fact):
    kind: Literal["push"] = "push"
    remote: Remote


class Closed(Fact):
    """A pull request was merged or closed, or opened again."""

    kind: Literal["closed"] = "closed"
    remote: Remote
    number: Id
    closed: bool
    time: Time


class Act(Fact):
    remote: Remote
    actor: Account
    time: Time
    cause: Name  # the same for every delivery that tells of this act


class Labelled(Act):
    kind: Literal["label"] = "label"
    topic: Topic


class Commented(Act):
    """A comment, a review, or the text with which an issue or a pull request was opened."""

    kind: Literal["comment"] = "comment"
    topic: Topic
    form: Literal["comment", "opening", "review", "approval"] = "comment"
    text: Text = ""
    remarks: tuple[Remark, ...] = ()

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.text, *(each.text for each in self.remarks))


class PipelineFailed(Act):
    kind: Literal["pipeline"] = "pipeline"
    id: Id
    branch: Name
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]
    url: Link


Event = Ignored | Pushed | Closed | Labelled | Commented | PipelineFailed
EVENT = TypeAdapter[Event](Annotated[Event, Field(discriminator="kind")], config=ConfigDict(defer_build=True))
TEXT, TIME = TypeAdapter[str](Text), TypeAdapter[datetime](Time)
MISSHAPEN = (KeyError, IndexError, TypeError, ValueError, AttributeError)  # from reading JSON of another shape

NOT_USED = Ignored(reason="Nothing is done for this event.")
EDITED = Ignored(reason="An edited or deleted comment starts nothing, since others can edit it too.")
MOVED = Ignored(reason="It was moved or copied here, so its words are not those of whoever did that.")
FROM_FORK = Ignored(reason="The pipeline ran on a fork's code.")
NOT_FAILED = Ignored(reason="The pipeline has not failed.")
OTHER_LABEL = Ignored(reason="The label that starts a run was not added.")
