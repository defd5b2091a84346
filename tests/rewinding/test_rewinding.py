"""Going back in a session, with conversation and code together."""

import json
import random

import pytest

from tests.changes.steps import delete, edit, move, poem, read, write
from tests.rewinding.steps import decisions, fork, now, prompts, rewind, seqs, staged
from tests.support.model import Gate, calls, say


def shout(number):
    return edit("poem.txt", f"line {number}\n", f"LINE {number}\n")


def test_a_prompt_is_edited_and_run_again_and_a_rewind_can_itself_be_undone(session, model, owner):
    model.script(calls(shout(2)), say("First answer"))
    session.run("First")
    first, before = now(session), staged(session)
    model.script(calls(shout(20), write("new.txt", "n\n"), move("logo.bin", "b.bin"), delete("a.txt")), say("Wrong"))
    session.run("Second")
    second, after = now(session), staged(session)

    answer = rewind(session, first, prompt="Third")
    assert (session.wait(answer["run_id"])["status"], answer["differing"]) == ("succeeded", [])
    assert (prompts(model), staged(session)) == (["First", "Third"], before)
    (recorded,) = owner.audit(type="session:rewind")
    assert {each["old_path"] for each in recorded["detail"]["edits"]} == {"poem.txt", "new.txt", "b.bin", "a.txt"}
    kept, _, left = owner.send("GET", f"{session.path}/export").text.partition("# Rewound steps")
    assert ("Wrong" in kept, "Third" in kept, "Wrong" in left) == (False, True, True)

    rewind(session, second)
    assert staged(session) == after
    branch = fork(session)
    branch.run("Fourth")
    assert (prompts(model), staged(branch)) == (["First", "Second", "Fourth"], after)

    session.wait(rewind(session, 0, prompt="Afresh")["run_id"])
    assert ([message["role"] for message in model.messages], staged(session)) == (["system", "user"], [])


def test_accepted_hunks_stay_and_rejected_ones_come_back(session, model):
    model.script(calls(shout(2)), calls(shout(10)), calls(shout(20)), calls(shout(28)))
    session.run()
    change = session.change
    two, ten, twenty, _ = change.hunks()
    change.decide([two, twenty], "accepted")
    change.decide([ten], "rejected")
    version = change.get()["version"]

    assert rewind(session, seqs(session, "tool_result")[1])["differing"] == ["poem.txt"]
    assert (change.read("poem.txt"), change.get()["version"]) == (poem(2, 10, 20), version)
    assert decisions(session) == ["accepted", "pending", "accepted"]
    assert change.hunks()[1]["step"] == ten["step"]
    session.run("On")
    assert "poem.txt" in prompts(model)[1]
    assert "rejected this" not in json.dumps(prompts(model))


def test_an_edit_of_accepted_lines_comes_back_unless_a_later_one_was_accepted(session):
    change = session.change
    change.stage("a.txt", "b\n")
    change.decide(change.hunks(), "accepted")
    change.stage("a.txt", "c\n")
    point = now(session)
    change.stage("a.txt", "d\n")
    rewind(session, point)
    assert change.read("a.txt") == "c\n"
    change.stage("a.txt", "e\n")
    change.decide(change.hunks(), "accepted")
    assert (rewind(session, point)["differing"], change.read("a.txt")) == (["a.txt"], "e\n")


def test_it_keeps_a_newer_base_and_does_not_cross_a_commit(session, model):
    change = session.change
    change.stage("poem.txt", poem(2))
    point = now(session)
    change.stage("poem.txt", poem())
    session.origin.commit({"poem.txt": poem(30)})
    session.client.post(f"{change.path}/update")
    rewind(session, point)
    assert change.read("poem.txt") == poem(2, 30)

    change.decide(change.hunks(), "accepted")
    change.stage("a.txt", "left pending\n")
    change.commit()
    refusal = rewind(session, point, 409)
    assert (refusal["code"], refusal["earliest_seq"]) == ("rewind_crosses_commit", now(session))
    session.change.stage("a.txt", "later\n")
    rewind(session, refusal["earliest_seq"])
    assert session.change.read("a.txt") == "left pending\n"

    earlier = fork(session, point)
    assert (earlier.change.read("poem.txt"), earlier.change.read("a.txt")) == (poem(2), "a\n")


def test_a_refused_rewind_changes_nothing(session, model):
    model.script(calls(write("b.txt", "new\n")), calls(delete("b.txt"), move("a.txt", "b.txt")))
    model.script(say("Done").held_by(gate := Gate()))
    run = session.start()
    gate.wait_until_reached()
    assert rewind(session, 0, 409)["code"] == "run_active"
    gate.open()
    session.wait(run)
    session.change.decide(session.change.hunks(), "accepted")
    before = now(session), staged(session)
    assert rewind(session, before[0] + 1, 400)["code"] == "no_such_step"
    assert rewind(session, seqs(session, "tool_result")[0], 409)["paths"] == ["b.txt"]
    assert (now(session), staged(session)) == before


def test_the_model_is_told_again_of_what_stands_and_still_gets_unanswered_comments(session, model):
    model.script(calls(shout(2)))
    session.run("First")
    session.change.decide(session.change.hunks(), "rejected", comment="Too loud")
    point = now(session)
    session.run("Second")
    session.change.stage("a.txt", "by hand\n")
    session.client.post(f"{session.change.path}/reviews", {"message": "Mind the metre"})
    branch = fork(session, point)
    session.wait(rewind(session, point, prompt="Third")["run_id"])
    _, rejection, comment, _ = prompts(model)
    assert ("Too loud" in rejection, "Mind the metre" in comment) == (True, True)
    branch.run("Elsewhere")
    assert prompts(model) == ["First", rejection, "Elsewhere"]


def test_a_compaction_counts_only_where_it_came_first(session, model):
    model.script(calls(read("poem.txt")), calls(read("a.txt")), say("Read"))
    session.run("First")
    before = now(session)
    model.script(say("The summary"))
    session.wait(session.client.post(f"{session.path}/compact")["run_id"])
    fork(session).run()
    assert ("The summary" in json.dumps(model.messages), "line 7" in json.dumps(model.messages)) == (True, False)
    rewind(session, before)
    assert (
        session.client.get(session.path)["context_tokens"] == session.events("message")[-1]["data"]["context"]["tokens"]
    )
    session.run()
    assert ("The summary" in json.dumps(model.messages), "line 7" in json.dumps(model.messages)) == (False, True)


def test_going_back_to_before_a_plans_approval_is_planning_again_with_that_plan(session, model, owner):
    owner.patch(session.path, {"mode": "plan"})
    for plan in ("Shout", "Whisper"):
        model.script(calls(("propose_plan", {"plan": plan})))
        session.run()
    first = seqs(session, "plan_proposed")[0]
    session.wait(owner.post(f"{session.path}/plan")["id"])
    built = now(session)
    assert [owner.get(fork(session, seq).path)["mode"] for seq in (first, built)] == ["plan", "build"]
    rewind(session, first)
    assert owner.get(fork(session, built).path)["mode"] == "build"
    assert rewind(session, 0, 400, prompt="Go", goal={"text": "Loud"})["code"] == "goal_in_plan_mode"
    session.wait(owner.post(f"{session.path}/plan")["id"])
    assert ("Shout" in json.dumps(prompts(model)), "Whisper" in json.dumps(model.messages)) == (True, False)


def test_a_subagents_edits_belong_to_the_result_that_merged_them(session, model):
    model.script(calls(("delegate", {"tasks": ["Shout"]})), calls(shout(2)))
    session.run()
    (merged,) = seqs(session, "tool_result")
    assert fork(session, merged).change.read("poem.txt") == poem(2)
    rewind(session, merged - 1)
    assert staged(session) == []


def test_what_rewound_steps_read_still_closes_a_session_and_its_forks(session, model, owner):
    guest = owner.add_bot("developer", session.repo, "commit")
    owner.add_rule(session.repo, "payroll/pay.csv", member_id=guest.id)
    model.script(calls(("search_code", {"query": "salary"})))
    session.run()
    rewind(session, 0)
    for each in (session, branch := fork(session)):
        owner.patch(each.path, {"shared": True})
        assert guest.get(f"{each.path}/events", expect=403)["code"] == "session_reads_more"
    guest.post(f"{branch.path}/fork", expect=403)
    owner.add_rule(session.repo, "payroll/")
    for each in (session, branch):
        assert each.run(expect="failed")["error"]["code"] == "history_revoked"


@pytest.mark.lengthy
def test_no_rewind_of_a_random_session_touches_what_is_accepted(session, model):
    chance, change, points = random.Random(0), session.change, [0]
    for _ in range(14):
        one, other = chance.sample(["poem.txt", "a.txt", "b.txt"], 2)
        steps = [write(one, poem(*chance.sample(range(1, 31), 3)))] * 3 + [move(one, other), delete(one)]
        model.script(calls(*chance.sample(steps, 2)))
        session.run()
        points.append(now(session))
        for hunk in (hunk for hunk in change.hunks() if chance.random() < 0.3):
            body = {"hunks": [hunk["id"]], "decision": chance.choice(["accepted", "accepted", "rejected", "pending"])}
            assert session.client.send("POST", f"{change.path}/decisions", body).status_code in (200, 409)
        version, point = change.get()["version"], chance.choice(points)
        answer = session.client.send("POST", f"{session.path}/rewind", {"seq": point}).json()
        assert change.get()["version"] == version
        if answer.get("code") != "path_clash":
            assert answer["differing"] or staged(session) == staged(fork(session, point))
            files = staged(session)
            assert (rewind(session, point), staged(session)) == (answer, files)
