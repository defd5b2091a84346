"""The client for tenants' URLs. The forbidden address is a listener that the test itself starts."""

import asyncio
import gzip
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx2
import pytest

from agents.background import background_loop
from tenants import egress, outbound
from tenants.problems import Invalid


@pytest.fixture
def forbidden():
    with socket.create_server(("127.0.0.2", 0)) as listening:
        yield SimpleNamespace(
            url=f"http://127.0.0.2:{listening.getsockname()[1]}/",
            was_called=lambda: bool(select.select([listening], [], [], 0)[0]),
        )


@pytest.fixture
def site():
    """Answers with `site.answer`, the parts of a raw response, and keeps each request's headers in `site.seen`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.headers)
            for part in server.answer:
                self.wfile.write(part)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/"
        server.handle_error = lambda *_: None  # the client hangs up on some answers
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_private_address_is_not_dialled_directly_or_by_a_redirect(site, forbidden):
    site.answer = [f"HTTP/1.0 302 Found\r\nLocation: {forbidden.url}\r\n\r\n".encode()]
    assert outbound.client().get(site.url).status_code == 302
    for url in (forbidden.url, site.url):
        with pytest.raises(Invalid, match="private address"):
            outbound.client().get(url, follow_redirects=True)
    assert not forbidden.was_called()


def test_the_address_that_was_checked_is_the_one_dialled(site, monkeypatch):
    """The guard's look-up is the only one that knows this name."""
    answers = [(0, 0, 0, "", (address, 0)) for address in ("127.0.0.2", "127.0.0.1")]
    monkeypatch.setattr(egress, "socket", SimpleNamespace(getaddrinfo=lambda *_, **__: answers, SOCK_STREAM=0))
    site.answer, host = [b"HTTP/1.0 204 No Content\r\n\r\n"], f"hooks.invalid:{site.server_port}"
    with socket.create_server(("127.0.0.2", site.server_port)) as inside:
        assert outbound.client().get(f"http://{host}/").status_code == 204
        assert not select.select([inside], [], [], 0)[0]
    assert site.seen[0]["Host"] == host


def stream(url):
    async def fetch():
        response = await outbound.streaming_transport().handle_async_request(httpx2.Request("GET", url))
        return await response.aread()

    return asyncio.run_coroutine_threadsafe(fetch(), background_loop()).result()


def test_a_stream_too_dials_only_the_address_that_was_checked(site, forbidden, monkeypatch):
    with pytest.raises(Invalid, match="private address"):
        stream(forbidden.url)
    answers = [(0, 0, 0, "", (address, 0)) for address in ("127.0.0.2", "127.0.0.1")]
    monkeypatch.setattr(egress, "socket", SimpleNamespace(getaddrinfo=lambda *_, **__: answers, SOCK_STREAM=0))
    monkeypatch.setenv("http_proxy", forbidden.url)
    site.answer = [b"HTTP/1.0 200 OK\r\nSet-Cookie: a=b\r\nContent-Encoding: gzip\r\n\r\n", gzip.compress(b"x")]
    with socket.create_server(("127.0.0.2", site.server_port)) as inside:
        assert [stream(f"http://model.invalid:{site.server_port}/") for _ in range(2)] == [b"x", b"x"]
        assert not select.select([inside], [], [], 0)[0]
    assert ([headers["Cookie"] for headers in site.seen], forbidden.was_called()) == ([None, None], False)


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        b"not HTTP\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\nnot a size\r\n",
    ],
)
def test_a_stream_that_breaks_is_a_request_error(site, answer):
    site.answer = [answer]
    with pytest.raises(httpx2.ReadError):
        stream(site.url)


def test_it_keeps_no_cookie_and_takes_no_proxy_from_the_environment(site, forbidden, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, forbidden.url)
    monkeypatch.setenv("no_proxy", "")
    site.answer, client = [b"HTTP/1.0 200 OK\r\nSet-Cookie: a=b\r\n\r\n"], outbound.client()
    client.get(site.url)
    client.get(site.url)
    assert ([headers["Cookie"] for headers in site.seen], forbidden.was_called()) == ([None, None], False)


def dripping():
    yield b"HTTP/1.0 200 OK\r\n\r\n"
    for _ in range(500):
        threading.Event().wait(0.01)
        yield b"x"


@pytest.mark.parametrize(
    ("answer", "seconds", "fault"),
    [
        ([b"HTTP/1.0 200 OK\r\n\r\n", b"x" * outbound.LARGEST_ANSWER], 10, httpx2.ReadError),
        ([b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n", gzip.compress(b"x")], 10, httpx2.DecodingError),
        (dripping(), 0.3, httpx2.TimeoutException),
    ],
    ids=["long", "compressed", "dripping"],
)
def test_an_answer_is_bounded_in_size_and_time(site, answer, seconds, fault):
    site.answer = answer
    with pytest.raises(fault):
        outbound.client().get(site.url, timeout=seconds)


def test_the_timeout_also_covers_a_body_that_is_read_slowly():
    body, taken = bytes(64 * 2**20), []

    def sip(listener):
        with listener.accept()[0] as line:
            while chunk := line.recv(2**18):
                taken.append(len(chunk))
                gave_up.wait(0.01)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool, outbound.client() as client:
        gave_up = threading.Event()
        pool.submit(sip, listener)
        with pytest.raises(httpx2.TimeoutException):
            client.post(f"http://127.0.0.1:{listener.getsockname()[1]}", content=body, timeout=0.5)
        gave_up.set()
    assert sum(taken) < len(body)
