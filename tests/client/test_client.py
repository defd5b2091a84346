"""The Python client, against a real server and through a relay that fails."""

import json
import ssl
import time
from base64 import b64encode
from decimal import Decimal
from email.utils import formatdate

import pytest
import trustme

from countersign import client as api
from countersign.client import Client
from countersign.client.following import events_in
from tests.client.relay import LOSE_ANSWER, Relay, answer
from tests.support.model import Gate, call, say
from tests.support.services import free_port


def problem(status, code, **headers):
    return answer(status, json.dumps({"code": code, "detail": "Not now."}).encode(), **headers)


@pytest.fixture
def pauses(monkeypatch):
    """The client's, which it then does not wait out."""
    taken = []

    class Clock:
        sleep, time = taken.append, time.time
        monotonic = staticmethod(lambda: 1 + sum(taken))

    monkeypatch.setattr("countersign.client.transport.time", Clock)
    return taken


def test_from_a_prompt_to_a_commit_with_typed_results_and_errors(shop, client):
    shop.model.script(call("write_file", path="a.txt", content="fixed\n"), say("Fixed."))
    session = client.open_session("shop")
    run = client.wait(client.start_run(session, "Fix it."))
    assert (run.status, run.cost, run.usage.output_tokens, run.error) == ("succeeded", Decimal("0.0009"), 20, None)
    assert run.ended_at > run.created_at
    assert client.wait(run) == run == client.session(session.id).last_run

    change = client.change(run.change_id)
    accepted = client.decide(change.id, [hunk.id for hunk in change.hunks], "accepted")
    with pytest.raises(api.Conflict) as stale:
        client.commit(change.id, "Fix", change.version, branch="typed")
    assert (stale.value.status, stale.value.code) == (409, stale.value.problem["code"])
    done = client.commit(change.id, "Fix", accepted.version, branch="typed")
    assert (done.commit, done.receipt.status) == (shop.origin.tip("typed"), "pushed")

    with pytest.raises(api.NotFound, match="Choose one of: shop"):
        client.open_session("shoe")
    for odd in ("../../me", "..", "", "a?b#c \n"):
        with pytest.raises(api.NotFound):
            client.run(odd)
    with pytest.raises(api.Invalid) as invalid:
        client.start_run(session, "")
    assert list(invalid.value.problem["errors"]) == ["prompt"]
    with pytest.raises(api.Unauthenticated):
        Client(shop.url, "csk_wrong").me()


def test_a_post_keeps_its_key_through_every_kind_of_retry(shop, relay, pauses):
    client = Client(relay.url, shop.owner.token)
    relay.fail(
        "POST",
        b"",
        answer(502, b"<html>"),
        problem(503, "unavailable", Retry_After=7),
        problem(429, "rate_limited", Retry_After=formatdate(time.time() + 100, usegmt=True)),
        problem(409, "idempotency_in_progress"),
        answer(201, b"{}")[:-1],
    )
    client.open_session("shop")
    client.open_session("shop")
    *tries, another = [request.headers["Idempotency-Key"] for request in relay.seen("POST")]
    assert (len(tries), len(set(tries))) == (7, 1)
    assert another not in tries
    assert (pauses[2], 30 < pauses[3] <= 100) == (7, True)


def test_a_post_whose_answer_is_lost_is_carried_out_once(shop, relay, pauses):
    client = Client(relay.url, shop.owner.token)
    before = len(list(client.sessions()))
    relay.fail("POST", LOSE_ANSWER)
    session = client.open_session("shop", idempotency_key="mine")
    assert len(relay.seen("POST")) == 2
    assert len(list(client.sessions())) == before + 1
    assert client.session(session.id).repo_name == "shop"
    with pytest.raises(api.Invalid) as other:
        client.open_session("shop", mode="plan", idempotency_key="mine")
    assert other.value.code == "idempotency_mismatch"


def test_a_run_is_found_if_the_server_died_before_it_kept_its_answer(shop, relay, pauses):
    client = Client(relay.url, shop.owner.token)
    session = client.open_session("shop")
    relay.fail("/run ", problem(409, "idempotency_in_progress"), LOSE_ANSWER, problem(409, "idempotency_answer_lost"))
    first = client.wait(client.start_run(session, "Go."))
    assert (first.status, len(relay.seen("/run ")), len(shop.model.bodies)) == ("succeeded", 3, 1)
    relay.fail("/run ", problem(409, "idempotency_answer_lost"))
    with pytest.raises(api.Conflict):
        client.start_run(session, "Again.")  # the first run must not pass for this one


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (problem(429, "budget_exceeded", Retry_After=1), api.TooMany),
        (problem(429, "rate_limited", Retry_After=3600), api.TooMany),
        (problem(502, "origin_unreachable"), api.ServerError),
        (problem(500, "internal_error"), api.ServerError),
        (answer(307, Location="/api/me"), api.UnexpectedAnswer),
        (answer(200, b"<html>Log in</html>"), api.UnexpectedAnswer),
        (answer(200, b'{"member": 1}'), api.UnexpectedAnswer),
        (answer(200, b"[]"), api.UnexpectedAnswer),
    ],
)
def test_what_waiting_would_not_mend_is_raised_at_once(relay, pauses, fault, raised):
    relay.fail("GET", fault)
    with pytest.raises(raised):
        Client(relay.url, "token").me()
    assert (len(relay.requests), pauses) == (1, [])


def test_patience_is_short_with_a_server_that_has_never_answered(shop, relay, pauses):
    with pytest.raises(api.Unreachable, match="Connection refused"):
        Client(f"http://127.0.0.1:{free_port()}", "token").me()
    assert 0 < sum(pauses) <= 3
    client = Client(relay.url, shop.owner.token, patience=60)
    client.me()
    pauses.clear()
    relay.fail("GET", *[b""] * 100)
    with pytest.raises(api.Unreachable):
        client.me()
    assert 55 <= sum(pauses) <= 60


def test_pages_are_read_from_the_same_server_whatever_their_links_say(shop, client, relay):
    assert list(client.rows("/api/policy/rules", limit=1)) == shop.owner.list("/api/policy/rules")
    first, second = client.open_session("shop"), client.open_session("shop")
    rows = client.rows("/api/agent/sessions", limit=1)
    assert [next(rows)["id"], next(rows)["id"]] == [second.id, first.id]
    with Relay(shop.url) as elsewhere:
        relay.fail("GET", answer(200, json.dumps({"results": [], "next": f"{elsewhere.url}/x?limit=5"}).encode()))
        assert [each.name for each in Client(relay.url, shop.owner.token).repositories()] == ["shop"]
    assert (elsewhere.requests, relay.requests[-1].line) == ([], "GET /api/repos?limit=5 HTTP/1.1")


def test_following_gives_each_event_once_over_lost_connections(shop, relay):
    client, gate = Client(relay.url, shop.owner.token), Gate()
    shop.model.script(call("read_file", path="a.txt"), say("Read.").held_by(gate))
    run, heard = client.start_run(client.open_session("shop"), "Go."), []
    for event in client.follow_run(run):
        heard += [event.seq] * bool(event.seq)
        if event.type == "turn_end" and not gate.opened.is_set():
            relay.fail("/events", answer(503), gate.open)
            relay.cut()
    assert len(relay.seen("/events")) == 3
    assert heard == [event.seq for event in client.events(run.session_id)]


def test_an_event_that_is_cut_off_anywhere_is_not_given():
    envelope = {"type": "message", "time": "2026-01-01T00:00:00Z", "session_id": "s", "iteration": 0, "data": {}}
    stream = b": connected\n\n" + b"".join(b"id: 1\ndata: %b\n\n" % json.dumps(envelope).encode() for _ in range(2))
    for end in range(len(stream) + 1):
        assert len(list(events_in(stream[:end].splitlines(keepends=True)))) == stream[:end].count(b"}\n\n")


def test_a_private_authority_and_a_proxy_are_named_by_the_usual_variables(shop, relay, monkeypatch, tmp_path, pauses):
    authority, tls, token = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), shop.owner.token
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with Relay(shop.url, tls) as secure, Relay(secure.url) as proxy:
        with pytest.raises(api.Unreachable, match="SSL_CERT_FILE"):
            Client(secure.url, token).me()
        assert (secure.requests, pauses) == ([], [])
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//me:p%40ss@"))
        assert Client(secure.url, token).me().member.username == shop.owner.username
        [tunnel] = proxy.requests
        assert (tunnel.line.split()[0], tunnel.headers["Authorization"]) == ("CONNECT", None)
        assert tunnel.headers["Proxy-Authorization"] == f"Basic {b64encode(b'me:p@ss').decode()}"
        assert secure.requests[0].headers["Proxy-Authorization"] is None
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        with pytest.raises(api.Misconfigured, match="SSL_CERT_FILE"):
            Client(secure.url, token).me()

    monkeypatch.setenv("http_proxy", relay.url)
    Client(shop.url, token).me()
    monkeypatch.setenv("NO_PROXY", "example.invalid, 127.0.0.1")
    Client(shop.url, token).me()
    assert [request.line for request in relay.requests] == [f"GET {shop.url}/api/me HTTP/1.1"]


@pytest.mark.parametrize(
    ("url", "token"),
    [
        *((url, "token") for url in ("", "hunter2", "ftp://a", "http://", "http://a:x", "http://me:hunter2@a")),
        *(("http://127.0.0.1", token) for token in ("", "hunter2 b", "hunter2\r\nX: y", "hunter2é")),
    ],
)
def test_a_wrong_url_or_token_is_refused_without_being_quoted(url, token):
    with pytest.raises(api.Misconfigured) as refused:
        Client(url, token)
    assert "hunter2" not in str(refused.value)
