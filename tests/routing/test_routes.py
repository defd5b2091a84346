"""Routes, and the models that a repository's code may be sent to."""

import time

from agents.billing.models import ModelCall
from tenants.scoping import tenant_scope
from tests.support.model import Gate, call, error, say
from tests.support.waiting import wait_for


def test_a_route_is_ordered_by_hand_cost_rating_or_latency(fleet):
    dear = fleet.add("dear", prices={"input": "15", "output": "75"}, rating=5)
    unpriced = fleet.add("unpriced", rating=1)
    cheap = fleet.add("cheap", prices={"input": "1", "output": "2"}, rating=3)
    for model, milliseconds in ((dear, 900), (unpriced, 20), (cheap, 4000)):
        fleet.session(model).run()
        with tenant_scope(fleet.owner.tenant_id):
            ModelCall.objects.filter(endpoint_id=model.id).update(milliseconds=milliseconds)
    route = fleet.route(dear, unpriced, cheap)
    session = fleet.owner.open_session(fleet.repo, route_id=route["id"])
    orders = {
        "latency": [unpriced, dear, cheap],  # first, since each run here adds a measurement
        "manual": [dear, unpriced, cheap],
        "cost": [cheap, dear, unpriced],
        "rating": [dear, cheap, unpriced],
    }
    for order, models in orders.items():
        saved = fleet.owner.patch(f"/api/model-routes/{route['id']}", {"order": order})
        assert saved["model_ids"] == [model.id for model in models]
        session.run(f"By {order}.")
        assert models[0].messages[-1]["content"] == f"By {order}."


def test_a_route_outlives_its_models_and_a_session_its_route(fleet):
    default, first, second = fleet.add("default"), fleet.add("first"), fleet.add("second")
    path = f"/api/model-routes/{(route := fleet.route(first, second))['id']}"
    session = fleet.owner.open_session(fleet.repo, route_id=route["id"])
    fleet.owner.delete(f"/api/models/{first.id}")
    session.run()
    assert (fleet.owner.get(path)["model_ids"], len(second.bodies)) == ([second.id], 1)
    fleet.owner.delete(path)
    session.run()
    assert len(default.bodies) == 1
    assert [len(fleet.owner.audit(type=f"route:{verb}")) for verb in ("create", "delete")] == [1, 1]


def test_a_bad_route_or_choice_is_refused_by_name(fleet, make_tenant):
    model, vectors = fleet.add("model"), fleet.add("vectors", api="openai-embeddings")
    foreign, route = make_tenant().add_model(model), fleet.route(model)["id"]
    for path, body, status, code in (
        ("model-routes", {"name": "route", "model_ids": [model.id]}, 409, "name_taken"),
        ("model-routes", {"name": "other", "model_ids": [vectors.id]}, 400, "not_routable"),
        ("model-routes", {"name": "other", "model_ids": [foreign]}, 404, "not_found"),
        ("agent/sessions", {"repo_id": fleet.repo, "fallback_model_ids": [foreign]}, 404, "not_found"),
        ("agent/sessions", {"repo_id": fleet.repo, "model_id": model.id, "route_id": route}, 400, "model_and_route"),
    ):
        assert fleet.owner.post(f"/api/{path}", body, expect=status)["code"] == code


def test_a_model_that_is_not_allowed_cannot_be_chosen_and_is_not_the_default(fleet):
    cloud, rack = fleet.add("cloud"), fleet.add("rack")
    route = fleet.route(cloud)["id"]
    fleet.allow(rack)
    session = fleet.owner.open_session(fleet.repo)
    assert fleet.owner.get(session.path)["model_id"] == rack.id
    for choice in ({"model_id": cloud.id}, {"fallback_model_ids": [cloud.id]}, {"route_id": route}):
        refusals = (
            fleet.owner.post("/api/agent/sessions", {"repo_id": fleet.repo, **choice}, expect=403),
            fleet.owner.patch(session.path, choice, expect=403),
        )
        assert {refusal["code"] for refusal in refusals} == {"model_not_allowed"}
    assert fleet.owner.audit(type="repo:models")[0]["detail"]["models"] == {rack.id: "rack"}


def test_the_limit_binds_fallbacks_and_summaries(fleet):
    rack, cloud = fleet.add("rack"), fleet.add("cloud")
    session = fleet.session(rack, cloud)
    rack.script(call("read_file", path="a.txt"))
    session.run()
    fleet.allow(rack)
    rack.otherwise = error(404)
    session.run(expect="failed")
    compacting = fleet.owner.post(f"{session.path}/compact")["run_id"]
    assert session.wait(compacting)["error"]["code"] == "model_not_found"
    assert cloud.bodies == []


def test_barring_a_model_reaches_a_run_even_between_two_tries(fleet):
    cloud, rack, gate = fleet.add("cloud"), fleet.add("rack"), Gate()
    cloud.script(error(503).held_by(gate))
    session = fleet.session(cloud, rack)
    run = session.start()
    gate.wait_until_reached()
    fleet.allow(rack)
    gate.open()
    assert session.wait(run)["status"] == "succeeded"
    assert (len(cloud.bodies), session.events("model_switch")[0]["data"]["cause"]) == (1, "removed")


def test_deleting_the_last_allowed_model_opens_nothing(fleet):
    cloud, rack = fleet.add("cloud"), fleet.add("rack")
    fleet.allow(rack)
    fleet.owner.delete(f"/api/models/{rack.id}")
    assert fleet.owner.get(f"/api/repos/{fleet.repo}/models") == {"model_ids": []}
    run = fleet.owner.open_session(fleet.repo).run(expect="failed")
    assert (run["error"]["code"], cloud.bodies) == ("model_not_allowed", [])


def test_barring_a_model_reaches_a_run_that_waits_for_money(fleet):
    prices, gate = {"input": "3", "output": "15"}, Gate()
    cloud, rack = fleet.add("cloud", prices=prices), fleet.add("rack", prices=prices)
    fleet.owner.post("/api/budgets", {"scope": "tenant", "limit": "0.1"})
    rack.script(say("First.").held_by(gate))
    fleet.session(rack).start()
    gate.wait_until_reached()
    session = fleet.session(cloud, rack)
    run = session.start()
    wait_for(lambda: session.events("context"))
    time.sleep(0.2)  # nothing shows that it waits
    fleet.allow(rack)
    gate.open()
    assert (session.wait(run)["status"], cloud.bodies) == ("succeeded", [])


def test_the_switch_from_a_model_that_was_deleted_is_shown(fleet):
    first, second, gate = fleet.add("first"), fleet.add("second"), Gate()
    first.script(call("list_files").held_by(gate))
    session = fleet.session(first, second)
    run = session.start()
    gate.wait_until_reached()
    fleet.owner.delete(f"/api/models/{first.id}")
    gate.open()
    assert session.wait(run)["status"] == "succeeded"
    assert [event["data"]["cause"] for event in session.events("model_switch")] == ["removed"]
