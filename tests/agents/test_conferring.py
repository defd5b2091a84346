"""Plans, to-do lists, questions and profiles."""

import json

import pytest

from agents.engine.weights import weigh_text
from tests.support.model import call, calls, say
from tests.support.waiting import wait_for_job

ASK = call("ask_user", question="Round up or down?", choices=["Up", "Down"])


@pytest.fixture
def session(make_session):
    return make_session({"a.txt": "one\n", "vault/key.txt": "ninth\n"}, {"test": ["true"]})


def asked(session, run_id):
    wait_for_job(lambda: session.client.get(f"/api/agent/runs/{run_id}")["waiting_for"] == "question")
    return f"{session.path}/questions/{session.events('question_asked')[-1]['data']['question_id']}"


def test_with_nothing_set_up_the_fixed_prompt_is_small_and_no_unready_tool_is_shown(session, model):
    session.run()
    request = model.requests[-1]
    assert weigh_text(request["messages"][0]["content"] + json.dumps(request["tools"], separators=",:")) < 3000
    assert not model.offered & {"propose_plan", "review_goal", "shell"}


def test_a_plan_is_proposed_under_the_guard_and_built_as_the_member_edits_it(owner, session, model):
    owner.patch(session.path, {"mode": "plan"})
    assert owner.post(f"{session.path}/plan", {}, expect=409)["code"] == "no_plan"
    write = ("write_file", {"path": "b.txt", "content": "b\n"})
    model.script(calls(write, ("run_command", {"name": "test"})), call("propose_plan", plan="1. Add b.txt."))
    session.run("Add a file.")
    assert (len(model.bodies), len(owner.audit(type="tool:deny")), session.change.hunks()) == (2, 2, [])
    assert model.offered & {"write_file", "run_command", "propose_plan"} == {"propose_plan"}
    assert session.events("plan_proposed")[0]["data"] == {"plan": "1. Add b.txt."}

    todos = [{"text": "Add b.txt", "status": "doing"}]
    model.script(calls(("update_todos", {"items": todos}), write))
    run = owner.post(f"{session.path}/plan", {"plan": "1. Add b.txt, in lower case."}, expect=202)
    assert session.wait(run["id"])["status"] == "succeeded"
    prompt, news = [each["content"] for each in model.messages if each["role"] == "user"][-2:]
    assert ("in lower case" in prompt, "may now edit" in news) == (True, True)
    assert (owner.get(session.path)["mode"], session.change.read("b.txt")) == ("build", "b\n")
    assert session.events("todos")[0]["data"] == {"items": todos}
    assert owner.audit(type="agent.plan")[0]["detail"]["edited"]
    assert owner.post(f"{session.path}/plan", {}, expect=409)["code"] == "not_planning"


def test_a_question_parks_the_run_and_its_answer_and_the_todos_outlast_compaction(owner, session, model):
    stale, fresh = ({"items": [{"text": text}]} for text in ("Find the heron", "Feed the stork"))
    model.script(calls(("update_todos", stale), ("update_todos", fresh)), ASK)
    run = session.start()
    url = asked(session, run)
    assert owner.get(session.path)["status"] == "waiting"
    assert owner.patch(session.path, {"mode": "plan"}, expect=409)["code"] == "run_active"
    owner.add_bot("admin").post(url, {"answer": "Down"}, expect=403)
    owner.post(url, {"answer": "Half to even"}, expect=204)
    assert (session.wait(run)["status"], model.tool_results[-1]) == ("succeeded", "Half to even")
    assert owner.post(url, {"answer": "Up"}, expect=409)["code"] == "question_closed"
    assert (len(owner.audit(type="tool:call", tool="ask_user")), session.events("resumed")) == (1, [])

    session.wait(owner.post(f"{session.path}/compact", {})["run_id"])
    recap = session.events("compacted")[0]["data"]["recap"]
    assert [word in recap for word in ("Half to even", "stork", "heron")] == [True, True, False]


@pytest.mark.parametrize(
    ("way", "outcome", "status"),
    [("steer", "withdrawn", "succeeded"), ("stop", "withdrawn", "stopped"), ("wait", "expired", "succeeded")],
)
def test_a_question_never_holds_a_run_for_good(owner, session, model, way, outcome, status):
    owner.patch("/api/policy", {"approval_seconds": 1 if way == "wait" else 600})
    model.script(ASK)
    run = session.start()
    if way != "wait":
        asked(session, run)
        session.steer("Do not round.") if way == "steer" else session.stop()
    assert (session.wait(run)["status"], session.events("question_closed")[0]["data"]["outcome"]) == (status, outcome)
    assert (model.messages[-1]["content"] == "Do not round.") == (way == "steer")


def test_two_questions_in_one_reply_each_wait_as_their_approver_left_them(owner, session, model):
    owner.patch("/api/policy", {"matrix": {"owner": {"ask_user": "ask"}}})
    model.script(calls(("ask_user", {"question": "Up?"}), ("ask_user", {"question": "Down?"})))
    run = session.start()
    for words, answer in (({"args": {"question": "Left?"}}, "Yes"), ({"comment": "Be brief."}, "No")):
        (approval,) = wait_for_job(lambda: owner.list("/api/approvals"))
        owner.post(f"/api/approvals/{approval['id']}/decision", {"decision": "approved", **words})
        owner.post(asked(session, run), {"answer": answer})
    session.wait(run)
    first, second = model.tool_results
    assert ("Left?" in first, first.endswith("Yes"), second) == (True, True, "The approver said: Be brief.\nNo")


def test_an_unattended_run_is_told_that_nobody_can_answer(owner, session, model):
    bots = owner.add_bot("developer", session.repo, "propose").open_session(session.repo)
    for each, terms in ((bots, {}), (session, {"unattended": True})):
        model.script(ASK)
        each.wait(each.client.post(f"{each.path}/run", {"prompt": "Go.", **terms})["id"])
        assert ("nobody can answer" in model.tool_results[-1], each.events("question_asked")) == (True, [])


def test_a_plan_a_todo_and_a_question_that_quote_a_file_reach_no_guest_who_may_not_read_it(owner, session, model):
    guest = owner.add_bot("developer", session.repo, "commit")
    owner.add_rule(session.repo, "vault/", member_id=guest.id)
    owner.patch(session.path, {"mode": "plan", "shared": True})
    quoting = ("update_todos", {"items": [{"text": "ninth"}]}), ("ask_user", {"question": "ninth?"})
    model.script(call("read_file", path="vault/key.txt"), calls(*quoting), call("propose_plan", plan="ninth"))
    url = asked(session, run := session.start())
    guest.post(url, {"answer": "Yes"}, expect=403)
    owner.post(url, {"answer": "Yes"})
    session.wait(run)
    for route in ("", "/events", "/export"):
        assert guest.get(session.path + route, expect=403)["code"] == "session_reads_more"
    guest.post(f"{session.path}/plan", {}, expect=403)


def test_a_profile_gives_its_instructions_model_and_mode_and_only_its_tools(owner, session, model):
    other = owner.add_model(model, name="careful")
    fields = {"name": "Reader", "instructions": "Speak like a heron.", "model_id": other, "mode": "plan"}
    assert owner.post("/api/agent/profiles", {**fields, "tools": ["reed_file"]}, expect=400)["code"] == "unknown_tool"
    profile = owner.post("/api/agent/profiles", {**fields, "tools": ["read_*", "delegate"]}, expect=201)
    assert owner.post("/api/agent/profiles", fields, expect=409)["code"] == "name_taken"
    reader = owner.open_session(session.repo, profile_id=profile["id"])
    owner.delete(f"/api/agent/profiles/{profile['id']}")
    assert owner.get(reader.path).items() >= {"mode": "plan", "model_id": other, "profile_name": "Reader"}.items()

    model.script(call("delegate", tasks=["List them."]), call("list_files"), say("I may not."))
    reader.run()
    system, _, _, denied = model.requests[-2]["messages"]  # the subagent's
    assert ("like a heron" in system["content"], denied["content"].startswith("Denied")) == (True, True)
    assert model.offered == {"read_file", "delegate"}
