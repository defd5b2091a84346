"""Failures are sorted by who can act on them, and nothing of the operator's goes to a tenant's endpoint."""

import json
import time
from email.utils import formatdate

import pytest

from agents.engine.messages import Text
from agents.providers import sdk
from agents.providers.base import Call, ModelError
from agents.providers.opening import open_provider
from agents.providers.presets import ANTHROPIC, CHAT
from agents.providers.quirks import Quirks
from tests.providers.talking import Talk, connect, every_api, wait_for
from tests.support.model import KEY, Gate, Reply, error, say

GEMINI_LIMIT = {
    "code": 429,
    "message": "You exceeded your current quota, please check your plan and billing details.",
    "details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7s"}],
}


@pytest.mark.parametrize("api", [CHAT, ANTHROPIC])  # one for each SDK
@pytest.mark.parametrize(
    ("reply", "code", "retry", "wait"),
    [
        (error(429, code="insufficient_quota"), "model_billing", False, None),
        (error(429, code="1113"), "model_billing", False, None),
        (error(429, type="exceeded_current_quota_error"), "model_billing", False, None),
        (error(400, "Your credit balance is too low to access the API."), "model_billing", False, None),
        (error(402), "model_billing", False, None),
        (Reply([json.dumps([{"error": GEMINI_LIMIT}]).encode()], 429), "model_rate_limited", True, 7),
        (error(429, "Input token count per minute exceeded."), "model_rate_limited", True, None),
        (error(429, headers={"Retry-After": "2"}), "model_rate_limited", True, 2),
        (error(429, headers={"Retry-After": "1000000"}), "model_rate_limited", True, 1_000_000),
        (error(429, headers={"Retry-After-Ms": "250", "Retry-After": "1"}), "model_rate_limited", True, 0.25),
        (error(503, headers={"Retry-After": "soon"}), "model_unavailable", True, None),
        (error(400, "API key not valid. Please pass a valid API key."), "model_auth_failed", False, None),
        (error(403), "model_auth_failed", False, None),
        (error(400, code="content_filter"), "model_filtered", False, None),
        (error(400), "model_refused", False, None),
        (Reply([], 307, {"Location": "/v1/chat/completions"}), "model_not_found", False, None),
        (Reply([b"x" * 70_000, Gate()], 500), "model_unavailable", True, None),
    ],
)
def test_a_refusal_is_sorted_and_costs_nothing_and_the_sdk_does_not_retry(model, api, reply, code, retry, wait):
    failure = Talk(model, api).fail(reply)
    assert (failure.code, failure.retry, failure.wait, failure.billed) == (code, retry, wait, False)
    assert len(model.bodies) == 1


def test_retry_after_may_be_a_date(model):
    date = formatdate(time.time() + 1000, usegmt=True)
    assert 900 < Talk(model).fail(error(429, headers={"Retry-After": date})).wait <= 1000


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        error(400, "Your input exceeds the context window of this model."),
        error(400, "This endpoint's maximum context length is 8192 tokens."),
        error(400, "Invalid request: Your request exceeded model token limit: 262144"),
        error(400, "request (9000 tokens) exceeds the available context size (8192 tokens)"),
        error(400, "The input token count (1200000) exceeds the maximum number of tokens allowed"),
        error(400, "Range of input length should be [1, 129024]"),
        error(400, code="1261"),
        error(413),
    ],
)
def test_an_overflow_is_known_in_each_vendors_words(model, reply):
    assert Talk(model).fail(reply).code == "context_overflow"


def send(connection, key=KEY):
    return wait_for(open_provider(connection, []).complete([Text("user", "Hi.")], Call(key)))


@every_api
def test_nothing_in_the_servers_environment_reaches_an_endpoint(model, api, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "PROFILE"):
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_{name}", "operator")
            monkeypatch.setenv(f"{vendor}_BASE_URL", f"{model.url}/operator")
            monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Own: operator\nAuthorization: operator\nAccept: operator")
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "" if "no_" in name.lower() else model.url.removesuffix("/v1"))
    monkeypatch.setattr(sdk, "_sdks", {})
    send(connect(model.url, api, headers={"X-Team": "blue"}))
    assert "operator" not in str(model.headers[0])
    assert model.headers[0]["X-Team"] == "blue"
    assert model.request_lines[0].startswith("POST /v1/")  # a proxy is sent the whole URL
    with pytest.raises(ModelError, match="provided: None"):
        send(connect(model.url, api), key="")


@every_api
def test_one_tenants_cookie_or_header_never_goes_with_anothers_request(model, api):
    model.script(Reply(say("Hi").parts, headers={"Set-Cookie": "session=first"}))
    send(connect(model.url, api, headers={"X-Team": "first"}))
    send(connect(model.url, api))
    assert "first" not in str(model.headers[1])


def test_the_key_goes_in_the_header_that_the_endpoint_reads(model):
    send(connect(model.url, ANTHROPIC))
    send(connect(model.url, headers={"Authorization": f"Bearer {KEY}"}, quirks=Quirks(key_header="api-key")), "azure")
    assert (model.headers[0]["x-api-key"], model.headers[1]["api-key"]) == (KEY, "azure")


@pytest.mark.parametrize(
    ("api", "path", "expected"),
    [
        (CHAT, "/v1/chat/completions/", "/v1/chat/completions"),
        (CHAT, "/v1/?api-version=preview", "/v1/chat/completions?api-version=preview"),
        *((ANTHROPIC, path, "/v1/messages") for path in ("", "/v1", "/v1/messages")),
    ],
)
def test_a_base_url_is_taken_as_people_paste_it(model, api, path, expected):
    send(connect(model.url.removesuffix("/v1") + path, api))
    assert model.request_lines == [f"POST {expected} HTTP/1.1"]


@every_api
def test_the_egress_rule_binds_the_sdks(model, api, settings):
    settings.PRIVATE_HOSTS = []
    failure = Talk(model, api).fail()
    assert (failure.code, failure.billed, model.request_lines) == ("private_address", False, [])


@every_api
def test_a_server_that_is_down_costs_nothing(model, api):
    model.close()
    failure = Talk(model, api).fail()
    assert (failure.code, failure.retry, failure.billed) == ("model_unreachable", True, False)
