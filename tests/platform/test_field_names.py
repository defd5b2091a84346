"""A name in the API has one shape, so that a programmer who has met it once may trust it elsewhere."""

from collections import defaultdict

from tests.released.interface import present_schema

SCHEMA = present_schema()
SHAPES = SCHEMA["components"]["schemas"]
COUNT_OR_LIST = {"integer", "list of object"}
NAMES_OR_THINGS = {"list of string", "list of object"}

# Where the object or the request that holds a field leaves no doubt. Rename a new field rather than add to these.
SHARED = {
    "accepted": {"boolean", "integer"},
    "checks": NAMES_OR_THINGS,
    "command": {"string", "list of string"},
    "detail": {"string", "object"},  # an audit record's is the object
    "files": {"object", *COUNT_OR_LIST, *NAMES_OR_THINGS},
    "findings": {"string", "list of object"},
    "hunks": NAMES_OR_THINGS,
    "limit": {"string", "integer"},
    "link": {"string", "boolean"},
    "models": NAMES_OR_THINGS,
    "ours": {"string", "object"},
    "payload": {"any", "object"},
    "pull_request": {"boolean", "object"},  # asked for, and given
    "records": COUNT_OR_LIST,
    "results": {"integer", *NAMES_OR_THINGS},
    "rule": {"string", "object"},
    "runs": COUNT_OR_LIST,
    "status": {"string", "integer"},  # RFC 9457's is the number
    "tenant": {"string", "object"},
    "theirs": {"string", "object"},
    "tools": NAMES_OR_THINGS,
    "total": {"integer", "object"},
}


def choices(field):
    """What it may be, other than null."""
    if "$ref" in field:
        return choices(SHAPES[field["$ref"].rpartition("/")[2]])
    if parts := field.get("allOf") or field.get("oneOf") or field.get("anyOf"):
        return [each for part in parts for each in choices(part)]
    kinds = field.get("type", "any")
    return [{**field, "type": kind} for kind in ([kinds] if isinstance(kinds, str) else kinds) if kind != "null"]


def kinds_of(field):
    return {
        f"list of {' or '.join(sorted(kinds_of(each['items'])))}" if each["type"] == "array" else each["type"]
        for each in choices(field)
    }


def fields():
    return [(owner, *field) for owner, shape in SHAPES.items() for field in shape.get("properties", {}).items()]


def test_a_name_has_one_type():
    found = defaultdict(set)
    for _, name, field in fields():
        found[name] |= kinds_of(field)
    assert {name: kinds for name, kinds in found.items() if len(kinds) > 1} == SHARED


def test_a_problem_is_a_code_and_a_detail():
    found = [each for _, name, field in fields() if name in ("problem", "error") for each in choices(field)]
    assert {tuple(each.get("properties", ())) for each in found} == {("code", "detail")}


def test_an_ending_tells_the_type():
    for owner, name, field in fields():
        if name.endswith(("_id", "_ids")):
            assert kinds_of(field) == {"string" if name.endswith("_id") else "list of string"}, (owner, name)
        elif name == "time" or name.endswith(("_at", "_since")):
            assert {each.get("format") for each in choices(field)} == {"date-time"}, (owner, name)


def test_all_that_calls_in_shares_a_prefix():
    inbound = {path: list(methods) for path, methods in SCHEMA["paths"].items() if path.startswith("/api/inbound/")}
    assert inbound == {
        f"/api/inbound/{source}": ["post"]
        for source in ("automations/{id}", "chats/{id}", "git-hosts/{id}/repos/{repo_id}")
    }
