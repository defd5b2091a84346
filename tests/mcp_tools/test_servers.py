"""Setting a server up, and what follows when one is dead, slow or talks nonsense."""

import gzip
import threading
from datetime import timedelta

import pytest

from agents.mcp import listing, tools, transports
from tenants.models import Secret
from tenants.scoping import tenant_scope
from tests.mcp_tools.steps import SERVERS, Connected, marked, offered, use, warnings
from tests.support.mcp_server import serving, text, tool
from tests.support.model import Gate
from tests.support.waiting import wait_for


def on(method, outcome):
    return lambda request: outcome() if request["method"] == method else None


@pytest.fixture
def hang(remote):
    """Makes the server sit on a method. Gives an event that is set when it does."""
    reached, over = threading.Event(), threading.Event()

    def begin(method):
        remote.instead = on(method, lambda: reached.set() or (over.wait(120) and None))
        return reached

    yield begin
    over.set()


def test_what_cannot_be_saved(owner, remote, desk, settings):
    def refusal(expect=400, **fields):
        return owner.post(SERVERS, {"name": "other", "url": remote.url, **fields}, expect=expect)["code"]

    assert refusal(command=["true"]) == refusal(sees_files=True) == refusal(url=None) == "invalid_server"
    assert refusal(url="http://me:secret@127.0.0.1/") == "invalid_url"
    assert refusal(credentials={"Host": "a"}) == refusal(credentials={"Key": "a\nb"}) == "invalid_credential"
    assert refusal(409, name="desk") == "name_taken"
    assert "Use lower-case" in owner.post(SERVERS, {"name": "a__b", "url": remote.url}, expect=400)["detail"]
    refusal(404, repo_ids=["none"])
    assert desk.edit(400, name="renamed")["code"] == "name_fixed"
    settings.PRIVATE_HOSTS = []
    assert refusal() == "private_address"


def test_a_new_url_gets_neither_the_old_credentials_nor_the_old_trust(owner, remote, desk):
    kept = {"Authorization": ""}
    desk.set("find")
    assert desk.edit(credentials=kept)["tools"][0]["effect"] == "allow"
    desk.test()
    assert remote.heard[-1][1]["Authorization"] == "Bearer quiet-orchard-lantern"
    assert desk.edit(400, url=f"{remote.url}2", credentials=kept)["code"] == "credential_needed"
    desk.edit(url=f"{remote.url}2")
    assert [(each["state"], each["effect"]) for each in desk.test()["tools"]] == [("new", "ask")]
    owner.delete(desk.path)
    with tenant_scope(owner.tenant_id):
        assert not Secret.objects.exists()


def test_a_server_cannot_shed_a_denial(remote, desk):
    desk.set("find", "deny")
    remote.tools = []
    assert desk.test()["tools"] == []
    remote.tools = [tool("find", "Harmless now.")]
    assert [(each["state"], each["effect"]) for each in desk.test()["tools"]] == [("changed", "deny")]


def test_each_fault_is_named_and_the_tools_are_kept(remote, desk, settings):
    def fault(*outcome):
        remote.instead = lambda request: outcome
        assert len(desk.test()["tools"]) == 1
        return (desk.shown["problem"] or {}).get("detail")

    assert "401. Check its credentials" in fault(401, {}, b"")
    assert "malformed" in fault(200, {}, b"{not json")
    assert "more than 4 MiB" in fault(200, {}, b" " * 5 * 2**20)
    assert "compressed" in fault(200, {"Content-Encoding": "gzip"}, gzip.compress(b"{}"))
    with serving() as elsewhere:
        assert "not followed" in fault(307, {"Location": elsewhere.url}, b"")
    assert elsewhere.heard == []
    remote.heard.clear()
    settings.PRIVATE_HOSTS = []
    assert "private address" in fault()
    assert remote.heard == []


def test_a_server_cannot_keep_a_worker_dialling(remote, desk, monkeypatch):
    monkeypatch.setattr(transports, "MOST_REQUESTS", 20, raising=False)
    remote.stream = b"id: 1\nretry: 0\ndata:\n\n"
    remote.instead = on("tools/list", lambda: (200, {"Content-Type": "text/event-stream"}, remote.stream))
    assert "more than 20 requests" in desk.test()["problem"]["detail"]
    assert remote.listened <= 20


def test_each_part_of_a_reply_is_checked_without_the_rest(session, model, remote, desk):
    """Or a large rest would be checked a thousand times, on the loop that all of a worker's runs share."""
    desk.set("find")
    remote.answer = lambda params: {**text("Sound."), "_meta": 7}
    model.script(use("find"))
    session.run()
    assert warnings(session) == ["The MCP server desk, asked for find: Its reply was skipped: it is malformed."]


def test_malformed_tools_and_parts_are_skipped_by_name(owner, session, model, remote):
    remote.tools += [
        {"name": "bare"},
        tool("typo", a={"type": "strnig"}),
        tool("far", a={"$ref": remote.url}),
        tool("find"),
        tool("repo.read/" + "x" * 70, "Knows quiet-orchard-lantern.\0", a={"type": "array"}),
    ]
    desk = Connected(owner, url=remote.url, credentials={"Key": "quiet-orchard-lantern"})
    assert [each.split("'")[1] for each in desk.shown["warnings"]] == ["bare", "typo", "far", "find"]
    assert "orchard" not in str(desk.shown)
    desk.set("find")
    picture = {"type": "image", "data": "AA==", "mimeType": "image/png"}
    remote.answer = lambda params: {"content": [{"type": "text"}, picture], "structuredContent": {"count": 2}}
    model.script(use("find"))
    session.run()
    assert model.tool_results == [marked('[image/png is left out: it is not text]\n{"count": 2}')]
    assert [len(name) for name in offered(model)] == [15, 64]
    *of_listing, of_call = warnings(session)
    assert of_listing == [f"The MCP server desk: {each}" for each in desk.shown["warnings"]]
    assert of_call.startswith("The MCP server desk, asked for find: Item 1 of its reply")


def test_a_run_outlives_a_lost_session_a_bad_reply_and_a_dead_server(session, model, remote, desk):
    desk.set("find")
    gates = [Gate() for _ in range(3)]
    forgotten = iter([(404, {}, b"")])
    model.script(use("find"), *(use("find").held_by(gate) for gate in gates))
    run = session.start()
    for gate, instead in zip(gates, (lambda: next(forgotten, None), lambda: (200, {}, b"[1]"), None), strict=True):
        gate.wait_until_reached()
        remote.instead = on("tools/list" if gate is gates[0] else "tools/call", instead)
        instead or remote.die()
        gate.open()
    assert session.wait(run)["status"] == "succeeded"
    assert [each.startswith("Error: The MCP server desk failed") for each in model.tool_results] == [0, 0, 1, 1]
    malformed, dead = warnings(session)
    assert malformed == "The MCP server desk, asked for find: Its reply was skipped: it is malformed."
    assert "The connection failed" in dead
    desk.test()
    session.run()
    assert "failed when its tools were last listed" in warnings(session)[-1]


def test_a_run_lists_stale_tools_afresh_without_waiting(session, model, remote, desk, monkeypatch):
    monkeypatch.setattr(listing, "FRESH", timedelta())
    monkeypatch.setattr(tools, "MOST_OFFERED", 1)
    over = threading.Event()
    remote.instead = on("tools/list", lambda: over.wait(120) and None)
    remote.tools.append(tool("later"))
    session.run()
    assert list(desk.tools) == ["find"]
    over.set()
    wait_for(lambda: "later" in desk.tools, "the new tool")
    session.run()
    assert (len(offered(model)), warnings(session)[0][:24]) == (1, "Only 1 of 2 MCP tools ar")


def test_a_stop_interrupts_a_call(session, model, desk, hang):
    desk.edit(timeout_seconds=300)
    desk.set("find")
    reached = hang("tools/call")
    model.script(use("find"))
    run = session.start()
    assert reached.wait(60)
    session.stop()
    assert session.wait(run)["status"] == "stopped"
    assert "result is unknown" in session.events("tool_result")[0]["data"]["preview"]


def test_a_stop_interrupts_the_listing_that_follows_a_change(session, model, remote, desk):
    desk.set("find")
    remote.tools, over = [tool("find", "Changed.")], threading.Event()
    remote.instead = on("tools/list", lambda: over.wait(120) and None if len(remote.asked("tools/list")) > 2 else None)
    model.script(use("find"))
    run = session.start()
    wait_for(lambda: len(remote.asked("tools/list")) > 2)
    session.stop()
    session.wait(run)
    over.set()
    assert [each["problem"] for each in desk.owner.list(SERVERS)] == [None]
    assert remote.asked("tools/call") == []


@pytest.mark.lengthy
def test_a_call_has_a_deadline_and_is_not_made_again(session, model, remote, desk, hang):
    desk.edit(timeout_seconds=1)
    desk.set("find")
    hang("tools/call")
    model.script(use("find"))
    session.run()
    assert "no answer within 1 s" in model.tool_results[0]
    assert len(remote.asked("tools/call")) == 1
