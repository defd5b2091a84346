"""Background jobs, as an agent uses them."""

from types import NoneType

import pytest

from agents.engine.messages import Answer, Reply, ToolCall, ToolResult, Usage
from agents.engine.progress import Nudge, Progress, Stuck
from agents.tools.executing import JobStatus
from tenants.models import Job
from tenants.queue import leases
from tenants.scoping import tenant_scope
from tests.policy.steps import add_rule, answer, waiting
from tests.sandbox.steps import SH, is_running, new_mark, sh
from tests.support.model import Gate, call, say
from tests.support.waiting import wait_for


def told(model):
    return [each["content"] for each in model.messages if each["role"] == "user" and "jobs" in each["content"]]


def test_status_output_and_cancel(make_session, model, owner):
    session, mark, gate = make_session({"a": "one\n"}, SH), new_mark(), Gate()
    model.script(
        sh(f"cat a; sleep {mark}", background=True),
        sh("cat a; exit 3", background=True),
        call("job_status", job="job-2", wait=30),
        call("job_status", job="job-1", wait=1).held_by(gate),
        call("cancel_job", job="job-1"),
        call("job_status", job="job-9"),
    )
    run_id = session.start()
    wait_for(lambda: is_running(mark), pause=0.05)
    gate.open()
    session.wait(run_id)
    started, _, ended, running, cancelled, unknown = model.tool_results
    assert started.startswith("Started job-1.")
    assert ended == "job-2 has ended. Exit code 3.\none"
    assert (running[:16], running[-4:]) == ("job-1 is running", "\none")
    assert (cancelled, is_running(mark)) == ("job-1 has ended. Interrupted before it finished.\none", False)
    assert unknown.endswith("This run's jobs: job-1, job-2.")
    ends = {each["detail"]["job"]: each["detail"]["ending"] for each in owner.audit(type="job:end", run_id=run_id)}
    assert ends == {"job-1": "cancelled", "job-2": "exited"}
    session.run()
    assert told(model) == []


def test_jobs_end_with_their_run_and_the_next_is_told_once(make_session, model):
    session, mark, gate = make_session({"a": ""}, SH), new_mark(), Gate()
    model.script(*(sh(f"sleep {mark} # {n}", background=True) for n in range(5)), say("Done.").held_by(gate))
    run_id = session.start()
    gate.wait_until_reached()
    wait_for(lambda: is_running(mark), pause=0.05)
    gate.open()
    session.wait(run_id)
    assert model.tool_results[4].endswith("are running. Wait for one, or cancel one.")
    wait_for(lambda: not is_running(mark), pause=0.05)
    model.script(call("job_status", job="job-1"), sh("true", background=True), call("job_status", job="job-5", wait=30))
    session.run()
    session.run()
    [note] = told(model)
    assert "job-1, job-2, job-3, job-4." in note
    assert model.tool_results[5].startswith("Error: job-1 ended when its run ended")


def test_a_run_that_moves_leaves_no_job_behind_and_is_told(make_session, model, owner):
    session, mark = make_session({"a": ""}, SH), new_mark()
    model.script(sh(f"sleep {mark}", background=True), say("Never.").held_by(gate := Gate()))
    run_id = session.start()
    gate.wait_until_reached()
    wait_for(lambda: is_running(mark), pause=0.05)
    with tenant_scope(owner.tenant_id):
        job = Job.objects.get(subject_id=run_id)
        leases.Lease(job).give_back()
    assert session.wait(run_id)["status"] == "succeeded"
    assert "job-1" in told(model)[0]
    wait_for(lambda: not is_running(mark), pause=0.05)


def test_a_run_that_parks_leaves_no_job_behind_and_is_told(make_session, model, owner):
    session, mark = make_session({"a": ""}, SH), new_mark()
    add_rule(owner, "ask", tool="delete_file")
    model.script(sh(f"sleep {mark}", background=True), call("delete_file", path="a").held_by(gate := Gate()))
    run_id = session.start()
    wait_for(lambda: is_running(mark), pause=0.05)
    gate.open()
    approval = waiting(owner)
    wait_for(lambda: not is_running(mark), pause=0.05)
    answer(owner, approval)
    assert session.wait(run_id)["status"] == "succeeded"
    assert [each["role"] for each in model.messages[-3:]] == ["assistant", "tool", "user"]
    assert "job-1" in told(model)[0]


def test_asking_again_is_a_repeat_only_once_the_job_has_nothing_new_to_say():
    def verdicts(texts):
        progress, asking = Progress(frozenset()), ToolCall("a", JobStatus.tool_name, '{"job": "job-1", "wait": 60}')
        reply = Reply(Answer("", (asking,)), Usage())
        return [type(progress.observe(reply, [ToolResult("a", text, True)])) for text in texts]

    assert set(verdicts(f"job-1 is running, for {60 * n} s so far." for n in range(9))) == {NoneType}
    assert verdicts(["job-1 has ended."] * 5) == [NoneType, NoneType, Nudge, NoneType, Stuck]


@pytest.mark.lengthy
def test_an_agent_may_wait_for_a_long_job_many_times(make_session, model):
    session = make_session({"a": ""}, SH)
    model.script(
        sh(f"sleep {new_mark()}", background=True), *(call("job_status", job="job-1", wait=1) for _ in "123456")
    )
    session.run()
    assert [result[:16] for result in model.tool_results[1:]] == ["job-1 is running"] * 6
