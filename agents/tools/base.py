from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from inspect import cleandoc
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from agents.engine.guard import Attempt, Capability
from agents.engine.messages import Ending
from agents.engine.policy import Rule
from agents.history import Excerpt, History
from agents.journal import Journal
from agents.models import Session
from agents.providers.base import ToolSpec
from agents.sources import Sources
from agents.tools.jobs import Jobs
from audit.redaction import Redactor
from changes.edits import Edit
from changes.workspace import Workspace
from sandbox.staging import Written
from tenants.access import Rights


@dataclass(frozen=True)
class Setting:
    """The session in which a tool is offered or called, under the rights of this moment."""

    session: Session
    rights: Rights
    workspace: Callable[[], Workspace]
    warn: Callable[[str, str], None] = lambda code, detail: None  # shows in the transcript, once a run


@dataclass(frozen=True)
class Briefing:
    """A section of the system prompt."""

    text: str
    read: tuple[str, ...] = ()


@dataclass(frozen=True)
class Surroundings:
    session: Session
    workspace: Workspace
    history: History
    rights: Rights
    run_id: str
    jobs: Jobs
    interrupted: Callable[[], bool]
    redactor: Redactor
    longest_result: int  # tokens. A longer one loses its middle.


@dataclass(frozen=True)
class Output:
    text: str
    ok: bool = True
    read: tuple[str, ...] = ()  # files whose content `text` draws on
    excerpt: Excerpt | None = None
    sources: Sources | None = None  # and what else it does
    edit: Edit | None = None  # for the toolbox to stage
    written: tuple[Written, ...] = ()  # by a command, for the toolbox to stage as far as the rules allow
    merge: Callable[[Workspace], tuple[list[Edit], str]] | None = None  # gives edits to stage, and words on them
    ending: Ending | None = None
    jobs: tuple[str, ...] | None = None  # these two are as in Private
    keep: tuple[str, str] | None = None
    facts: dict[str, Any] | None = None  # for the audit record
    store: Callable[[Journal], None] | None = None  # writes rows, events and records in the result's transaction


class Tool(BaseModel, ABC):
    """A subclass is a tool: its docstring and fields are what the model sees, and an instance is a call.

    Reading and writing are safe to run again after a crash. Any other call is recorded first, and never repeated.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    tool_name: ClassVar[str]
    capability: ClassVar[Capability]
    quick: ClassVar[bool] = True  # or the reply that calls it is stored first
    shown: ClassVar[bool] = True  # or only Countersign calls it
    on_by_default: ClassVar[bool] = True  # or an admin must turn it on

    @classmethod
    def offer(cls, setting: Setting) -> ToolSpec | None:
        """What the model is shown. None if the tool is not set up for this session."""
        return cls.spec()

    @classmethod
    def brief(cls, setting: Setting) -> Briefing | None:
        """For the system prompt, which is written once a session."""
        return None

    def attempt(self) -> Attempt:
        """What the guard must allow."""
        return Attempt(self.capability)

    def vet(self, setting: Setting) -> Rule | None:
        """The tool's own part of the guard. It raises Forbidden to deny, or gives a rule that asks for approval."""
        return None

    @abstractmethod
    def run(self, around: Surroundings) -> Output:
        """Raises a Problem whose message tells the model how to put the call right."""

    @classmethod
    def spec(cls) -> ToolSpec:
        return _spec_of(cls)


@lru_cache(maxsize=256)
def _spec_of(tool: type[Tool]) -> ToolSpec:
    schema = tool.model_json_schema()
    return ToolSpec(tool.tool_name, " ".join(cleandoc(tool.__doc__ or "").split()), _plain(schema, schema, top=True))


def _plain(field: dict[str, Any], whole: dict[str, Any], *, top: bool = False) -> dict[str, Any]:
    """In the little of JSON Schema that every vendor takes. An optional value is left out, and is not null."""
    field = {**field, **field.get("anyOf", [{}])[0]}
    if reference := field.get("$ref"):
        field = {**whole["$defs"][reference.rpartition("/")[2]], **field}
    plain = {key: field[key] for key in (("type",) if top else ("type", "enum", "description")) if key in field}
    if "items" in field:
        plain["items"] = _plain(field["items"], whole)
    if "properties" in field:
        plain["properties"] = {name: _plain(each, whole) for name, each in field["properties"].items()}
        plain["required"] = field.get("required", [])
    return plain
