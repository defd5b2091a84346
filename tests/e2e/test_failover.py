"""Workers that die, freeze or are told to stop."""

import signal

import psutil
import pytest

from tests.changes.steps import edit
from tests.support.model import Gate, call, calls, say
from tests.support.waiting import wait_for

HANG = ["sleep", "600"]


@pytest.fixture
def web(cluster):
    return cluster.node("web").begin()


@pytest.fixture
def worker(cluster, web):
    return cluster.node("worker", DRAIN_SECONDS=3).start()


@pytest.fixture
def session(web, worker, model, make_origin):
    owner = web.wait_until_running().create_tenant()
    owner.add_model(model)
    return owner.open_session(owner.connect(make_origin({"a.txt": "x\n"}), commands={"hang": HANG}))


def causes(session):
    return [event["data"]["cause"] for event in session.events("resumed")]


def sandboxed(worker):
    return [child for child in psutil.Process(worker.process.pid).children(recursive=True) if child.cmdline() == HANG]


@pytest.mark.parametrize(("number", "cause"), [(signal.SIGKILL, "worker_lost"), (signal.SIGTERM, "handover")])
@pytest.mark.lengthy
def test_a_worker_with_an_empty_disk_goes_on_from_a_command_that_was_cut_off(
    cluster, worker, session, model, number, cause
):
    model.script(calls(edit("a.txt", "x", "x1"), ("run_command", {"name": "hang"}), edit("a.txt", "x", "x2")))
    run_id = session.start()
    [command] = wait_for(lambda: sandboxed(worker), "the command")
    cluster.node("worker").begin()
    session.steer("Acknowledged.")
    before = session.events()
    worker.signal(number)

    assert session.wait(run_id)["status"] == "succeeded"
    assert not command.is_running() or command.status() == psutil.STATUS_ZOMBIE
    assert (session.events()[: len(before)], causes(session)) == (before, [cause])
    assert session.change.read("a.txt") == "x21\n"
    assert model.tool_results[1].startswith("Error: Interrupted")
    assert [message["content"] for message in model.messages if message["role"] == "user"] == ["Go.", "Acknowledged."]
    assert len(session.events("turn_end")) == len(model.bodies) == 2


@pytest.mark.lengthy
def test_a_worker_that_is_told_to_stop_keeps_the_reply_in_hand_and_hands_over(cluster, worker, session, model):
    gate = Gate()
    model.script(calls(edit("a.txt", "x", "y")).held_by(gate))
    run_id = session.start()
    gate.wait_until_reached()
    worker.signal(signal.SIGTERM)
    wait_for(lambda: "Stopping" in worker.output, "the drain")
    gate.open()
    assert worker.process.wait(30) == 0
    assert session.client.get(f"/api/agent/runs/{run_id}")["queue_position"] == 1
    cluster.node("worker").begin()
    assert session.wait(run_id)["status"] == "succeeded"
    assert (session.change.read("a.txt"), len(model.bodies), causes(session)) == ("y\n", 2, ["handover"])


@pytest.mark.lengthy
def test_a_frozen_worker_that_wakes_after_losing_its_lease_writes_nothing(cluster, worker, session, model):
    first, second = Gate(), Gate()
    model.script(call("write_file", path="late.txt", content="late\n").held_by(first), say("Done.").held_by(second))
    run_id = session.start()
    first.wait_until_reached()
    worker.freeze()
    first.open()
    cluster.node("worker").begin()
    second.wait_until_reached()
    before = session.events(), session.client.audit(run_id=run_id)
    worker.thaw()
    worker.signal(signal.SIGTERM)  # it ends only once its thread has let go of the run
    assert worker.process.wait(30) == 0
    assert (session.events(), session.client.audit(run_id=run_id)) == before
    second.open()
    assert (session.wait(run_id)["status"], session.change.hunks()) == ("succeeded", [])


@pytest.mark.lengthy
def test_a_web_server_that_is_told_to_stop_answers_the_commit_in_flight(web, session, tmp_path):
    origin, change = session.client.list("/api/repos")[0]["url"], session.change
    change.stage("a.txt", "y\n")
    hook = tmp_path / origin / "hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nrm $0\nkill -TERM {web.process.pid}\nsleep 1\n")
    hook.chmod(0o755)
    assert change.commit_all()["commit"]
    assert web.process.wait(30) == 0
