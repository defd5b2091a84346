"""A running agent can be redirected or stopped, and nothing acknowledged is lost."""

from functools import partial

import pytest

from agents import inbox
from agents.live import bus
from agents.running.log import RunLog
from tests.support.model import Gate, call, calls, error, say
from tests.support.waiting import wait_for

FILES = {"a.txt": "one\n"}
HANG = {"hang": ["sleep", "600"]}


@pytest.fixture
def held(make_session, model):
    """Starts a run whose model stalls inside the last of the given replies."""

    def start(*replies, after=0):
        session, gate = make_session(FILES), Gate()
        model.script(*replies[:-1], replies[-1].held_by(gate, after))
        run_id = session.start()
        gate.wait_until_reached()
        return session, run_id, gate

    return start


def user_messages(model):
    return [message["content"] for message in model.messages if message["role"] == "user"]


def test_a_steer_is_the_next_user_message_and_is_audited_with_its_iteration(held, model, owner):
    session, run_id, gate = held(call("list_files"), call("read_file", path="a.txt"))
    assert session.steer("Look at tests.", focus=["tests/", "a.txt"], run_id=run_id)["run_id"] == run_id
    gate.open()
    session.wait(run_id)

    assert [message["role"] for message in model.messages[-3:]] == ["assistant", "tool", "user"]
    assert model.messages[-1]["content"] == "Look at tests.\n\nConcentrate on these paths: tests/, a.txt"
    [event], [record] = session.events("steer"), owner.audit(type="agent.steer")
    assert (event["iteration"], event["data"]["message"]) == (3, "Look at tests.")
    assert (record["run_id"], record["detail"]["iteration"], record["detail"]["message"]) == (
        run_id,
        3,
        "Look at tests.",
    )


def test_steers_arrive_once_each_and_in_order(held, model):
    session, run_id, gate = held(call("list_files"))
    model.script(call("read_file", path="a.txt"))
    for number in range(5):
        session.steer(f"Steer {number}")
    gate.open()
    session.wait(run_id)
    assert user_messages(model) == ["Go.", *(f"Steer {number}" for number in range(5))]


@pytest.mark.parametrize("hints", ["delivered", "lost"])
def test_now_aborts_the_model_call_and_drops_its_half_reply(held, model, monkeypatch, hints):
    if hints == "lost":
        monkeypatch.setattr(bus, "wake_worker", lambda *_: None)
    session, run_id, gate = held(say("Half a ", "thought"), after=1)
    session.steer("Never mind.", when="now")
    assert session.wait(run_id)["status"] == "succeeded"
    wait_for(gate.hung_up.is_set, "the connection to close")
    assert [message["content"] for message in model.messages[1:]] == ["Go.", "Never mind."]


def test_a_steer_during_the_final_answer_continues_the_run(held, model):
    session, run_id, gate = held(say("All ", "done."), after=1)
    session.steer("One more thing.")
    gate.open()
    session.wait(run_id)
    assert [message["content"] for message in model.messages[-2:]] == ["All done.", "One more thing."]
    assert len(session.events("session_end")) == 1


def test_after_run_waits_and_then_starts_a_run_of_its_own(held, model):
    session, run_id, gate = held(call("list_files"))
    steer = session.steer("Then the docs.", when="after_run")
    gate.open()
    wait_for(lambda: len(session.events("session_end")) == 2, "both runs")
    assert ["Then the docs." in body.decode() for body in model.bodies] == [False, False, True]
    second = session.events("agent_start")[1]
    assert second["data"].items() >= {"prompt": "Then the docs.", "focus": [], "steer_id": steer["id"]}.items()
    assert second["run_id"] != run_id


def test_a_steer_keeps_accepted_hunks(held, model):
    session, run_id, _ = held(call("write_file", path="a.txt", content="two\n"), say("Thinking"))
    [hunk] = session.change.hunks()
    session.change.decide([hunk], "accepted")
    model.script(call("write_file", path="a.txt", content="three\n"))
    session.steer("Make it three.", when="now")
    session.wait(run_id)
    assert {each["id"]: each["decision"] for each in session.change.hunks()}[hunk["id"]] == "accepted"
    session.change.commit()
    assert (session.origin.read("a.txt"), session.change.read("a.txt")) == (b"two\n", "three\n")


def test_a_steer_for_an_ended_run_is_refused_and_one_for_no_run_starts_one(make_session, model):
    session = make_session(FILES)
    ended = session.run()["id"]
    assert session.steer("Late.", run_id=ended, expect=409)["code"] == "run_ended"
    session.wait(session.steer("Next.")["run_id"])
    assert user_messages(model) == ["Go.", "Next."]


def test_stop_aborts_the_model_call_and_keeps_the_work_and_waiting_steers(held, model, owner):
    session, run_id, gate = held(call("write_file", path="new.txt", content="kept\n"), say("Thinking"))
    session.steer("For later.", when="after_run")
    assert session.stop() == {"run_id": run_id}
    assert session.wait(run_id)["status"] == "stopped"
    wait_for(gate.hung_up.is_set, "the connection to close")
    assert session.events()[-1]["data"]["status"] == "stopped"
    assert (len(model.bodies), len(session.change.hunks()), len(owner.audit(type="agent.stop"))) == (2, 1, 1)

    session.run("Carry on.")
    assert user_messages(model) == ["Go.", "For later.", "Carry on."]


def test_stop_kills_a_command_and_every_call_still_gets_one_result_and_one_record(make_session, model, owner):
    session = make_session(FILES, commands=HANG)
    model.script(calls(("run_command", {"name": "hang"}), ("write_file", {"path": "x", "content": ""})))
    run_id = session.start()
    wait_for(lambda: session.events("tool_call"), "the command")
    session.stop()
    assert session.wait(run_id)["status"] == "stopped"
    session.run("Again.")
    assert [result.split()[0] for result in model.tool_results] == ["Interrupted", "Error:"]
    assert session.change.hunks() == []
    assert [record["tool"] for record in owner.audit(type="tool:call")] == ["run_command", "write_file"]


def test_stop_cuts_short_a_wait_that_the_vendor_asked_for(make_session, model):
    session = make_session(FILES)
    model.script(error(429, headers={"Retry-After": "1000000"}))
    run_id = session.start()
    [retry] = wait_for(lambda: session.events("retry"), "the retry")
    assert retry["data"]["wait_seconds"] == 60
    session.stop()
    assert session.wait(run_id)["status"] == "stopped"
    assert len(model.bodies) == 1


def test_stopping_an_idle_session_does_not_stop_its_next_run(make_session):
    session = make_session(FILES)
    assert session.stop() == {"run_id": None}
    session.run()


def queue(session, message, **fields):
    """The address of a steer that waits."""
    return f"{session.path}/steers/{session.steer(message, **fields)['id']}"


def test_a_steer_can_be_edited_or_withdrawn_until_it_is_taken(held, model, owner):
    session, run_id, gate = held(call("list_files"))
    first, second, _ = (queue(session, message, focus=["a.txt"]) for message in ("Frist.", "Never.", "Last."))
    assert owner.patch(first, {"message": "First.", "focus": []})["message"] == "First."
    owner.delete(second, expect=204)
    gate.open()
    session.wait(run_id)

    assert user_messages(model) == ["Go.", "First.", "Last.\n\nConcentrate on these paths: a.txt"]
    [edited], [withdrawn] = session.events("steer_edited"), session.events("steer_withdrawn")
    assert edited["data"]["message"] == owner.audit(type="agent.steer_edited")[0]["detail"]["message"] == "First."
    assert second.endswith(withdrawn["data"]["steer_id"])
    assert owner.audit(type="agent.steer_withdrawn")[0]["detail"]["message"] == "Never."
    assert owner.patch(first, {"message": "Too late."}, expect=409)["code"] == "steer_taken"
    owner.delete(first, expect=409)


def test_a_queued_steer_can_be_sent_now(held, model, owner):
    session, run_id, gate = held(say("Half a ", "thought"), after=1)
    steer = queue(session, "Never mind.", when="after_run")
    owner.patch(steer, {"when": "now"})
    owner.delete(steer, expect=409)
    assert session.wait(run_id)["status"] == "succeeded"
    wait_for(gate.hung_up.is_set, "the connection to close")
    assert user_messages(model) == ["Go.", "Never mind."]


def test_a_steer_is_reached_only_through_its_own_session(held, owner):
    session, _, _ = held(say("Done."))
    steer = queue(session, "Mine.")
    owner.delete(steer.replace(session.id, owner.open_session(session.repo).id), expect=409)
    owner.delete(steer, expect=204)
    session.stop()


def before_next(monkeypatch, method, act):
    """Acts once, on the worker's thread, just before it next calls that method of its log."""
    original = getattr(RunLog, method)

    def acting(log):
        monkeypatch.setattr(RunLog, method, original)
        act()
        return original(log)

    monkeypatch.setattr(RunLog, method, acting)


def test_an_edit_just_before_the_worker_takes_the_steer_is_what_the_model_reads(held, model, owner, monkeypatch):
    session, run_id, gate = held(call("list_files"))
    steer = queue(session, "Old.")
    edit = partial(owner.patch, steer, {"message": "New."})
    before_next(monkeypatch, "take_inbox", lambda: before_next(monkeypatch, "writing", edit))
    gate.open()
    session.wait(run_id)
    assert user_messages(model) == ["Go.", "New."]


def test_a_steer_that_kept_the_run_going_can_no_longer_be_withdrawn(held, model, owner, monkeypatch):
    session, run_id, gate = held(say("Done."))
    steer, answers = queue(session, "One more thing."), []
    before_next(monkeypatch, "take_inbox", lambda: answers.append(owner.send("DELETE", steer).status_code))
    gate.open()
    session.wait(run_id)
    assert (answers, model.messages[-1]["content"]) == ([409], "One more thing.")


def test_late_word_of_an_earlier_runs_stop_aborts_nothing(held, model, monkeypatch):
    looks, waiting = [], inbox.waiting
    session, run_id, gate = held(say("Whole."))
    monkeypatch.setattr(inbox, "waiting", lambda id: looks.append(id) or waiting(id))
    bus.workers.deliver(session.id, {"type": "wake", "stopped": "an-earlier-run"})
    wait_for(lambda: looks or gate.hung_up.is_set())
    gate.open()
    assert (session.wait(run_id)["status"], len(model.bodies)) == ("succeeded", 1)
