"""Money is reserved before each model call, and settled whatever becomes of the call."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.db import IntegrityError, OperationalError

from agents.tools.toolbox import Toolbox
from audit import chain
from tenants.budgets import meters
from tenants.models import Job, Reservation, User
from tenants.queue import leases
from tenants.scoping import tenant_scope
from tests.support.billing import Spendthrift, cost
from tests.support.model import Gate, Reply, chunk, ending, error, say
from tests.support.waiting import wait_for

ONE_CALL = cost(100, 10)


@pytest.fixture
def session(make_session):
    return make_session({"a": ""})


def set_budget(owner, limit, scope="tenant", **fields):
    return "/api/budgets/" + owner.post("/api/budgets", {"scope": scope, "limit": limit, **fields}, expect=201)["id"]


def spent(owner, budget):
    return Decimal(owner.get(budget)["spent"])


def test_each_scope_binds_its_own_runs_and_no_others(session, owner, make_origin):
    bot, elsewhere = owner.add_bot("developer", session.repo, "propose"), owner.connect(make_origin({"a": ""}))
    sessions = [session, bot.open_session(session.repo), owner.open_session(elsewhere)]
    for scope, subject, expected in [
        ("member", {"member_id": bot.id}, [False, True, False]),
        ("repo", {"repo_id": elsewhere}, [False, False, True]),
        ("run", {"member_id": owner.id, "repo_id": session.repo}, [True, False, False]),
    ]:
        budget = set_budget(owner, "0", scope, **subject)
        assert [bool(each.wait(each.start())["error"]) for each in sessions] == expected
        assert len(bot.list("/api/budgets")) == (scope == "member")
        owner.delete(budget)


@pytest.mark.parametrize("scope", ["tenant", "run"])
def test_a_run_that_a_budget_stopped_goes_on_only_once_it_is_raised(session, owner, model, mailbox, scope):
    User.objects.filter(username=owner.username).update(email=(address := f"{owner.username}@example.test"))
    model.otherwise = vendor = Spendthrift(appetite=10**6)
    budget = set_budget(owner, "0.28", scope)
    run = session.run(expect="failed")
    caps = [request["max_tokens"] for request in model.requests]
    assert caps[0] == caps[1] == 8192 > caps[2]
    assert (run["error"]["code"], Decimal("0.27") < vendor.billed <= Decimal("0.28")) == ("budget_exceeded", True)
    mailbox.wait_for(address, 2)
    assert sorted(letter["Subject"].rpartition(" is ")[2] for letter in mailbox.to(address)) == ["80% used", "used up"]

    assert [alert["message"].partition(".")[0].rpartition(" is ")[2] for alert in owner.list("/api/alerts")] == [
        "used up",
        "80% used",
    ]

    go_on = f"/api/agent/runs/{run['id']}/continue"
    refused = owner.send("POST", go_on)
    assert (refused.status_code, refused.json()["code"], "Retry-After" in refused.headers) == (
        429,
        "budget_exceeded",
        True,
    )
    owner.patch(budget, {"limit": "0.4"})
    session.wait(owner.post(go_on, expect=202)["id"])
    assert Decimal("0.39") < vendor.billed <= Decimal("0.4")
    assert len(session.change.hunks()) == len(model.requests)
    assert owner.post(go_on, expect=409)["code"] == "not_continuable"


def test_a_run_short_only_of_what_others_reserved_waits_and_can_be_stopped(session, owner, model):
    budget, gate = set_budget(owner, "0.1"), Gate()
    model.script(say("First.").held_by(gate))
    first = session.start()
    gate.wait_until_reached()
    patient, impatient = owner.open_session(session.repo), owner.open_session(session.repo)
    waiting, given_up = patient.start(), impatient.start()
    wait_for(lambda: patient.events("context") and impatient.events("context"))
    impatient.stop()
    assert (impatient.wait(given_up)["status"], len(model.bodies), owner.get(budget)["reserved"]) == (
        "stopped",
        1,
        "0.1",
    )
    gate.open()
    assert [session.wait(first)["status"], patient.wait(waiting)["status"]] == ["succeeded"] * 2
    assert spent(owner, budget) == 2 * ONE_CALL


def test_a_refused_call_is_free_and_one_that_broke_off_or_was_interrupted_is_charged(session, owner, model):
    budget, gate = set_budget(owner, "5"), Gate()
    model.script(error(429), Reply([chunk(content="word " * 400)]), say("Never.").held_by(gate))
    run = session.start()
    gate.wait_until_reached()
    session.steer("Be brief.", when="now")
    session.wait(run)
    failures = sorted(owner.audit(type="model:fail"), key=lambda record: record["seq"])
    refused, broken, interrupted = (Decimal(record["detail"].get("charged", 0)) for record in failures)
    asked = len(model.bodies[0]) // 4
    assert (refused, broken >= cost(asked, 400), interrupted >= cost(asked, 0)) == (0, True, True)
    assert (spent(owner, budget), owner.get(budget)["reserved"]) == (broken + interrupted + ONE_CALL, "0")


def test_the_call_of_a_worker_that_lost_its_run_is_charged_in_full(session, owner, model):
    budget, gate = set_budget(owner, "5"), Gate()
    model.script(say("Lost.").held_by(gate))
    run = session.start()
    gate.wait_until_reached()
    reserved = owner.get(budget)["reserved"]
    with tenant_scope(owner.tenant_id):
        leases.Lease(Job.objects.get(subject_id=run)).give_back()
    assert session.wait(run)["status"] == "succeeded"
    (forfeit,) = wait_for(lambda: owner.audit(type="budget:forfeit"), "the sweeper", pause=0.1)
    assert (forfeit["run_id"], forfeit["detail"]["charged"]) == (run, reserved)
    assert (spent(owner, budget), owner.get(budget)["reserved"]) == (Decimal(reserved) + ONE_CALL, "0")


def test_a_long_session_need_afford_only_about_what_its_history_costs(session, owner, model):
    model.script(say("Read.", usage={"prompt_tokens": 41_000, "completion_tokens": 10}))
    session.run("word " * 32_000)
    set_budget(owner, str(cost(40_000, 0)))
    session.run(expect="failed")
    assert ["could not pay" in alert["message"] for alert in owner.list("/api/alerts")] == [True]
    set_budget(owner, str(cost(60_000, 0)))
    session.run()


def test_a_model_with_no_price_is_refused_only_under_a_budget(session, owner, model):
    unpriced = owner.open_session(session.repo, model_id=owner.add_model(model, name="mystery"))
    set_budget(owner, "5", "member", member_id=owner.add_bot("viewer").id)
    unpriced.run()
    assert "max_tokens" not in model.requests[0]
    set_budget(owner, "5")
    refusal = unpriced.run(expect="failed")["error"]
    assert (refusal["code"], "mystery has no prices" in refusal["detail"], len(model.bodies)) == (
        "model_unpriced",
        True,
        1,
    )


def test_the_cap_goes_by_the_name_that_the_endpoint_takes_and_holds_if_ignored(session, owner, model):
    capped = owner.open_session(session.repo, model_id=owner.add_model(model, max_output_tokens=50))
    model.script(
        error(400, "Unsupported parameter: 'max_tokens' is not supported with this model."),
        Reply([*[chunk(content="字")] * 5000, *ending("stop")]),
    )
    capped.run()
    sent = [{name: value for name, value in request.items() if name.startswith("max_")} for request in model.requests]
    assert sent == [{"max_tokens": 50}, *[{"max_completion_tokens": 50}] * 2]
    assert len(capped.events("message")[0]["data"]["text"]) == 51


def test_a_period_counts_what_it_has_cost_so_far_and_then_renews(session, owner, monkeypatch):
    now = datetime.now(UTC)
    monkeypatch.setattr(meters, "timezone", SimpleNamespace(now=lambda: now))
    session.run()
    daily, total = set_budget(owner, str(ONE_CALL), period="day"), set_budget(owner, "5")
    assert (spent(owner, daily), spent(owner, total)) == (ONE_CALL, 0)
    assert set_budget(owner, "0.0001", period="day") == daily
    session.run(expect="failed")
    now += timedelta(days=1)
    assert (spent(owner, daily), owner.get(daily)["limit"]) == (0, "0.0001")
    now = datetime(2028, 1, 31, tzinfo=UTC)
    assert owner.get(set_budget(owner, "5", period="month"))["renews_at"] == "2028-02-01T00:00:00Z"


def test_a_wrong_budget_is_refused_with_the_cause(owner):
    for fields, cause in [
        *(({"limit": limit}, "limit") for limit in ("-1", "NaN", "1e10", "ten", None)),
        ({"scope": "member"}, "takes member_id"),
        ({"repo_id": "any"}, "neither"),
        ({"period": "week"}, "period"),
    ]:
        assert cause in owner.post("/api/budgets", {"scope": "tenant", "limit": "1", **fields}, expect=400)["detail"]


def test_a_call_is_on_the_record_if_and_only_if_its_money_is_reserved(session, owner, model, monkeypatch):
    budget = set_budget(owner, "0")
    session.run(expect="failed")
    assert owner.list("/api/audit?type=model:request") == []

    def refusing(records, link=chain.link):
        if any(record.type == "model:request" for record in records):
            raise IntegrityError
        link(records)

    owner.patch(budget, {"limit": "5"})
    monkeypatch.setattr(chain, "link", refusing)
    session.run(expect="failed")
    with tenant_scope(owner.tenant_id):
        assert (model.bodies, Reservation.objects.count(), spent(owner, budget)) == ([], 0, 0)


def test_a_reply_that_an_outage_keeps_from_being_stored_costs_what_it_did(session, owner, monkeypatch):
    budget, faults, call_all = set_budget(owner, "100"), [OperationalError("gone")], Toolbox.call_all

    def faulty(toolbox, calls):
        if faults:
            raise faults.pop()
        return call_all(toolbox, calls)

    monkeypatch.setattr(Toolbox, "call_all", faulty)
    session.run()
    assert spent(owner, budget) == 2 * ONE_CALL
