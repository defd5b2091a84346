"""Tool calls that a model writes as text."""

import json

import pytest

from tests.providers.talking import Talk, every_api
from tests.support.model import say

BLOCK = "<function=read>\n<parameter=path>\n12\n</parameter>\n<parameter=lines>\n12\n</parameter>\n</function>"
BARE = json.dumps({"name": "read", "arguments": {"path": "12", "lines": 12}})
READABLE = [f"I will read it.\n{BLOCK}\n</tool_call>", BARE, f"Use `read`.\n<tool_call>\n{BARE}\n</tool_call>"]
UNREADABLE = [
    BLOCK[:40],
    f"<tool_call>{BARE[:-3]}",
    "<tool_call>read<arg_key>path</arg_key>",
    '<invoke name="read">',
    "<|tool_call_begin|>functions.read:0",
]
INNOCENT = [
    f"Like this:\n```xml\n{BLOCK}\n```",
    f"```json\n{BARE}\n```",
    f"~~~\n<tool_call>{BARE}</tool_call>",
    "It prints `<function=read>` first.",
    f"The file says:\n> <tool_call>{BARE}</tool_call>",
    BLOCK.replace("read", "launch"),
    '{"name": "read", "version": "1.0"}',
]


@pytest.mark.parametrize("text", READABLE + UNREADABLE)
def test_a_call_in_the_text_is_noticed_and_does_not_run(model, text):
    reply = Talk(model).ask(say(text))
    assert (reply.leaked, reply.is_final, reply.answer.calls) == (True, False, ())


@every_api
@pytest.mark.parametrize("text", READABLE)
def test_it_becomes_a_real_call_if_the_admin_opted_in(model, api, text):
    talk = Talk(model, api, parse_text_calls=True)
    answer = talk.ask(say(text)).answer
    assert [(call.name, json.loads(call.arguments)) for call in answer.calls] == [("read", {"path": "12", "lines": 12})]
    assert "<" not in answer.text
    assert talk.ask().is_final


@pytest.mark.parametrize("text", UNREADABLE)
def test_a_part_of_a_call_never_runs(model, text):
    reply = Talk(model, parse_text_calls=True).ask(say(f"{BLOCK}\n{text}"))
    assert (reply.leaked, reply.answer.calls) == (True, ())


@pytest.mark.parametrize("text", INNOCENT)
def test_a_call_that_is_only_quoted_is_an_ordinary_answer(model, text):
    reply = Talk(model, parse_text_calls=True).ask(say(text))
    assert (reply.is_final, reply.answer.text) == (True, text)


def test_a_fence_inside_an_argument_is_part_of_it(model):
    text = BLOCK.replace("\n12\n", "\n```\nx\n```\n", 1)
    (call,) = Talk(model, parse_text_calls=True).ask(say(text)).answer.calls
    assert json.loads(call.arguments)["path"] == "```\nx\n```"
