"""The commands on a real pseudo-terminal."""

import json
import signal
import subprocess

import pytest

from tests.client.test_run import HOSTILE
from tests.support.api import Session
from tests.support.model import Gate, call, say

RUN = ("run", "Go.", "--repo", "shop")


def latest(shop):
    return Session(shop.owner, shop.owner.get("/api/agent/sessions", limit=1)["results"][0]["id"])


def test_typing_steers_answers_and_approves_and_ctrl_c_stops(shop, launch):
    watched, writing, last = Gate(), Gate(), Gate()
    shop.model.script(
        say(HOSTILE, "\nHalf-a-thought", " and the rest.").held_by(writing, 2).held_by(watched),
        call("ask_user", question="Which file?", choices=["The first", "The second"]),
        call("delete_file", path="b.txt"),
        say("Never.").held_by(last),
    )
    terminal = launch(*RUN, terminal=True)
    terminal.expect("Type to steer.")
    terminal.type("Use tabz\x7fs 好\r")
    terminal.expect("> Use tabs 好\n")
    watched.open()
    terminal.expect("Half-a-thought")
    writing.open()
    terminal.expect("2. The second")
    terminal.type("\uff12\r")  # a 2, as a Chinese keyboard types it
    terminal.expect('Reason: Deleting needs a word.\n  path: "b.txt"\n  Type /approve')
    terminal.type("/aprove\r")
    terminal.expect("Not sent: /aprove")
    terminal.type("/approve\r")
    last.wait_until_reached()
    terminal.type("unfinished\x03")
    assert terminal.finish() == 130
    terminal.expect("Not sent: unfinished\nThe run was stopped")

    session = latest(shop)
    assert [event["data"]["message"] for event in session.events("steer")] == ["Use tabs 好"]
    assert session.events("question_closed")[0]["data"]["answer"] == "The second"
    assert [file["path"] for file in session.change.get()["files"]] == ["b.txt"]
    assert session.events("session_end")[0]["data"]["status"] == "stopped"
    assert not any(escape in terminal.raw for escape in (b"\x1b]", b"\x1b[2J", b"\a"))
    assert terminal.modes == terminal.modes_before


@pytest.mark.lengthy
def test_a_steer_may_cut_in_and_a_subagents_call_may_be_denied(shop, launch):
    shop.model.script(
        say("Never.").held_by(gate := Gate()),
        call("delegate", tasks=["Delete b."]),
        call("delete_file", path="b.txt"),
        say("I may not."),
        say("Left it."),
    )
    terminal = launch(*RUN, "--json", terminal=True, stdout=subprocess.PIPE)
    gate.wait_until_reached()
    terminal.expect("Type to steer.")
    terminal.type("/approve\r")
    terminal.expect("No call waits for approval.\nNot sent: /approve")
    terminal.type("/now Tidy up instead.\r")
    terminal.expect("Type /approve")
    terminal.type("/deny We need it.\r")
    assert terminal.finish() == 0
    assert (gate.hung_up.is_set(), "We need it." in shop.model.everything_sent) == (True, True)
    assert json.loads(terminal.stdout).items() >= {"answer": "Left it.", "changed_files": []}.items()


@pytest.mark.lengthy
def test_a_narrow_window_shows_the_end_of_a_wide_reply_and_the_whole_hint(shop, launch):
    watched, writing = Gate(), Gate()
    shop.model.script(say("很长的回答" * 40 + "到此为止。\n", "Done.").held_by(writing, 1).held_by(watched))
    terminal = launch(*RUN, terminal=True, columns=44)
    terminal.expect("Type to steer. Ctrl-C stops the run.")
    watched.open()
    terminal.expect("止")
    writing.open()
    assert terminal.finish() == 0


@pytest.mark.lengthy
def test_following_can_be_left_and_sigterm_gives_the_terminal_back(shop, launch, client):
    shop.model.script(say("Done at last.").held_by(gate := Gate()))
    run = client.start_run(client.open_session("shop"), "Go.")
    for code, leave in ((130, lambda it: it.type("\x03")), (143, lambda it: it.process.send_signal(signal.SIGTERM))):
        terminal = launch("session", "follow", run.session_id, terminal=True)
        terminal.expect("Ctrl-C leaves.")
        leave(terminal)
        assert (terminal.finish(), "The run goes on." in terminal.text) == (code, True)
        assert terminal.modes == terminal.modes_before
    gate.open()
    assert client.wait(run).status == "succeeded"


@pytest.mark.lengthy
def test_a_terminal_in_ci_gets_plain_lines_and_a_piped_prompt_gets_no_typing(shop, launch, tmp_path):
    shop.model.script(say(HOSTILE))
    in_ci = launch(*RUN, terminal=True, variables={"CI": "true"})
    assert (in_ci.finish(), b"\x1b" in in_ci.raw, ": :set-output" in in_ci.text) == (0, False, True)

    shop.model.script(say("Read it.").held_by(gate := Gate()))
    (tmp_path / "prompt").write_text("Go.")
    with (tmp_path / "prompt").open() as prompt:
        piped = launch("run", "--repo", "shop", terminal=True, stdin=prompt)
    piped.expect("Ctrl-C stops the run.")
    gate.open()
    assert (piped.finish(), piped.text.count("Read it.\nThe run succeeded")) == (0, 1)


@pytest.mark.lengthy
def test_accepting_one_by_one_leaves_out_what_arrives_meanwhile(shop, launch):
    change = shop.owner.open_session(shop.repo).change
    change.stage("a.txt", "seen\n")
    change.stage("b.txt", "seen too\n")
    terminal = launch("change", "accept", change.id, terminal=True)
    terminal.expect("+seen\nAccept it?")
    change.stage("0.txt", "unseen\n")
    terminal.type("y\n")
    terminal.expect("+seen too\nAccept it?")
    terminal.type("n\n")
    assert terminal.finish() == 0
    assert [hunk["decision"] for hunk in change.hunks()] == ["pending", "accepted", "pending"]


@pytest.mark.lengthy
def test_a_token_is_not_shown_as_it_is_typed(shop, launch):
    terminal = launch("login", shop.url, terminal=True, url="", token="")
    terminal.expect("Token:")
    terminal.type(f"{shop.owner.token}\n")
    assert (terminal.finish(), "Logged in as" in terminal.text, shop.owner.token in terminal.text) == (0, True, False)
