"""Limits on a run, on the queue and on requests, and stopping many runs at once."""

import socket
import time
from dataclasses import replace
from types import SimpleNamespace

import limits.storage.memory
import limits.storage.redis
import pytest

from tenants import caps
from tenants.rates import LOGIN_WINDOW_SECONDS, Counter
from tests.policy.steps import add_rule, command
from tests.support.api import Session, unique
from tests.support.billing import Spendthrift
from tests.support.model import Gate, call, calls, say
from tests.support.waiting import wait_for


@pytest.fixture
def session(make_session):
    return make_session({"a": ""})


def test_an_admin_lowers_the_steps_but_cannot_pass_the_operators_ceiling(session, owner, model):
    assert "at most 500" in owner.patch("/api/limits", {"run_steps": 501}, expect=400)["detail"]
    assert owner.patch("/api/limits", {"run_steps": 2})["ceilings"]["run_steps"] == 500
    model.otherwise = Spendthrift(appetite=10)
    assert (session.run(expect="failed")["error"]["code"], len(model.bodies)) == ("step_limit", 2)
    assert [record["detail"] for record in owner.audit(type="limits:update")] == [{"run_steps": 2}]


def test_a_run_stays_within_its_tokens(session, owner, model):
    owner.patch("/api/limits", {"run_tokens": 30_000})
    model.otherwise = Spendthrift(appetite=10**6)
    run = session.run(expect="failed")
    assert (run["error"]["code"], 27_000 < sum(run["usage"].values()) <= 30_000) == ("token_limit", True)


def test_a_run_out_of_time_is_cut_off_in_its_model_call(session, owner, model):
    session.run()  # so that the second's one second is not spent on a first look at the repository
    owner.patch("/api/limits", {"run_seconds": 1})
    model.script(say("Never.").held_by(Gate()))
    assert session.run(expect="failed")["error"]["code"] == "time_limit"


def test_a_run_out_of_time_starts_no_further_command_of_its_reply(make_session, owner, model):
    session = make_session({"a": ""}, {"sleep": ["sleep"]})
    session.run()
    owner.patch("/api/limits", {"run_seconds": 2})
    model.script(calls(command("sleep", "2"), command("sleep", "0")))
    assert session.run(expect="failed")["error"]["code"] == "time_limit"
    assert session.events("tool_result")[-1]["data"]["preview"].startswith("Error: Skipped")


def test_past_a_members_limit_runs_queue_until_the_queue_is_full_and_an_admin_stops_them_all(
    session, owner, model, monkeypatch, make_tenant
):
    monkeypatch.setattr(caps, "QUEUED_RUNS", replace(caps.QUEUED_RUNS, most=2))
    owner.patch("/api/limits", {"member_runs": 1})
    model.otherwise = say("Never.").held_by(gate := Gate())
    bot = owner.add_bot("developer", session.repo, "propose")
    sessions = [client.open_session(session.repo) for client in (owner, owner, bot, owner)]
    started = []
    for each, count in zip(sessions, (1, 1, 2, 2), strict=True):
        started.append(each.start())
        wait_for(lambda count=count: len(model.bodies) == count)
    for route, body in {"run": {"prompt": "Go."}, "steer": {"message": "Go."}}.items():
        full = owner.send("POST", f"{session.path}/{route}", body)
        assert (full.status_code, full.json()["code"], full.headers["Retry-After"]) == (429, "queue_full", "30")
    assert session.events() == []

    assert make_tenant().post("/api/agent/stop-all") == {"run_ids": []}
    assert sorted(owner.post("/api/agent/stop-all", expect=202)["run_ids"]) == sorted(started)
    assert {each.wait(id)["status"] for each, id in zip(sessions, started, strict=True)} == {"stopped"}
    assert (gate.hung_up.wait(30), len(model.bodies), len(owner.audit(type="tenant:stop_runs"))) == (True, 2, 1)


def test_stopping_all_runs_reaches_one_that_waits_for_an_approval(session, owner, model):
    add_rule(owner, "ask")
    model.script(call("delete_file", path="a"))
    run = session.start()
    wait_for(lambda: owner.get(f"/api/agent/runs/{run}")["status"] == "waiting")
    assert owner.post("/api/agent/stop-all")["run_ids"] == [run]
    assert (session.wait(run)["status"], session.change.hunks()) == ("stopped", [])


def test_removing_a_member_ends_their_runs_streams_and_tokens_and_nobody_elses(session, owner, model):
    owner.patch("/api/limits", {"member_runs": 1})
    model.otherwise = say("Done.").held_by(gate := Gate())
    bot = owner.add_bot("developer", session.repo, "propose")
    theirs = [bot.open_session(session.repo) for _ in range(2)]
    started, kept = [each.start() for each in theirs], session.start()
    wait_for(lambda: len(model.bodies) == 2)
    with theirs[0].stream() as events:
        owner.delete(f"/api/members/{bot.id}")
        assert not any("session_end" in event.data for event in events)
    assert [Session(owner, session.id).wait(id)["status"] for id in started] == ["stopped"] * 2
    bot.get("/api/me", expect=401)
    gate.open()
    assert (session.wait(kept)["status"], len(model.bodies)) == ("succeeded", 2)


def test_a_token_past_its_rate_is_told_when_to_come_back_and_others_are_served(owner, settings, monkeypatch):
    busy, other, now = owner.add_bot("viewer"), owner.add_bot("viewer"), time.time()
    for storage in (limits.storage.memory, limits.storage.redis):
        monkeypatch.setattr(storage, "time", SimpleNamespace(time=lambda: now))
    settings.REQUEST_RATE = 2
    answers = [busy.send("GET", "/api/audit") for _ in range(3)]
    assert [answer.status_code for answer in answers] == [403, 403, 429]
    assert (answers[2].json()["code"], answers[2].headers["Retry-After"]) == ("rate_limited", "1")
    other.get("/api/me")
    now += 1.01
    busy.get("/api/me")


def test_web_servers_share_one_count(server, settings):
    if not settings.IS_CLUSTER:
        pytest.skip("Embedded mode has one web server.")
    key, servers = unique("token"), [Counter(settings.RATE_STORE) for _ in range(3)]
    assert [each.admits(key, 2, 60) for each in servers] == [True, True, False]


def test_the_count_in_memory_forgets_on_a_slow_timer_and_not_on_a_thread_for_each_request():
    """It overrides a private method, which a release of the library could rename."""
    storage = (counter := Counter("memory://"))._limiter.storage
    storage.timer.join()
    assert counter.admits("token", 1, 60)
    storage.timer.cancel()
    assert storage.timer.interval == LOGIN_WINDOW_SECONDS


def test_a_redis_that_has_frozen_refuses_nobody_and_is_asked_only_once(caplog):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        counter = Counter(f"redis://127.0.0.1:{silent.getsockname()[1]}")
        assert all(counter.admits("token", 1, 60) for _ in range(5))
    assert caplog.text.count("rates are not limited") == 1
