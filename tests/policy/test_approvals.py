import pytest

from tenants.queue import leases
from tests.changes.steps import edit, read, search, write
from tests.policy.steps import add_rule, answer, command, waiting
from tests.support.api import Session
from tests.support.model import Gate, calls, say
from tests.support.waiting import wait_for


def types(session):
    return [event["type"] for event in session.events()]


def test_an_ask_parks_the_run_without_a_worker_and_an_approval_makes_the_call_once(owner, session, model, settings):
    settings.MEMBER_RUNS = 1
    add_rule(owner, "ask", tool="write_file", reason="We look first.")
    content = "long " * 2000
    model.script(calls(edit("a.txt", "one", "one two"), write("b.txt", content), read("a.txt")))
    run = session.start()
    approval = waiting(owner)
    assert owner.get(f"/api/agent/runs/{run}")["status"] == owner.get(session.path)["status"] == "waiting"
    wait_for(lambda: run not in [lease.job.subject_id for lease in leases.held.copy()], "the worker to let go")
    owner.open_session(session.repo).run()  # a parked run takes no place
    shown = owner.get(f"/api/approvals/{approval['id']}")
    assert (shown["args"], shown["reason"]) == ({"path": "b.txt", "content": content}, "We look first.")
    assert len(session.change.hunks()) == 1

    assert answer(owner, approval, comment="Fine.")["decided_by_name"] == owner.username
    assert answer(owner, approval, "denied", expect=409)["code"] == "approval_closed"
    assert session.wait(run)["status"] == "succeeded"
    assert (session.change.read("a.txt"), session.change.read("b.txt")) == ("one two\n", content)
    assert model.tool_results[1].startswith("The approver said: Fine.\nCreated b.txt")
    call = ["tool_call", "tool_result"]
    asked = ["approval_requested", "approval_decided"]
    assert types(session)[2:-3] == ["message", *call, *asked, *call, *call, "turn_end"]
    recorded = [each["type"] for each in owner.audit(run_id=run) if each["tool"]]
    assert recorded == ["tool:call", "approval:request", "approval:decide", "tool:call", "tool:call"]
    told, [record] = session.events("approval_decided")[0]["data"], owner.audit(type="approval:decide")
    assert (told["actor"], told["actor_name"]) == (record["actor"], owner.get("/api/me")["member"]["username"])


def test_a_denial_tells_the_model_why_and_each_call_is_asked_about_apart(owner, session, model):
    add_rule(owner, "ask", capability="execute")
    model.script(calls(command("echo", "first"), command("echo", "first")))
    run = session.start()
    answer(owner, waiting(owner))
    answer(owner, waiting(owner), "denied", comment="Once is enough.")
    session.wait(run)
    assert model.tool_results == [
        "Exit code 0.\nfirst",
        "Denied: A person refused this call. They said: Once is enough.",
    ]
    assert owner.audit(type="tool:deny")[0]["detail"]["code"] == "approval_denied"


def test_no_answer_in_time_is_a_denial_even_if_the_rule_has_gone(owner, session, model):
    owner.patch("/api/policy", {"approval_seconds": 2})
    rule = add_rule(owner, "ask")
    model.script(calls(write("b.txt", "x")))
    run = session.start()
    approval = {"id": wait_for(lambda: session.events("approval_requested"))[0]["data"]["approval_id"]}
    owner.delete(f"/api/policy/rules/{rule['id']}")
    assert session.wait(run)["status"] == "succeeded"
    assert ("none came in time" in model.tool_results[0], session.change.hunks()) == (True, [])
    assert session.events("approval_decided")[0]["data"]["decision"] == "expired"
    answer(owner, approval, expect=409)


def test_edited_arguments_pass_the_guard_again(owner, session, model):
    add_rule(owner, "ask", tool="write_file")
    add_rule(owner, "ask", ("path", "exact", "LICENSE"), approver="admin")
    add_rule(owner, "deny", ("path", "glob", "ci/"))
    developer = owner.add_bot("developer", session.repo, "propose")
    theirs = developer.open_session(session.repo)
    model.script(calls(write("b.txt", "x")))
    run = theirs.start()
    approval = waiting(developer)
    for path, code in [
        ("ci/x", "policy_denied"),
        (".env", "path_denied"),
        ("../x", "path_outside_repository"),
        ("LICENSE", "not_an_approver"),
    ]:
        assert answer(developer, approval, args={"path": path, "content": "y"}, expect=403)["code"] == code
    assert answer(developer, approval, args={"path": "c.txt"}, expect=400)["code"] == "invalid_arguments"
    answer(developer, approval, args={"path": "c.txt", "content": "y"})
    theirs.wait(run)
    assert [file["path"] for file in theirs.change.get()["files"]] == ["c.txt"]
    assert model.tool_results[0].startswith('A person approved this call with other arguments: {"path": "c.txt"')
    assert owner.audit(type="tool:call")[0]["detail"]["args"] == {"path": "c.txt", "content": "y"}


@pytest.mark.parametrize("effect", ["deny", "ask"])
def test_an_approval_does_not_answer_a_rule_that_came_after_it(owner, session, model, settings, effect):
    add_rule(owner, "ask")
    model.script(calls(write("b.txt", "x")))
    run = session.start()
    approval = waiting(owner)
    settings.WORKER_JOBS = 0
    answer(owner, approval)
    add_rule(owner, effect, tool="write_file")
    settings.WORKER_JOBS = 500
    if effect == "ask":
        answer(owner, waiting(owner), "denied")
    session.wait(run)
    assert (model.tool_results[0].startswith("Denied"), session.change.hunks()) == (True, [])


def test_an_approval_for_the_session_covers_its_tool_or_the_very_same_command(owner, session, model):
    add_rule(owner, "ask")
    model.script(calls(write("b", "x"), write("c", "y"), command("echo", "1"), command("echo", "1"), command("deploy")))
    run, asked = session.start(), []
    for _ in range(3):
        asked.append(answer(owner, waiting(owner), scope="session")["args"])
    session.wait(run)
    assert [each.get("path") or each["name"] for each in asked] == ["b", "echo", "deploy"]
    assert len(owner.audit(type="approval:reuse")) == 2
    model.script(calls(write("b", "x")))
    other = owner.open_session(session.repo)
    other.start()
    assert waiting(owner)["session_id"] == other.id


def test_an_approval_as_a_rule_takes_an_admin_and_allows_only_that_call(owner, session, model):
    owner.patch("/api/policy", {"matrix": {"developer": {"run_command": "ask"}}})
    developer = owner.add_bot("developer", session.repo, "propose")
    theirs = developer.open_session(session.repo)
    model.script(calls(command("echo", "a b"), command("echo", "a b"), command("echo", "a", "b")))
    theirs.start()
    approval = waiting(developer)
    answer(developer, approval, scope="rule", expect=403)
    answer(owner, approval, scope="rule")
    (rule,) = owner.list("/api/policy/rules")
    assert (rule["effect"], rule["repo_id"], rule["role"]) == ("allow", session.repo, "developer")
    assert owner.get(f"/api/approvals/{waiting(owner)['id']}")["args"]["args"] == ["a", "b"]


def test_a_call_that_names_no_path_can_become_a_rule(owner, session, model):
    add_rule(owner, "ask")
    model.script(calls(search("one"), search("one")))
    run = session.start()
    answer(owner, waiting(owner), scope="rule")
    assert (session.wait(run)["status"], len(session.events("approval_requested"))) == ("succeeded", 1)


def test_a_rule_that_would_change_nothing_is_not_made(owner, session, model):
    rule = add_rule(owner, "ask", ("path", "exact", "b"), tool="write_file", role="owner")
    model.script(calls(write("b", "x")))
    session.start()
    assert answer(owner, waiting(owner), scope="rule", expect=409)["code"] == "rule_impossible"
    assert (owner.list("/api/policy/rules"), len(owner.list("/api/approvals"))) == ([rule], 1)


def test_only_its_approvers_see_and_answer_it(owner, session, model):
    add_rule(owner, "ask", approver="admin")
    developer, guest = (owner.add_bot("developer", session.repo, "admin") for _ in range(2))
    theirs = developer.open_session(session.repo)
    developer.patch(theirs.path, {"shared": True})
    model.script(calls(write("b", "x")))
    theirs.start()
    approval = waiting(owner)
    assert developer.get(f"/api/approvals/{approval['id']}")["can_answer"] is False
    assert Session(guest, theirs.id).events("approval_requested")
    guest.get(f"/api/approvals/{approval['id']}", expect=403)
    for client in (developer, guest):
        assert client.list("/api/approvals") == []
        answer(client, approval, expect=403)


def test_the_inbox_lists_exactly_what_its_member_may_answer(owner, session, model):
    add_rule(owner, "ask")
    developer = owner.add_bot("developer", session.repo, "propose")
    model.script(calls(write("b", "x")))
    developer.open_session(session.repo).start()
    approval = waiting(developer)
    owner.post(f"/api/repos/{session.repo}/grants", {"level": "read", "member_id": developer.id})
    assert answer(developer, approval, expect=403)["code"] == "grant_missing"
    assert (developer.list("/api/approvals"), waiting(owner)) == ([], approval)


@pytest.mark.parametrize("way", ["stop", "steer", "hurried steer"])
def test_a_stop_or_an_urgent_steer_withdraws_it(owner, session, model, way):
    add_rule(owner, "ask")
    model.script(calls(write("b", "x"), write("c", "x")))
    run = session.start()
    approval = waiting(owner)
    if way == "stop":
        session.stop()
    elif way == "steer":
        session.steer("Leave it.", when="now")
    else:
        owner.patch(f"{session.path}/steers/{session.steer('Leave it.')['id']}", {"when": "now"})
    answer(owner, approval, expect=409)
    assert session.wait(run)["status"] == ("stopped" if way == "stop" else "succeeded")
    assert [event["data"]["decision"] for event in session.events("approval_decided")] == ["withdrawn"]
    assert (len(session.events("tool_result")), session.change.hunks()) == (2, [])


def test_an_auditor_gets_the_call_masked_and_an_approver_exact(owner, session, model):
    add_rule(owner, "ask")
    key, other = "AKIA" + "Q7RT2LMZ5XW3NB6P", "AKIA" + "Z5XW3NB6PQ7RT2LM"
    model.script(calls(write("b", key)))
    run = session.start()
    exact = answer(owner, waiting(owner), args={"path": "b", "content": other})
    session.wait(run)
    masked = owner.add_bot("auditor").get(f"/api/approvals/{exact['id']}")
    contents = [each[name]["content"] for each in (exact, masked) for name in ("args", "edited_args")]
    assert contents == [key, other, "[redacted]", "[redacted]"]


def test_a_parked_run_stops_while_its_members_places_are_all_taken(owner, session, model):
    owner.patch("/api/limits", {"member_runs": 1})
    add_rule(owner, "ask")
    model.script(calls(write("b", "x")), say("Done.").held_by(gate := Gate()))
    run = session.start()
    waiting(owner)
    owner.open_session(session.repo).start()
    gate.wait_until_reached()
    session.stop()
    assert (session.wait(run)["status"], len(model.bodies)) == ("stopped", 2)
    gate.open()
