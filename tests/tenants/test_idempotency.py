import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import transaction
from django.urls import get_resolver

from tenants import idempotency, teams
from tenants.api.base import TenantView
from tenants.caps import Cap
from tenants.models import Member, RequestKey, Team
from tenants.problems import Conflict
from tenants.scoping import tenant_scope
from tests.support.api import Client
from tests.support.model import say
from tests.support.waiting import wait_for_job
from tests.tenants.permission_table import OPEN
from tests.tenants.world import shape


def post(client, path, body, key="a key"):
    return client.send("POST", path, body, headers={"Idempotency-Key": key})


def test_a_repeat_gets_the_first_answer_and_another_request_is_refused(owner):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: post(owner, "/api/tokens", {"name": "ci"}), range(4)))
    assert {(each.status_code, each.text) for each in answers} == {(201, answers[0].text)}
    assert sorted(each.headers.get("Idempotent-Replayed", "") for each in answers) == ["", "true", "true", "true"]
    assert [token["name"] for token in owner.list("/api/tokens")] == ["test", "ci"]
    with tenant_scope(owner.tenant_id):
        assert answers[0].json()["token"] not in str(RequestKey.objects.values().get())

    for path, body in (("/api/tokens", {"name": "other"}), ("/api/teams", {"name": "ci"})):
        refused = post(owner, path, body)
        assert (refused.status_code, refused.json()["code"]) == (422, "idempotency_mismatch")
    assert post(owner, "/api/teams", {"name": "a"}, "k" * 256).json()["code"] == "invalid_idempotency_key"

    browser = Client(owner.url)
    browser.log_in(owner.username)
    first, second = (post(browser, "/api/tokens", {"name": "ci"}).json() for _ in range(2))
    assert first == second != answers[0].json()

    first, second = (post(owner, "/api/teams", {}, "bad") for _ in range(2))
    assert (second.status_code, second.json()) == (400, first.json())
    assert second.headers["Content-Type"] == "application/problem+json"


def test_a_repeated_run_is_the_same_run_and_erasure_takes_the_answer(owner, make_session, model, monkeypatch):
    session = make_session()
    model.script(say("Once."))
    monkeypatch.setattr("tenants.caps.QUEUED_RUNS", Cap("queue_full", 0, "{}"))
    assert post(owner, f"{session.path}/run", {"prompt": "Go."}).status_code == 429
    monkeypatch.undo()
    run = post(owner, f"{session.path}/run", {"prompt": "Go."}).json()
    session.wait(run["id"])
    headers, body = {"Idempotency-Key": "a key", "Content-Type": "application/json"}, json.dumps({"prompt": "Go."})
    with session.stream("POST", "run", headers, content=body) as stream:
        events = [event.json() for event in stream]
    assert {event["run_id"] for event in events} == {run["id"]}
    assert (events[0]["type"], events[-1]["type"], len(model.bodies)) == ("agent_start", "session_end", 1)

    erasure = owner.post("/api/erasures", {"session_id": session.id})
    wait_for_job(lambda: owner.get(f"/api/erasures/{erasure['id']}")["status"] == "done")
    assert post(owner, f"{session.path}/run", {"prompt": "Go."}).json()["code"] == "idempotency_answer_lost"


def test_a_member_at_their_cap_of_keys_can_only_repeat(owner, monkeypatch):
    monkeypatch.setattr("tenants.caps.REQUEST_KEYS", Cap("too_many_request_keys", 1, "{}"))
    sent = [(owner, "one"), (owner, "two"), (owner, "one"), (owner.add_bot("admin"), "three")]
    assert [post(who, "/api/teams", {"name": key}, key).status_code for who, key in sent] == [201, 429, 201, 201]
    assert names(owner) == ["one", "three"]


class Died(BaseException):
    """Nothing is tidied after it, as after a kill."""


@pytest.fixture
def once(owner, monkeypatch):
    monkeypatch.setattr(idempotency, "TAKEN_OVER_AFTER", timedelta(0))
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", 0)

    def once(act, status=200):
        with tenant_scope(owner.tenant_id):
            member = Member.objects.get()
            add = lambda name: teams.save_team(Team(), name, [], actor=member)  # noqa: E731
            return idempotency.once(member, "key", b"", lambda: idempotency.Answer(status, act(add)))

    return once


def names(owner):
    return [team["name"] for team in owner.list("/api/teams")]


def test_a_request_that_died_is_run_again_only_if_it_wrote_nothing(owner, once, monkeypatch):
    def die_before_the_commit(add):
        with transaction.atomic():
            add("undone")
            raise Died

    def die_after_it(add):
        with suppress(Died):
            die_before_the_commit(add)
        add("done")
        raise Died

    for act in (die_before_the_commit, die_after_it):
        with pytest.raises(Died):
            once(act)
    with pytest.raises(Conflict, match="still going"):
        once(lambda add: add("twice"))
    monkeypatch.setattr(idempotency, "LOST_AFTER", timedelta(0))
    with pytest.raises(Conflict, match="took effect"):
        once(lambda add: add("twice"))
    assert names(owner) == ["done"]


def test_a_server_error_after_a_write_is_the_answer_for_good(owner, once):
    assert once(lambda add: add("done") and "Sorry.", 502) == once(lambda add: add("twice") and "Again.")
    assert names(owner) == ["done"]


def test_a_request_that_wrote_and_then_raised_is_not_run_again(owner, once):
    with pytest.raises(ZeroDivisionError):
        once(lambda add: add("done") and 1 / 0)
    with pytest.raises(Conflict, match="took effect"):
        once(lambda add: add("twice") and "Again.")


def test_a_slow_request_that_was_taken_over_writes_nothing(owner, once):
    begun, overtaken = threading.Event(), threading.Event()

    def slow(add):
        begun.set()
        overtaken.wait(60)
        add("slow")

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(once, slow)
        begun.wait(60)
        once(lambda add: add("quick") and "answer")
        overtaken.set()
        assert first.exception().code == "idempotency_in_progress"
    assert names(owner) == ["quick"]


def test_every_post_that_takes_credentials_honours_the_key():
    def others(patterns, prefix="/"):
        for each in patterns:
            if hasattr(each, "url_patterns"):
                yield from others(each.url_patterns, prefix + str(each.pattern))
            elif hasattr(view := getattr(each.callback, "view_class", None), "post") and TenantView not in view.__mro__:
                yield shape(f"POST {prefix}{each.pattern}")

    assert set(others(get_resolver().url_patterns)) == {call for call in OPEN if call.startswith("POST")}
