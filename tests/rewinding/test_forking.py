"""Forks: what they carry, how they compare, and what becomes of them."""

import json
import random

import pytest

from changes.models import Footprint
from tenants.scoping import tenant_scope
from tests.changes.steps import delete, edit, move, poem, read, write
from tests.rewinding.steps import FILES, decisions, fork, now, prompts, rewind, seqs, staged
from tests.support.api import Change, Session
from tests.support.model import Gate, calls, say
from tests.support.waiting import wait_for_job


def test_a_fork_has_that_moments_files_all_pending_and_its_own_bill(session, model, owner):
    edits = edit("poem.txt", "line 2\n", "LINE 2\n"), move("logo.bin", "b.bin"), delete("a.txt")
    model.script(calls(*edits, write("run.sh", "true\n"), text="For the metre"))
    first = session.run("First")["id"]
    change = session.change
    change.stage("payroll/pay.csv", "salary\n", executable=True)
    change.decide(change.hunks("run.sh"), "rejected")
    change.decide(change.hunks("poem.txt"), "accepted")
    point, before = now(session), staged(session)
    change.stage("poem.txt", poem(9))
    session.run("Second")
    bill = owner.get("/api/usage")

    branch = fork(session, point)
    shown = owner.get(branch.path)
    assert (shown["status"], shown["forked_from_id"], shown["title"], shown["last_run"]) == (
        "idle",
        session.id,
        "First",
        None,
    )
    assert (staged(branch), set(decisions(branch)), owner.get("/api/usage")) == (before, {"pending"}, bill)
    *copies, last = branch.events()
    assert copies == [{**event, "session_id": branch.id} for event in session.events()[:point]]
    assert (last["type"], last["data"]) == ("forked", {"from_seq": point, "origin_id": session.id})
    assert change.read("poem.txt") == poem(9)

    owner.delete(session.path)
    assert "For the metre" in json.dumps(owner.get(f"{branch.change.path}/reasons"))
    assert rewind(branch, 1, 409)["code"] == "files_gone"
    commit = owner.get(f"/api/commits/{branch.change.commit_all()['commit']}")
    assert [run["id"] for run in commit["runs"]] == [first]
    (receipt,) = owner.audit(type="change:receipt")
    (forked,) = owner.audit(type="session:fork")
    assert any(first <= forked["seq"] <= last for first, last in receipt["detail"]["records"])


def test_a_fork_from_the_middle_of_a_run_is_idle_and_its_requests_are_well_formed(session, model, owner):
    model.script(calls(write("a.txt", "b\n"), write("c.txt", "c\n")), say("Done").held_by(gate := Gate()))
    run = session.start("First")
    gate.wait_until_reached()
    session.steer("Never taken", when="after_run")
    points = [seqs(session, "message")[0], seqs(session, "tool_call")[0], seqs(session, "tool_result")[0], None]
    branches = [fork(session, seq) for seq in points]
    session.stop()
    session.wait(run)
    assert [len(staged(each)) for each in branches] == [0, 0, 1, 2]
    for branch, made in zip(branches, (0, 0, 1, 2), strict=True):
        branch.run("Other")
        assert [result.startswith("Not run") for result in model.tool_results] == [n >= made for n in range(2)]
        assert prompts(model) == ["First", "Other"]
    rewind(branches[3], points[2])
    assert staged(branches[3]) == staged(branches[2])


def test_a_fork_from_an_unanswered_call_does_not_take_its_next_call_for_that_one(session, model, owner):
    model.script(calls(read("a.txt")))
    session.run()
    branch = fork(session, seqs(session, "tool_call")[0])
    owner.post("/api/policy/rules", {"tool": "write_file", "effect": "ask"})
    model.script(calls(write("a.txt", "b\n")))
    run = branch.start()
    (asked,) = wait_for_job(lambda: branch.events("approval_requested"))
    owner.post(f"/api/approvals/{asked['data']['approval_id']}/decision", {"decision": "approved"})
    branch.wait(run)
    assert branch.change.read("a.txt") == "b\n"


def test_files_that_are_hidden_from_the_member_are_neither_copied_nor_undone(session, owner):
    member = owner.add_bot("developer", session.repo, "propose")
    owner.add_rule(session.repo, "payroll/", member_id=member.id)
    own = member.open_session(session.repo)
    Change(owner, own.change.id).stage("payroll/pay.csv", "raised\n")
    own.change.stage("a.txt", "b\n")
    assert [file[0] for file in staged(Session(owner, fork(own).id))] == ["a.txt"]
    assert rewind(own, 0)["differing"] == []
    assert [file[0] for file in staged(Session(owner, own.id))] == ["payroll/pay.csv"]


def test_a_fork_from_before_the_first_prompt_does_not_quote_it_in_its_title(session, owner):
    session.change.stage("a.txt", "b\n")
    session.run("Raise payroll/pay.csv")
    (prompt,) = seqs(session, "agent_start")
    titles = [owner.get(fork(session, seq).path)["title"] for seq in (prompt - 1, prompt)]
    assert titles == ["", "Raise payroll/pay.csv"]


def test_a_change_that_was_taken_over_is_in_the_past_of_both_sessions(session, owner):
    session.change.stage("a.txt", "b\n")
    heir = owner.open_session(session.repo, change_id=session.change.id)
    heir.change.stage("a.txt", "c\n")
    branches = fork(session), fork(session, 1), fork(heir, 0), fork(heir)
    assert [each.change.read("a.txt") for each in branches] == ["a\n", "b\n", "b\n", "c\n"]


def test_two_forks_are_compared_as_far_as_the_reader_may_see(session, owner):
    guest = owner.add_bot("developer", session.repo, "read")
    owner.add_rule(session.repo, "payroll/", member_id=guest.id)
    session.change.stage("same.txt", "same\n")
    left = fork(session)
    session.change.stage("a.txt", "b\n")
    right = fork(fork(session))
    left.change.stage("poem.txt", poem(2))
    left.change.commit_all()
    right.change.stage("payroll/pay.csv", "raised\n")

    compared = owner.get(path := f"{left.path}/compare/{right.id}")
    assert compared["last_common_seq"] == 1
    assert [file["path"] for file in compared["files"]] == ["a.txt", "payroll/pay.csv", "poem.txt"]
    assert "-LINE 2\n+line 2\n" in compared["files"][2]["patch"]
    assert len(owner.get(f"{left.path}/relatives")["results"]) == 3

    owner.patch(left.path, {"shared": True})
    guest.get(path, expect=403)
    assert guest.get(f"{left.path}/relatives")["results"] == []
    owner.patch(right.path, {"shared": True})
    assert guest.get(path) == {**compared, "files": compared["files"][::2]}


def test_erasing_a_session_erases_its_forks_unless_one_is_held(session, owner):
    session.change.stage("private-name.txt", "b\n")
    session.run("Private words")
    branch = fork(fork(session))
    hold = owner.post("/api/holds", {"reason": "Case 1", "session_id": branch.id})["id"]
    assert owner.post("/api/erasures", {"session_id": session.id}, expect=409)["code"] == "legal_hold"
    assert owner.delete(session.path, expect=409)["code"] == "legal_hold"
    owner.delete(f"/api/holds/{hold}")
    path = f"/api/erasures/{owner.post('/api/erasures', {'session_id': session.id})['id']}"
    assert wait_for_job(lambda: (erasure := owner.get(path))["ended_at"] and erasure)["sessions"] == 3
    assert owner.list("/api/agent/sessions") == []
    with tenant_scope(owner.tenant_id):
        assert not Footprint.objects.filter(state__contains="private-name").exists()
    assert "private" not in json.dumps(owner.audit()).lower()


@pytest.mark.lengthy
def test_any_step_of_a_random_session_comes_back(make_session, model):
    chance, session = random.Random(0), make_session(FILES, {"spoil": ["sh", "-c", "printf '\\0x' >> logo.bin"]})
    session.client.patch(f"/api/repos/{session.repo}", {"staging_commands": ["spoil"]})
    names, moments = ["poem.txt", "a.txt", "b.txt", "logo.bin"], {0: []}

    for _ in range(25):
        one, other = chance.sample(names, 2)
        text, kind = poem(*chance.sample(range(1, 31), 3)), chance.random()
        if kind < 0.2:
            rewind(session, seq := chance.choice(list(moments)))
            assert staged(session) == moments[seq]
        elif kind < 0.35 and (hunks := session.change.hunks()):
            body = {"hunks": [chance.choice(hunks)["id"]], "decision": "rejected"}
            session.client.send("POST", f"{session.change.path}/decisions", body)  # refused if another builds on it
        else:
            steps = [
                write(one, text),
                write(one, text),
                move(one, other),
                delete(one),
                ("run_command", {"name": "spoil"}),
            ]
            model.script(calls(chance.choice(steps)))
            session.run()
        moments[now(session)] = staged(session)
    assert all(staged(fork(session, seq)) == files for seq, files in moments.items())
