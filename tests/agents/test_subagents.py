"""Subagents: their own context, never more rights, and edits that merge."""

from dataclasses import replace
from decimal import Decimal

import pytest

from agents.delegating import crew
from agents.models import Event
from tenants import caps
from tenants.scoping import tenant_scope
from tests.audit.steps import erase
from tests.support.api import Session
from tests.support.model import Gate, call, calls, error, say
from tests.support.waiting import wait_for, wait_for_job

POEM = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def session(make_session):
    return make_session({"poem": POEM, "old": POEM[:70], "gone": "gone\n", "vault/key.txt": "ninth\n"})


def by_task(model, **scripts):
    """Subagents call at once, so each conversation has its own script, by its prompt."""

    def reply(request):
        prompt = next(each["content"] for each in request["messages"] if each["role"] == "user")
        return scripts[prompt].pop(0) if scripts.get(prompt) else say(f"Did {prompt}.")

    model.otherwise = reply


def edit(old, new):
    return call("edit_file", path="poem", old_text=f"line {old}\n", new_text=f"{new}\n")


def statuses(session):
    return list({each["data"]["subagent_id"]: each["data"]["status"] for each in session.events("subagent")}.values())


def subagents(session, client=None):
    started = [each["data"] for each in session.events("subagent") if each["data"]["status"] == "running"]
    return [Session(client or session.client, each["subagent_session_id"]) for each in started]


def test_their_edits_merge_line_by_line_and_an_overlap_is_reported(owner, session, model):
    moves = calls(("move_file", {"path": "old", "new_path": "new"}), ("delete_file", {"path": "gone"}))
    by_task(
        model,
        Go=[edit(10, "ten"), call("write_file", path="draft", content="x\n"), call("delegate", tasks=list("ABCD"))],
        A=[edit(1, "one"), moves, call("write_file", path="lib", content="a file\n")],
        B=[edit(18, "eighteen"), call("delete_file", path="draft"), call("delegate", tasks=["Deeper"])],
        C=[edit(1, "uno"), call("write_file", path="lib/inner", content="beneath it\n")],
        D=[call("read_file", path="poem"), error(400)],
    )
    run, change = session.run("Go"), session.change
    assert change.read("poem") == POEM.replace("line 1\n", "one\n").replace("line 10", "ten").replace(
        "line 18", "eighteen"
    )
    change.commit_all()
    assert set(session.origin.modes()) == {"poem", "new", "lib", "vault/key.txt"}
    report = model.tool_results[-1]
    assert all(
        part in report for part in ("Did A.", "Subagent 4 failed", "3: OVERLAP in poem", "+uno", "OVERLAP in lib/")
    )
    assert statuses(session) == ["succeeded"] * 3 + ["failed"]

    first, second, _, fourth = subagents(session)
    assert "11\tten" in fourth.events("tool_result")[0]["data"]["preview"]
    assert "no tool delegate" in second.events("tool_result")[-1]["data"]["preview"]
    assert all("Go" not in [each.get("content") for each in r["messages"]] for r in model.requests[3:-1])
    assert [each["id"] for each in owner.list("/api/agent/sessions")] == [session.id]
    assert first.steer("More.", expect=409)["code"] == "subagent_session"
    (row,) = owner.list("/api/usage", group_by="session")
    assert (row["session_id"], Decimal(row["cost"])) == (session.id, Decimal(run["cost"]))
    assert run["usage"]["output_tokens"] == 10 * (len(model.bodies) - 1)
    assert session.events("session_end")[-1]["data"]["usage"] == run["usage"]


def test_one_that_undoes_its_parents_edit_and_makes_it_again_loses_nothing(session, model):
    undo = call("edit_file", path="poem", old_text="ten\n", new_text="line 10\n")
    back = call("move_file", path="new", new_path="old")
    by_task(
        model,
        Go=[edit(10, "ten"), call("move_file", path="old", new_path="new"), call("delegate", tasks=["A"])],
        A=[undo, edit(10, "ten"), edit(1, "one"), back, call("move_file", path="old", new_path="newer")],
    )
    session.run("Go")
    assert session.change.read("poem") == POEM.replace("line 1\n", "one\n").replace("line 10", "ten")
    assert [file["path"] for file in session.change.get()["files"]] == ["newer", "poem"]
    assert "OVERLAP" not in model.tool_results[-1]


def test_what_people_did_meanwhile_stays_and_what_cannot_be_merged_is_named(owner, session, model):
    long = "".join(f"verse {number}\n" for number in range(900))
    writes = calls(*(("write_file", {"path": path, "content": long}) for path in ("gone", "old")))
    by_task(
        model,
        Go=[edit(10, "ten"), edit(18, "eighteen"), call("delegate", tasks=["A"])],
        A=[edit(1, "one"), writes, say("Done.").held_by(gate := Gate())],
    )
    run = session.start("Go")
    gate.wait_until_reached()
    session.change.decide(session.change.hunks()[1:], "rejected")
    session.change.commit_all()
    session.change.stage("old", "By hand.\n")
    owner.add_rule(session.repo, "gone", access="write")
    gate.open()
    session.wait(run)
    assert session.change.read("poem") == POEM.replace("line 1\n", "one\n").replace("line 10", "ten")
    assert [session.change.read(path) for path in ("old", "gone")] == ["By hand.\n", "gone\n"]
    report = model.tool_results[-1]
    assert ["may no longer edit gone" in report, "+verse 450\n" in report] == [True, True]


def test_one_that_is_erased_before_the_merge_takes_only_its_own_edits_with_it(owner, session, model):
    late = say("Done.").held_by(gate := Gate())
    by_task(model, Go=[edit(10, "ten"), call("delegate", tasks=["A", "B"])], A=[edit(1, "one")], B=[late])
    run = session.start("Go")
    wait_for_job(lambda: statuses(session) == ["succeeded", "running"])
    erase(owner, session_id=subagents(session)[0].id)
    gate.open()
    assert (session.wait(run)["status"], session.change.read("poem")) == ("succeeded", POEM.replace("line 10", "ten"))


def test_they_start_from_a_forks_files_and_a_rewind_into_the_wait_takes_their_edits_back(owner, session, model):
    session.change.stage("poem", ten := POEM.replace("line 10", "ten"))
    fork = Session(owner, owner.post(f"{session.path}/fork", {})["id"])
    by_task(model, Go=[call("delegate", tasks=["A"])], A=[call("edit_file", path="poem", old_text="ten", new_text="X")])
    fork.run("Go")
    assert fork.change.read("poem") == ten.replace("ten", "X")
    owner.post(f"{fork.path}/rewind", {"seq": fork.events("subagent")[1]["seq"]})
    fork.run("Again")
    assert (fork.change.read("poem"), model.tool_results[-1][:7], model.refusals) == (ten, "Not run", [])


def test_a_full_queue_fails_no_parent_and_its_wake_ups_repeat_no_warning(make_session, model, monkeypatch):
    session = make_session({".agents/skills/bad/SKILL.md": "No front matter.\n"})
    monkeypatch.setattr(caps, "QUEUED_RUNS", replace(caps.QUEUED_RUNS, most=1))
    by_task(model, Go=[call("delegate", tasks=list("AB"))])
    session.run("Go")
    assert statuses(session) == ["succeeded"] * 2
    assert [each["data"].get("code") for each in session.events()].count("skill_skipped") == 1


def test_a_parent_that_fails_leaves_none_going(session, model, monkeypatch):
    gates = [Gate() for _ in range(3)]
    scripts = {task: [say("Late.").held_by(gate)] for task, gate in zip("ABC", gates, strict=True)}
    by_task(model, Go=[call("delegate", tasks=list("ABCD"))], **scripts)
    run = session.start("Go")
    for gate in gates:
        gate.wait_until_reached()
    monkeypatch.setattr(crew, "_start", None)
    gates[0].open()
    assert (session.wait(run)["status"], statuses(session)) == ("failed", ["succeeded"] + ["stopped"] * 3)
    wait_for_job(lambda: all(session.client.get(each.path)["status"] == "idle" for each in subagents(session)))


def test_three_work_at_once_and_stopping_the_parent_stops_them_and_keeps_their_edits(owner, session, model):
    owner.post("/api/hooks", {"name": "slow", "when": "after", "tool": "delegate", "command": ["sleep", "0.3"]})
    gates = {task: Gate() for task in "ABC"}
    scripts = {task: [say("Late.").held_by(gate)] for task, gate in gates.items()}
    scripts["A"].insert(0, edit(1, "one"))
    by_task(model, Go=[call("delegate", tasks=["A"] * 33), call("delegate", tasks=list("ABCDE"))], **scripts)
    run = session.start("Go")
    for gate in gates.values():
        gate.wait_until_reached()
    assert "at most 32" in session.events("tool_result")[0]["data"]["preview"]
    assert statuses(session) == ["running"] * 3 + ["queued"] * 2
    busy = subagents(session)[0].change
    assert busy.decide(busy.hunks(), "accepted", expect=409)["code"] == "subagent_session"
    session.stop()
    assert (session.wait(run)["status"], statuses(session)) == ("stopped", ["stopped"] * 5)
    wait_for(lambda: all(gate.hung_up.is_set() for gate in gates.values()))
    assert session.change.read("poem").startswith("line 0\none\n")


def test_they_finish_under_a_limit_of_one_run_and_share_their_parents_budget(owner, session, model):
    owner.patch("/api/limits", {"member_runs": 1, "tenant_runs": 1})
    budget = owner.post("/api/budgets", {"scope": "run", "limit": "5"})
    by_task(model, Go=[call("delegate", tasks=list("ABCD"))])
    run = session.run("Go")
    assert statuses(session) == ["succeeded"] * 4
    assert owner.get(f"/api/budgets/{budget['id']}")["limit"] == "5"
    costly = say("Done.", usage={"prompt_tokens": 10, "completion_tokens": 333_000})
    by_task(model, Again=[call("delegate", tasks=["A", "B"])], A=[costly])
    again = owner.open_session(session.repo)
    assert again.run("Again", expect="failed")["error"]["code"] == "budget_exceeded"
    assert (statuses(again), Decimal(run["cost"]) > 0) == (["succeeded", "failed"], True)


def test_a_task_written_from_a_file_that_is_now_denied_goes_to_no_model_again(owner, session, model):
    held = call("read_file", path="poem").held_by(gate := Gate())
    by_task(model, Go=[call("read_file", path="vault/key.txt"), call("delegate", tasks=["ninth"])], ninth=[held])
    run = session.start("Go")
    gate.wait_until_reached()
    owner.add_rule(session.repo, "vault/")
    model.bodies.clear()
    gate.open()
    assert (session.wait(run)["error"]["code"], statuses(session), model.bodies) == ("history_revoked", ["failed"], [])


def test_a_subagent_has_its_parents_mode_and_rules_and_asks_for_the_same_approvals(owner, session, model):
    owner.add_rule(session.repo, "vault/")
    owner.patch("/api/policy", {"matrix": {"owner": {"edit_file": "ask"}}})
    sending = [call("delegate", tasks=["Reader"], read_only=True), call("delegate", tasks=["Writer"])]
    by_task(
        model, Go=sending, Reader=[edit(1, "one"), call("read_file", path="vault/key.txt")], Writer=[edit(2, "two")]
    )
    run = session.start("Go")
    (approval,) = wait_for_job(lambda: owner.list("/api/approvals"))
    assert owner.get(f"/api/agent/runs/{run}")["waiting_for"] == "subagents"
    owner.post(f"/api/approvals/{approval['id']}/decision", {"decision": "approved"})
    session.wait(run)
    assert [each["detail"]["code"] for each in owner.audit(type="tool:deny")] == ["plan_mode", "path_denied"]
    assert ("ninth" in model.everything_sent, session.change.read("poem")) == (False, POEM.replace("line 2\n", "two\n"))


@pytest.mark.parametrize("reader", ["Go", "A"])
def test_what_either_read_closes_both_to_a_guest_who_may_not_read_it(owner, session, model, reader):
    guest, trusted = (owner.add_bot("developer", session.repo, "read") for _ in range(2))
    owner.add_rule(session.repo, "vault/", member_id=guest.id)
    scripts = {"Go": [call("delegate", tasks=["A"])], "A": [say("It is the ninth.")]}
    scripts[reader].insert(0, call("read_file", path="vault/key.txt"))
    by_task(model, **scripts)
    session.run("Go")
    (subagent,) = subagents(session)
    trusted.get(subagent.path, expect=403)
    owner.patch(session.path, {"shared": True})
    for each in (session, subagent):
        assert guest.get(f"{each.path}/events", expect=403)["code"] == "session_reads_more"
        trusted.get(f"{each.path}/events")


@pytest.mark.parametrize("way", ["delete", "erase"])
def test_they_are_held_and_removed_with_their_parent(owner, session, model, way):
    by_task(model, Go=[call("delegate", tasks=["Pelican"])])
    session.run("Go")
    (subagent,) = subagents(session)
    held = session.id if way == "delete" else owner.post(f"{session.path}/fork", {})["id"]
    hold = owner.post("/api/holds", {"reason": "Case 1", "session_id": held})
    assert owner.post("/api/erasures", {"session_id": subagent.id}, expect=409)["code"] == "legal_hold"
    owner.delete(f"/api/holds/{hold['id']}")
    owner.delete(session.path) if way == "delete" else erase(owner, session_id=session.id)
    owner.get(subagent.path, expect=404)
    with tenant_scope(owner.tenant_id):
        assert not Event.objects.exists()
    assert ("Pelican" in str(owner.audit())) == (way == "delete")
