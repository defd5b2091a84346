"""Reads a SKILL.md as leniently as the Agent Skills guide for clients advises."""

import re
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO
from itertools import accumulate

from agents.skills.models import NAME
from audit.redaction import clean_text
from tenants.problems import Invalid

LONGEST_DESCRIPTION, LONGEST_HINT, LONGEST_FRONT_MATTER = 1024, 100, 16_000
DEEPEST = 20
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
# Not YAML, but other agents take them: `description: Use when: ...` and `argument-hint: [file] [line]`.
_LOOSE_VALUE = re.compile(r"""^(argument-hint:|[\w-]+:(?= +[^\s"'\[{|>].*:(?: |$))) +""", re.MULTILINE)


@dataclass(frozen=True)
class Heading:
    name: str
    description: str
    hint: str  # at its arguments
    listed: bool  # to the model. Otherwise it waits to be asked for by name.


def read_skill(content: str, folder: str = "") -> tuple[Heading, str]:
    """With its body. A refusal quotes nothing of the file, since it is shown without being counted as a read."""
    content = StringIO(content.removeprefix("\ufeff"), newline=None).read()
    if not (found := _FRONT_MATTER.match(content)):
        raise _malformed("It must begin with YAML front matter between two lines of ---.")
    if len(found[1]) > LONGEST_FRONT_MATTER:
        raise _malformed(f"Its front matter may have {LONGEST_FRONT_MATTER:,} characters.")
    return _heading(found[1], folder), content[found.end() :].strip()


@lru_cache(maxsize=1024)
def _heading(front_matter: str, folder: str) -> Heading:
    fields = _fields(front_matter)
    if not (description := fields.get("description")):
        raise _malformed("Its front matter needs a description, as text.")
    if not (name := next((each for each in (fields.get("name", ""), folder) if re.fullmatch(NAME, each)), None)):
        raise _malformed("Its front matter needs a name of up to 64 letters, digits and hyphens.")
    listed = fields.get("disable-model-invocation", "").lower() != "true"
    return Heading(name, description[:LONGEST_DESCRIPTION], fields.get("argument-hint", "")[:LONGEST_HINT], listed)


def _fields(front_matter: str) -> dict[str, str]:
    """Those whose values are text, each on one line. The base loader builds no objects, and leaves `name: no` text."""
    import yaml  # noqa: PLC0415 - most starts never need it

    def load(text: str) -> object:
        """The parser in Python can take seconds for a page, and the one in C has no limit to its recursion."""
        events = yaml.parse(text, yaml.CBaseLoader)
        steps = (isinstance(e, yaml.CollectionStartEvent) - isinstance(e, yaml.CollectionEndEvent) for e in events)
        if any(depth > DEEPEST for depth in accumulate(steps)):
            raise _malformed(f"Its front matter may be nested {DEEPEST} deep.")
        return yaml.load(text, yaml.CBaseLoader)

    try:
        try:
            fields = load(front_matter)
        except yaml.YAMLError as error:
            try:
                fields = load(_LOOSE_VALUE.sub(r"\1 >-\n ", front_matter))
            except yaml.YAMLError:
                raise error from None
    except (yaml.YAMLError, RecursionError) as error:  # aliases can nest it further
        where = f", at line {mark.line + 2}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise _malformed(f"Its front matter is not valid YAML{where}.") from None
    if not isinstance(fields, dict):
        raise _malformed("Its front matter must have the keys name and description.")
    if isinstance(hint := fields.get("argument-hint"), list):  # `[file]` is a list to YAML
        fields["argument-hint"] = f"[{', '.join(each for each in hint if isinstance(each, str))}]"
    return {key: clean_text(" ".join(value.split())) for key, value in fields.items() if isinstance(value, str)}


def _malformed(cause: str) -> Invalid:
    return Invalid("skill_malformed", cause)
