"""The same events as a list, as server-sent events and over a WebSocket."""

import json
import threading
from contextlib import ExitStack
from itertools import islice
from socket import create_connection

import pytest
from daphne.server import Server
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from agents.events import Note
from agents.journal import writing
from agents.live import bus, following
from tenants.scoping import tenant_scope
from tests.support.api import Client
from tests.support.model import Gate, call, say
from tests.support.waiting import wait_for

FILES = {"a.txt": "one\n"}


def open_socket(session, query="", **headers):
    headers = headers or {"Authorization": f"Bearer {session.client.token}"}
    url = f"{session.client.url.replace('http', 'ws')}/ws/agent/sessions/{session.id}{query}"
    return connect(url, additional_headers=headers, proxy=None)


def receive_until(socket, type):
    messages = [json.loads(socket.recv(30))]
    while messages[-1]["type"] != type:
        messages.append(json.loads(socket.recv(30)))
    return messages


def test_text_streams_before_the_reply_has_ended(make_session, model):
    session, gate = make_session(FILES), Gate()
    model.script(say("Hel", "lo").held_by(gate, after=1))
    with session.stream() as stream:
        session.start()
        events = (event.json() for event in stream)
        delta = next(event for event in events if event["type"] == "delta")
        assert delta["data"] == {"text": "Hel"}
        assert "seq" not in delta
        gate.open()
        assert [event["data"]["text"] for event in islice(events, 2)] == ["lo", "Hello"]
    assert session.events("delta") == []


def test_a_run_can_answer_with_its_own_events(make_session, model):
    session = make_session(FILES)
    session.run("First.")
    with session.stream("POST", "run", json={"prompt": "Second."}) as stream:
        streamed = [event.json() for event in stream if event.json()["type"] != "delta"]
    assert streamed == session.events()[-4:]
    assert (streamed[0]["type"], streamed[-1]["type"]) == ("agent_start", "session_end")


def test_a_runs_end_does_not_wait_for_the_pause_between_reads(make_session, model, monkeypatch):
    monkeypatch.setattr(following, "READ_SECONDS", 3600)
    session, gate = make_session(FILES), Gate()
    model.script(call("list_files").held_by(gate))
    with session.stream("POST", "run", json={"prompt": "Look."}) as stream:
        types = (event.json()["type"] for event in stream)
        assert next(types) == "agent_start"
        gate.open()
        assert list(types)[-1] == "session_end"


def test_a_stream_resumes_from_last_event_id(make_session, model, monkeypatch):
    monkeypatch.setattr(following, "BATCH", 2)
    session = make_session(FILES)
    model.script(call("list_files"))
    session.run()
    rest = session.events()[3:]
    with session.stream(headers={"Last-Event-ID": "3"}, params={"after": 1}) as stream:
        assert [(event.id, event.json()) for event in islice(stream, len(rest))] == [(str(e["seq"]), e) for e in rest]


def test_the_list_comes_in_pages(make_session, owner):
    session = make_session(FILES)
    session.run()
    assert len(owner.get(f"{session.path}/events", limit=2)["results"]) == 2
    assert owner.list(f"{session.path}/events", limit=2, after=1) == session.events()[1:]
    assert "after" in owner.get(f"{session.path}/events", after="x", expect=400)["errors"]


def test_the_list_can_start_near_its_end(make_session, owner):
    session = make_session(FILES)
    session.run()
    path, events = f"{session.path}/events", session.events()
    assert owner.list(path, last=2) == events[-2:]
    assert owner.list(path, last=1000) == events
    assert owner.list(path, last=3, after=len(events) - 1) == events[-1:]
    assert "last" in owner.get(path, last=0, expect=400)["errors"]

    following = owner.get(path, last=3, limit=1)["next"]
    session.run()
    assert owner.list(following) == session.events()[len(events) - 2 :]


def test_events_arrive_even_if_every_hint_is_lost(make_session, monkeypatch):
    monkeypatch.setattr(following, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(bus, "announce", lambda *_: None)
    session = make_session(FILES)
    with open_socket(session) as socket:
        session.start()
        assert [each for each in receive_until(socket, "session_end") if "seq" in each] == session.events()


def test_idle_streams_get_heartbeats_and_are_not_buffered(make_session, owner, monkeypatch):
    monkeypatch.setattr(following, "HEARTBEAT_SECONDS", 0.05)
    session, headers = make_session(FILES), {"Accept": "text/event-stream", "Accept-Encoding": "gzip"}
    with owner.http.stream("GET", f"{session.path}/events", headers=headers) as response:
        assert (response.headers["X-Accel-Buffering"], response.headers.get("Content-Encoding")) == ("no", None)
        assert list(islice(response.iter_lines(), 3)) == [": connected", "", ": heartbeat"]
    with open_socket(session) as socket:
        assert json.loads(socket.recv(30)) == {"type": "heartbeat"}


def test_an_open_stream_holds_no_thread(make_session):
    session, before = make_session(FILES), threading.active_count()
    with ExitStack() as streams:
        for _ in range(40):
            streams.enter_context(session.stream())
        assert wait_for(lambda: threading.active_count() < before + 20, "request threads to end", 10)


def test_a_refused_stream_is_answered_with_a_problem(owner):
    response = owner.send("GET", "/api/agent/sessions/none/events", headers={"Accept": "text/event-stream"})
    assert (response.status_code, response.headers["Content-Type"]) == (404, "application/problem+json")


def test_the_socket_replays_then_takes_run_steer_and_stop(make_session, model):
    session, first, second = make_session(FILES), Gate(), Gate()
    session.run()
    model.script(say("One").held_by(first), say("Two").held_by(second))
    with open_socket(session, "?after=2") as socket:
        assert receive_until(socket, "session_end") == session.events()[2:]
        socket.send(json.dumps({"type": "run", "prompt": "Again.", "request_id": 7}))
        ack = receive_until(socket, "ack")[-1]
        assert (ack["command"], ack["request_id"], ack["data"]["session_id"]) == ("run", 7, session.id)
        first.wait_until_reached()
        socket.send(json.dumps({"type": "steer", "message": "Left.", "when": "now"}))
        second.wait_until_reached()
        socket.send(json.dumps({"type": "stop"}))
        assert receive_until(socket, "session_end")[-1]["data"]["status"] == "stopped"
    assert model.messages[-1]["content"] == "Left."


@pytest.mark.parametrize(
    ("text", "code"),
    [("{", "malformed_json"), ("[]", "unknown_command"), ('{"type": "steer"}', "invalid_input")],
)
def test_a_bad_command_gets_an_error_and_the_socket_stays_open(make_session, text, code):
    with open_socket(make_session(FILES)) as socket:
        for _ in range(2):
            socket.send(text)
            assert receive_until(socket, "error")[-1]["data"]["code"] == code


def test_only_our_own_pages_can_open_a_socket_with_the_cookie(make_session, owner):
    session, browser = make_session(FILES), Client(owner.url)
    session.run()
    browser.log_in(owner.username)
    cookie = f"sessionid={browser.http.cookies['sessionid']}"
    with open_socket(session, Cookie=cookie, Origin=owner.url) as socket:
        assert json.loads(socket.recv(30))["seq"] == 1
    with open_socket(session, Cookie=cookie, Origin="https://elsewhere.invalid") as socket:
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(30)
        assert closed.value.rcvd.code == 4403
    with pytest.raises(InvalidStatus), open_socket(session, Authorization="Bearer wrong"):
        pass


@pytest.mark.parametrize("transport", ["sse", "socket"])
@pytest.mark.lengthy
def test_a_watcher_that_stops_reading_is_not_buffered_for_and_catches_up(
    make_session, owner, model, monkeypatch, transport
):
    session, sent, reply = make_session({"a": ""}), [], Server.handle_reply

    async def counted(server, protocol, message):
        sent.append(str(message).count("x" * 1000))
        await reply(server, protocol, message)

    monkeypatch.setattr(Server, "handle_reply", counted)
    upgrade = (
        f"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}=="
    )
    path, more = (
        (f"{session.path}/events", "Accept: text/event-stream")
        if transport == "sse"
        else (f"/ws{session.path[4:]}", upgrade)
    )
    with create_connection(("127.0.0.1", int(owner.url.rpartition(":")[2])), 30) as watcher:
        watcher.sendall(
            f"GET {path} HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {owner.token}\r\n{more}\r\n\r\n".encode()
        )
        with tenant_scope(owner.tenant_id):
            for _ in range(100):
                with writing(session.id) as journal:
                    journal.add(Note(kind="nudge", text="x" * 200_000))
        session.run()
        wait_for(lambda: sum(sent), "the first of it")
        received = b""
        while b"session_end" not in received[-70_000:]:
            assert sum(sent) * 1000 - len(received) < 12 * 2**20  # the kernel's own buffers hold some
            received += watcher.recv(65536)
    assert received.count(b"x" * 1000) == 100 * 200


def test_the_longest_prompt_fits_a_socket_message_and_an_idle_socket_stays_open(make_session, owner):
    session, prompt = make_session({"a": ""}), "😀" * 200_000
    url, headers = f"{owner.url.replace('http', 'ws')}/ws{session.path[4:]}", {"Authorization": f"Bearer {owner.token}"}
    with connect(url, additional_headers=headers, proxy=None, max_size=2**20) as client:
        with pytest.raises(TimeoutError):
            client.recv(5.5)  # a Redis client's own timeout has closed sockets at 5 s
        client.send(json.dumps({"type": "run", "prompt": prompt}))
        while (event := json.loads(client.recv(30)))["type"] != "agent_start":
            pass
    assert event["data"]["prompt"] == prompt


def test_a_tenant_may_hold_only_so_many_streams(make_session, monkeypatch):
    session = make_session({"a": ""})
    monkeypatch.setattr(following, "MOST_STREAMS", 1)
    headers = {"Accept": "text/event-stream"}
    with session.stream():
        wait_for(lambda: following.streams[session.client.tenant_id])
        assert session.client.send("GET", f"{session.path}/events", headers=headers).status_code == 429
    wait_for(lambda: not following.streams[session.client.tenant_id], "the stream to be let go")
