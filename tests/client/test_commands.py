"""Logging in, sessions, approvals, changes and completion."""

import json
import re
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from countersign.cli import app
from countersign.cli.remote.narrating import describe_call
from tests.client.commands import environment_for
from tests.hosts.desk import Desk
from tests.hosts.github import GitHub
from tests.support.api import Session
from tests.support.model import Gate, call, say
from tests.support.waiting import wait_for_job


def test_a_stored_token_is_private_and_goes_only_to_its_own_server(shop, countersign, relay, tmp_path):
    bare, file = {"url": "", "token": ""}, tmp_path / "config/countersign/credentials.json"
    assert "countersign login" in countersign("whoami", **bare, exits=2).stderr
    countersign("login", shop.url, input="csk_wrong\n", **bare, exits=4)
    assert not file.exists()
    assert shop.owner.token not in countersign("login", f"{shop.url}/", input=f"{shop.owner.token}\n", **bare).output
    assert [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)] == [0o600, 0o700]
    assert countersign("whoami", **bare).stdout.startswith(f"{shop.owner.username} (owner)")
    assert re.search(r"shop +ready +main +admin +test", countersign("repo", "list", token="").stdout)

    assert f"no token for {relay.url}" in countersign("whoami", url=relay.url, token="", exits=2).stderr
    assert relay.requests == []
    assert "set COUNTERSIGN_URL" in countersign("whoami", url="", token="csk_of_another_server", exits=2).stderr

    countersign("login", relay.url, input=f"{shop.owner.token}\r\n".encode("utf-16"), **bare)
    countersign("logout", **bare)
    countersign("whoami", **bare, exits=2)
    countersign("logout", shop.url, **bare)
    assert shop.owner.token not in file.read_text()
    file.write_text("[")
    assert "is damaged" in countersign("whoami", **bare, exits=2).stderr


def test_an_approval_shows_the_command_with_the_arguments_that_the_agent_added():
    approval = {"command": ["make", "deploy"], "args": {"name": "deploy", "args": ["production"]}}
    assert next(describe_call(approval)).text == '  It runs: ["make", "deploy", "production"]'


def test_a_detached_run_is_answered_approved_steered_stopped_and_followed(shop, countersign):
    shop.model.script(
        call("ask_user", question="Which?"),
        call("delete_file", path="a.txt"),
        call("delete_file", path="b.txt"),
        say("Never.").held_by(gate := Gate()),
    )
    id = countersign("run", "Tidy the shop.", "--repo", "shop", "--detach", "--attended").stdout.strip()
    session = Session(shop.owner, id)
    wait_for_job(lambda: session.events("question_asked"))
    assert re.search(
        rf"{id} +waiting +shop +main .* Tidy the shop", countersign("session", "list", "--search", "tidy").stdout
    )
    countersign("session", "answer", id, "Both.")
    countersign("session", "answer", id, "Again.", exits=5)

    def asked():
        return wait_for_job(lambda: json.loads(countersign("approval", "list", "--json").stdout))[0]["id"]

    first = asked()
    assert 'path: "a.txt"' in countersign("approval", "show", first).stdout
    assert f"{first}  delete_file  shop" in countersign("approval", "list").stdout
    countersign("approval", "deny", first, "--comment", "Keep a.")
    countersign("approval", "approve", first, exits=5)
    countersign("approval", "approve", asked())
    gate.wait_until_reached()
    assert all(said in shop.model.everything_sent for said in ("Both.", "Keep a."))
    countersign("session", "steer", id, "-", input="And hurry.")
    countersign("session", "stop", id)
    followed = countersign("session", "follow", id, exits=6).stderr
    for told in ("| Which?", "> Both.", "The call is denied. Keep a.", "> And hurry.", "was stopped", "Staged: 1 file"):
        assert told in followed
    assert "approval approve" not in followed
    countersign("session", "steer", id, "Too late.", exits=5)
    assert len(session.events("agent_start")) == 1


def test_only_hunks_that_were_named_are_accepted_and_committed(shop, countersign):
    session = shop.owner.open_session(shop.repo)
    change = session.change
    for path in ("a.txt", "b.txt", "c.txt"):
        change.stage(path, "fixed\n")
    shown = countersign("change", "show", change.id).stdout
    assert "-one\n+fixed\n" in shown
    assert change.id in countersign("change", "list").stdout
    a, b, c = re.findall(r"^hunk (\w+)", shown, re.MULTILINE)
    change.stage("c.txt", "swapped\n")
    change.stage("d.txt", "unseen\n")

    assert "--all" in countersign("change", "accept", change.id, exits=2).stderr
    assert "Look again" in countersign("change", "accept", change.id, a, c, exits=5).stderr
    assert {hunk["decision"] for hunk in change.hunks()} == {"pending"}
    countersign("change", "check", change.id, "test", "--only-accepted", exits=1)
    version = json.loads(countersign("change", "accept", change.id, a, "--json").stdout)["version"]
    countersign("change", "reject", change.id, b, "--comment", "Not b.")
    countersign("change", "check", change.id, "test", "--only-accepted")
    assert "is empty" in countersign("change", "commit", change.id, "--branch", "", exits=2).stderr
    countersign("change", "commit", change.id, "--version", "stale", "--branch", "named", exits=5)
    done = countersign("change", "commit", change.id, "--version", version, "--branch", "named", "-m", "Fix a")
    assert done.stdout == f"Committed {shop.origin.tip('named')} to named.\n"
    assert shop.origin.changed("named") == ["a.txt"]

    rest = session.change
    rest.decide(rest.hunks("c.txt"), "rejected")
    assert "Accepted 1 hunk." in countersign("change", "accept", rest.id, "--all").stdout
    hostless = countersign("change", "commit", rest.id, "--branch", "named", "--pull-request")
    assert "The commit stands, but the pull request is not open." in hostless.stderr
    assert (shop.origin.changed("named"), shop.origin.text("log", "-1", "--format=%s", "named")) == (
        ["d.txt"],
        "Add d.txt",
    )


@pytest.mark.lengthy
def test_a_commit_opens_a_pull_request(owner, make_origin, countersign):
    with closing(GitHub(make_origin({"a.txt": "one\n"}))) as host:
        change = owner.open_session(Desk(owner, host.kind, host.url, host.token).connect().repo).change
        change.stage("a.txt", "two\n")
        countersign("change", "accept", change.id, "--all", token=owner.token)
        done = countersign("change", "commit", change.id, "--pull-request", token=owner.token)
    assert (done.stdout.splitlines()[1], done.stderr) == (f"Pull request: {change.get()['pull_request']['url']}", "")
    assert len(host.pulls) == 1


@pytest.mark.lengthy
def test_bash_completes_commands_options_and_the_servers_names(shop, tmp_path):
    shop.owner.connect(shop.origin, name="sh $(touch x)")
    script = """eval "$(countersign completion bash)"
    for line in "se" "run --rep" "run --repo s"; do
        read -ra COMP_WORDS <<<"countersign $line"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMPREPLY=()
        _countersign_completion countersign; echo "${COMPREPLY[*]}"
    done"""
    environment = environment_for(tmp_path, shop.url, shop.owner.token)
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    [odd] = [repo for repo in shop.owner.list("/api/repos") if repo["name"] != "shop"]
    shop.owner.delete(f"/api/repos/{odd['id']}")
    assert (done.stdout.splitlines(), done.stderr) == (["session", "--repo", "shop"], "")


def test_the_help_and_the_manual_name_every_command_and_option():
    manual = "".join((Path(__file__).parents[2] / "docs" / name).read_text() for name in ("cli.md", "settings.md"))
    listed, context = CliRunner().invoke(app, ["--help"]).stdout, click.Context(app)
    for name in app.list_commands(context):
        assert f"\n  {name} " in listed
        command = app.get_command(context, name)
        inner = {f"{name} {each}": it for each, it in getattr(command, "commands", {}).items()}
        for words, each in (inner or {name: command}).items():
            assert f"countersign {words}" in manual
            assert all(option in manual for it in each.params for option in it.opts if option.startswith("--")), words


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script(shell):
    assert f"_COUNTERSIGN_COMPLETE={shell}_complete" in CliRunner().invoke(app, ["completion", shell]).stdout


@pytest.mark.parametrize("words", ["user password {}", "audit verify --tenant {}", "tenant create a --owner {}"])
def test_a_name_from_a_terminal_that_is_not_utf8_is_a_usage_error(words):
    done = CliRunner().invoke(app, words.format("caf\udce9").split(), catch_exceptions=False)
    assert (done.exit_code, "not UTF-8" in done.stderr) == (2, True)
