"""What every API's reply comes to, however it ends."""

import itertools
import time

import pytest

from agents.engine.messages import Usage
from agents.providers import streamed
from agents.providers.presets import ANTHROPIC, CHAT, RESPONSES
from tests.providers.talking import READ, Talk, every_api
from tests.support.model import Gate, Reply, calls, chunk, ending, error, say, whole

DETAILS = {"cached_tokens": 800, "cache_write_tokens": 150}
CACHED = {"prompt_tokens": 1000, "completion_tokens": 12, "prompt_tokens_details": DETAILS}


@every_api
def test_reasoning_text_and_parallel_calls_arrive(model, api):
    talk, wanted = Talk(model, api), [("read", '{"path": "a"}'), ("write", "")]
    reply = talk.ask(calls(*wanted, text="Both.").after_thinking("Let me ", "see."))
    assert talk.deltas == [("reasoning", "Let me "), ("reasoning", "see."), ("text", "Both.")]
    assert (reply.answer.reasoning, reply.answer.text) == ("Let me see.", "Both.")
    assert [(c.name, c.arguments, c.fault) for c in reply.answer.calls] == [(*wanted[0], ""), ("write", "{}", "")]


@every_api
def test_the_four_token_counts_are_kept_apart(model, api):
    reply = Talk(model, api).ask(say("Hi", usage=CACHED))
    assert (reply.usage, reply.estimated) == (Usage(50, 800, 150, 12), False)


@every_api
def test_missing_usage_is_estimated_and_flagged(model, api):
    reply = Talk(model, api).ask(say("x" * 400, usage={}))
    assert (reply.estimated, reply.usage.output_tokens) == (True, 101)
    assert reply.usage.input_tokens > 50


@every_api
def test_calls_decide_whether_the_work_goes_on_and_not_the_finish_reason(model, api):
    assert not Talk(model, api).ask(calls(("read", {}), text="Done.", finish="stop")).is_final
    assert Talk(model, api).ask(calls(text="Done.", finish="tool_calls")).is_final
    assert not Talk(model, api).ask(calls(finish="tool_calls")).is_final


@every_api
@pytest.mark.parametrize("finish", ["length", "stop", "tool_calls"])
@pytest.mark.parametrize("arguments", ['{"path": "ha', '{"path: "a"}', "[1]"])
def test_a_broken_call_is_marked_and_replayed_as_valid_json(model, api, finish, arguments):
    talk = Talk(model, api)
    (call,) = talk.ask(calls(("write", arguments), finish=finish).after_thinking("Hmm.")).answer.calls
    assert ("smaller parts" in call.fault, call.arguments) == (True, "{}")
    assert talk.ask().is_final


@every_api
def test_even_a_whole_call_does_not_run_if_its_reply_hit_the_output_limit(model, api):
    reply = Talk(model, api).ask(calls(("read", {}), finish="length"))
    assert reply.cut_off
    assert "output limit" in reply.answer.calls[0].fault


@every_api
@pytest.mark.parametrize(
    ("rest", "code", "retry"),
    [
        ([], "model_cut_off", True),
        ([{"error": {"type": "overloaded_error", "message": "Overloaded"}}], "model_unavailable", True),
        ([{"error": {"type": "rate_limit_error"}}], "model_rate_limited", True),
        ([{"error": {"code": "insufficient_quota"}}], "model_billing", False),
        ([b"data: [1]\n\n"], "model_bad_reply", True),
        ([chunk("content_filter")], "model_filtered", False),
    ],
)
def test_half_an_answer_is_a_failure_that_has_been_counted(model, api, rest, code, retry):
    talk = Talk(model, api)
    failure = talk.fail(Reply([{"usage": CACHED}, chunk(content="x" * 400), *rest]))
    assert (failure.code, failure.retry, failure.billed) == (code, retry, True)
    assert talk.call.output_tokens == 100
    assert api == RESPONSES or talk.call.reported.asked == 1000


@pytest.mark.parametrize(
    ("event", "code"),
    [
        ({"type": "error", "code": "rate_limit_exceeded", "message": "Slow."}, "model_rate_limited"),
        ({"type": "response.failed", "response": {"error": {"code": "context_length_exceeded"}}}, "context_overflow"),
        ({"type": "response.failed", "response": {}}, "model_unavailable"),
    ],
)
def test_a_response_that_fails_is_sorted_by_its_code(model, event, code):
    assert Talk(model, RESPONSES).fail(Reply([event])).code == code


@every_api
def test_an_answer_that_is_no_stream_names_its_cause(model, api):
    assert Talk(model, api).fail(whole({"error": {"code": "1113"}})).code == "model_billing"
    assert "text/html" in Talk(model, api).fail(Reply([b"<html>"], headers={"Content-Type": "text/html"})).detail
    assert Talk(model, api).fail(error(200, "Busy.", code=503)).code == "model_unavailable"


@pytest.mark.parametrize("deadline", ["FIRST_CHUNK_SECONDS", "NEXT_CHUNK_SECONDS"])
@pytest.mark.parametrize("filler", [b": keep-alive\n\n", {"choices": []}])
def test_endless_keep_alives_meet_our_own_deadline(model, monkeypatch, deadline, filler):
    def drip():
        yield from [chunk(content="Hi")] * (deadline == "NEXT_CHUNK_SECONDS")
        for _ in itertools.count():
            time.sleep(0.002)
            yield filler

    monkeypatch.setattr(streamed, deadline, 0.05)
    assert Talk(model).fail(Reply(drip())).code == "model_timeout"


@every_api
def test_an_endpoint_that_ignores_the_cap_is_hung_up_on(model, api):
    gate, talk = Gate(), Talk(model, api)
    reply = talk.ask(say(*["word"] * 60).held_by(gate, after=21), most_output=20)
    assert (reply.cut_off, reply.estimated, reply.answer.text) == (True, True, "word" * 21)
    assert gate.hung_up.wait(10)
    assert talk.ask().is_final


def test_an_endpoint_that_never_ends_its_reply_is_cut_off(model, monkeypatch):
    monkeypatch.setattr(streamed, "LONGEST_REPLY", 1000)
    assert Talk(model).ask(Reply([*[chunk(content="x" * 600)] * 2, Gate()])).cut_off


@pytest.mark.parametrize("api", [CHAT, ANTHROPIC])
def test_an_overflow_may_come_as_the_finish_reason(model, api):
    assert Talk(model, api).fail(Reply(ending("model_context_window_exceeded"))).code == "context_overflow"


def test_a_response_as_llama_cpp_sends_it_is_cut_off_though_it_says_completed(model):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "content": [{"text": "Hm"}], "encrypted_content": ""}
    call = {"type": "function_call", "status": "completed", "arguments": "{}", "call_id": "fc_1", "name": "read"}
    response = {"status": "completed", "output": [thought, call], "usage": {"input_tokens": 9, "output_tokens": 80}}
    sent = Reply([{"type": "response.completed", "response": response}])
    cut, ended = (Talk(model, RESPONSES).ask(sent, most_output=most) for most in (80, 81))
    assert (cut.cut_off, ended.cut_off, ended.answer.reasoning) == (True, False, "Hm")
    assert ended.answer.extra["items"][0] == thought


def test_anthropic_counts_that_come_late_or_as_zeros_are_taken_right(model):
    def usage(first, last):
        start = {"type": "message_start", "message": {"usage": first}}
        end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": last}
        return Talk(model, ANTHROPIC).ask(Reply([start, {"type": "ping"}, end])).usage

    counts = {"input_tokens": 200, "cache_read_input_tokens": 800, "output_tokens": 7}
    zeros = {"input_tokens": 0, "cache_read_input_tokens": None, "output_tokens": 7}
    assert (
        usage(zeros, counts) == usage(counts, zeros) == usage({"input_tokens": 1000}, counts) == Usage(200, 800, 0, 7)
    )


@every_api
def test_the_size_is_that_of_the_request_but_for_its_few_settings(model, api):
    talk = Talk(model, api)
    for _ in range(3):
        size = talk.provider.size(talk.history)
        talk.ask(READ)
        assert 0 < len(model.bodies[-1]) - size < 70
