"""The examples for GitHub Actions and GitLab CI: linted, and their shell steps run against a server."""

import shutil
import subprocess

import pytest

from tests.client.pipelines import EXAMPLES, Runner, job_of, wheel_of_this_checkout
from tests.client.test_run import HOSTILE
from tests.client.test_text import obeyed
from tests.support.api import unique
from tests.support.model import call, error, say

NAMES = ("fix-build", "review-branch", "verify-commits")
on_both = pytest.mark.parametrize("host", ["github", "gitlab"])
lengthy = pytest.mark.lengthy


@pytest.fixture
def branch():
    return unique("x$(touch${IFS}owned)`touch${IFS}owned`\"';")


@pytest.fixture
def make_runner(shop, tmp_path):
    bot = shop.owner.add_bot("developer", shop.repo, "propose")
    token = shop.owner.post("/api/tokens", {"name": "CI", "member_id": bot.id, "scopes": ["propose"]})["token"]
    variables = {"COUNTERSIGN_URL": shop.url, "COUNTERSIGN_TOKEN": token, "COUNTERSIGN_REPO": "shop"}
    yield lambda **more: Runner(tmp_path / unique("runner"), variables | more)
    assert list(tmp_path.rglob("owned")) == []


@pytest.mark.parametrize("name", NAMES)
def test_no_expression_is_pasted_into_a_script(name):
    assert sorted(path.stem for path in EXAMPLES.glob("*/*.yml")) == sorted(NAMES * 2)
    assert not any("${{" in step.get("run", "") for step in job_of("github", name)["steps"])


@lengthy
@pytest.mark.parametrize(
    ("host", "command"), [("github", ["actionlint"]), ("gitlab", ["check-jsonschema", "--builtin-schema", "gitlab-ci"])]
)
def test_the_hosts_linters_pass_them(host, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on PATH. conda-forge has it.")
    done = subprocess.run([*command, *(EXAMPLES / host).glob("*.yml")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@lengthy
@on_both
def test_a_failed_build_gets_a_staged_fix(shop, make_runner, branch, host):
    tip, runner = shop.origin.commit({"a.txt": "broken\n"}, branch=branch), make_runner()
    shop.model.script(call("write_file", path="a.txt", content="fixed\n"), say(f"{HOSTILE}\r![a](b)\n[c](d)"))
    if host == "github":
        (gh := runner.bin / "gh").write_text('#!/bin/sh\nprintf "\\033[31mFAILED\\033[0m $*\\n"\n')
        gh.chmod(0o755)
        event = {
            "github.token": "t",
            "github.event.workflow_run.id": "7",
            "github.event.workflow_run.head_branch": branch,
        }
        assert runner.github("fix-build", event) == 0, runner.log
        assert "FAILED run view 7 --repo acme/shop --log-failed" in shop.model.everything_sent
        first, *rest = runner.summary.splitlines()
        assert first.startswith(f"Countersign: succeeded. {shop.url}/changes/")
        assert (rest[0], rest[-1], all(line.startswith("    ") for line in rest[1:])) == ("", "    [c](d)", True)
    else:
        assert (runner.gitlab("fix-build", {"CI_COMMIT_BRANCH": branch}), shop.model.bodies) == (0, [])
        (runner.workspace / "build.log").write_text("\x1b[31mFAILED\x1b[0m totals\n")
        assert runner.gitlab("fix-build", {"CI_COMMIT_BRANCH": branch}) == 0, runner.log
        assert "FAILED totals" in shop.model.everything_sent
    change = shop.owner.get(f"/api/changes/{runner.log.partition('/changes/')[2].split()[0]}")
    assert (change["branch"], [file["path"] for file in change["files"]]) == (branch, ["a.txt"])
    assert (shop.origin.tip(branch), obeyed(runner.log)) == (tip, [])


@lengthy
@on_both
def test_a_branch_is_reviewed_by_an_installed_package(shop, make_runner, branch, host, tmp_path):
    planted = "open('owned', 'w')\n"
    tip = shop.origin.commit({"a.txt": "risky\n", "deep/.env": "hush\n", "venv.py": planted}, branch=branch)
    runner = make_runner(COUNTERSIGN_PACKAGE=str(wheel_of_this_checkout(tmp_path)))
    runner.clone(shop.origin, tip)
    shop.model.script(call("write_file", path="a.txt", content="mine\n"), say("a.txt:1 is risky."))
    if host == "github":
        assert runner.github("review-branch", {"github.head_ref": branch, "github.base_ref": "main"}) == 0, runner.log
        findings = runner.summary
    else:
        request = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": shop.origin.tip(), "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": branch}
        assert runner.gitlab("review-branch", {**request, "CI_COMMIT_SHA": tip}) == 0, runner.log
        findings = (runner.workspace / "review.txt").read_text()
    assert ("a.txt:1 is risky." in findings, "Nothing is staged." in runner.log) == (True, True)
    assert ("+risky" in shop.model.everything_sent, "hush" in shop.model.everything_sent) == (True, False)


@lengthy
def test_a_run_that_fails_fails_the_job_and_the_summary_says_why(shop, make_runner, branch):
    runner = make_runner()
    runner.clone(shop.origin, shop.origin.commit({"a.txt": "risky\n"}, branch=branch))
    shop.model.script(error(400, "It is out of order."))
    assert runner.github("review-branch", {"github.head_ref": branch, "github.base_ref": "main"}) == 1
    assert ("Countersign: failed." in runner.summary, "out of order" in runner.summary) == (True, True)


@lengthy
@on_both
def test_the_gate_passes_signed_commits_and_no_others(make_session, owner, make_runner, branch, host):
    session = make_session({"a.txt": "one\n"})
    origin = session.origin
    origin.git("branch", base := f"{branch}-base")

    def gate(tip):
        origin.git("update-ref", "refs/pull/5/head", tip)
        runner = make_runner(COUNTERSIGN_VERIFIER_KEY=owner.send("GET", "/api/audit/key").text)
        runner.clone(origin, origin.tip() if host == "github" else tip)
        if host == "gitlab":
            code = runner.gitlab("verify-commits", {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": base, "CI_COMMIT_SHA": tip})
        else:
            request = {"github.event.pull_request.number": "5", "github.event.pull_request.head.sha": tip}
            code = runner.github("verify-commits", {**request, "github.base_ref": base})
        return code, runner.log

    code, log = gate(origin.commit({"a.txt": "by hand\n"}, branch="unsigned"))
    assert (code, "It has no receipt." in log) == (1, True), log
    session.change.stage("a.txt", "two\n")
    signed = session.change.commit_all(branch="signed")["commit"]
    code, log = gate(signed)
    assert (code, f"{signed} holds." in log) == (0, True), log
    code, log = gate(origin.commit({"b.txt": "slipped in\n"}, branch="signed"))
    assert (code, "1 of 2 commits hold." in log) == (1, True), log
