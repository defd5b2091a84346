import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.events import LONGEST_TEXT
from agents.triggers.automations.templates import check_template, fill
from audit.redaction import Redactor
from tenants.problems import Invalid


def filled(template, payload):
    return fill(template, json.dumps(payload), Redactor(["hunter2hunter2"]))


def values(prompt):
    return re.findall(r'<untrusted source="[^"]*">\n(.*?)\n</untrusted>', prompt, re.DOTALL)


def test_fields_are_found_by_key_and_index_and_other_braces_are_left():
    template = "{{ payload.a.0.b }} {{payload.n}} {{payload.a}} {{payload.none?}} ${{ github.sha }} {{payload.key}}"
    prompt = filled(template, {"a": [{"b": "好"}], "n": 0, "none": None, "key": "hunter2hunter2"})
    assert values(prompt) == ["好", "0", '[{"b": "好"}]', "[redacted]"]
    assert " (not given) ${{ github.sha }} " in prompt
    assert values(fill("{{payload}}", "plain text", Redactor())) == ["plain text"]


@pytest.mark.parametrize("name", ["b", "a.1", "a.-1", "a.0.upper", "a.__class__", "a.0.0"])
def test_only_data_is_looked_up(name):
    with pytest.raises(Invalid, match=f"has no payload.{name}"):
        filled(f"{{{{payload.{name}}}}}", {"a": ["text"]})


@pytest.mark.parametrize(
    "template", ["{{payload.a | upper}}", "{{payload[0]}}", "{{payload.}}", "{{payload.a}", "{{payload}}" * 21]
)
def test_a_mistyped_placeholder_is_refused(template):
    with pytest.raises(Invalid, match="placeholder"):
        check_template(template)


def test_long_values_share_the_room_of_one_prompt():
    prompt = filled("{{payload.log}}" * 20, {"log": f"first {'line ' * 10_000}last"})
    assert len(prompt) < LONGEST_TEXT - 20_000
    assert all(value.startswith("first") and value.endswith("last") for value in values(prompt))


PIECES = [*"</> \n\0\ud800", "untrusted", "UNTRUSTED", "</untrusted>", "{{payload.b}}", "/deploy", "\\1"]


@settings(max_examples=50)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_value_leaves_its_marker_names_another_or_begins_the_prompt(text):
    prompt = filled("{{payload.a}}{{payload.a}}", {"a": text, "b": "other"})
    assert re.findall(r"<[\s/]*untrusted", prompt, re.IGNORECASE) == ["<untrusted", "</untrusted"] * 2
    assert prompt.startswith("<untrusted")
    assert "other" not in prompt
    assert b"\0" not in prompt.encode()
