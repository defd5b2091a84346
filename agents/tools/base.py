from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from agents.engine.guard import Attempt, Capability
from agents.history import Excerpt, History, Sandboxed
from agents.providers.base import ToolSpec
from agents.tools.jobs import Jobs
from audit.redaction import Redactor
from changes.edits import Edit
from changes.workspace import Workspace
from sandbox.staging import Written
from tenants.access import Rights


@dataclass(frozen=True)
class Surroundings:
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
    sandboxed: Sandboxed | None = None
    edit: Edit | None = None  # for the toolbox to stage
    written: tuple[Written, ...] = ()  # by a command, for the toolbox to stage as far as the rules allow
    jobs: tuple[str, ...] | None = None  # as in Private
    facts: dict[str, Any] | None = None  # for the audit record


class Tool(BaseModel, ABC):
    """A subclass is a tool: its docstring and fields are what the model sees, and an instance is a call.

    Reading and editing are safe to run again after a crash. Executing is not.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    tool_name: ClassVar[str]
    capability: ClassVar[Capability]
    quick: ClassVar[bool] = True  # or the reply that calls it is stored first
    on_by_default: ClassVar[bool] = True  # or an admin must turn it on

    @abstractmethod
    def attempt(self) -> Attempt:
        """What the guard must allow."""

    @abstractmethod
    def run(self, around: Surroundings) -> Output:
        """Raises a Problem whose message tells the model how to put the call right."""

    @classmethod
    def spec(cls) -> ToolSpec:
        schema = cls.model_json_schema()
        properties = {}
        for name, field in schema["properties"].items():
            plain = {**field, **field.get("anyOf", [{}])[0]}  # an optional value is left out, not null
            properties[name] = {key: plain[key] for key in ("type", "items", "enum", "description") if key in plain}
        parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        return ToolSpec(cls.tool_name, " ".join(cleandoc(cls.__doc__ or "").split()), parameters)
