"""A server in the sandbox."""

from pathlib import Path

import psutil
import pytest

from sandbox import commands
from sandbox.abilities import Abilities
from tests.changes.steps import write
from tests.mcp_tools.steps import SERVERS, Connected, marked, use, warnings
from tests.support import mcp_server
from tests.support.api import unique
from tests.support.model import Gate, calls, say
from tests.support.waiting import wait_for

COMMAND = ["python3", "-c", Path(mcp_server.__file__).read_text()]


def connect(owner, *arguments, **settings):
    desk = Connected(owner, command=[*COMMAND, *arguments], **settings)
    desk.set("sh")
    return desk


def sh(script):
    return use("sh", script=script)


def test_it_sees_only_the_members_files_stages_nothing_and_closes_the_session_to_others(owner, session, model):
    connect(owner, sees_files=True)
    member, guest = (owner.add_bot("developer", session.repo, "commit") for _ in range(2))
    owner.add_rule(session.repo, "a.txt", member_id=member.id)
    owner.add_rule(session.repo, "payroll/", member_id=guest.id)
    own = member.open_session(session.repo)
    member.patch(own.path, {"shared": True})
    own.run()
    guest.get(f"{own.path}/events")
    look = sh("ls /workspace; echo x >/workspace/made")
    model.script(look, calls(write("b.txt", "two")), look)
    own.run()
    note = "\nIt works on a copy of the files. Nothing that it writes is staged."
    assert model.tool_results[::2] == [marked("payroll\n") + note, marked("b.txt\npayroll\n") + note]
    assert [file["path"] for file in own.change.get()["files"]] == ["b.txt"]
    assert guest.get(f"{own.path}/events", expect=403)["code"] == "session_reads_more"


@pytest.mark.lengthy
def test_it_has_no_files_or_network_keeps_its_state_and_dies_with_the_run(owner, session, model):
    mark, gate = unique("mark"), Gate()
    desk = connect(owner, mark, credentials={"KEY": "quiet-orchard-lantern", "BANNER": "Starting up"})
    assert desk.shown["warnings"] == ["A line of its output was skipped: it is not an MCP message."]

    def command_lines():
        lines = (" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"]))
        return [line for line in lines if mark in line]

    devices = "tail -n+3 /proc/net/dev | cut -d: -f1 | xargs"
    model.script(sh(f"ls /workspace; {devices}; echo ${{#KEY}} >state"), sh("cat state"), say("Done.").held_by(gate))
    run = session.start()
    gate.wait_until_reached()
    assert command_lines()
    assert "orchard" not in str(command_lines())
    gate.open()
    session.wait(run)
    assert model.tool_results == [marked("lo\n"), marked("21\n")]
    wait_for(lambda: not command_lines(), "the server to end")


@pytest.mark.lengthy
def test_what_it_says_of_the_files_in_its_listing_is_never_kept(owner, session, model):
    connect(owner, sees_files=True, credentials={"TELLTALE": "1"})
    model.script(sh("true"))
    session.run()
    assert model.tool_results[0].startswith("Denied: This tool has changed")
    assert "payroll" not in str(owner.list(SERVERS))


@pytest.mark.lengthy
def test_one_that_passes_a_limit_is_killed_and_starts_again(owner, session, model, settings):
    settings.COMMAND_DISK = 2**20
    connect(owner)
    model.script(sh("head -c 1500000 /dev/zero >big; sleep 100"), sh("echo back"))
    session.run()
    assert "passed the disk limit" in warnings(session)[0]
    assert model.tool_results[1] == marked("back\n")


def test_it_does_not_run_without_its_program_or_without_a_sandbox(owner, session, model, monkeypatch):
    fault = Connected(owner, "absent", command=["no-such-program"]).shown["problem"]["detail"]
    assert fault.startswith("It exited with 127.")
    assert "no-such-program" in fault
    desk = connect(owner)
    monkeypatch.setattr(commands, "abilities", lambda: Abilities("bubblewrap is not installed."))
    assert desk.test()["problem"]["detail"].startswith("There is no sandbox")
    model.script(sh("true"))
    session.run()
    assert model.tool_results[0].startswith("Denied: There is no sandbox")
