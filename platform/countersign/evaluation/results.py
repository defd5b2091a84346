"""The folder that holds an evaluation. Each file is written whole, so a kill loses only the attempts under way."""

import fcntl
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from agents.engine.messages import Usage
from countersign import durable
from countersign.evaluation.purse import Purse
from countersign.evaluation.tasks import digest
from tenants.problems import Conflict, Invalid

MARK = "countersign-evaluation"
_Stored = TypeVar("_Stored", bound=BaseModel)


class Entrant(BaseModel):
    """An agent on a model. Its attempts are comparable only if all were made on the same `terms`."""

    agent: str
    model: str = ""
    terms: dict[str, object] = {}

    @property
    def name(self) -> str:
        plain = re.sub(r"[^\w.-]+", "_", self.model, flags=re.ASCII)
        return "--".join(filter(None, (self.agent, plain, digest(self.model)[:6] * (plain != self.model))))


class Check(BaseModel):
    """Whether a task can be graded on this machine."""

    instance_id: str
    question: str
    fingerprint: str
    status: Literal["unchecked", "sound", "ungraded", "broken"] = "unchecked"
    detail: str = ""


class Attempt(BaseModel):
    instance_id: str
    question: str
    status: Literal["ungraded", "passed", "failed", "error"] = "ungraded"
    graded_for: str = ""  # the task's fingerprint
    detail: str = ""
    ending: str = ""  # how the agent's run ended
    patch: str = ""
    seconds: float = 0
    steps: int = 0
    usage: Usage = Usage()
    estimated: bool = False
    cost: Decimal | None = None
    tries: int = 1  # with those that ended in an error


class Budget(BaseModel):
    dollars: Decimal


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / MARK).exists() and any(self.folder.iterdir()):
            raise Invalid("not_results", f"{self.folder} holds other files. Name a new or an empty folder.")
        with (self.folder / MARK).open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict("in_use", f"An evaluation is running in {self.folder}. Wait for its end.") from None
            yield

    def write(self, name: str, content: str | bytes) -> None:
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with durable.writing(path) as file:
            file.write(content if isinstance(content, bytes) else content.encode(errors="replace"))

    def _read(self, kind: type[_Stored], pattern: str) -> Iterator[_Stored]:
        for path in sorted(self.folder.glob(pattern)):
            try:
                yield kind.model_validate_json(path.read_bytes())
            except ValidationError:
                raise Invalid("damaged", f"{path} is damaged. Delete it, and that part is done again.") from None

    def budget(self) -> Decimal | None:
        return next((each.dollars for each in self._read(Budget, "budget.json")), None)

    def save_budget(self, dollars: Decimal) -> None:
        self.write("budget.json", Budget(dollars=dollars).model_dump_json())

    def purse(self, budget: Decimal | None = None) -> Purse:
        """With the budget that was last given, unless this is a new one."""
        return Purse(self.folder / "spent", self.budget() if budget is None else budget)

    def checks(self) -> dict[str, Check]:
        return {each.instance_id: each for each in self._read(Check, "tasks/*/check.json")}

    def save_check(self, check: Check, log: str = "") -> None:
        if log:
            self.write(f"tasks/{check.instance_id}/check.log", log)
        self.write(f"tasks/{check.instance_id}/check.json", check.model_dump_json(indent=1))

    def entrants(self) -> list[Entrant]:
        return list(self._read(Entrant, "agents/*/entrant.json"))

    def enter(self, entrant: Entrant) -> None:
        earlier = next((each for each in self.entrants() if each.name == entrant.name), entrant).terms
        differences = [name for name in earlier | entrant.terms if earlier.get(name) != entrant.terms.get(name)]
        if differences and any(each.status != "error" for each in self.attempts(entrant).values()):
            was = ", ".join(f"{name} {json.dumps(earlier.get(name))}" for name in differences)
            advice = "Give the same again, or another --model-name, or another folder."
            raise Conflict("other_terms", f"{entrant.name} began here with {was}. {advice}")
        self.write(f"agents/{entrant.name}/entrant.json", entrant.model_dump_json(indent=1))

    def attempts(self, entrant: Entrant) -> dict[str, Attempt]:
        return {each.instance_id: each for each in self._read(Attempt, f"agents/{entrant.name}/tasks/*/attempt.json")}

    def save_attempt(self, entrant: Entrant, attempt: Attempt, files: dict[str, str | bytes]) -> None:
        for name, content in {**files, "attempt.json": attempt.model_dump_json(indent=1)}.items():
            if content:
                self.write(f"agents/{entrant.name}/tasks/{attempt.instance_id}/{name}", content)

    def write_predictions(self, entrant: Entrant) -> None:
        rows = (
            {"instance_id": id, "model_name_or_path": entrant.name, "model_patch": attempt.patch}
            for id, attempt in self.attempts(entrant).items()
            if attempt.status != "error"
        )
        self.write(f"agents/{entrant.name}/predictions.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
