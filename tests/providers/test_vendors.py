"""Each preset against the rules that its vendor is known to enforce."""

import re

import pytest

from agents.engine.messages import Answer, Text, ToolCall, ToolResult
from agents.providers.presets import ANTHROPIC, CHAT, PRESETS, RESPONSES, quirks_for
from tests.providers.talking import READ, Talk, every_api
from tests.support.model import Reply, chunk, ending, error, say

_TURN = [Answer("", (ToolCall("read:0", "read", "{}"),)), ToolResult("read:0", "Text.", True)]
FOREIGN = [Text("user", "Hi."), *_TURN, *_TURN, Text("user", "Also this.")]


def answers(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def call_ids(request):
    return [call["id"] for answer in answers(request) for call in answer.get("tool_calls", ())]


@pytest.mark.parametrize(("preset", "name"), [("deepseek", "deepseek-flash"), ("kimi", "kimi-k3"), ("", "DeepSeek-V4")])
def test_deepseek_and_kimi_get_reasoning_content_with_every_answer(model, preset, name):
    talk = Talk(model, name=name, preset=preset, history=FOREIGN)
    for reply in (READ.after_thinking("Hmm."), READ.after_thinking(""), say("Done.").after_thinking("So."), None):
        talk.ask(reply)
    assert [each["reasoning_content"] for each in answers(talk.sent)] == [*["(not kept)"] * 2, "Hmm.", "", "So."]
    assert ("content" in answers(talk.sent)[0]) == (preset != "kimi")


def test_gemini_gets_its_signature_in_place_and_a_stand_in_for_other_models_calls(model):
    talk, signed = Talk(model, name="gemini-3.5-flash", preset="gemini", history=FOREIGN), {"thought_signature": "abc"}
    first = {"id": "a", "function": {"name": "read"}, "extra_content": {"google": signed}}
    parts = [
        chunk(content="<thought>Hmm.</thought>"),
        chunk(tool_calls=[first, {"function": {"name": "write"}, "id": "b"}]),
    ]
    talk.ask(Reply([*parts, *ending("stop")]))
    talk.ask()
    sent = [call.get("extra_content", {}).get("google") for each in answers(talk.sent) for call in each["tool_calls"]]
    assert sent == [*[{"thought_signature": "skip_thought_signature_validator"}] * 2, signed, None]
    assert "Hmm." not in str(talk.sent)


def test_call_ids_take_each_vendors_form(model):
    Talk(model, name="moonshotai/Kimi-K2-Instruct", history=FOREIGN).ask()
    assert call_ids(model.requests[-1]) == ["functions.read:0", "functions.read:1"]
    Talk(model, preset="mistral", history=FOREIGN).ask()
    assert [bool(re.fullmatch("[a-zA-Z0-9]{9}", id)) for id in call_ids(model.requests[-1])] == [True, True]
    Talk(model, ANTHROPIC, history=FOREIGN).ask()
    assert len({each["content"][0]["id"] for each in answers(model.requests[-1])}) == 2


def test_an_id_that_two_turns_used_is_sent_as_two(model):
    turn = [Answer("", (ToolCall("call_0", "read", "{}"),)), ToolResult("call_0", "Text.", True)]
    Talk(model, history=[Text("user", "Hi."), *turn, *turn]).ask()
    first, second = call_ids(model.requests[-1])
    assert first == "call_0" != second


def test_mistral_never_gets_a_users_words_straight_after_a_result(model):
    Talk(model, preset="mistral", history=FOREIGN).ask()
    assert [message["role"] for message in model.messages[-3:]] == ["tool", "assistant", "user"]
    assert "stream_options" not in model.requests[-1]


@pytest.mark.parametrize(
    ("preset", "name", "field"),
    [
        ("openai-chat", "gpt-4.1", "max_completion_tokens"),
        ("gateway", "openai/o3", "max_completion_tokens"),
        ("ollama", "gpt-5-distilled", "max_tokens"),
        ("deepseek", "deepseek-flash", "max_tokens"),
        ("openai", "gpt-5.5", "max_output_tokens"),
        ("anthropic", "claude-opus-5-5", "max_tokens"),
    ],
)
def test_the_output_limit_goes_under_the_one_name_that_the_endpoint_reads(model, preset, name, field):
    talk = Talk(model, name=name, preset=preset, history=[Text("system", "Be brief."), Text("user", "Hi.")])
    talk.ask(most_output=500)
    assert {key: value for key, value in talk.sent.items() if key.startswith("max_")} == {field: 500}
    assert b"developer" not in model.bodies[-1]


@pytest.mark.parametrize(
    ("field", "refusal", "quirks"),
    [
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", {}),
        ("max_completion_tokens", "Unknown field max_completion_tokens", {"output_cap_field": "max_completion_tokens"}),
        ("stream_options", "stream_options: Extra inputs are not permitted", {}),
        ("cache_control", "Unknown parameter: 'cache_control'.", {"cache_markers": True}),
        ("reasoning_effort", '"llama3" does not support thinking', {}),
    ],
)
def test_a_field_that_the_endpoint_refuses_is_not_sent_again(model, field, refusal, quirks):
    def rule(request):
        if f"'{field}'" in str(request):
            yield refusal

    talk, options = Talk(model, **quirks), {"most_output": 500, "effort": "high", "rules": [rule]}
    assert talk.fail(**options).retry
    assert talk.ask(**options).is_final
    assert 500 in talk.sent.values()
    assert ("effort_ignored" in talk.call.warnings) == (field == "reasoning_effort")


def test_an_organisation_that_may_not_see_reasoning_still_gets_its_effort(model):
    talk = Talk(model, name="gpt-5.5", preset="openai")
    assert talk.fail(error(400, "Your organization must be verified to generate reasoning summaries.")).retry
    talk.ask(effort="max")
    assert talk.sent["reasoning"] == {"effort": "xhigh"}


def test_llama_cpp_takes_its_effort_the_same_way_on_each_api():
    ladders = [quirks_for("llama-cpp", "", "m", api).efforts for api in (CHAT, RESPONSES, ANTHROPIC)]
    assert [ladder["none"]["chat_template_kwargs"]["enable_thinking"] for ladder in ladders] == [False] * 3


def test_a_refusal_that_teaches_nothing_is_not_retried(model):
    assert not Talk(model).fail(error(400, "Unsupported region."), most_output=500, effort="high").retry


def no_tools_with_reasoning(request):
    if "tools" in request and request.get("reasoning_effort") != "none":
        yield "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions."


@pytest.mark.parametrize("effort", [None, "high"])
@pytest.mark.parametrize(("preset", "name"), [("openai-chat", "gpt-5.6"), ("gateway", "our-best")])
def test_a_gpt_that_takes_no_tools_with_reasoning_has_it_turned_off_and_the_member_is_told(model, preset, name, effort):
    talk, options = Talk(model, name=name, preset=preset), {"effort": effort, "rules": [no_tools_with_reasoning]}
    assert preset == "openai-chat" or talk.fail(**options).retry
    assert talk.ask(**options).is_final
    assert "openai-responses" in talk.call.warnings["reasoning_off"]


SHOWN, OFF = {"type": "adaptive", "display": "summarized"}, {"thinking": {"type": "disabled"}}
GEMINI = {"google": {"thinking_config": {"include_thoughts": True, "thinking_level": "low"}}}


@pytest.mark.parametrize(
    ("preset", "name", "effort", "expected"),
    [
        ("openai", "gpt-5.5", "max", {"reasoning": {"effort": "xhigh", "summary": "auto"}}),
        ("openai", "gpt-4.1", None, {"reasoning": None, "include": None}),
        ("anthropic", "claude-opus-5-5", "none", {"thinking": SHOWN, "output_config": {"effort": "low"}}),
        ("anthropic", "claude-opus-5", "none", OFF),
        ("anthropic", "claude-haiku-4-5", "low", {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
        ("deepseek", "deepseek-flash", "none", {**OFF, "reasoning_effort": None}),
        ("glm", "glm-4.7", "none", {**OFF, "tool_stream": True, "stream_options": None}),
        ("gemini", "gemini-3.5-flash", "none", {"extra_body": GEMINI, "reasoning_effort": None}),
        ("qwen", "qwen-plus", "low", {"enable_thinking": True, "thinking_budget": 2048, "parallel_tool_calls": True}),
        ("openrouter", "openai/gpt-5.5", "high", {"reasoning": {"effort": "high"}}),
    ],
)
def test_effort_is_said_in_each_vendors_words(model, preset, name, effort, expected):
    talk = Talk(model, name=name, preset=preset)
    talk.ask(effort=effort)
    assert {field: talk.sent.get(field) for field in expected} == expected


def test_a_thinking_budget_fits_under_the_output_limit_or_is_given_up(model):
    talk = Talk(model, ANTHROPIC)
    talk.ask(effort="max", most_output=4000)
    assert talk.sent["thinking"]["budget_tokens"] == 3000
    talk.ask(effort="max", most_output=1000)
    assert (talk.sent["thinking"], [*talk.call.warnings]) == ({"type": "disabled"}, ["no_room_to_reason"])


def test_a_thinking_budget_waits_for_the_end_of_a_loop_that_began_without_one(model):
    talk, kinds = Talk(model, ANTHROPIC, history=FOREIGN), []
    for reply in (READ, say("Done."), READ.after_thinking("Hmm."), READ, None):
        talk.ask(reply, effort="low")
        kinds.append((talk.sent["thinking"]["type"], *talk.call.warnings))
    assert kinds == [("disabled", "reasoning_paused")] * 2 + [("enabled",)] * 3


@every_api
def test_extra_fields_are_sent_but_never_replace_the_conversation_or_its_limit(model, api):
    cap = "max_output_tokens" if api == RESPONSES else "max_tokens"
    extra = {"model": "other", "messages": [], "stream": False, cap: 9999, "top_k": 5, "store": None}
    talk = Talk(model, api, extra_body=extra)
    talk.ask(most_output=500) if api == CHAT else talk.fail(most_output=500)
    assert [talk.sent.get(field) for field in ("model", "stream", cap, "top_k")] == ["scripted", True, 500, 5]
    assert "Hi." in str(talk.sent)


@pytest.mark.parametrize(
    "preset", [each for each in PRESETS.values() if each.hosts and each.base_url], ids=lambda p: p.id
)
def test_a_vendors_host_brings_its_quirks_though_no_preset_is_named(preset):
    assert quirks_for("", preset.base_url, "m", preset.api) == quirks_for(preset.id, "", "m")
