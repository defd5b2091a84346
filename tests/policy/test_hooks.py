import json
import threading

import pytest
from standardwebhooks.webhooks import Webhook

from agents.running import log
from tests.changes.steps import read, write
from tests.policy.steps import add_rule, answer, command, waiting
from tests.support.model import calls
from tests.support.receiver import receiving

ALLOW = 200, '{"decision": "allow"}'
VETO = 200, '{"decision": "deny", "reason": "Not today."}'


@pytest.fixture
def receiver():
    with receiving(lambda _: ALLOW) as server:
        yield server


def add_hook(owner, when="before", expect=201, **fields):
    return owner.post("/api/hooks", {"name": "guard", "when": when, **fields}, expect=expect)


def test_a_hook_costs_one_transaction_and_is_on_the_record_before_it_is_asked(
    owner, session, model, receiver, monkeypatch
):
    opened, writing, costs, recorded = [], log.writing, [], []
    monkeypatch.setattr(log, "writing", lambda id: opened.append(id) or writing(id))
    receiver.answer = lambda _: recorded.append(len(owner.audit(type="hook:call"))) or ALLOW
    for hooks in (0, 2):
        for _ in range(hooks):
            add_hook(owner, url=receiver.url)
        model.script(calls(write("b", "x")))
        (fresh := owner.open_session(session.repo)).run()
        costs.append(opened.count(fresh.id))
    assert (costs[1] - costs[0], recorded) == (2, [1, 2])
    types = [
        record["type"] for record in owner.audit() if record["type"].startswith(("hook:call", "hook:res", "tool:"))
    ]
    assert types[1:] == ["hook:call", "hook:result", "hook:call", "hook:result", "tool:call"]


def test_a_hook_gets_a_signed_call_and_may_veto_it(owner, session, model, receiver):
    secret = add_hook(owner, url=receiver.url, capability="write")["secret"]
    receiver.answer = lambda event: VETO if event["args"]["path"] == "no" else ALLOW
    model.script(calls(read("a.txt"), write("no", "x"), write("yes", "y")))
    run = session.run()
    assert model.tool_results[1] == "Denied: The hook guard vetoed this call. Not today."
    assert [file["path"] for file in session.change.get()["files"]] == ["yes"]
    events = [Webhook(secret).verify(*each) for each in receiver.received]
    assert [(each["type"], each["run_id"], each["paths"]) for each in events] == [
        ("tool.before", run["id"], [path]) for path in ("no", "yes")
    ]
    recorded = [each["type"] for each in owner.audit(run_id=run["id"]) if each["tool"] == "write_file"]
    assert recorded == ["hook:call", "hook:result", "tool:deny", "hook:call", "hook:result", "tool:call"]
    assert secret not in str(owner.list("/api/hooks")) + str(owner.audit())


def test_a_hook_that_fails_in_any_way_denies(owner, session, model, receiver, settings):
    never = threading.Event()
    answers = {
        "error": (500, ALLOW[1]),
        "moved": (307, ALLOW[1]),
        "empty": (200, ""),
        "vague": (200, '{"decision": "yes"}'),
        "huge": (200, ALLOW[1] + " " * 2**21),
    }
    receiver.answer = lambda event: answers.get(event["args"]["path"]) or (never.wait(30) and ALLOW)
    hook = add_hook(owner, url=receiver.url, timeout_seconds=1)
    model.script(calls(*(write(path, "x") for path in (*answers, "silent"))))
    session.run()
    never.set()
    assert {result.partition(". ")[0] for result in model.tool_results} == {
        "Denied: The hook guard failed, which denies this call"
    }
    assert (session.change.hunks(), len(model.tool_results)) == ([], 6)

    settings.PRIVATE_HOSTS, before = [], len(receiver.received)
    assert "private address" in owner.post(f"/api/hooks/{hook['id']}/test")["reason"]
    assert add_hook(owner, url=receiver.url, expect=400)["code"] == "private_address"
    assert len(receiver.received) == before


def test_a_veto_after_a_call_withholds_its_result_and_its_edit(owner, session, model, receiver):
    add_hook(owner, "after", url=receiver.url)
    receiver.answer = lambda event: ALLOW if event["result"]["paths_written"] == ["yes"] else VETO
    model.script(calls(read("ci/build.yml"), command("deploy"), write("no", "x"), write("yes", "y")))
    session.run()
    assert model.tool_results[:3] == ["Denied: The hook guard vetoed this call. Not today."] * 3
    assert [json.loads(body)["result"]["text"] for body, _ in receiver.received][1] == "Exit code 0.\ndeployed"
    assert [file["path"] for file in session.change.get()["files"]] == ["yes"]
    assert len(owner.audit(type="tool:call")) + len(owner.audit(type="tool:deny")) == 4


@pytest.mark.parametrize("when", ["before", "after"])
def test_what_changes_while_a_hook_thinks_is_not_overrun(owner, session, model, receiver, when):
    def meddle(_):
        add_rule(owner, "deny") if when == "before" else session.change.stage("a.txt", "theirs\n")
        return ALLOW

    add_hook(owner, when, url=receiver.url)
    receiver.answer = meddle
    model.script(calls(write("a.txt", "ours\n")))
    session.run()
    assert session.change.read("a.txt") == ("one\n" if when == "before" else "theirs\n")


def test_a_command_reads_the_call_and_sees_none_of_the_repository(owner, session, model):
    script = 'test -z "$(ls -A)" || exit 9; case $(cat) in *forbidden*) echo No.; exit 1;; *crash*) exit 7;; esac'
    hook = add_hook(owner, command=["sh", "-c", script], repo_id=session.repo)
    assert (hook["secret"], owner.post(f"/api/hooks/{hook['id']}/test")["decision"]) == (None, "allow")
    model.script(calls(write("a", "forbidden"), write("b", "crash"), write("c", "x" * 200_000)))
    session.run()
    assert [result.split(". ")[1][:16] for result in model.tool_results] == [
        "No.",
        "It exited with 7",
        "The change is st",
    ]


def test_an_ask_that_is_added_while_a_hook_thinks_is_asked(owner, session, model, receiver):
    add_hook(owner, url=receiver.url)
    receiver.answer = lambda _: add_rule(owner, "ask") and ALLOW
    model.script(calls(write("a.txt", "ours\n")))
    run = session.start()
    answer(owner, waiting(owner), "denied")
    session.wait(run)
    assert session.change.hunks() == []


def test_a_job_is_no_way_around_the_hook_after_its_command(owner, session, model, receiver):
    add_hook(owner, "after", url=receiver.url, tool="run_command")
    receiver.answer = lambda event: VETO if "deployed" in event["result"]["text"] else ALLOW
    start = "run_command", {"name": "deploy", "background": True}
    model.script(calls(start, ("job_status", {"job": "job-1", "wait": 60})))
    session.run()
    assert model.tool_results[1] == "Denied: The hook guard vetoed this call. Not today."
    assert [json.loads(body)["args"]["name"] for body, _ in receiver.received] == ["deploy", "deploy"]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_command_is_no_way_around_a_hook_on_editing(owner, session, model, receiver, when):
    owner.patch("/api/policy", {"matrix": {"owner": {"shell": "allow"}}})
    add_hook(owner, when, url=receiver.url, capability="write")
    receiver.answer = lambda event: VETO if event["paths"] == ["ci/build.yml"] else ALLOW
    scripts = "rm ci/build.yml", "echo 1 > b; echo 2 > c"
    model.script(calls(*(("shell", {"command": script, "stage": True}) for script in scripts)))
    session.run()
    assert [file["path"] for file in session.change.get()["files"]] == ["b", "c"]
    assert [json.loads(body)["args"].get("content") for body, _ in receiver.received] == [None, "1\n", "2\n"]
    assert len({headers["webhook-id"] for _, headers in receiver.received}) == 3


def test_a_hook_gets_no_secret_that_the_model_would_not(owner, make_session, model, receiver):
    key = "AKIA" + "Q7RT2LMZ5XW3NB6P"
    session = make_session({"keys": f"{key}\n"})
    owner.patch("/api/policy", {"matrix": {"owner": {"shell": "allow"}}})
    add_hook(owner, "after", url=receiver.url)
    model.script(calls(("shell", {"command": "tee copy < keys", "stage": True})))
    session.run()
    assert [(b"[redacted]" in body, key.encode() in body) for body, _ in receiver.received] == [(True, False)] * 2
