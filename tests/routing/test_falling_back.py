"""What a run does when a model fails: another key, another try, then another model."""

from datetime import timedelta

from django.utils import timezone

from agents.routing.models import Rest
from agents.running import routing
from tenants.scoping import tenant_scope
from tests.support.model import KEY, Gate, Reply, call, chunk, error, say
from tests.support.waiting import wait_for


def news(session):
    """Each retry and switch, as the transcript has them."""
    told = {"retry": ("model_name", "code"), "model_switch": ("old_model_name", "model_name", "cause")}
    return [
        tuple(event["data"][name] for name in told[event["type"]])
        for event in session.events()
        if event["type"] in told
    ]


def test_a_refusal_moves_on_at_once_and_a_passing_fault_only_after_retries(fleet):
    refusals = {
        "400": error(400, "Unsupported parameter."),
        "401": error(401),
        "403": error(403),
        "404": error(404),
        "402": error(402, "Insufficient balance."),
        "broke": error(429, code="insufficient_quota"),
    }
    passing = {"429": error(429), "503": error(503)}
    line = [fleet.add(name) for name in (*refusals, *passing, "sound")]
    for server, reply in zip(line, (*refusals.values(), *passing.values()), strict=False):
        server.otherwise = reply
    session = fleet.session(*line)
    run = session.run()
    assert [len(server.bodies) for server in line] == [1, 1, 1, 1, 1, 1, 3, 3, 1]
    assert news(session)[5:] == [
        ("broke", "429", "failed"),
        *[("429", "model_rate_limited")] * 2,
        ("429", "503", "failed"),
        *[("503", "model_unavailable")] * 2,
        ("503", "sound", "failed"),
    ]
    assert session.events("message")[0]["data"]["model_name"] == "sound"
    assert len(fleet.owner.audit(type="model:switch", run_id=run["id"])) == 8
    outcomes = [each["outcome"] for each in fleet.owner.list("/api/usage/calls")]
    assert sorted(outcomes) == ["answered", *["failed"] * 12]


def test_a_model_that_failed_rests_for_everybody_until_its_time_is_over(fleet):
    first, second = fleet.add("first"), fleet.add("second")
    first.script(error(401))
    fleet.session(first, second).run()
    assert fleet.health(first)["resting"]["code"] == "model_auth_failed"

    def wake_first(_):
        with tenant_scope(fleet.owner.tenant_id):
            Rest.objects.update(until=timezone.now() - timedelta(seconds=1))
        return call("read_file", path="a.txt")

    second.script(wake_first)
    session = fleet.session(first, second)
    session.run()
    assert news(session) == [("first", "second", "resting"), ("second", "first", "recovered")]
    assert first.tool_results == ["1\tone"]
    assert fleet.health(first) | {"latency_ms": 0, "first_token_ms": 0} == {
        "calls": 2,
        "success_rate": 0.5,
        "resting": None,
        "latency_ms": 0,
        "first_token_ms": 0,
    }


def test_the_last_one_left_is_called_though_it_rests_and_wakes_by_answering(fleet):
    first, second = fleet.add("first"), fleet.add("second")
    first.script(error(404))
    second.script(error(404))
    run = fleet.session(first, second).run(expect="failed")
    assert run["error"]["code"] == "model_not_found"
    assert [bool(fleet.health(each)["resting"]) for each in (first, second)] == [True, False]
    fleet.session(first).run()
    assert fleet.health(first)["resting"] is None


def test_one_sessions_refused_request_rests_the_model_for_nobody_else(fleet):
    first, second = fleet.add("first"), fleet.add("second")
    first.script(error(400, "Invalid message."))
    second.script(call("list_files"))
    fleet.session(first, second).run()
    assert (len(first.bodies), len(second.bodies), fleet.health(first)["resting"]) == (1, 2, None)


def test_a_long_wait_is_not_sat_out_while_another_model_is_there(fleet):
    first, second = fleet.add("first"), fleet.add("second")
    first.script(error(429, headers={"Retry-After": "1000000"}))
    session = fleet.session(first, second)
    session.run()
    assert news(session) == [("first", "second", "failed")]

    first.script(error(429, headers={"Retry-After": "1000000"}))
    alone = fleet.session(first)
    run = alone.start()
    assert wait_for(lambda: alone.events("retry"))[0]["data"]["wait_seconds"] == routing.LONGEST_WAIT
    alone.stop()
    assert alone.wait(run)["status"] == "stopped"


def test_half_a_reply_goes_neither_to_the_next_model_nor_unbilled(fleet):
    prices = {"input": "1", "output": "1"}
    first, second = fleet.add("first", prices=prices), fleet.add("second", prices=prices)
    first.otherwise = Reply([chunk(content="Half a thought")])
    session = fleet.session(first, second)
    session.run()
    assert "Half" not in second.everything_sent + str(session.events())
    failed = [each for each in fleet.owner.list("/api/usage/calls") if each["outcome"] == "failed"]
    assert [(each["estimated"], float(each["cost"]) > 0) for each in failed] == [(True, True)] * 3


def test_keys_are_used_in_turn_and_a_refused_one_is_passed_over(fleet):
    keys = [KEY, "second-key-0123456789", "revoked-key-0123456789"]
    model = fleet.add("model", api_key="", api_keys=keys)
    model.keys = keys[:2]
    model.script(*(call("read_file", path="a.txt", offset=1, limit=n + 1) for n in range(7)))
    session = fleet.session(model)
    session.run()
    used = [headers["Authorization"].split()[1] for headers in model.headers]
    assert min(map(used.count, keys[:2])) >= 3
    assert news(session) == [("model", "model_auth_failed")]
    assert not [key for key in keys if key in str(session.events()) + str(fleet.owner.audit())]


def test_a_throttled_key_gives_way_to_another_without_a_wait(fleet):
    keys = [KEY, "second-key-0123456789"]
    model = fleet.add("model", api_key="", api_keys=keys)
    model.keys = keys
    model.script(error(429, headers={"Retry-After": "30"}))
    session = fleet.session(model)
    session.run()
    assert session.events("retry")[0]["data"]["wait_seconds"] == 0
    assert len({headers["Authorization"] for headers in model.headers}) == 2


def test_a_member_changes_model_and_effort_in_the_middle_of_a_run(fleet):
    first, second, gate = fleet.add("first"), fleet.add("second", context_window=50_000), Gate()
    first.script(call("read_file", path="a.txt").held_by(gate))
    second.script(say("Done."))
    session = fleet.session(first)
    run = session.start("Read it.")
    gate.wait_until_reached()
    fleet.owner.patch(session.path, {"model_id": second.id, "reasoning_effort": "high"})
    gate.open()
    assert session.wait(run)["status"] == "succeeded"
    assert [message["role"] for message in second.messages] == ["system", "user", "assistant", "tool"]
    assert [server.requests[0].get("reasoning_effort") for server in (first, second)] == [None, "high"]
    assert news(session) == [("first", "second", "chosen")]
    assert fleet.owner.get(session.path)["context_window"] == 50_000
    assert fleet.owner.audit(type="session:update")[0]["detail"]["model_id"] == second.id
