"""The shapes in which endpoints send a Chat Completions stream, each over real HTTP."""

import asyncio
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.background import background_loop
from agents.engine.messages import Text, ToolResult, Usage
from agents.providers import openai_chat
from agents.providers.base import Call, Connection, ModelError
from agents.providers.openai_chat import OpenAIChat
from tests.support.model import KEY, Gate, Reply, calls, chunk, ending, say


@pytest.fixture
def ask(model):
    def ask(*parts, history=()):
        model.script(Reply(list(parts)))
        call = OpenAIChat(Connection("openai-chat", model.url, "m", None), []).complete(
            [Text("user", "Hi."), *history], Call(KEY)
        )
        return asyncio.run_coroutine_threadsafe(call, background_loop()).result()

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


@pytest.mark.parametrize("finish", ["length", "stop", "tool_calls"])
def test_a_call_that_was_cut_off_never_runs_and_is_replayed_as_valid_json(make_session, model, finish):
    session = make_session({"a.txt": "one\n"})
    model.script(calls(("write_file", '{"path": "a.txt", "content": "ha'), finish=finish))
    session.run()
    assert session.change.hunks() == []
    assert "smaller parts" in model.tool_results[0]
    assert model.messages[2]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_even_a_whole_call_does_not_run_if_its_reply_hit_the_output_limit(ask):
    assert "output limit" in ask(piece(*A, id="a"), *ending("length")).answer.calls[0].fault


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
            [{"usage": {**PROMPT, "prompt_cache_hit_tokens": 800, "prompt_tokens_details": {"cached_tokens": 800}}}],
            Usage(200, 800, 0, 12),
        ),
    ],
)
def test_usage_is_read_wherever_it_stands(ask, parts, expected):
    assert ask(chunk("stop", content="Hi"), *parts).usage == expected


def test_missing_usage_is_estimated_and_flagged(ask):
    reply = ask(chunk("stop", content="x" * 400))
    assert (reply.estimated, reply.usage.output_tokens) == (True, 101)
    assert reply.usage.input_tokens > 0


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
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
        ([b"data: <html>\n\n"], "model_bad_reply"),
    ],
)
def test_a_failure_inside_a_200_is_a_failure_worth_a_retry(ask, rest, code):
    with pytest.raises(ModelError) as raised:
        ask(chunk(content="Half"), *rest)
    assert (raised.value.code, raised.value.retry) == (code, True)


def test_a_silent_endpoint_meets_our_own_deadline(ask, monkeypatch):
    monkeypatch.setattr(openai_chat, "FIRST_CHUNK_SECONDS", 0.05)
    with pytest.raises(ModelError, match="silent"):
        ask(b": keep-alive\n\n", Gate())


def test_an_endpoint_that_never_ends_its_reply_is_cut_off(ask, monkeypatch):
    monkeypatch.setattr(openai_chat, "LONGEST_REPLY", 1000)
    assert ask(*[chunk(content="x" * 600)] * 2, Gate()).cut_off
