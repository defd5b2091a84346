"""A long conversation stays within its window, and loses nothing that a person said."""

from contextlib import closing
from itertools import pairwise

import pytest

from tests.policy.steps import add_rule, answer, waiting
from tests.support.model import Gate, Reply, ScriptedModel, call, calls, chunk, ending, error, say
from tests.support.waiting import wait_for
from tests.support.windowed import Windowed

REQUIREMENT = "Rename every handler, and keep the wire format as it is."


def reads(count, lines=150, first=0):
    return [call("read_file", path="big.txt", offset=n * 5 + 1, limit=lines) for n in range(first, first + count)]


def compact(session, **body):
    return session.wait(session.client.post(f"{session.path}/compact", body, expect=202)["run_id"])


def causes(session):
    return [event["data"]["cause"] for event in session.events("compacted")]


def test_it_compacts_before_the_window_fills_and_keeps_what_matters(open_in, owner):
    gate = Gate()
    edits = [call("write_file", path=name, content="new\n") for name in ("kept.txt", "dropped.txt")]
    session, model = open_in(16_000, [*edits, reads(1)[0].held_by(gate), *reads(20, first=1)])
    run = session.start(REQUIREMENT)
    gate.wait_until_reached()
    session.steer("Leave the tests alone.")
    session.change.decide(session.change.hunks("kept.txt"), "accepted")
    session.change.decide(session.change.hunks("dropped.txt"), "rejected", comment="No scratch files.")
    gate.open()
    assert session.wait(run)["status"] == "succeeded"

    assert (model.refused, set(causes(session))) == (0, {"full"})
    assert 3 <= len(causes(session)) == len(model.summary_requests) <= 10
    for kept in (REQUIREMENT, "Leave the tests alone.", "No scratch files.", "Plan: go on as before.", "big.txt"):
        assert kept in model.step_requests[-1][1]["content"]
    assert "kept.txt (hunks: 1 accepted)" in model.last_sent
    assert "dropped.txt (hunks: 1 rejected)" in model.last_sent
    assert "Plan: go on as before." in model.summary_requests[-1][-1]["content"]
    assert len(session.events("tool_result")) == 23

    rewritten = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(model.step_requests))
    assert rewritten == len(causes(session))
    meter = owner.get(session.path)
    assert (meter["context_window"], meter["context_tokens"]) == (16_000, pytest.approx(model.counts[-1], abs=20))
    billed = [each["purpose"] for each in owner.list("/api/usage/calls")]
    assert billed.count("summary") == len(owner.audit(type="agent.compact")) == len(causes(session))

    before = model.step_requests[-1]
    model.window = 100_000
    owner.patch(f"/api/models/{meter['model_id']}", {"context_window": model.window})
    session.run("Go on.")
    assert model.step_requests[-1][: len(before)] == before, "A reloaded history differs from the one in memory."


def test_an_overflow_compacts_and_teaches_the_run_the_window(open_in):
    session, model = open_in(24_000, reads(30), context_window=None)
    session.run(REQUIREMENT)
    assert (causes(session)[0], causes(session)[-1]) == ("overflow", "full")
    assert model.refused <= 2
    assert REQUIREMENT in model.last_sent
    assert not session.events("retry")


def test_a_second_overflow_in_one_step_ends_the_run(open_in):
    overflow = error(400, "prompt is too long: 9 tokens > 8 maximum")
    session, model = open_in(100_000, [*reads(3), *[overflow] * 9])
    assert session.run(expect="failed")["error"]["code"] == "context_overflow"
    assert (len(model.step_requests), len(model.summary_requests)) == (5, 1)


def test_an_idle_session_compacts_on_request_in_a_run_of_its_own(open_in, owner):
    session, model = open_in(100_000, [*reads(4), say("All four are read.")])
    assert owner.post(f"{session.path}/compact", expect=409)["code"] == "nothing_to_compact"
    session.run(REQUIREMENT)
    before = owner.get(session.path)["context_tokens"]
    run = compact(session, instructions="the handlers' names")
    assert (run["status"], len(model.step_requests), run["usage"]["output_tokens"]) == ("succeeded", 5, 20)
    assert "the handlers' names" in model.summary_requests[0][-1]["content"]
    assert owner.get(session.path)["context_tokens"] < before / 2

    compact(session)
    assert (len(model.summary_requests), session.events("warning")[0]["data"]["code"]) == (1, "nothing_to_compact")
    session.run("Now rename them.")
    assert "handler_9" not in model.last_sent
    assert [model.last_sent.count(text) for text in (REQUIREMENT, "All four are read.")] == [1, 1]


def test_a_running_session_compacts_before_its_next_step(open_in, owner):
    gate = Gate()
    session, _ = open_in(100_000, [*reads(2), reads(1, first=2)[0].held_by(gate)])
    run = session.start()
    gate.wait_until_reached()
    assert owner.post(f"{session.path}/compact")["run_id"] == run
    gate.open()
    session.wait(run)
    types = [event["type"] for event in session.events()]
    assert types[-6:] == ["turn_end", "compacting", "compacted", "message", "turn_end", "session_end"]


def test_a_stop_during_the_summary_leaves_the_history_whole(open_in, owner):
    session, model = open_in(100_000, reads(3))
    session.run()
    model.summary, before = say("Notes.").held_by(gate := Gate()), model.step_requests[-1]
    run = owner.post(f"{session.path}/compact")["run_id"]
    gate.wait_until_reached()
    session.stop()
    assert session.wait(run)["status"] == "stopped"
    session.run()
    assert (causes(session), model.step_requests[-1][: len(before)]) == ([], before)


def test_a_model_that_writes_no_summary_still_gets_its_last_steps(open_in):
    session, model = open_in(100_000, reads(3))
    session.run()
    model.summary = say("")
    compact(session)
    session.run()
    assert 'Call: read_file {"path": "big.txt", "offset": 6' in model.last_sent


def test_a_smaller_model_gets_a_history_that_fits_it(open_in, owner, model):
    session, windowed = open_in(200_000, reads(12, lines=400))
    session.run(REQUIREMENT)
    windowed.window = 12_000
    owner.patch(session.path, {"model_id": owner.add_model(model, context_window=12_000)})
    session.run("Sum up.")
    assert (causes(session), windowed.refused) == (["full"], 0)
    assert windowed.step_requests[-1][-1]["content"] == "Sum up."


def test_results_that_would_flood_the_window_are_cut_or_left_out(open_in):
    flood = calls(*(("read_file", {"path": "big.txt", "offset": n + 1}) for n in range(8)))
    session, model = open_in(16_000, [call("read_file", path="big.txt"), flood])
    session.run()
    assert "For more, call again with offset=" in model.step_requests[1][-1]["content"]
    assert "too large for your context window" in model.last_sent
    assert model.refused == 0


def test_instructions_that_fill_the_window_fail_before_any_call(open_in):
    session, model = open_in(2000)
    assert session.run(expect="failed")["error"]["code"] == "window_too_small"
    assert model.counts == []


def test_a_long_guide_leaves_room_in_a_small_window(open_in):
    session, model = open_in(8192, reads(3, lines=20), files={"AGENTS.md": "Keep every handler short. " * 1200})
    session.run()
    assert (model.refused, "Keep every handler short." in model.last_sent) == (0, True)


def test_usage_above_the_window_is_not_believed(open_in):
    session, model = open_in(32_000, reads(6, lines=10))
    model.reported = 5_000_000
    session.run()
    assert model.summary_requests == []


def test_a_large_output_limit_does_not_take_the_window(open_in):
    session, model = open_in(40_000, reads(6), max_output_tokens=32_000)
    session.run()
    assert (model.summary_requests, model.refused) == ([], 0)


def test_a_server_that_drops_most_of_the_prompt_is_pointed_out_once(open_in):
    session, model = open_in(100_000, reads(6))
    model.reported = 2050
    session.run()
    assert [event["data"]["code"] for event in session.events("warning")] == ["prompt_cut_short"]


def test_a_recap_goes_to_no_model_once_its_member_loses_a_file_behind_it(open_in, owner):
    session, model = open_in(100_000, reads(2))
    session.run()
    compact(session)
    owner.add_rule(session.repo, "big.txt")
    assert session.run(expect="failed")["error"]["code"] == "history_revoked"
    assert (len(model.step_requests), len(model.summary_requests)) == (3, 1)


@pytest.mark.parametrize("steps", [80, pytest.param(1000, marks=pytest.mark.lengthy)])
def test_a_very_long_session_finishes_in_32000_tokens(open_in, settings, steps):
    def work(n):
        if n % 5 == 4:
            return call("write_file", path=f"out/part_{n % 40}.txt", content=f"step {n}\n" * 30)
        return call("read_file", path="big.txt", offset=n * 5 + 1, limit=60)

    settings.MOST_STEPS = steps + 1
    session, model = open_in(32_000, map(work, range(steps)))
    with session.stream("POST", "run", json={"prompt": REQUIREMENT}) as events:
        last = [event.json() for event in events][-1]
    assert (last["data"]["status"], last["iteration"]) == ("succeeded", steps + 1)
    assert (model.refused, max(model.counts) < 32_000 - 4000, REQUIREMENT in model.last_sent) == (0, True, True)
    assert steps / 40 <= len(model.summary_requests) <= steps / 10


def test_a_summary_that_was_cut_off_loses_neither_the_earlier_notes_nor_the_last_steps(open_in):
    session, model = open_in(100_000, reads(2))
    session.run()
    compact(session)
    model.steps, model.summary = iter(reads(2, first=2)), Reply([chunk(content="Findings: the"), *ending("length")])
    session.run()
    compact(session)
    session.run()
    assert [text in model.last_sent for text in ("Findings: the", "Plan: go on", '"offset": 16')] == [True] * 3


def test_a_file_is_not_rewritten_from_lines_that_compaction_took_away(open_in):
    session, model = open_in(16_000, files={"a.txt": "one\ntwo\n", "b.txt": "one\n"})
    model.steps = iter(
        [call("read_file", path="a.txt", limit=1), call("read_file", path="b.txt").held_by(gate := Gate())]
    )
    run = session.start()
    gate.wait_until_reached()
    rewrites = [("write_file", {"path": name, "content": "new\n"}) for name in ("a.txt", "b.txt")]
    model.steps = iter([call("read_file", path="a.txt", offset=2), calls(*rewrites)])
    session.client.post(f"{session.path}/compact")
    gate.open()
    session.wait(run)
    assert (causes(session), session.change.read("a.txt"), session.change.read("b.txt")) == (
        ["requested"],
        "one\ntwo\n",
        "new\n",
    )


def test_a_run_that_is_taken_up_again_still_cuts_results_to_its_window(open_in, owner):
    session, model = open_in(16_000, [call("read_file", path="big.txt")])
    add_rule(owner, "ask", tool="read_file")
    run = session.start()
    answer(owner, waiting(owner))
    session.wait(run)
    assert (causes(session), "For more, call again" in model.last_sent) == ([], True)


def test_a_steer_makes_an_ordinary_run_of_one_that_only_compacts(open_in, owner):
    session, model = open_in(100_000, reads(2))
    session.run()
    model.summary = say("Notes.").held_by(summarising := Gate())
    run = owner.post(f"{session.path}/compact")["run_id"]
    summarising.wait_until_reached()
    model.summary, model.steps = say("Notes."), iter([*reads(1), say("Read.").held_by(answering := Gate())])
    session.steer("Read on.", when="now")
    answering.wait_until_reached()
    assert owner.post(f"{session.path}/compact")["run_id"] == run
    answering.open()
    assert session.wait(run)["status"] == "succeeded"
    wait_for(lambda: causes(session) == ["requested"] * 2)


def test_going_on_with_a_compaction_that_ran_out_of_time_only_compacts(open_in, owner):
    session, model = open_in(100_000, reads(2))
    session.run()
    owner.patch("/api/limits", {"run_seconds": 1})
    model.summary = say("Notes.").held_by(Gate())
    run = compact(session, instructions="the handlers' names")
    assert (run["status"], run["error"]["code"]) == ("failed", "time_limit")
    owner.patch("/api/limits", {"run_seconds": None})
    model.summary = say("Notes.")
    owner.post(f"/api/agent/runs/{run['id']}/continue")
    wait_for(lambda: len(session.events("session_end")) == 3)
    assert (causes(session), len(model.step_requests)) == (["requested"], 3)
    assert "the handlers' names" in model.summary_requests[-1][-1]["content"]


def test_a_smaller_fallback_gets_its_own_compaction_in_the_same_step(open_in, owner, model):
    session, first = open_in(200_000, reads(12, lines=400))
    session.run("Keep this in mind. " * 4000)
    first.window, first.steps = 64_000, iter([error(404)])
    with closing(ScriptedModel()) as server:
        server.otherwise = second = Windowed(12_000)
        ids = [owner.add_model(each, context_window=each.otherwise.window) for each in (model, server)]
        owner.patch(session.path, {"model_id": ids[0], "fallback_model_ids": ids[1:]})
        session.run()
    assert (causes(session), second.refused) == (["full", "full"], 0)
