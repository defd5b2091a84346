"""Any history must be accepted by any endpoint, and reasoning goes back only to whoever can read it."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.engine.compaction import Cut
from agents.engine.messages import Answer, Text, ToolCall, ToolResult
from agents.providers.base import ToolSpec
from agents.providers.presets import ANTHROPIC, CHAT, RESPONSES
from tests.providers.talking import APIS, READ, TOOLS, Talk, every_api
from tests.support.model import Reply, call, calls, chunk, ending, error, say

START = [Text("system", "It is Monday."), Text("user", "Hi.")]


def having_thought(model, api, name="scripted"):
    talk = Talk(model, api, name, history=START)
    talk.ask(calls(("read", '{"path":"é", "old": 1.50,  "z": {"b": 1, "a": 2}}'), text="So.").after_thinking("First"))
    talk.ask(say("Read it.").after_thinking("Second"))
    talk.ask(READ.after_thinking("Third"))
    return talk


def thoughts_sent(model):
    return re.findall("First|Second|Third|Fourth", model.bodies[-1].decode())


@every_api
def test_reasoning_goes_back_to_its_model_in_every_later_request(model, api):
    having_thought(model, api).ask()
    assert thoughts_sent(model) == ["First", "Second", "Third"]


@every_api
@pytest.mark.parametrize("other", APIS)
def test_another_model_takes_over_without_the_reasoning_and_the_first_gets_it_again(model, api, other):
    guest = Talk(model, other, "guest", history=having_thought(model, api).history)
    guest.ask(READ.after_thinking("Fourth"))
    assert thoughts_sent(model) == []
    assert model.bodies[-1].count(b"Result of read.") == 2
    Talk(model, api, history=guest.history).ask()
    assert thoughts_sent(model) == ["First", "Second", "Third"]


@every_api
def test_a_reloaded_session_sends_the_same_bytes_with_the_models_own_arguments(model, api):
    talk = having_thought(model, api)
    again = Talk(model, api, history=talk.history)
    talk.ask()
    again.ask()
    assert model.bodies[-1] == model.bodies[-2]
    own = json.dumps(talk.history[2].calls[0].arguments)
    assert ('"old":1.5,"z":{"b":1,"a":2}' if api == ANTHROPIC else own) in model.bodies[-1].decode()
    assert "1.50,  " in own


@every_api
def test_no_reasoning_is_replayed_across_a_compaction(model, api):
    history = having_thought(model, api).history
    talk = Talk(model, api, history=[START[0], Text("user", "A recap."), *Cut(4).kept(history)])
    talk.ask(READ.after_thinking("Fourth"))
    talk.ask()
    assert thoughts_sent(model) == ["Fourth"]


@pytest.mark.parametrize(("api", "name"), [(ANTHROPIC, "scripted"), (CHAT, "anthropic/claude-opus-5-5")])
@pytest.mark.parametrize(("change", "still_bound"), [("system", []), ("tools", []), ("result", ["First"])])
def test_claudes_thinking_is_left_out_once_anything_before_it_has_changed(model, api, name, change, still_bound):
    history = having_thought(model, api, name).history
    if place := {"system": slice(0, 1), "result": slice(3, 4)}.get(change):
        history[place] = [replace(history[place][0], text="Changed.")]
    talk = Talk(model, api, name, history=history, tools=TOOLS[:1] if change == "tools" else TOOLS)
    talk.ask(READ.after_thinking("Fourth"))
    talk.ask()
    assert thoughts_sent(model) == [*still_bound, "Fourth"]


def test_empty_and_redacted_thinking_goes_back_in_its_place(model):
    redacted, talk = {"type": "redacted_thinking", "data": "xyz"}, Talk(model, ANTHROPIC)
    started = {"type": "content_block_start", "index": 9, "content_block": redacted}
    talk.ask(Reply([started, chunk(content="So."), chunk(reasoning_content=""), chunk(content=" "), *READ.parts]))
    talk.ask()
    blocks = model.messages[1]["content"]
    assert [block["type"] for block in blocks] == ["redacted_thinking", "text", "thinking", "tool_use"]
    assert blocks[0] == redacted


def test_a_responses_message_keeps_its_phase_and_reasoning_that_is_only_an_id_stays_out(model):
    talk = Talk(model, RESPONSES)
    message = {"type": "message", "id": "msg_after_1", "role": "assistant", "phase": "final_answer"}
    message["content"] = [{"type": "output_text", "text": "Hi"}]
    output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": None}, message]
    assert talk.ask(Reply([{"type": "response.completed", "response": {"output": output}}])).answer.text == "Hi"
    talk.ask()
    assert talk.sent["store"] is False
    assert talk.sent["input"][1] == {key: value for key, value in message.items() if key != "id"}


@every_api
@pytest.mark.parametrize("finish", ["stop", "length"])
def test_a_reply_of_reasoning_alone_does_not_spoil_later_requests(model, api, finish):
    talk = Talk(model, api)
    assert not talk.ask(Reply(ending(finish)).after_thinking("Hmm.")).is_final
    assert talk.ask().is_final


@pytest.mark.parametrize(
    ("api", "refusal"),
    [
        (RESPONSES, "The encrypted content for item rs_1 could not be verified."),
        (ANTHROPIC, "messages.1.content.0: Invalid `signature` in `thinking` block"),
    ],
)
def test_reasoning_that_the_endpoint_cannot_verify_is_dropped_once(model, api, refusal):
    talk = having_thought(model, api)
    assert [talk.fail(error(400, refusal)).retry for _ in range(2)] == [True, False]
    talk.ask(READ.after_thinking("Fourth"))
    talk.ask()
    assert thoughts_sent(model) == ["Fourth"]


def test_cache_markers_move_with_the_conversation(model):
    talk = having_thought(model, ANTHROPIC)
    talk.ask()
    assert "cache_control" in talk.sent["system"][0]
    assert [place for place, each in enumerate(model.messages) if "cache_control" in each["content"][-1]] == [4, 6]
    having_thought(model, CHAT, "claude-sonnet-5").ask()
    assert [place for place, each in enumerate(model.messages) if "cache_control" in str(each)] == [0, 5, 7]
    for unmarked in (Talk(model, CHAT), Talk(model, ANTHROPIC, tools=[]), Talk(model, ANTHROPIC, cache_markers=False)):
        unmarked.ask()
        assert b"cache_control" not in model.bodies[-1]


def test_a_conversation_keeps_one_cache_key_of_its_own(model):
    talk = Talk(model, preset="openai")
    talk.ask(READ)
    talk.ask(READ)
    Talk(model, preset="openai", history=talk.history).ask()
    Talk(model, preset="openai", history=START).ask()
    first, *later, other = (request["prompt_cache_key"] for request in model.requests)
    assert later == [first, first] != [other, other]


@every_api
def test_a_tool_with_an_awkward_name_is_offered_under_a_plain_one(model, api):
    names = ["repo.read", "repo/read", "x" * 70, "x" * 71]
    talk = Talk(model, api, tools=[ToolSpec(name, "A tool.", {"type": "object"}) for name in names])
    reply = talk.ask(lambda sent: calls(*((each.get("function", each)["name"], {}) for each in sent["tools"])))
    assert [each.name for each in reply.answer.calls] == names
    talk.ask(call("no such.tool"))
    assert talk.ask().is_final


@every_api
def test_open_calls_get_a_result_and_stray_results_are_dropped(model, api):
    answer = Answer("", tuple(ToolCall(id, "read", "{}") for id in "abc"))
    stray, steer, result = ToolResult("z", "Stray", True), Text("user", "Steer"), ToolResult("a", "Real", True)
    Talk(model, api, history=[*START, stray, answer, steer, result]).ask()
    found = re.findall("Stray|Steer|Real|Interrupted", model.bodies[-1].decode())
    assert found == ["Real", "Interrupted", "Interrupted", "Steer"]


ids = st.sampled_from(["a", "read:0", "functions.read:0", "x" * 90, "abcdefghi", "中"])
texts = st.sampled_from(["", " \n", "Words."])
messages = st.one_of(
    st.builds(Text, st.just("user"), texts),
    st.builds(ToolResult, ids, texts, st.booleans()),
    st.builds(Answer, texts, st.lists(st.builds(ToolCall, ids, ids, st.just("{}")), max_size=3).map(tuple)),
)


@every_api
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(messages, max_size=8), st.booleans())
def test_any_history_is_accepted_and_gives_the_same_bytes_whether_it_grew_or_was_loaded(model, api, said, system):
    history = [*START[:system], *said]
    grown, loaded = Talk(model, api, history=history), Talk(model, api, history=history)
    for length in range(len(history)):
        grown.provider.size(history[:length])
    assert grown.ask().is_final
    assert loaded.ask().is_final
    assert model.bodies[-1] == model.bodies[-2]
