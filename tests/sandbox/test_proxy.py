"""What a setup can reach from inside its sandbox. Every host here is a server of the test's own."""

import ssl
import subprocess
from contextlib import closing

import pytest

from sandbox import isolation, proxy
from sandbox.limits import Limits
from sandbox.openings import Request
from tenants import egress

CLIENT = """
import http.client, socket, sys, urllib.request as web
listed, other = sys.argv[1:]
def tunnel(host):
    connection = http.client.HTTPConnection("127.0.0.1", 3128)
    connection.set_tunnel(host)
    connection.request("GET", "/tunnelled", headers={"Host": "elsewhere"})
    return connection.getresponse().read()
def raw(data):
    (line := socket.create_connection(("127.0.0.1", 3128))).sendall(data)
    return line.recv(12)
for attempt in (
    lambda: web.urlopen(web.Request(f"http://{listed}/plain?q", headers={"Host": "elsewhere"})).read(),
    lambda: tunnel(listed),
    lambda: web.urlopen(f"http://{other}/plain").read(),
    lambda: tunnel(other),
    lambda: web.urlopen(f"http://{listed}/redirect").read(),
    lambda: socket.create_connection(tuple(listed.split(":"))),
    lambda: raw(b"nonsense\\r\\n\\r\\n"),
):
    try:
        print(attempt().decode())
    except OSError as error:
        print("refused" if "403" in str(error) else type(error).__name__)
"""


@pytest.fixture
def attempts(make_registry, tmp_path):
    def run():
        with closing(proxy.Proxy([run.listed.host], egress.resolve)) as gate:
            command = gate.wrap(["python3", "-c", CLIENT, run.listed.host, run.other.host])
            options = {"variables": proxy.VARIABLES, "descriptors": [gate.descriptor]}
            return isolation.run(command, tmp_path, Limits(60, 2**30), **options).output.splitlines(), gate

    run.listed, run.other = make_registry(), make_registry()
    run.listed.moved_to = f"http://{run.other.host}/moved"
    return run


def test_only_a_listed_host_is_reached_and_only_through_the_proxy(attempts):
    results, gate = attempts()
    assert results == [
        "package plain?q",
        "package tunnelled",
        *["refused"] * 3,
        "ConnectionRefusedError",
        "HTTP/1.1 403",
    ]
    assert (attempts.other.asked, attempts.listed.named) == ([], {attempts.listed.host})
    assert (gate.reached, list(gate.refused)) == ({attempts.listed.host}, [attempts.other.host])


TLS_CLIENT = """
import socket, ssl, sys
(context := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)).check_hostname = False
context.verify_mode = ssl.CERT_NONE
for place, name in zip(sys.argv[1::2], sys.argv[2::2]):
    (line := socket.create_connection(("127.0.0.1", 3128))).sendall(f"CONNECT {place} HTTP/1.1\\r\\n\\r\\n".encode())
    line.recv(100)
    try:
        (secure := context.wrap_socket(line, server_hostname=name or None)).sendall(b"GET /it HTTP/1.0\\r\\n\\r\\n")
        print(secure.makefile().read().splitlines()[-1])
    except OSError:
        print("refused")
"""


def test_tls_reaches_no_other_name_at_the_listed_hosts_address(make_registry, tmp_path):
    pem, context, heard = tmp_path / "registry.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    making = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=registry"
    subprocess.run([*making.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context.load_cert_chain(pem)
    context.sni_callback = lambda _, name, __: heard.append(name)
    address = make_registry(context).host
    named = address.replace("127.0.0.1", "a.example")
    tries = [named, "A.example", address, "", address, "b.example", named, "", named, "b.example"]
    with closing(proxy.Proxy([named, address], lambda _: ["127.0.0.1"])) as gate:
        command = gate.wrap(["python3", "-c", TLS_CLIENT, *tries])
        output = isolation.run(command, tmp_path, Limits(60, 2**30), descriptors=[gate.descriptor]).output
    assert (output.splitlines(), heard) == (["package it"] * 2 + ["refused"] * 3, ["A.example", None])
    assert gate.refused[named] == "A TLS connection to a.example asked for b.example."


def test_a_request_cannot_keep_its_connection_for_a_second_one():
    headers = [b" folded", b"Host : b.example", b"HOST: b.example", b"Upgrade: h2c", b"Accept: */*"]
    sent = Request("GET", "http://user@a.example?q", headers, b"body").addressed_to("a.example", 80)
    assert sent == b"GET /?q HTTP/1.1\r\nHost: a.example\r\nConnection: close\r\nAccept: */*\r\n\r\nbody"


def test_listing_a_private_host_does_not_open_it(attempts, settings):
    settings.PRIVATE_HOSTS = []
    results, gate = attempts()
    assert (results[:2], attempts.listed.asked) == (["refused"] * 2, [])
    assert "COUNTERSIGN_PRIVATE_HOSTS" in gate.refused[attempts.listed.host]


@pytest.mark.parametrize(
    ("host", "port", "listed"),
    [
        ("a.example", 443, True),
        ("a.example", 80, True),
        ("a.example", 22, False),
        ("x.a.example", 443, False),
        ("a.example.evil.example", 443, False),
        ("x.y.b.example", 443, True),
        ("b.example", 443, False),
        ("xb.example", 443, False),
        ("x%00.b.example", 443, False),
        ("c.example", 8443, True),
        ("c.example", 443, False),
    ],
)
def test_what_an_entry_opens(host, port, listed):
    assert proxy.is_listed(host, port, ["a.example", "*.b.example", "c.example:8443"]) is listed
