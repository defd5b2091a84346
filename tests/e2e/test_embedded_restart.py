import signal
import sys
import threading
from pathlib import Path

import psutil
import pytest

from tests.mcp_tools.steps import Connected, use
from tests.policy.steps import add_rule, answer, waiting
from tests.support import mcp_server, site
from tests.support.model import Gate, call, calls, say
from tests.support.waiting import wait_for


def test_a_killed_server_goes_on_with_its_run_keeps_a_parked_one_and_loses_nothing(install, model, make_origin):
    installation = install().up()
    owner = installation.create_tenant()
    owner.add_model(model)
    session = owner.open_session(owner.connect(make_origin({"a.txt": "one\n"}), commands={"hang": ["sleep", "600"]}))
    add_rule(owner, "ask", tool="delete_file")
    parked = owner.open_session(owner.get(session.path)["repo_id"])
    model.script(call("delete_file", path="a.txt"))
    parked_run, approval = parked.start(), waiting(owner)
    model.script(
        call("edit_file", path="a.txt", old_text="one", new_text="one more"),
        calls(
            ("run_command", {"name": "hang"}),
            ("edit_file", {"path": "a.txt", "old_text": "more", "new_text": "more again"}),
        ),
    )
    run_id = session.start()
    wait_for(lambda: len(session.events("tool_call")) == 2, "the command")
    session.steer("Acknowledged.")
    before = session.events()

    installation.kill()
    installation.up(port=installation.port)

    assert session.wait(run_id)["status"] == "succeeded"
    assert session.events()[: len(before)] == before
    assert model.tool_results[1].startswith("Error: Interrupted")
    assert [message["content"] for message in model.messages if message["role"] == "user"] == ["Go.", "Acknowledged."]
    assert session.change.read("a.txt") == "one more again\n"
    assert [record["tool"] for record in owner.audit(type="tool:call")] == ["edit_file", "run_command", "edit_file"]
    answer(owner, approval)
    assert (parked.wait(parked_run)["status"], parked.change.hunks()[0]["kind"]) == ("succeeded", "delete")
    assert owner.get("/api/audit/verify")["ok"]


@pytest.mark.lengthy
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_an_outside_call_that_a_restart_cuts_off_is_not_made_again(install, model, make_origin, ending):
    installation, over = install(DRAIN_SECONDS=1).up(), threading.Event()
    owner = installation.create_tenant()
    owner.add_model(model)
    repo = owner.connect(make_origin({"a.txt": "one\n"}))
    with mcp_server.serving(mcp_server.tool("find")) as remote, site.serving() as pages:
        Connected(owner, url=remote.url).set("find")
        owner.patch("/api/web", {"hosts": [pages.host]})
        remote.answer = lambda params: (params["arguments"] or over.wait(120)) and mcp_server.text("Found.")
        pages.pages = {"/slow": lambda request: over.wait(120), "/quick": site.page("Found.")}
        cases = (
            (use("find"), lambda: remote.asked("tools/call"), use("find", again=True)),
            (
                call("web_fetch", url=f"{pages.url}/slow"),
                lambda: pages.asked,
                call("web_fetch", url=f"{pages.url}/quick"),
            ),
        )
        for slow, heard, quick in cases:
            session = owner.open_session(repo)
            model.script(slow, quick)
            run_id = session.start()
            wait_for(heard, "the call")
            installation.signal(ending)
            installation.process.wait(60)
            installation.up(port=installation.port)

            assert session.wait(run_id)["status"] == "succeeded"
            cut_off, later = model.tool_results
            assert ("its result is unknown" in cut_off, "Found." in later, len(heard())) == (True, True, 2)
        over.set()
    assert [len(owner.audit(type=each)) for each in ("tool:call", "tool:result")] == [4, 4]
    assert owner.get("/api/audit/verify")["ok"]


@pytest.mark.lengthy
def test_a_run_that_keeps_killing_its_server_fails_with_that_reason(install, model, make_origin):
    installation = install().up()
    owner = installation.create_tenant()
    owner.add_model(model)
    session = owner.open_session(owner.connect(make_origin({"a.txt": "one\n"})))
    gates = [Gate() for _ in range(5)]
    model.script(*(say("Never.").held_by(gate) for gate in gates))
    run_id = session.start()
    for gate in gates:
        gate.wait_until_reached()
        installation.kill()
        installation.up(port=installation.port)
    assert (session.wait(run_id)["error"]["code"], len(model.bodies)) == ("worker_lost", 5)
    lost = [
        (each["error_code"], each["estimated"], each["input_tokens"] > 0) for each in owner.list("/api/usage/calls")
    ]
    assert lost == [("worker_lost", True, True)] * 5
    session.run("The session goes on.")


@pytest.mark.lengthy
def test_a_full_disk_refuses_what_it_cannot_keep_and_all_goes_on_once_there_is_room(
    install, model, make_origin, tmp_path
):
    small = tmp_path / "small"
    small.mkdir()
    mounted = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--size", 40 * 2**20, "--tmpfs", small]
    installation = install(program=[*mounted, sys.executable, "-m", "countersign"], DATA_DIR=small)
    installation.up("--repo", make_origin({"a.txt": "one\n"}, checkout=True).path)
    owner, gate = installation.client(), Gate()
    owner.log_in("admin", installation.password)
    owner.add_model(model)
    session = owner.open_session(owner.list("/api/repos")[0]["id"])
    long = "a long line\n" * 100_000
    model.script(*(call("write_file", path="a.txt", content=long).held_by(gate) for _ in range(2)))
    run_id = session.start()
    gate.wait_until_reached()

    [server] = psutil.Process(installation.process.pid).children()
    filler = Path(f"/proc/{server.pid}/root{small}/filler")
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(40 * 2**20))
    assert "disk" in owner.get("/health/ready", expect=503)["failing"]
    assert session.change.stage("b.txt", long * 5, expect=503)["code"] == "unavailable"
    gate.open()
    wait_for(lambda: "waits" in installation.output, "the run to meet the full disk")
    filler.unlink()
    wait_for(lambda: owner.send("GET", "/health/ready").is_success, "readiness")

    assert session.wait(run_id)["status"] == "succeeded"
    assert [(file["path"], file["hunks"][0]["added"]) for file in session.change.get()["files"]] == [("a.txt", 100_000)]
    owner.get("/health/ready", expect=200)
    assert owner.get("/api/audit/verify")["ok"]
