"""`countersign run`, as CI uses it."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from agents.runs import CUT_SHORT
from countersign.cli.remote.exits import _LIMITS
from tests.client.commands import PROGRAM, environment_for
from tests.client.relay import answer
from tests.client.test_text import obeyed
from tests.support.api import Session
from tests.support.model import Gate, call, calls, error, say
from tests.support.services import free_port
from tests.support.waiting import wait_for

HOSTILE = "Hi\x1b]0;title\a\x1b[2J\n::set-output name=a::b\r::add-mask::x ##[error]no ##vso[task.complete]"


def test_it_prints_the_run_as_json_and_needs_no_django_and_no_folder(shop, tmp_path):
    shop.model.script(call("write_file", path="a.txt", content="fixed\n"), say("Fixed it."))
    barred = ("django", "pydantic", "prompt_toolkit", "httpx2", "asyncio", "tenants", "audit")  # each is also slow
    script = f"import sys; sys.modules.update(dict.fromkeys({barred})); from countersign.cli import app; app()"
    done = subprocess.run(
        [sys.executable, "-c", script, "run", "Fix a.", "--repo", "shop", "--json"],
        env=environment_for(tmp_path, shop.url, shop.owner.token, COUNTERSIGN_DATABASE_URL="nonsense"),
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    printed = json.loads(done.stdout)
    review = f"{shop.url}/changes/{printed['change_id']}"
    assert printed == shop.owner.get(f"/api/agent/runs/{printed['id']}") | {
        "status": "succeeded",
        "answer": "Fixed it.",
        "changed_files": ["a.txt"],
        "review_url": review,
        "session_url": f"{shop.url}/sessions/{printed['session_id']}",
    }
    for told in ("* write_file a.txt\n", "Staged: 1 file, +1 -1.", f"Review: {review}\n"):
        assert told in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.lengthy
def test_output_that_nobody_reads_does_not_change_how_it_ends(shop, tmp_path):
    def ends(*arguments, redirect="", **streams):
        done = subprocess.run(
            ["sh", "-c", f'exec "$@" {redirect}', "sh", *PROGRAM, *arguments],
            env=environment_for(tmp_path, shop.url, shop.owner.token),
            **{"stdin": subprocess.DEVNULL, "capture_output": not streams, **streams},
        )
        assert b"Traceback" not in (done.stderr or b"")
        return done

    run, (reader, unread) = ("run", "Go.", "--repo", "shop"), os.pipe()
    os.close(reader)  # as `head` does
    assert ends(*run, stdout=unread, stderr=unread).returncode == 0
    id = json.loads(ends(*run, "--json", redirect="2>&-").stdout)["session_id"]
    assert ends("session", "follow", id, "--json", stdout=unread).returncode == 141
    os.close(unread)
    full = ends("session", "list", redirect=">/dev/full")
    assert (full.returncode, full.stderr) == (2, b"Standard output cannot be written: No space left on device.\n")
    assert ends("login", redirect="<&-").returncode == 2


def test_nothing_that_the_agent_says_reaches_the_runner_as_a_command(shop, countersign):
    shop.model.script(
        calls(("read_file", {"path": HOSTILE}), ("write_file", {"path": "##[a]", "content": HOSTILE}), text=HOSTILE),
        say(HOSTILE),
    )
    ran = countersign("run", f"##[set-output]{HOSTILE}", "--repo", "shop")
    [session] = json.loads(countersign("session", "list", "--json", "--limit", 1).stdout)
    assert ran.stdout.startswith("Hi\\x1b]0;title\\x07\\x1b[2J\n: :set-output")
    assert ran.stderr.count("set-output name=a::b\\r") == 1, "The final answer is printed once."
    for done in (
        ran,
        countersign("session", "list"),
        countersign("session", "follow", session["id"], "--json"),
        countersign("change", "show", session["change_id"]),
        countersign("run", "Go.", "--repo", HOSTILE, "--json", exits=5),
    ):
        assert "set-output" in done.output
        assert (obeyed(done.output), set(done.output_bytes) & set(b"\x1b\a\r")) == ([], set())


def test_a_prompt_from_a_file_with_a_log_and_then_the_same_session_goes_on(shop, countersign, tmp_path):
    shop.owner.add_model(shop.model, name="other", model="other-model")
    shop.owner.post("/api/agent/profiles", {"name": "Careful", "instructions": "Mind the gaps."})
    shop.origin.commit({"c.txt": "three\n"}, branch="feature")
    (prompt := tmp_path / "prompt.md").write_text("\ufeffMend the build. 修复\n")
    shop.model.script(call("ask_user", question="Which?"), call("propose_plan", plan="1. Mend it."))
    options = ("--branch", "feature", "--model", "other", "--profile", "Careful", "--plan", "--share", "--json")
    files = ("--prompt-file", prompt, "--attach", "-", "--focus", "c.txt")
    first = json.loads(countersign("run", "--repo", "shop", *options, *files, input="\x1b[31mFAILED\x1b[0m x\n").stdout)
    session = Session(shop.owner, first["session_id"])
    facts = shop.owner.get(session.path)
    assert [facts[name] for name in ("branch", "model_name", "mode", "shared")] == ["feature", "other", "plan", True]
    assert (first["answer"], session.events("question_asked")) == ("1. Mend it.", [])
    assert (
        session.events("agent_start")[0]["data"].items()
        >= {"prompt": "Mend the build. 修复", "focus": ["c.txt"]}.items()
    )
    assert all(text in shop.model.everything_sent for text in ("FAILED x", "Mind the gaps."))

    shop.model.script(say("Built."))
    again = countersign("run", "--session", session.id, "--build", "--model", "usual", input="Go ahead.")
    assert (again.stdout, "Mend it" in again.stderr, shop.model.requests[-1]["model"]) == ("Built.\n", False, "m")
    assert (shop.owner.get(session.path)["mode"], len(session.events("agent_start"))) == ("build", 2)
    assert "branch feature" in countersign("run", "Go.", "--session", session.id, "--branch", "main", exits=2).stderr


def test_each_way_to_fail_has_its_exit_code_and_its_json(shop, countersign, relay, monkeypatch):
    def fails(code, *more, **options):
        printed = json.loads(countersign("run", "Go.", "--repo", "shop", "--json", *more, exits=code, **options).stdout)
        return printed.get("status"), printed["error"]["code"]

    shop.model.script(error(400))
    assert fails(1)[0] == "failed"
    assert fails(2, url="") == (None, "misconfigured")
    assert fails(2, "--attach", "/no/such/log") == (None, "bad_input")
    monkeypatch.setattr("countersign.client.transport.FIRST_CONTACT_SECONDS", 0)
    assert fails(3, url=f"http://127.0.0.1:{free_port()}") == (None, "unreachable")
    for status in (404, 401):
        relay.fail("/api/repos", answer(status, b"<html>Another site</html>"))
        assert fails(3, url=relay.url) == (None, f"http_{status}")
    assert fails(4, token="csk_wrong")[0] is None
    assert fails(5, "--branch", "missing") == (None, "branch_not_found")
    bot = shop.owner.add_bot("developer", shop.repo, "propose")
    shop.owner.post("/api/budgets", {"scope": "member", "member_id": bot.id, "limit": "0.000001", "period": "day"})
    assert fails(7, token=bot.token)[1] == "budget_exceeded"
    assert set(_LIMITS) == set(CUT_SHORT)

    relay.fail("/events", answer(500))
    lost = countersign("run", "Go.", "--repo", "shop", "--json", url=relay.url, exits=3)
    printed = json.loads(lost.stdout)
    assert f"countersign session follow {printed['session_id']}" in lost.stderr
    Session(shop.owner, printed["session_id"]).wait(printed["id"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["Go."],
        ["--repo", "shop"],
        ["Go.", "--repo", "shop", "--prompt-file", "-"],
        ["--repo", "shop", "--attach", "-"],
        ["Go.", "--repo", "shop", "--attach", "-"],
        ["Go.", "--repo", "shop", "--timeout", "soon"],
        ["Go.", "--repo", "shop", "--timeout", "1m", "--detach"],
        ["Go.", "--repo", "shop", "--rounds", "2"],
        ["Go.", "--repo", "shop", "--branch", ""],
        ["x" * 200_001, "--repo", "shop"],
    ],
    ids=lambda arguments: " ".join(arguments)[-40:],
)
def test_a_wrong_command_line_sends_nothing(countersign, relay, arguments):
    done = countersign("run", *arguments, url=relay.url, input="", exits=2)
    assert (done.stdout, relay.requests) == ("", [])


@pytest.mark.lengthy
def test_a_goal_that_is_not_met_has_a_code_of_its_own(shop, countersign):
    shop.model.script(say("It is fine."), say("a.txt is not fixed.\nVERDICT: NOT MET"))
    done = countersign("run", "Fix a.", "--repo", "shop", "--check", "test", "--rounds", 1, exits=8)
    assert "Goal, round 1 of 1: not met. test failed." in done.stderr
    assert done.stdout == ""


def test_the_answer_outlasts_the_checks_of_a_goal(shop, countersign):
    shop.model.script(call("write_file", path="a.txt", content="fixed\n"), say("It is fixed."), say("VERDICT: MET"))
    done = countersign("run", "Fix a.", "--repo", "shop", "--goal", "a.txt is mended.", "--check", "test")
    assert (done.stdout, "a.txt is mended." in shop.model.everything_sent) == ("It is fixed.\n", True)


def test_the_timeout_stops_a_run_that_waits_for_approval(shop, countersign, monkeypatch):
    class Clock:
        """An hour passes once the approval is on its way to being shown."""

        monotonic = staticmethod(lambda: time.monotonic() + 3600 * shown.count(True))

    shown = []
    monkeypatch.setattr("countersign.cli.remote.waiting.time", Clock)
    monkeypatch.setattr("countersign.cli.remote.narrating.describe_call", lambda _: shown.append(True) or ())
    shop.model.script(call("delete_file", path="a.txt"))
    done = countersign("run", "Go.", "--repo", "shop", "--timeout", "30m", "--json", exits=124)
    assert json.loads(done.stdout)["status"] == "stopped"
    assert "To answer: countersign approval approve " in done.stderr


def test_sigterm_stops_the_run_after_a_lost_connection(shop, launch, relay):
    shop.model.script(call("write_file", path="a.txt", content="kept\n"), say("Never.").held_by(gate := Gate()))
    command = launch("run", "Go.", "--repo", "shop", "--json", url=relay.url)
    command.expect("* write_file a.txt")
    gate.wait_until_reached()
    relay.cut()
    command.expect("The connection was lost. Trying again.")
    for _ in range(2):  # as timeout(1) sends it
        command.process.send_signal(signal.SIGTERM)
    assert command.finish() == 143
    printed = json.loads(command.stdout)
    assert (printed["status"], printed["changed_files"], command.text.count("* write_file")) == (
        "stopped",
        ["a.txt"],
        1,
    )


def test_an_interruption_while_the_prompt_is_on_its_way_still_stops_the_run(shop, launch, relay):
    shop.model.script(say("Never.").held_by(Gate()))
    relay.fail("/run ", lambda: command.process.send_signal(signal.SIGINT))
    command = launch("run", "Go.", "--repo", "shop", "--json", url=relay.url)
    assert (command.finish(), json.loads(command.stdout)["status"]) == (130, "stopped")


@pytest.mark.lengthy
def test_an_interruption_before_the_prompt_starts_nothing_and_a_second_one_waits_for_nothing(shop, launch, relay):
    def interrupt_and_hang():
        command.process.send_signal(signal.SIGINT)
        wait_for(lambda: command.process.poll() is not None)

    relay.fail("/api/repos", interrupt_and_hang)
    command = launch("run", "Go.", "--repo", "shop", "--json", url=relay.url)
    assert (command.finish(), json.loads(command.stdout)["error"]["code"]) == (130, "interrupted")
    assert relay.seen("POST") == []

    shop.model.script(say("Late.").held_by(gate := Gate()))
    relay.fail("/stop", *[b""] * 100)
    command = launch("run", "Go.", "--repo", "shop", url=relay.url)
    gate.wait_until_reached()
    wait_for(lambda: command.process.send_signal(signal.SIGINT) or command.process.poll(), seconds=20)
    assert (command.finish(), "A run may still be going." in command.text) == (130, True)
    gate.open()


@pytest.mark.lengthy
def test_a_huge_coloured_log_is_attached_with_its_end(shop, countersign, tmp_path):
    (log := tmp_path / "build.log").write_text(
        "\x1b[32mok\x1b[0m test_totals passed\n" * 10**6 + "\x1b[31mFAILED last\n"
    )
    done = countersign("run", "Fix it.", "--repo", "shop", "--attach", log)
    assert "bytes of its middle are left out" in done.stderr
    assert ("FAILED last" in shop.model.everything_sent, "[32m" in shop.model.everything_sent) == (True, False)


@pytest.mark.lengthy
def test_it_outlasts_a_server_that_is_killed_and_started_again(install, model, make_origin, launch):
    port = free_port()
    server = install(LEASE_SECONDS=4).up(port=port)
    owner = server.create_tenant()
    owner.add_model(model)
    owner.connect(make_origin({"a.txt": "one\n"}), name="shop")
    model.script(call("write_file", path="a.txt", content="two\n"), say("Cut ", "off").held_by(gate := Gate(), 1))
    command = launch("run", "Go.", "--repo", "shop", url=server.url, token=owner.token)
    gate.wait_until_reached()
    command.expect("* write_file")
    server.kill()
    command.expect("cannot be reached")
    server.up(port=port)
    assert (command.finish(), command.stdout, command.text.count("* write_file")) == (0, b"Done.\n", 1)
