"""Each count has its cap, which is lowered here so that it can be reached."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from tenants import caps
from tests.changes.steps import write
from tests.sandbox.steps import SH, sh
from tests.support.api import unique
from tests.support.model import Gate, calls, say

ROOT = Path(__file__).parents[2]


@pytest.fixture
def lower(monkeypatch):
    def lower(name, most):
        monkeypatch.setattr(caps, name, replace(getattr(caps, name), most=most))
        return getattr(caps, name).code

    return lower


def test_nothing_is_added_past_its_cap(make_session, owner, model, lower):
    session = make_session({"a": ""}, {"check": ["true"]})
    endpoint = {"api": "openai-chat", "base_url": model.url, "model": "m"}
    routes = {
        "MEMBERS": ("/api/members", {"username": "one-more", "role": "viewer"}),
        "TEAMS": ("/api/teams", {}),
        "TOKENS": ("/api/tokens", {}),
        "REPOSITORIES": ("/api/repos", {"url": str(session.origin.path)}),
        "PATH_RULES": (f"/api/repos/{session.repo}/path-rules", {"pattern": "b", "effect": "deny", "access": "read"}),
        "MODELS": ("/api/models", endpoint),
        "ROUTES": ("/api/model-routes", {"model_ids": [owner.list("/api/models")[0]["id"]]}),
        "BUDGETS": ("/api/budgets", {"scope": "tenant", "limit": "1"}),
        "TOOL_RULES": ("/api/policy/rules", {"effect": "ask"}),
        "HOOKS": ("/api/hooks", {"when": "before", "command": ["true"]}),
        "SESSIONS": ("/api/agent/sessions", {"repo_id": session.repo}),
        "REVIEWS": (f"{session.change.path}/reviews", {"message": "Why?"}),
        "RUNNING_CHECKS": (f"{session.change.path}/checks", {"command": "check"}),
        "CHECKS": (f"{session.change.path}/checks", {"command": "check"}),
    }
    for name, (path, fields) in routes.items():
        held, body = len(owner.list(path)), {"name": unique("name"), **fields}
        code = lower(name, held)
        refusal = owner.post(path, body, expect=429)
        assert (refusal["code"], refusal["limit"], f" {held} " in refusal["detail"]) == (code, held, True)
        assert len(owner.list(path)) == held
        lower(name, held + 1)
        if name != "RUNNING_CHECKS":  # or that check might yet be running in the next round
            owner.post(path, body)


def test_racing_requests_cannot_all_slip_in(owner, lower):
    lower("TEAMS", 3)
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: owner.send("POST", "/api/teams", {"name": f"team-{n}"}), range(8))
    assert sorted(answer.status_code for answer in answers) == [201] * 3 + [429] * 5
    assert len(owner.audit(type="team:create")) == 3


def test_only_so_many_notes_wait_for_the_agent(make_session, lower):
    code, session = lower("UNREAD_NOTES", 1), make_session({"a": ""})
    session.run()
    change = session.change
    change.stage("a", "one\n")
    assert change.client.put(f"{change.path}/files", {"path": "b", "content": ""}, expect=429)["code"] == code
    rejection = {"hunks": [hunk["id"] for hunk in change.hunks()], "decision": "rejected"}
    assert change.client.post(f"{change.path}/decisions", rejection, expect=429)["code"] == code
    session.run()
    change.decide(change.hunks(), "rejected")


def test_only_so_many_steers_wait(make_session, model, lower):
    code, session, gate = lower("STEERS", 2), make_session({"a": ""}), Gate()
    model.script(say("Done.").held_by(gate))
    run = session.start()
    gate.wait_until_reached()
    session.steer("One.")
    session.steer("Two.")
    assert session.steer("Three.", expect=429)["code"] == code
    gate.open()
    session.wait(run)


def test_a_full_change_takes_no_further_file_from_anyone_and_the_agent_is_told(make_session, owner, model, lower):
    code, session = lower("STAGED_FILES", 2), make_session({"a": ""}, SH)
    owner.patch(f"/api/repos/{session.repo}", {"staging_commands": ["sh"]})
    model.script(calls(write("b", "1"), write("c", "1"), write("d", "1"), write("c", "2")), sh("echo 2 | tee b d"))
    session.run()
    told = ["A change may have 2 files" in result for result in model.tool_results]
    assert told == [False, False, True, False, True]
    assert session.change.stage("d", "1", expect=429)["code"] == code
    assert {file["path"]: session.change.read(file["path"]) for file in session.change.get()["files"]} == {
        "b": "1",
        "c": "2",
    }
    session.change.commit_all()
    session.change.stage("d", "1")


def test_earlier_versions_count_among_what_a_change_holds(make_session, lower):
    code, change = lower("STAGED_MIB", 1), make_session({"a": ""}).change
    change.stage("b", "1" * 400_000)
    change.stage("b", "2" * 400_000)
    assert change.stage("b", "3" * 400_000, expect=429)["code"] == code
    change.stage("b", "3")


def test_each_cap_is_in_the_manual_and_has_its_chinese():
    manual = (ROOT / "docs/settings.md").read_text()
    chinese = "".join(each.read_text() for each in (ROOT / "frontend/src").rglob("*[pP]roblems*.ts"))
    for cap in (each for each in vars(caps).values() if isinstance(each, caps.Cap)):
        assert f"| {cap.most:,} | `{cap.code}` |" in manual
        assert f"  {cap.code}:" in chinese
