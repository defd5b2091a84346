"""The product behind the TLS proxy that is shipped."""

import json
import re

import pytest
from django.conf import settings
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.api import Client
from tests.support.model import Gate, say
from tests.support.process import Installation
from tests.support.proxy import Proxy
from tests.support.services import free_port

pytestmark = pytest.mark.lengthy


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    proxy = Proxy(tmp_path_factory.mktemp("proxy"))
    proxy.behind = Installation(
        tmp_path_factory.mktemp("behind"),
        PUBLIC_URL=proxy.url,
        PROXIES=1,
        METRICS_TOKEN="scraper",
        LOCAL_REPO_ROOTS=settings.LOCAL_REPO_ROOTS[0],
    )
    proxy.upstream_port = free_port()  # with a public URL, the server does not print its own
    try:
        proxy.behind.up(port=proxy.upstream_port)
        made = proxy.behind.run("tenant", "create", "acme", "--owner", "root", "--json")
        proxy.token = json.loads(made.stdout)["token"]
        proxy.password = proxy.behind.run("user", "password", "root").stdout.split()[-1]
        proxy.start(proxy.upstream_port)
        yield proxy
    finally:
        proxy.kill()
        proxy.behind.kill()


@pytest.fixture
def owner(proxy):
    return proxy.client(proxy.token)


@pytest.fixture
def session(owner, model, make_origin):
    return owner.open_session(owner.connect(make_origin({"f": "a\n"})), model_id=owner.add_model(model))


@pytest.fixture
def browser(proxy):
    browser = proxy.client()
    browser.http.headers["Origin"] = proxy.url
    browser.log_in("root", proxy.password)
    return browser


def test_plain_http_is_sent_to_tls_for_good(proxy, owner):
    answer = Client(f"http://127.0.0.1:{proxy.plain_port}").send("GET", "/health")
    assert (answer.status_code, answer.headers["Location"]) == (308, f"{proxy.url}/health")
    assert "max-age" in owner.send("GET", "/health").headers["Strict-Transport-Security"]


def test_an_event_arrives_before_the_model_has_finished(session, model):
    gate = Gate()
    model.script(say("Hel", "lo").held_by(gate, after=1))
    with session.stream("POST", "run", {"Accept-Encoding": "gzip, zstd"}, json={"prompt": "Go."}) as stream:
        deltas = (event.json()["data"]["text"] for event in stream if event.json()["type"] == "delta")
        assert next(deltas) == "Hel"
        gate.open()
        assert list(deltas) == ["lo"]


def test_the_workbench_comes_compressed(owner):
    script = re.search(r'/assets/[^"]+\.js', owner.send("GET", "/").text)[0]
    assert owner.send("GET", script, headers={"Accept-Encoding": "gzip"}).headers["Content-Encoding"] == "gzip"


def test_a_socket_works_both_ways_for_our_own_pages_only(proxy, browser, session, model):
    def open_socket(origin):
        url = f"{proxy.url.replace('https', 'wss')}/ws/agent/sessions/{session.id}"
        cookie = {"Cookie": f"sessionid={browser.http.cookies['sessionid']}"}
        return connect(url, ssl=proxy.trust(), origin=origin, additional_headers=cookie, proxy=None)

    model.script(say("Hello"))
    with open_socket(proxy.url) as socket:
        socket.send(json.dumps({"type": "run", "prompt": "Go."}))
        while (frame := json.loads(socket.recv(30)))["type"] != "session_end":
            assert frame["type"] != "error", frame
        assert frame["data"]["status"] == "succeeded"
    with open_socket("https://elsewhere.invalid") as socket, pytest.raises(ConnectionClosed, match="4403"):
        socket.recv(30)


def test_cookies_are_secure_and_a_write_needs_our_origin_and_its_token(browser):
    assert {cookie.name: cookie.secure for cookie in browser.http.cookies.jar} == {"csrftoken": True, "sessionid": True}
    for headers in ({"X-CSRFToken": ""}, {"Origin": "https://elsewhere.invalid"}):
        answer = browser.send("POST", "/api/teams", {"name": "team"}, headers=headers)
        assert (answer.status_code, answer.json()["code"]) == (403, "csrf_failed")
    browser.post("/api/teams", {"name": "team"}, expect=201)


def test_the_record_has_the_callers_own_address(proxy, owner):
    caller = proxy.client()
    caller.http.headers.update({"Origin": proxy.url, "X-Forwarded-For": "192.0.2.1"})
    caller.log_in("root", proxy.password)
    assert {record["detail"]["address"] for record in owner.audit(type="auth:login")} == {"127.0.0.2"}


def test_the_link_to_a_next_page_keeps_to_tls(proxy, owner):
    assert owner.get("/api/audit", limit=1)["next"].startswith(f"{proxy.url}/")


def test_metrics_stay_behind_it(proxy):
    assert Client(f"http://127.0.0.1:{proxy.upstream_port}", "scraper").send("GET", "/metrics").status_code == 200
    assert proxy.client("scraper").send("GET", "/metrics").status_code == 404
