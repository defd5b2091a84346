"""Setting up a model, and what happens when its endpoint fails."""

import json
import socket

import pytest

from agents.running import routing
from tests.support.model import Reply, call, chunk, error, say

FILES = {"a.txt": "one\n"}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(routing, "FIRST_WAIT", 0.01)


@pytest.fixture
def dead_url():
    with socket.socket() as held:  # bound but not listening, so it refuses
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def test_saving_calls_nothing_and_the_first_model_is_the_default(owner, model):
    first, second = owner.add_model(model), owner.add_model(model)

    def defaults():
        return [each["id"] for each in owner.list("/api/models") if each["is_default"]]

    assert (model.bodies, defaults()) == ([], [first])
    owner.patch(f"/api/models/{second}", {"is_default": True})
    assert defaults() == [second]
    owner.delete(f"/api/models/{second}")
    assert defaults() == [first]


def test_a_stored_key_is_never_sent_to_a_new_url(owner, model, dead_url):
    path = f"/api/models/{owner.add_model(model)}"
    assert owner.patch(path, {"base_url": dead_url}, expect=400)["code"] == "key_needed"
    assert owner.patch(path, {"name": "Renamed"})["has_key"]
    model.script(call("ping"))
    assert owner.post(f"{path}/test")["ok"]


@pytest.mark.parametrize(
    ("field", "value", "named"),
    [
        ("base_url", "api.example.invalid/v1", "https://host/v1"),
        ("base_url", "http://me:pw@127.0.0.1/v1", "key given apart"),
        ("base_url", "http://127.0.0.1:99999/v1", "https://host/v1"),
        ("api", "telepathy", "Use openai-chat"),
        ("api_key", "two\nlines", "one line"),
        ("prices", {"input": "-1", "output": "1"}, "prices.input"),
    ],
)
def test_bad_settings_are_refused_by_name(owner, model, field, value, named):
    body = {"name": "m", "api": "openai-chat", "base_url": model.url, "model": "m", field: value}
    assert named in owner.post("/api/models", body, expect=400)["detail"]


def test_passing_failures_are_retried_with_growing_waits(make_session, model, owner, monkeypatch):
    monkeypatch.setattr(routing, "FIRST_WAIT", 0.1)
    session = make_session(FILES)
    model.script(error(503), Reply([chunk(content="Half")]), error(429), say("Whole."))
    session.run()
    waits = [event["data"]["wait_seconds"] for event in session.events("retry")]
    assert len(waits) == 3
    assert waits[0] < waits[1] < waits[2]
    assert [event["data"]["text"] for event in session.events("message")] == ["Whole."]
    assert len(set(model.bodies)) == 1
    assert [len(owner.audit(type=f"model:{type}")) for type in ("request", "fail", "call")] == [4, 3, 1]


@pytest.mark.parametrize(
    ("reply", "code", "attempts"),
    [
        (error(500), "model_unavailable", 5),
        (error(429, "Quota exceeded; check your billing."), "model_rate_limited", 5),
        (error(429, code="insufficient_quota"), "model_billing", 1),
        (error(429, code="1113"), "model_billing", 1),
        (error(400, "The request exceeds the available context size."), "context_overflow", 1),
        (error(404, "No such model."), "model_not_found", 1),
    ],
)
def test_only_what_may_pass_is_retried(make_session, model, reply, code, attempts):
    model.script(*[reply] * 9)
    assert make_session(FILES).run(expect="failed")["error"]["code"] == code
    assert len(model.bodies) == attempts


def test_a_wrong_key_names_the_cause_without_quoting_the_key(make_session, model, owner):
    session = owner.open_session(make_session(FILES).repo, model_id=owner.add_model(model, api_key="a-wrong-key-123"))
    run = session.run(expect="failed")
    assert run["error"]["code"] == "model_auth_failed"
    assert "Check the key" in run["error"]["detail"]
    assert "a-wrong-key-123" not in json.dumps([run, session.events(), owner.audit()])


def test_an_unreachable_model_names_the_cause(make_session, model, owner, dead_url):
    session = owner.open_session(make_session(FILES).repo, model_id=owner.add_model(model, base_url=dead_url))
    failure = session.run(expect="failed")["error"]
    assert failure["code"] == "model_unreachable"
    assert "Check the base URL" in failure["detail"]


def test_a_cookie_from_an_endpoint_is_never_sent_back(make_session, model):
    model.script(Reply(call("list_files").parts, headers={"Set-Cookie": "tenant=one"}))
    make_session(FILES).run()
    assert [headers["Cookie"] for headers in model.headers] == [None, None]
