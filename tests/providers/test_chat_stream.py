"""The shapes in which endpoints send a Chat Completions stream, each over real HTTP."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.engine.messages import Text, ToolResult, Usage
from agents.providers.base import ModelError
from tests.providers.talking import READ, Talk
from tests.support.model import Reply, chunk, ending, say


@pytest.fixture
def ask(model):
    def ask(*parts, history=()):
        return Talk(model, history=[Text("user", "Hi."), *history]).ask(Reply(list(parts)))

    return ask


def piece(name=None, arguments=None, **fields):
    function = {key: value for key, value in (("name", name), ("arguments", arguments)) if value is not None}
    return chunk(tool_calls=[{**fields, "function": function}])


A, B = ("one", '{"a": 1}'), ("two", '{"b": 2}')


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        pytest.param([piece(*A, id="a"), piece(*B, id="b")], [A, B], id="no index"),
        pytest.param([piece(*A, id="a", index=0), piece(*B, id="b", index=0)], [A, B], id="index always 0"),
        pytest.param([piece(*A, id="", index=0), piece(*B, id="", index=1)], [A, B], id="empty ids"),
        pytest.param([piece(*A), piece(*B)], [A, B], id="neither id nor index"),
        pytest.param([piece(*A, id="x", index=0), piece(*B, id="x", index=1)], [A, B], id="one id twice"),
        pytest.param([piece("one", '{"a"', id="a", index=0), piece("", ": 1}", id="", index=0)], [A], id="blank"),
        pytest.param([piece("one", '{"a"', id="a", index=0), piece("one", ": 1}", id="a", index=0)], [A], id="again"),
        pytest.param(
            [
                *(piece("one", '{"a"', id="a", index=0), piece("two", '{"b"', id="b", index=1)),
                *(piece(None, ": 1}", index=0), piece(None, ": 2}", index=1)),
            ],
            [A, B],
            id="interleaved",
        ),
        pytest.param([piece("one", {"a": 1}, id="a")], [A], id="arguments as an object"),
        pytest.param([piece("one", "", id="a"), piece("two", id="b")], [("one", "{}"), ("two", "{}")], id="none"),
    ],
)
def test_tool_calls_are_put_together(ask, parts, expected):
    found = ask(*parts, *ending("stop")).answer.calls
    assert [(call.name, call.arguments, call.fault) for call in found] == [(*each, "") for each in expected]
    assert len({call.id for call in found} - {""}) == len(expected)


def test_a_stream_shaped_as_llama_cpp_sends_it(ask):
    arguments = '{"path": "calc.py", "old_text": "a - b", "new_text": "a + b"}'
    usage = {"completion_tokens": 53, "prompt_tokens": 366, "prompt_tokens_details": {"cached_tokens": 365}}
    reply = ask(
        chunk(role="assistant", content=None),
        piece("edit_file", arguments[0], index=0, id="aFJu", type="function"),
        *(piece(None, char, index=0) for char in arguments[1:]),
        *ending("tool_calls", usage),
    )
    assert [(call.id, call.arguments) for call in reply.answer.calls] == [("aFJu", arguments)]
    assert reply.usage == Usage(1, 365, 0, 53)


def test_an_id_from_an_earlier_turn_is_replaced(ask):
    first = ask(piece(*A, id="read:0"), *ending("tool_calls")).answer
    second = ask(piece(*A, id="read:0"), *ending("tool_calls"), history=[first, ToolResult("read:0", "", True)]).answer
    assert first.calls[0].id == "read:0" != second.calls[0].id


def test_chunks_without_choices_or_delta_are_passed_over(ask):
    odd = [{"choices": []}, {"choices": None}, {}, {"choices": [{"delta": None}]}, b": keep-alive\n\n"]
    assert ask(*odd, chunk(content="Hi"), chunk("stop"), *odd).answer.text == "Hi"


PROMPT = {"prompt_tokens": 1000, "completion_tokens": 12}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([{"choices": [{"usage": PROMPT}]}], Usage(1000, 0, 0, 12)),
        ([{"usage": {**PROMPT, "completion_tokens": n}} for n in (5, 9, 12)], Usage(1000, 0, 0, 12)),
        ([{"usage": {**PROMPT, "total_tokens": 1050}}], Usage(1000, 0, 0, 50)),
        ([{"usage": {**PROMPT, "prompt_cache_hit_tokens": 800}}], Usage(200, 800, 0, 12)),
        ([{"usage": {**PROMPT, "cached_tokens": 800}}], Usage(200, 800, 0, 12)),
        (
            [{"usage": {**PROMPT, "cache_read_input_tokens": 800, "cache_creation_input_tokens": 150}}],
            Usage(50, 800, 150, 12),
        ),
        (
            [{"usage": {**PROMPT, "prompt_cache_hit_tokens": 800, "prompt_tokens_details": {"cached_tokens": 800}}}],
            Usage(200, 800, 0, 12),
        ),
    ],
)
def test_usage_is_read_wherever_it_stands(ask, parts, expected):
    assert ask(chunk("stop", content="Hi"), *parts).usage == expected


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.integers(1, 9), st.sampled_from(["\n", "\r\n"])
)
def test_text_survives_any_cutting_of_the_bytes(ask, text, size, newline):
    text += "\u2028\x85中"
    data = f"data: {json.dumps(chunk('stop', content=text), ensure_ascii=False)}{newline * 2}".encode()
    assert ask(*(data[start : start + size] for start in range(0, len(data), size))).answer.text == text


def test_an_emoji_split_between_chunks_is_joined_and_a_lone_half_replaced(ask):
    pieces = [chunk(content=text) for text in ("\ud83d", "\ude00 ", "\ud83d")]
    answer = ask(*pieces, piece("one", '{"a": "\\ud83d"}', id="a"), *ending("stop")).answer
    assert (answer.text, answer.calls[0].arguments) == ("😀 \ufffd", '{"a": "\ufffd"}')


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize("thought", ["Hmm.", ""])
def test_reasoning_and_signatures_go_back_as_they_came(ask, model, field, thought):
    signature = {"google": {"thought_signature": "abc"}}
    answer = ask(chunk(**{field: thought}), piece(*A, id="a", extra_content=signature), *ending("tool_calls")).answer
    ask(*say("Hi").parts, history=[answer, ToolResult("a", "", True)])
    assert model.messages[1][field] == thought
    assert model.messages[1]["tool_calls"][0]["extra_content"] == signature


@pytest.mark.parametrize(
    ("rest", "code"),
    [
        ([], "model_cut_off"),
        ([b"data: [DONE]\n\n"], "model_cut_off"),
        ([{"error": {"type": "overloaded_error", "message": "Busy."}}], "model_unavailable"),
        ([{"error": {"code": 429, "message": "Slow down."}}], "model_rate_limited"),
        ([{"choices": [{"error": {"code": 502}, "finish_reason": "error"}]}], "model_unavailable"),
        ([chunk("insufficient_system_resource")], "model_cut_off"),
        ([b"data: <html>\n\n"], "model_bad_reply"),
    ],
)
def test_a_failure_inside_a_200_is_a_failure_worth_a_retry(ask, rest, code):
    with pytest.raises(ModelError) as raised:
        ask(chunk(content="Half"), *rest)
    assert (raised.value.code, raised.value.retry) == (code, True)


@pytest.mark.parametrize(
    "parts",
    [
        [chunk(reasoning="I see.")],
        [chunk(reasoning_content="I ", reasoning="I "), chunk(reasoning_content="see.", reasoning="see.")],
        [chunk(reasoning_content="", reasoning="I see.")],
        [chunk(reasoning="I see.", reasoning_details=[{"type": "reasoning.text", "text": "I see."}])],
        [chunk(reasoning_details=[{"type": "reasoning.summary", "summary": "I see."}])],
        [chunk(content=[{"type": "thinking", "thinking": [{"type": "text", "text": "I see."}]}])],
        [chunk(content="<thought>I see.</thought>")],
    ],
)
def test_a_thought_is_read_once_under_any_name(model, parts):
    talk = Talk(model)
    answer = talk.ask(Reply([*parts, *say("Hi").parts])).answer
    assert (answer.reasoning, answer.text) == (talk.shown("reasoning"), talk.shown("text")) == ("I see.", "Hi")


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_reasoning_in_tags_is_shown_apart_and_sent_back_in_place(model, size):
    text, talk = "\n<think>Is a <b </ c?</think>\n\nUse <think> tags.", Talk(model)
    answer = talk.ask(say(*(text[start : start + size] for start in range(0, len(text), size)))).answer
    assert (answer.reasoning, answer.text, talk.shown("text")) == ("Is a <b </ c?", *["Use <think> tags."] * 2)
    talk.ask()
    assert model.messages[1]["content"] == text


@pytest.mark.parametrize("text", ["<thi", "<thing>", "  ", "A <think>b</think>"])
def test_text_that_only_looks_like_reasoning_stays_text(ask, text):
    answer = ask(*say(*text).parts).answer
    assert (answer.text, answer.reasoning) == (text, "")


@pytest.mark.parametrize(("field", "key"), [("reasoning_details", "text"), ("thinking_blocks", "thinking")])
@pytest.mark.parametrize("with_signature", ["", "I see."])
def test_a_gateways_signed_blocks_are_joined_and_sent_back(model, field, key, with_signature):
    pieces = [{key: "I ", "signature": ""}, {key: "see."}, {key: with_signature, "signature": "s"}, {key: "More."}]
    sealed, talk = {"type": "encrypted", "data": "xyz"}, Talk(model)
    parts = [chunk(**{field: [each]}) for each in (*({"type": "t", "index": 0, **piece} for piece in pieces), sealed)]
    talk.ask(Reply([*parts, *READ.parts]))
    talk.ask()
    kept = {"type": "t", "index": 0} if field == "reasoning_details" else {"type": "t"}
    assert model.messages[1][field] == [{**kept, key: "I see.", "signature": "s"}, {**kept, key: "More."}, sealed]
