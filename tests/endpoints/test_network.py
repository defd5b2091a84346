"""Proxies and private authorities, on real servers."""

import json
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
import trustme

from tests.endpoints.relays import ForwardProxy, Relay
from tests.support.model import KEY, say

AUTHORITY, STRANGER = trustme.CA(), trustme.CA()
PEM = AUTHORITY.cert_pem.bytes().decode()
PASSWORD = "p@ss/w:rd#of-the-proxy"
LOGIN = f"me:{PASSWORD}"


@pytest.fixture
def start():
    with ExitStack() as servers:
        yield lambda server: servers.enter_context(closing(server))


@pytest.fixture
def secure(able, start):
    return f"{start(Relay(able.url, AUTHORITY.issue_cert('127.0.0.1', 'models.invalid'))).url}/v1"


def test_a_private_authority_is_trusted_only_for_its_model(secure, try_out):
    assert try_out(base_url=secure, ca_certificate=PEM)["code"] == "ok"
    for other in ("", STRANGER.cert_pem.bytes().decode()):  # while the first connection is still open
        result = try_out(base_url=secure, ca_certificate=other)
        assert (result["code"], "authority's certificate" in result["detail"]) == ("tls_untrusted", True)


def test_a_private_authority_excuses_no_other_fault(able, start, try_out):
    lapsed = AUTHORITY.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC))
    for certificate, words in [(AUTHORITY.issue_cert("other.invalid"), "mismatch"), (lapsed, "expired")]:
        result = try_out(base_url=f"{start(Relay(able.url, certificate)).url}/v1", ca_certificate=PEM)
        assert (result["code"], words in result["detail"]) == ("tls_invalid", True)
    assert try_out(base_url=able.url.replace("http:", "https:"))["code"] == "tls_failed"
    assert able.bodies == []


def test_a_run_goes_through_a_tunnel_in_which_each_secret_reaches_only_its_own_server(
    owner, able, secure, start, make_origin
):
    proxy = start(ForwardProxy(secure, login=LOGIN))
    with_login = proxy.url.replace("//", f"//me:{quote(PASSWORD, safe='')}@")
    id = owner.add_model(able, base_url=secure, ca_certificate=PEM, proxy=with_login, headers={"X-Team": "platform"})
    able.script(say("Done."))
    owner.open_session(owner.connect(make_origin({"a": ""}))).run()
    [head], [headers] = proxy.heads, able.headers
    assert (head.split()[0], KEY in head, "platform" in head) == ("CONNECT", False, False)
    assert (headers["X-Team"], headers["Proxy-Authorization"]) == ("platform", None)
    shown = owner.get(f"/api/models/{id}")
    assert (shown["proxy"], shown["has_proxy_login"]) == (proxy.url, True)
    assert "of-the-proxy" not in json.dumps([shown, owner.audit()])


def test_a_proxy_carries_plain_http_and_may_itself_speak_tls(able, secure, start, try_out):
    plain = start(ForwardProxy(able.url, login=LOGIN))
    assert try_out(proxy=plain.url, proxy_login=LOGIN)["code"] == "ok"
    assert plain.heads[0].startswith(f"POST {able.url}/chat/completions ")
    guarded = start(ForwardProxy(secure, AUTHORITY.issue_cert("127.0.0.1")))
    assert try_out(base_url=secure, proxy=guarded.url, ca_certificate=PEM)["code"] == "ok"
    assert guarded.heads


def test_a_proxys_faults_are_told_from_the_endpoints(able, secure, start, try_out, dead_url):
    for base_url, options, code in [
        (secure, {"login": LOGIN}, "proxy_auth_failed"),
        (able.url, {"login": LOGIN}, "proxy_auth_failed"),
        (secure, {"refusal": 401}, "proxy_auth_failed"),
        (able.url, {"refusal": 401}, "model_auth_failed"),  # which nothing tells from the endpoint's own
        (secure, {"refusal": 403}, "proxy_refused"),
        (secure, {"refusal": 502}, "model_unreachable"),
        (secure, None, "model_unreachable"),
    ]:
        proxy = start(ForwardProxy(base_url, **options)).url if options else dead_url
        result = try_out(base_url=base_url, proxy=proxy, proxy_login="me:wrong", ca_certificate=PEM)
        assert (result["code"], f"proxy {proxy}" in result["detail"]) == (code, True), result
    assert able.bodies == []


def test_the_proxy_and_the_endpoint_each_obey_the_egress_rule(owner, able, start, draft, names, settings):
    proxy = start(ForwardProxy(able.url))
    names |= {"proxy.invalid": "127.0.0.1", "models.invalid": "127.0.0.1"}
    fields = {"proxy": proxy.url.replace("127.0.0.1", "proxy.invalid")}
    fields["base_url"] = able.url.replace("127.0.0.1", "models.invalid")
    id = owner.add_model(able, **fields)
    for listed, refused in [("proxy.invalid", "models.invalid"), ("models.invalid", "proxy.invalid")]:
        settings.PRIVATE_HOSTS = [listed]
        paths = ("/api/models", "/api/model-setup/test", "/api/model-setup/available")
        answers = [owner.post(path, draft | fields, expect=400) for path in paths]
        answers += [owner.post(f"/api/models/{id}/test"), owner.post(f"/api/models/{id}/available", expect=502)]
        assert {(each["code"], each["detail"].split()[0]) for each in answers} == {("private_address", refused)}
    assert proxy.heads == []
    settings.PRIVATE_HOSTS = ["proxy.invalid", "models.invalid"]
    assert owner.post(f"/api/models/{id}/test")["code"] == "ok"


def test_a_private_proxy_is_asked_for_a_name_that_only_it_knows_once_that_is_listed(
    able, secure, start, try_out, settings
):
    proxy = start(ForwardProxy(able.url))
    assert try_out(proxy=proxy.url)["code"] == "ok"  # its open connection must not serve the next
    asked, tunnel = len(proxy.heads), start(ForwardProxy(secure))
    attempts = [
        {"proxy": proxy.url, "base_url": "http://models.invalid/v1"},
        {"proxy": tunnel.url, "base_url": "https://models.invalid/v1", "ca_certificate": PEM},
    ]
    assert [try_out(**each)["code"] for each in attempts] == ["private_address"] * 2
    assert (len(proxy.heads), tunnel.heads) == (asked, [])
    settings.PRIVATE_HOSTS = ["127.0.0.1", "models.invalid"]
    assert [try_out(**each)["code"] for each in attempts] == ["ok"] * 2
