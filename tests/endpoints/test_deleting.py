"""What a model may be used for, and what is left when it goes."""

from tests.support.model import error


def test_an_embeddings_model_is_never_the_default_or_a_sessions(owner, model, make_origin):
    vectors = owner.add_model(model, api="openai-embeddings")
    chat, repo = owner.add_model(model), owner.connect(make_origin({"a": ""}))
    session = owner.open_session(repo)
    refusals = [
        owner.patch(f"/api/models/{vectors}", {"is_default": True}, expect=400),
        owner.post("/api/agent/sessions", {"repo_id": repo, "model_id": vectors}, expect=400),
        owner.patch(f"/api/agent/sessions/{session.id}", {"model_id": vectors}, expect=400),
        owner.patch(f"/api/models/{chat}", {"api": "openai-embeddings"}, expect=400),
    ]
    assert [each["code"] for each in refusals] == ["embeddings_model"] * 3 + ["model_kind_fixed"]
    owner.delete(f"/api/models/{chat}")
    assert [each["is_default"] for each in owner.list("/api/models")] == [False]


def test_routes_and_fallbacks_go_on_without_a_deleted_model(owner, model, make_origin):
    first, gone, last = (owner.add_model(model, model=name) for name in ("first", "gone", "last"))
    repo = owner.connect(make_origin({"a": ""}))
    route = owner.post("/api/model-routes", {"name": "all", "model_ids": [gone, last]})["id"]
    routed = owner.open_session(repo, route_id=route)
    backed = owner.open_session(repo, model_id=first, fallback_model_ids=[gone, last])
    owner.delete(f"/api/models/{gone}")
    assert owner.get(f"/api/model-routes/{route}")["model_ids"] == [last]
    assert owner.get(f"/api/agent/sessions/{backed.id}")["fallback_model_ids"] == [last]
    routed.run()
    model.script(error(404))
    backed.run()
    assert [request["model"] for request in model.requests] == ["last", "first", "last"]


def test_an_allowed_list_that_is_emptied_stays_closed(owner, model, make_origin):
    _, only = owner.add_model(model), owner.add_model(model)
    repo = owner.connect(make_origin({"a": ""}))
    owner.put(f"/api/repos/{repo}/models", {"model_ids": [only]})
    session = owner.open_session(repo)
    owner.delete(f"/api/models/{only}")
    assert owner.get(f"/api/repos/{repo}/models")["model_ids"] == []
    refusal = session.run(expect="failed")["error"]
    assert (refusal["code"], model.bodies) == ("model_not_allowed", [])
