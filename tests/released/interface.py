"""What a program can rely on, as plain lines that two releases can be compared by."""

import json
import re
from hashlib import sha256

import click

from agents.tools.catalog import TOOLS
from countersign.cli import app
from tests.released.shelf import ROOT

_FLOORS = ("platform", "agents", "sandbox", "changes", "tenants", "audit")
_BEFORE_A_CODE = (
    r"\bCap\(",
    r"super\(\).__init__\(",
    r'\bEnding\(\s*"failed",',
    r"\bStuck\(",
    r"\bFailure\(\s*code=",
    r"(?:problem_body\(|_code = )\d+,",
)
_METRIC = re.compile(r'"(countersign_\w+)",\s+"[A-Z]')
_LIMITS = ("maxLength", "maxItems", "maximum")


def present_schema():
    """`make check` holds this file to the routes."""
    return json.loads((ROOT / "frontend/openapi.json").read_text())


def present_names():
    """All that is public and not in the schema. A migration is named with its digest, since it may never change."""
    source = "".join(path.read_text() for floor in _FLOORS for path in (ROOT / floor).rglob("*.py"))
    manual = (ROOT / "docs/settings.md").read_text()  # another test holds it to the settings
    return {
        *_commands("command countersign", app),
        *(f"variable {name}" for name in re.findall(r"COUNTERSIGN_[A-Z_]+", manual)),
        *(f"code {code}" for code in _codes_in(source)),
        *(f"metric {name}" for name in _METRIC.findall(source)),
        *(f"tool {name} {field}".strip() for name, tool in TOOLS.items() for field in ("", *tool.model_fields)),
        *(
            f"migration {path.relative_to(ROOT)} {sha256(path.read_bytes()).hexdigest()[:16]}"
            for floor in _FLOORS
            for path in (ROOT / floor).glob("migrations/0*.py")
        ),
    }


def _codes_in(source):
    """The first argument of a Problem or any of its kin, and of the few other things that name a failure."""
    parents, kinds = dict(re.findall(r"^class (\w+)\((\w+)\)", source, re.MULTILINE)), {"Problem"}
    while more := {name for name, parent in parents.items() if parent in kinds} - kinds:
        kinds |= more
    leads = (*_BEFORE_A_CODE, *(rf"\b{kind}\(" for kind in kinds))
    return re.findall(rf'(?:{"|".join(leads)})\s*"(\w+)"', source)


def _commands(words, command):
    yield words
    for each in command.params:
        yield from (f"{words} {flag}" for flag in (*each.opts, *each.secondary_opts) if flag.startswith("-"))
    if isinstance(command, click.Group):
        for name in command.list_commands(context := click.Context(command)):
            yield from _commands(f"{words} {name}", command.get_command(context, name))


class Terms:
    """An OpenAPI schema, flattened. `offers` and `limits` may only grow. What was offered gets no new demand."""

    def __init__(self, schema):
        self._shapes = schema["components"]["schemas"]
        self.offers, self.demands, self.limits = set(), set(), {}
        for path, methods in schema["paths"].items():
            for method, operation in methods.items():
                self._operation(f"{method.upper()} {path}", operation)

    def broken_by(self, later):
        return sorted(
            [f"gone: {offer}" for offer in self.offers - later.offers]
            + [f"new: {at} {demand}" for at, demand in later.demands - self.demands if at in self.offers]
            + [f"lower: {at}" for at, most in later.limits.items() if most < self.limits.get(at, most)]
        )

    def _operation(self, at, operation):
        self.offers.add(at)
        for each in operation.get("parameters", ()):
            if each["in"] != "path":
                self._shape(f"{at} takes {each['name']}", each["schema"], sent=True)
                self.demands |= {(at, f"needs {each['name']}")} if each.get("required") else set()
        body = operation.get("requestBody", {})
        self.demands |= {(at, "needs a body")} if body.get("required") else set()
        for kind, content in body.get("content", {}).items():
            self._shape(f"{at} takes {kind} ", content["schema"], sent=True)
        for status, response in operation["responses"].items():
            self.offers.add(f"{at} gives {status}")
            for kind, content in response.get("content", {}).items():
                self._shape(f"{at} gives {status} {kind} ", content["schema"], sent=False)

    def _shape(self, at, shape, *, sent):
        """A program may go on sending all that it could, and gets back no kind of value that it did not."""
        if "$ref" in shape:
            shape = self._shapes[shape["$ref"].rpartition("/")[2]]
        fields, required = shape.get("properties", {}), shape.get("required", ())
        at += f"<{fields['type']['const']}>" if "const" in fields.get("type", ()) else ""  # one type of event
        self.offers.add(at)
        kinds = [kind] if isinstance(kind := shape.get("type", []), str) else kind
        if sent:
            self.offers |= {f"{at} as {each!r}" for each in (*kinds, *shape.get("enum", ()))}
            self.demands |= {(at, f"needs {name}") for name in required}
            self.limits |= {f"{at} {name}": shape[name] for name in _LIMITS if name in shape}
        else:
            self.offers |= {f"{at}.{name} always" for name in required}
            self.demands |= {(at, f"may be {each}") for each in kinds}
        inner = [(f"{at}.{name}", each) for name, each in fields.items()]
        inner += [(at, each) for key in ("allOf", "anyOf", "oneOf") for each in shape.get(key, ())]
        inner += [(f"{at}[]", shape[key]) for key in ("items", "additionalProperties") if key in shape]
        for place, each in inner:
            if isinstance(each, dict):
                self._shape(place, each, sent=sent)
