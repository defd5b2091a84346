"""A run with a goal ends as met only once its checks pass and a reviewer agrees."""

import pytest

from tests.support.api import Session
from tests.support.model import Gate, call, error, say
from tests.support.waiting import wait_for_job

GOAL = {"text": "a.txt says two.", "checks": ["test"]}
AGREES = say("Fine.\n\n**VERDICT: MET**")


@pytest.fixture
def session(make_session):
    return make_session({"a.txt": "one\n", "vault/key.txt": "ninth\n"}, {"test": ["grep", "two", "a.txt"]})


def write(content, path="a.txt"):
    return call("write_file", path=path, content=content)


def start(session, expect=202, **goal):
    return session.client.post(f"{session.path}/run", {"prompt": "Pelican.", "goal": GOAL | goal}, expect=expect)


def rounds(session):
    return [each["data"] for each in session.events("goal_round")]


@pytest.mark.parametrize("api", ["openai-chat", "openai-responses", "anthropic"])
def test_findings_go_back_until_the_checks_pass_and_the_reviewer_agrees(owner, session, model, api):
    owner.patch(session.path, {"model_id": owner.add_model(model, api=api), "reasoning_effort": "high"})
    model.script(write("three\n").after_thinking("First this."), say("Done.").after_thinking("Surely."), AGREES)
    model.script(write("two, two\n"), say("Done."), say("VERDICT: MET is wrong. a.txt repeats.\nVerdict: not met"))
    model.script(write("two\n"), say("Done."), call("read_file", path="a.txt"), AGREES)
    run = session.wait(start(session)["id"])
    assert (run["status"], run["goal"]["status"], model.refusals) == ("succeeded", "met", [])
    found = [(each["checks"][0]["passed"], each["reviewer_agrees"], each["met"]) for each in rounds(session)]
    assert found == [(False, True, False), (True, False, False), (True, True, True)]
    assert run["goal"]["last_round"] == rounds(session)[-1]
    review, told = (str(model.requests[place]) for place in (2, 6))
    assert [part in review for part in ("+three", "test: FAILED", "Pelican")] == [True, True, False]
    assert "a.txt repeats" in told
    assert model.requests[0].keys() & {"reasoning_effort", "reasoning", "thinking"}
    assert len(owner.audit(type="tool:call", tool="run_command")) == len(owner.audit(type="agent.goal_round")) == 3


def test_it_ends_as_not_met_with_the_evidence_and_no_verdict_is_no_agreement(session, model):
    model.script(call("review_goal"), write("two\n"), say("Done."), say("Looks good."))
    run = session.wait(start(session, rounds=1)["id"])
    assert (run["status"], run["error"]["code"], run["goal"]["status"]) == ("failed", "goal_not_met", "not_met")
    assert run["goal"]["last_round"]["findings"] == "Looks good.\n[It gave no verdict.]"
    assert "Give your final answer" in session.events("tool_result")[0]["data"]["preview"]
    assert session.run("Thanks.")["goal"] is None
    assert Session(session.client, session.events("subagent")[-1]["data"]["subagent_session_id"]).change.hunks() == []


def test_a_check_that_an_approver_edits_proves_nothing(owner, session, model):
    owner.patch("/api/policy", {"matrix": {"owner": {"run_command": "ask"}}})
    model.script(say("Done."), AGREES)
    run = start(session, rounds=1)["id"]
    (approval,) = wait_for_job(lambda: owner.list("/api/approvals"))
    edited = {"name": "test", "args": ["--version"]}
    owner.post(f"/api/approvals/{approval['id']}/decision", {"decision": "approved", "args": edited})
    assert (session.wait(run)["goal"]["status"], session.events("tool_result")[0]["data"]["ok"]) == ("not_met", True)


def test_a_check_is_no_way_round_the_policy_and_a_failed_reviewer_no_way_to_success(owner, session, model):
    assert start(session, expect=403, checks=["deploy"])["code"] == "command_not_listed"
    owner.patch("/api/policy", {"matrix": {"owner": {"run_command": "deny"}}})
    model.script(write("two\n"), say("Done."), AGREES, say("Done."), error(400, "Bad."))
    run = session.wait(start(session)["id"])
    assert (run["status"], "reviewer failed" in run["error"]["detail"]) == ("failed", True)
    assert ([each["met"] for each in rounds(session)], len(owner.audit(type="tool:deny"))) == ([False], 2)


def test_a_steer_during_the_review_voids_that_round(session, model):
    model.script(write("two\n"), say("Done."), AGREES.held_by(gate := Gate()), say("Also done."), AGREES)
    run = start(session, rounds=1)["id"]
    gate.wait_until_reached()
    session.steer("Look again.", when="now")
    assert (session.wait(run)["status"], len(rounds(session))) == ("succeeded", 1)


def test_the_reviewer_sees_no_denied_file_and_its_findings_no_guest_who_may_not(owner, session, model):
    developer, guest = (owner.add_bot("developer", session.repo, "commit") for _ in range(2))
    theirs = developer.open_session(session.repo)
    for path in ("vault/key.txt", "plans.txt"):
        theirs.change.stage(path, f"heron in {path}\n")
    owner.add_rule(session.repo, "vault/", member_id=developer.id)
    owner.add_rule(session.repo, "plans.txt", member_id=guest.id)
    developer.patch(theirs.path, {"shared": True})
    model.script(say("Done."), say("It says heron.\nVERDICT: MET"))
    run = theirs.wait(start(theirs, checks=[])["id"])
    assert ("heron in plans.txt" in model.everything_sent, "vault" in model.everything_sent) == (True, False)
    assert guest.get(f"/api/agent/runs/{run['id']}", expect=403)["code"] == "session_reads_more"
