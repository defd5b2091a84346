"""Tasks as SWE-bench writes them, and the environment that grading one needs."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from tenants.paths import check_pattern
from tenants.problems import Invalid

_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]*"  # it is used as a file's name
_Script = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=4000)]
# The published sets hold each list as JSON text, and their derivatives as a list.
_Tests = Annotated[tuple[str, ...], BeforeValidator(lambda it: json.loads(it or "[]") if isinstance(it, str) else it)]
_Text = Annotated[str, BeforeValidator(lambda it: "" if it is None else it)]


class Environment(BaseModel):
    """It names no hosts: a file that came from elsewhere must not choose where this machine connects."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    setup: _Script = ""
    lock_files: tuple[Annotated[str, AfterValidator(check_pattern)], ...] = ()
    test: _Script = Field(min_length=1)
    arguments: Literal["files", "django", "none"] = "files"

    @property
    def test_command(self) -> list[str]:
        return ["sh", "-c", f'{self.test.strip()} "$@"', "test"]


class Task(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    instance_id: str = Field(pattern=f"^{_NAME}$", max_length=200)
    repo: str = Field(pattern=f"^({_NAME}/)*{_NAME}$")
    base_commit: str = Field(pattern=r"^[0-9a-fA-F]{7,64}$")
    problem_statement: _Text
    patch: _Text = ""
    test_patch: _Text = ""
    FAIL_TO_PASS: _Tests = ()
    PASS_TO_PASS: _Tests = ()
    version: _Text = ""
    environment: Environment | None = None

    @property
    def question(self) -> str:
        """A digest of all that an agent is given."""
        return digest(self.repo, self.base_commit, self.problem_statement)

    @property
    def fingerprint(self) -> str:
        return digest(self.model_dump())

    def environment_in(self, environments: Mapping[str, Environment]) -> Environment | None:
        return environments.get(f"{self.repo}@{self.version}") or environments.get(self.repo)


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:24]


def read_tasks(path: Path, environments: Mapping[str, Environment]) -> list[Task]:
    """One that `environments` has for the task's version, or else its repository, replaces the task's own."""
    tasks = []
    for number, row in enumerate(_rows(path), 1):
        try:
            task = Task.model_validate(row)
        except ValidationError as error:
            raise Invalid("invalid_task", f"Task {number} of {path} cannot be used. {explain(error)}") from None
        given = task.environment_in(environments)
        tasks.append(task.model_copy(update={"environment": given or task.environment}))
    if twice := [id for id, count in Counter(task.instance_id for task in tasks).items() if count > 1]:
        raise Invalid("invalid_task", f"{path} has the task {twice[0]} twice. Take one out.")
    return tasks


def read_environments(path: Path) -> dict[str, Environment]:
    data = path.read_bytes()
    try:
        return TypeAdapter(dict[str, Environment]).validate_json(data.decode(json.detect_encoding(data), "replace"))
    except ValidationError as error:
        advice = "It must map each repository, such as owner/name, to its environment."
        raise Invalid("invalid_environment", f"{path} cannot be used. {advice} {explain(error)}") from None


def explain(error: ValidationError) -> str:
    return " ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}.".lstrip(": ") for each in error.errors()[:5])


def _rows(path: Path) -> Iterator[Any]:
    """JSON Lines, an array, or an object by id. The content decides, since `to_json` puts lines in a .json file."""
    data, decoder, place = path.read_bytes(), json.JSONDecoder(), 0
    if data.startswith((b"PAR1", b"\xff\xff\xff\xff")):
        advice = 'Export it first: datasets.load_dataset(NAME, split="test").to_json("tasks.jsonl")'
        raise Invalid("invalid_task", f"{path} is Parquet or Arrow, and not JSON. {advice}")
    try:
        text = data.decode(json.detect_encoding(data))
        while (place := _next_word(text, place)) < len(text):
            value, place = decoder.raw_decode(text, place)
            by_id = isinstance(value, dict) and all(isinstance(each, dict) for each in value.values())
            yield from value.values() if by_id else value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise Invalid("invalid_task", f"{path} is neither JSON nor JSON Lines: {error}.") from None


def _next_word(text: str, place: int) -> int:
    while text[place : place + 1].isspace():
        place += 1
    return place
