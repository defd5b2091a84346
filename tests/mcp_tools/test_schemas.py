"""Names and schemas that a vendor would refuse, or that would hang a worker."""

import re

import pytest

from agents.mcp.definitions import name_for, portable
from agents.mcp.schemas import fault_in_schema, faults_in_arguments

DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def of(part, **more):
    return {"type": "object", "properties": {"a": part}, **more}


def test_names_suit_every_vendor_and_stay_apart():
    names = {name_for("desk", each) for each in ("repo.read", "repo/read", "repo_read", "读", "x" * 70, "x" * 71)}
    assert len(names) == 6
    assert all(re.fullmatch(r"mcp__desk__[A-Za-z0-9_-]{1,53}", name) for name in names)


def test_a_model_is_shown_only_what_vendors_take_and_the_rest_is_still_checked():
    schema = {"$schema": DRAFT_7, "type": "object", "anyOf": [{"required": ["a"]}]}
    assert portable(schema) == {"type": "object", "properties": {}}
    assert faults_in_arguments(schema, {})
    assert portable(of({"type": "array"})) == of({"type": "array", "items": {}})
    assert portable(of(True)) == of({})


@pytest.mark.parametrize(
    ("schema", "fault"),
    [
        (of({"$ref": "other.json"}), "never fetched"),
        (of({"description": "x" * 20_000}), "more than"),
        (of({"maximum": float("inf")}), "cannot be used"),
        ({"properties": {"a b": {}}}, "an argument named"),
    ],
)
def test_schemas_that_are_refused(schema, fault):
    assert fault in fault_in_schema(schema)


DOUBLING = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)}


@pytest.mark.parametrize(
    ("schema", "value", "fault"),
    [
        (of({"$schema": DRAFT_7, "pattern": "^(a+)+$"}), "a" * 60 + "!", "does not match"),
        (of({"patternProperties": {"^(a+)+$": {}}, "additionalProperties": False}), {"a" * 60 + "!": 1}, None),
        (of({"pattern": "^(?!x)"}), "y", None),
        (of({"$ref": "#/$defs/0"}, **{"$defs": {**DOUBLING, "40": {}}}), 1, "too long"),
        (of({"$ref": "#/properties/a"}), 1, "too long"),
        (of({"$ref": "#/nowhere"}), 1, "not there"),
        (of({"$ref": "#/type"}), 1, "cannot be applied"),
        (of({"items": [{"type": "string"}]}, **{"$schema": DRAFT_7}), [1], "$.a[0]"),
    ],
)
def test_any_schema_is_checked_in_bounded_time(schema, value, fault):
    assert fault_in_schema(schema) is None
    faults = faults_in_arguments(schema, {"a": value})
    assert fault in faults[0] if fault else not faults
