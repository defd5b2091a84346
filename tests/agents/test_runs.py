"""A run from its prompt to its end: events, money, the prompt, and what a failure leaves."""

from decimal import Decimal

import pytest
from django.test import override_settings

from agents.tools.reading import ReadFile
from tenants.queue import working
from tests.support.model import KEY, Gate, call, calls, error, say

FILES = {"a.txt": "one\n", "src/b.py": "print('b')\n", "AGENTS.md": "Always use tabs.\n"}


def test_events_tell_the_story_in_order_without_gaps(make_session, model):
    session = make_session(FILES)
    model.script(calls(("read_file", {"path": "a.txt"}), ("list_files", {}), text="Looking."), say("It says one."))
    run = session.run("What does a.txt say?")

    events = session.events()
    assert [(event["type"], event["iteration"]) for event in events] == [
        *[("agent_start", 0), ("context", 0), ("message", 1)],
        *[("tool_call", 1), ("tool_result", 1)] * 2,
        *[("turn_end", 1), ("message", 2), ("turn_end", 2), ("session_end", 2)],
    ]
    assert [event["seq"] for event in events] == list(range(1, 12))
    assert {(event["v"], event["session_id"], event["run_id"]) for event in events} == {(1, session.id, run["id"])}
    assert set(events[0]) == {"v", "seq", "type", "time", "session_id", "run_id", "iteration", "data"}
    assert events[0]["data"]["prompt"] == "What does a.txt say?"
    assert events[3]["data"]["args"] == {"path": "a.txt"}
    assert events[4]["data"]["preview"] == "1\tone"
    assert events[4]["data"]["call_id"] == events[3]["data"]["call_id"]


def test_the_prompt_carries_the_guide_the_layout_and_the_commands(make_session, model):
    make_session(FILES, commands={"test": ["python3", "-m", "unittest"]}).run("Hello.")
    system, user = model.messages
    assert (system["role"], user) == ("system", {"role": "user", "content": "Hello."})
    for expected in ("Always use tabs.", "src/b.py", "- test: python3 -m unittest"):
        assert expected in system["content"]
    request = model.requests[0]
    assert request["stream"] is True
    assert {tool["function"]["name"]: tool["function"]["parameters"]["required"] for tool in request["tools"]} == {
        "read_file": ["path"],
        "list_files": [],
        "search_code": ["query"],
        "outline_file": ["path"],
        "edit_file": ["path", "old_text", "new_text"],
        "write_file": ["path", "content"],
        "delete_file": ["path"],
        "move_file": ["path", "new_path"],
        "run_command": ["name"],
        "job_status": ["job"],
        "cancel_job": ["job"],
        "remember": ["text"],
        "recall": ["query"],
        "ask_user": ["question"],
        "update_todos": ["items"],
        "delegate": ["tasks"],
    }


def test_a_large_repository_gets_a_short_layout(make_session, model):
    make_session({f"pkg{a}/sub{b}/f{c}.py": "" for a in range(20) for b in range(10) for c in range(3)}).run()
    layout = model.messages[0]["content"].partition("# Layout\n")[2]
    assert sorted(layout.splitlines()) == sorted(f"pkg{a}/ (30 files)" for a in range(20))


def test_each_request_only_appends_to_the_last_even_across_runs(make_session, model):
    session = make_session(FILES)
    model.script(
        calls(("write_file", '{"path": "z.txt",  "content": "\\u00e9"}')), call("delete_file", path="AGENTS.md")
    )
    session.run()
    session.run("More.")
    assert len(model.bodies) == 4
    for earlier, later in zip(model.bodies, model.bodies[1:], strict=False):
        assert later.startswith(earlier[: earlier.rindex(b'],"stream"')])
    assert model.messages[2]["tool_calls"][0]["function"]["arguments"] == '{"path": "z.txt",  "content": "\\u00e9"}'


def test_tokens_and_unrounded_cost_are_kept_for_each_call(make_session, model, owner):
    session = make_session(FILES)
    cached = {"prompt_tokens": 1000, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 801}}
    model.script(call("list_files"), say("Done.", usage=cached))
    run = session.run()

    assert run["usage"] == {"input_tokens": 299, "cache_read_tokens": 801, "cache_write_tokens": 0, "output_tokens": 17}
    assert run["cost"] == "0.0013923"
    records = [record["detail"] for record in owner.audit(run_id=run["id"], type="model:call")]
    assert [(each["input_tokens"], each["cost"]) for each in records] == [(100, "0.00045"), (199, "0.0009423")]
    assert sum(Decimal(event["data"]["cost"]) for event in session.events("turn_end")) == Decimal(run["cost"])


def test_a_model_without_prices_has_no_cost_rather_than_zero(make_session, model, owner):
    repo = make_session(FILES).repo
    assert owner.open_session(repo, model_id=owner.add_model(model)).run()["cost"] is None


def test_a_second_run_is_refused_while_one_is_active(make_session, model, owner):
    session, gate = make_session(FILES), Gate()
    model.script(say("Done.").held_by(gate))
    run_id = session.start()
    gate.wait_until_reached()
    assert owner.get(session.path)["status"] == "running"
    assert owner.post(f"{session.path}/run", {"prompt": "Again."}, expect=409)["code"] == "run_active"
    gate.open()
    assert session.wait(run_id)["status"] == "succeeded"
    assert owner.get(session.path)["status"] == "idle"


def test_a_task_delivered_twice_does_nothing_the_second_time(make_session, model, owner):
    session, gate = make_session(FILES), Gate()
    model.script(say("Done.").held_by(gate))
    run_id = session.start()
    gate.wait_until_reached()
    working.work()
    gate.open()
    session.wait(run_id)
    working.work()
    assert (len(model.bodies), len(session.events("session_end"))) == (1, 1)


def test_a_failed_run_keeps_its_work_and_the_session_goes_on(make_session, model):
    session = make_session(FILES)
    model.script(call("write_file", path="new.txt", content="kept\n"), error(400, "Unsupported parameter."))
    run = session.run(expect="failed")
    assert run["error"]["code"] == "model_refused"
    assert "Unsupported parameter." in run["error"]["detail"]
    told = session.events()[-1]["data"]
    assert (told["status"], told["error"], told["cost"]) == ("failed", run["error"], run["cost"])

    session.run("Go on.")
    session.change.commit_all()
    assert session.origin.read("new.txt") == b"kept\n"


def test_a_bug_in_a_tool_fails_the_run_plainly_and_leaves_no_call_open(make_session, model, monkeypatch):
    session = make_session(FILES)
    monkeypatch.setattr(ReadFile, "run", lambda *_: 1 / 0)
    model.script(calls(("read_file", {"path": "a.txt"}), ("list_files", {})))
    run = session.run(expect="failed")
    assert run["error"]["code"] == "internal_error"
    assert "division" not in str(session.events())
    session.run()
    assert [message["role"] for message in model.messages[2:]] == ["assistant", "tool", "tool", "user"]


@override_settings(MOST_STEPS=3)
def test_a_run_that_hits_the_step_limit_does_not_succeed(make_session, model):
    model.script(*(call("search_code", query=f"q{number}") for number in range(5)))
    assert make_session(FILES).run(expect="failed")["error"]["code"] == "step_limit"
    assert len(model.bodies) == 3


def test_the_tenants_own_secrets_reach_neither_the_model_nor_the_events(make_session, model):
    session = make_session({"config.py": f"KEY = '{KEY}'\nOTHER = 1\n"})
    model.script(
        call("read_file", path="config.py"), call("write_file", path="config.py", content="KEY = '[redacted]'")
    )
    session.run(f"My key is {KEY}.")
    assert KEY not in model.everything_sent + str(session.events()) + str(session.client.get(session.path))
    assert model.tool_results[0].startswith("1\tKEY = '[redacted:")
    assert session.change.hunks() == []  # the mask must not be written back over the secret


def test_a_session_needs_a_model_only_to_run(owner, model, make_origin):
    session = owner.open_session(owner.connect(make_origin(FILES)))
    assert owner.post(f"{session.path}/run", {"prompt": "Go."}, expect=409)["code"] == "no_model"
    owner.add_model(model)
    session.run()


def test_a_session_can_change_its_model_between_runs(make_session, model, owner):
    session = make_session(FILES)
    session.run()
    owner.patch(session.path, {"model_id": owner.add_model(model, model="other")})
    session.run()
    assert [request["model"] for request in model.requests] == ["m", "other"]


@pytest.mark.parametrize(
    ("prompt", "status", "code"),
    [("", 400, "invalid_input"), (["x"], 400, "invalid_input"), ("x" * 200_001, 413, "text_too_long")],
    ids=["empty", "list", "long"],
)
def test_a_bad_prompt_is_refused_by_name(make_session, prompt, status, code):
    session = make_session(FILES)
    problem = session.client.post(f"{session.path}/run", {"prompt": prompt}, expect=status)
    assert problem["code"] == code
    assert "prompt" in problem["detail"]
    assert session.events() == []


def test_a_pasted_log_with_a_nul_or_half_an_emoji_is_taken(make_session, model):
    make_session(FILES).run("a\0b\ud83dc 中文 \\u0000")
    assert model.messages[-1]["content"] == "a\ufffdb\ufffdc 中文 \\u0000"
