"""The connection test: what it sends, what it says, and what it is billed."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.db import connection

from agents.background import background_loop
from agents.billing.models import ModelCall
from agents.endpoints import probing
from agents.routing import health
from tenants.scoping import tenant_scope
from tests.support.model import KEY, Gate, Reply, call, calls, chunk, ending, error, say

WRONG = "a-wrong-key-nobody-knows"


def steps(result):
    return [(each["step"], each["status"]) for each in result["findings"]]


def test_a_tool_is_called_and_its_result_sent_back_and_nothing_is_saved(owner, able, try_out):
    result = try_out()
    assert (result["ok"], result["code"]) == (True, "ok")
    assert steps(result) == [(step, "passed") for step in ("connection", "tool_call", "tool_result", "usage")]
    *_, answer, tool_result = able.messages
    assert answer["tool_calls"][0]["id"] == tool_result["tool_call_id"]
    assert owner.list("/api/models") == []
    assert [each["detail"]["saved"] for each in owner.audit(type="model:test")] == [False]


@pytest.mark.parametrize("api", ["openai-responses", "anthropic"])
def test_the_other_apis_pass_it_too(model, try_out, api):
    model.script(call("ping"), say(probing.WORD))
    assert try_out(api=api)["code"] == "ok"
    assert [probing.WORD in json.dumps(request) for request in model.requests] == [False, True]


UNCOUNTED = Reply([*call("ping").parts[:1], chunk("tool_calls")])
LEAK = '<tool_call>\n{"name": "ping", "arguments": {"service": "kitchen"}}\n</tool_call>'
REPLIES = [
    ([say("Pong.")], False, "no_tool_call", "--jinja"),
    ([say(LEAK)], False, "tool_call_leaked", "as text"),
    ([calls(("ping", '{"service": "kit'))], False, "bad_tool_call", "JSON"),
    ([Reply([chunk(content="Hm"), *ending("length")])], False, "test_cut_off", "longer replies"),
    ([call("ping"), error(400, "reasoning_content is missing")], False, "tool_result_refused", "reasoning_content"),
    ([call("ping"), error(503)], False, "model_unavailable", "503"),
    ([call("ping"), say("No idea.")], True, "tool_result_ignored", "chat template"),
    ([UNCOUNTED], True, "no_usage", "estimate"),
    ([error(429, code="insufficient_quota")], False, "model_billing", "Top it up"),
    ([error(404, "The model `m` does not exist.")], False, "model_unknown", "which has scripted"),
    ([error(400, "Invalid model name passed in.")], False, "model_unknown", "no model named m"),
    ([error(400, "This model has no tools.")], False, "model_refused", "has no tools"),
    ([Reply([b"<html>"], headers={"Content-Type": "text/html"})], False, "model_bad_reply", "base URL"),
    ([error(307, headers={"Location": "/v1/chat/completions"})], False, "model_not_found", "307"),
]


def test_each_wrong_reply_is_named_with_what_to_do(able, try_out):
    for replies, ok, code, words in REPLIES:
        able.script(*replies)
        result = try_out()
        assert (result["ok"], result["code"], words in result["detail"]) == (ok, code, True), result


def test_each_wrong_setting_is_named_with_what_to_do(owner, able, try_out, dead_url):
    for fields, code, words in [
        ({"base_url": f"{able.url}/chat/completions/"}, "ok", "works"),
        ({"base_url": able.url.removesuffix("/v1")}, "model_url_incomplete", f"Change it to {able.url}"),
        ({"base_url": f"{able.url}/extra"}, "model_not_found", "base URL"),
        ({"base_url": dead_url}, "model_unreachable", "server is running"),
        ({"base_url": "http://nowhere.invalid/v1"}, "unknown_host", "nowhere.invalid was not found"),
        ({"api_key": WRONG}, "model_auth_failed", "Check the key"),
        ({"api_key": ""}, "model_key_missing", "wants an API key"),
    ]:
        result = try_out(**fields)
        assert (result["code"], words in result["detail"]) == (code, True), result
        assert WRONG not in json.dumps(result)  # which the endpoint quotes back
    assert WRONG not in json.dumps(owner.audit())


def test_a_listed_model_that_is_not_found_points_to_the_api_or_the_account(able, try_out):
    able.script(error(404, "The API deployment for this resource does not exist."), error(404, "Not Found"))
    assert "enabled or deployed" in try_out(model="scripted")["detail"]
    assert try_out(model="scripted")["code"] == "model_wrong_api"


def test_a_silent_model_is_hung_up_on(able, try_out, monkeypatch):
    try_out()  # so that nothing is left to load
    monkeypatch.setattr(probing, "CALL_SECONDS", 0.5)
    able.script(say("Late.").held_by(gate := Gate()))
    assert try_out()["code"] == "model_timeout"
    assert gate.hung_up.wait(30)


def test_every_key_is_tried_and_a_bad_one_is_named_by_its_place(able, try_out):
    result = try_out(api_key=WRONG, api_keys=[KEY])
    keys = [(each["key"], each["code"]) for each in result["findings"] if each["step"] == "key"]
    assert keys == [(1, "model_auth_failed"), (2, "key_accepted")]
    assert (result["ok"], result["detail"][:6]) == (False, "Key 1:")
    assert ("tool_result", "passed") in steps(result)


def test_an_embeddings_model_is_asked_for_vectors(model, try_out):
    result = try_out(api="openai-embeddings")
    assert steps(result) == [("connection", "passed"), ("embedding", "passed"), ("usage", "passed")]
    assert f" {len(model.vector_of('a'))} numbers" in result["findings"][1]["detail"]
    assert (len(model.embedded), model.bodies) == (1, [])


def test_its_calls_are_on_the_bill_and_the_record(owner, able):
    id = owner.add_model(able, api_keys=[WRONG], prices={"input": "1", "output": "10"})
    owner.post(f"/api/models/{id}/test")
    with tenant_scope(owner.tenant_id):
        rows = ModelCall.objects.values_list("endpoint_id", "member_id", "purpose", "outcome", "input_tokens")
        expected = [(id, owner.id, "test", *rest) for rest in [("answered", 100)] * 2 + [("failed", 0)]]
        assert sorted(rows) == expected
    [row] = owner.list("/api/usage", group_by="model")
    assert Decimal(str(row["cost"])) == Decimal("0.0004")
    assert [len(owner.audit(type=f"model:{type}")) for type in ("call", "fail")] == [2, 1]


def test_a_call_is_on_the_bill_and_the_record_before_it_is_sent(owner, able, try_out):
    able.script(call("ping").held_by(gate := Gate()))
    with ThreadPoolExecutor() as pool, tenant_scope(owner.tenant_id):
        result = pool.submit(try_out)
        gate.wait_until_reached()
        meanwhile = list(ModelCall.objects.values_list("outcome", "estimated")), len(owner.audit(type="model:request"))
        gate.open()
        assert (result.result()["ok"], meanwhile) == (True, ([("aborted", True)], 1))  # were the server to die now
        assert list(ModelCall.objects.values_list("outcome", "estimated")) == [("answered", False)] * 2


@pytest.mark.parametrize("route", ["test", "available"])
def test_no_database_connection_is_held_while_the_endpoint_is_asked(owner, able, draft, monkeypatch, route):
    held, usual = [], asyncio.run_coroutine_threadsafe

    def watched(coroutine, loop):
        if loop is background_loop():
            held.append(connection.connection is not None)
        return usual(coroutine, loop)

    monkeypatch.setattr(asyncio, "run_coroutine_threadsafe", watched)
    owner.post(f"/api/model-setup/{route}", draft)
    assert set(held) == {False}


@pytest.mark.parametrize("action", ["save", "delete", "pass"])
def test_a_resting_model_wakes(owner, able, action):
    path = f"/api/models/{(id := owner.add_model(able))}"
    with tenant_scope(owner.tenant_id):
        health.rest(id, "model_auth_failed", 300)
        able.script(error(500))
        assert not owner.post(f"{path}/test")["ok"]
        assert owner.post(f"{path}/test", {"model": "another"})["ok"]  # which says nothing of the saved one
        assert (len(health.rests()), owner.get(f"{path}/health")["calls"]) == (1, 1)
        owner.request(
            *{"save": ("PATCH", path, {}), "delete": ("DELETE", path), "pass": ("POST", f"{path}/test")}[action]
        )
        assert not health.rests()
