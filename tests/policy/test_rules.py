import pytest

from tests.changes.steps import delete, move, read, write
from tests.policy.steps import add_rule, command
from tests.support.model import Gate, calls
from tests.support.origins import link


def test_the_matrix_binds_one_role_and_hides_what_it_denies(owner, session, model):
    policy = owner.patch("/api/policy", {"matrix": {"developer": {"delete_file": "deny"}}})
    assert (policy["matrix"]["developer"]["delete_file"], policy["matrix"]["owner"]["delete_file"]) == ("deny", "allow")
    theirs = owner.add_bot("developer", session.repo, "propose").open_session(session.repo)
    model.script(calls(delete("a.txt")))
    theirs.run()
    assert "delete_file is turned off for the role developer" in model.tool_results[0]
    assert ("delete_file" in model.offered, theirs.change.hunks()) == (False, [])
    assert owner.audit(type="tool:deny")[0]["detail"]["rule_ids"] == ["matrix"]
    model.script(calls(delete("a.txt")))
    session.run()
    assert ("delete_file" in model.offered, len(session.change.hunks())) == (True, 1)


def test_a_deny_on_a_path_holds_by_every_road_and_no_allow_overrides_it(owner, make_session, model):
    session = make_session({"ci/build.yml": "steps\n", "a.txt": "", "tunnel": link("ci"), "job": link("ci/build.yml")})
    denial = add_rule(owner, "deny", ("path", "glob", "ci/"), capability="write", reason="CI is ours.")
    add_rule(owner, "allow", ("path", "exact", "ci/build.yml"), tool="write_file", repo_id=session.repo)
    roads = ["ci/build.yml", "./ci//new.yml", "CI/new.yml", "tunnel/new.yml", "job"]
    attempts = [*(write(path, "x") for path in roads), move("a.txt", "ci/a"), move("ci/build.yml", "b")]
    model.script(calls(*attempts, read("ci/build.yml")))
    session.run()
    *denied, allowed = model.tool_results
    assert set(denied) == {"Denied: The organisation's policy forbids this call. CI is ours."}
    assert ("steps" in allowed, session.change.hunks()) == (True, [])
    assert [each["detail"]["rule_ids"] for each in owner.audit(type="tool:deny")] == [[denial["id"]]] * len(attempts)


def test_a_command_stages_nothing_that_the_editing_tools_could_not(owner, session, model):
    owner.patch("/api/policy", {"matrix": {"owner": {"shell": "allow", "delete_file": "deny"}}})
    add_rule(owner, "deny", ("content", "contains", "eval("))
    add_rule(owner, "ask", ("executable", "exact", "true"))
    script = "rm a.txt; echo 'eval(x)' > bad; echo > tool; chmod +x tool; echo fine > good"
    model.script(calls(("shell", {"command": script, "stage": True})))
    session.run()
    assert [file["path"] for file in session.change.get()["files"]] == ["good"]


def test_a_rule_binds_a_running_agent_and_only_its_own_repository_and_tenant(
    owner, session, make_session, model, make_tenant
):
    add_rule(make_tenant(), "deny")
    add_rule(owner, "deny", repo_id=make_session({"a": ""}).repo)
    model.script(calls(command("echo", "1")), calls(command("echo", "2")).held_by(gate := Gate()))
    run = session.start()
    gate.wait_until_reached()
    add_rule(owner, "deny", capability="execute", repo_id=session.repo)
    gate.open()
    session.wait(run)
    assert [result.split()[0] for result in model.tool_results] == ["Exit", "Denied:"]


def test_a_repositorys_admin_can_only_tighten(owner, session):
    keeper, tenants = owner.add_bot("developer", session.repo, "admin"), add_rule(owner, "ask")
    own = add_rule(keeper, "deny", tool="delete_file", repo_id=session.repo)
    assert add_rule(keeper, "allow", repo_id=session.repo, expect=403)["code"] == "admins_allow"
    keeper.put(f"/api/policy/rules/{own['id']}", {**own, "effect": "allow"}, expect=403)
    keeper.put(f"/api/policy/rules/{own['id']}", {**own, "repo_id": None}, expect=403)
    keeper.put(f"/api/policy/rules/{tenants['id']}", own, expect=403)
    assert keeper.list("/api/policy/rules", repo_id=session.repo) == [tenants, own]
    keeper.delete(f"/api/policy/rules/{own['id']}")
    assert owner.audit(type="tool_rule:delete")[0]["detail"] == own


def test_a_draft_is_tried_on_a_sample_call_and_nothing_is_stored(owner):
    saved = add_rule(owner, "ask", tool="run_command")
    draft = {"effect": "deny", "reason": "No.", "conditions": [{"argument": "args", "match": "exact", "value": "-f"}]}

    def tried(*args, **fields):
        return owner.post("/api/policy/test", {"tool": "run_command", "args": {"name": "x", "args": args}, **fields})

    both = [saved["id"], "draft"]
    assert tried("-f", draft=draft) == {"effect": "deny", "reason": "No.", "deciding": ["draft"], "matching": both}
    assert tried("-v", draft=draft)["deciding"] == [saved["id"]]
    assert tried("-v", draft=draft, replaces=saved["id"])["effect"] == "allow"
    assert owner.list("/api/policy/rules") == [saved]


@pytest.mark.parametrize(
    ("effect", "condition", "fields", "code"),
    [
        ("deny", ("path", "exact", "a"), {"tool": "write"}, "unknown_tool"),
        ("deny", ("path", "exact", "a"), {"tool": "read_file", "capability": "write"}, "matches_nothing"),
        ("deny", ("pth", "exact", "a"), {}, "invalid_condition"),
        ("deny", ("new_path", "prefix", "ci/"), {}, "invalid_condition"),
        ("deny", ("path", "prefix", "/ci/"), {}, "invalid_pattern"),
        ("allow", ("*", "contains", "a"), {}, "invalid_condition"),
        ("deny", ("path", "glob", "../a"), {}, "invalid_pattern"),
        ("deny", ("query", "regex", "("), {}, "invalid_pattern"),
    ],
)
def test_a_rule_that_could_guard_nothing_is_refused(owner, effect, condition, fields, code):
    assert add_rule(owner, effect, condition, **fields, expect=400)["code"] == code
