"""A model's keys, headers and quirks: what is refused, kept, sent and shown."""

import json
import random
from base64 import b64encode
from dataclasses import replace

import trustme

from tenants import caps
from tenants.models import Secret
from tenants.scoping import tenant_scope
from tenants.vault import reveal
from tests.support.model import KEY, Gate, call, error, say
from tests.tenants.test_credentials import stored

AUTHORITY = trustme.CA()
PEM = AUTHORITY.cert_pem.bytes().decode()
SECRETS = {"api_keys": ["second-key-of-the-model"], "headers": {"X-Gateway-Token": "Bearer the-gateways-own-word"}}
FRAMING = ("Host", "content-length", "Transfer-Encoding", "Connection", "Content-Type", "Proxy-Authorization", "TE")


def test_bad_settings_are_refused_by_name_and_never_quoted(owner, draft, dead_url):
    for fields, named in [
        *(({"headers": {name: "x"}}, "frames the request") for name in FRAMING),
        *(({"headers": {name: "x"}}, "one word") for name in ("A\r\nB", "A\n", "Key: hush", "", "名")),
        *(({"headers": {"A": value}}, "one line") for value in ("hush\r\nB: c", "hush\x7f", "hush值")),
        ({"headers": {"A": "1", "a": "2"}}, "same name"),
        ({"headers": {"A": ""}}, "no stored value"),
        ({"api_keys": ["hush\nhush"]}, "one line"),
        ({"quirks": {"key_header": "Host"}}, "frames the request"),
        ({"quirks": {"telepathy": True}}, "telepathy"),
        ({"quirks": {"call_ids": "long"}}, "call_ids"),
        ({"quirks": {"extra_body": {"model": "dearer"}}}, "model cannot be set"),
        ({"quirks": {"efforts": {"low": {"max_tokens": 1}}}}, "max_tokens cannot be set"),
        *(({"quirks": {"extra_body": {"a": odd}}}, "characters of text") for odd in ("\0", "\ud83d", "x" * 8000)),
        ({"proxy": dead_url.replace("http", "socks5")}, "http://host:3128"),
        ({"proxy": dead_url.replace("//", "//me:1/hush@")}, "http://host:3128"),
        ({"proxy": dead_url.replace("//", "//me:1#hush@")}, "http://host:3128"),
        *(({"base_url": f"{dead_url}/v1?{name}=hush"}, "key given apart") for name in ("key", "a=1&api-key")),
        ({"base_url": "https://my-[resource].invalid/v1"}, "https://host/v1"),
        ({"proxy_login": "me:hush"}, "no proxy"),
        ({"proxy": dead_url, "proxy_login": "hush"}, "USER:PASSWORD"),
        ({"ca_certificate": "hush"}, "BEGIN CERTIFICATE"),
        ({"ca_certificate": PEM + AUTHORITY.private_key_pem.bytes().decode()}, "private key"),
        ({"rating": 6}, "rating"),
        ({"reasoning_effort": "heroic"}, "reasoning_effort"),
    ]:
        refusal = owner.post("/api/models", draft | fields, expect=400)
        assert (named in refusal["detail"], "hush" in json.dumps(refusal)) == (True, False), refusal


def test_secrets_are_encrypted_never_shown_and_masked_in_what_a_tool_reads(owner, model, make_session, dead_url):
    words = [SECRETS["api_keys"][0], "the-gateways-own-word", "the-proxys-own-word"]
    session = make_session({"notes.txt": "\n".join([*words, "platform-team"])})
    headers = SECRETS["headers"] | {"X-Team": "platform-team"}
    id = owner.add_model(model, **SECRETS | {"headers": headers}, proxy=dead_url, proxy_login=f"me:{words[2]}")
    model.script(call("read_file", path="notes.txt"))
    session.run()
    assert (model.tool_results[0].count("[redacted"), "platform-team" in model.tool_results[0]) == (3, True)
    answers = [owner.get(f"/api/models/{id}"), owner.list("/api/models"), owner.audit(type="model:create")]
    assert [word for word in (*words, "platform-team") if word in json.dumps(answers)] == []
    assert not any(map(stored, words))
    assert [key["ends_in"] for key in answers[0]["keys"]] == [KEY[-4:], "odel"]
    assert answers[1][-1] == answers[0]
    assert owner.add_bot("viewer").get(f"/api/models/{id}")["keys"] == []


def test_what_an_endpoint_quotes_of_a_request_reaches_no_event_and_no_record(owner, model, make_session):
    session = make_session({"a.txt": "text\n"})
    model.script(error(400, f"{'Bad. ' * 197}{KEY}"))  # which is cut in the middle of the key
    session.run(expect="failed")
    quoted = ["platform-team", b64encode(b"me:the-proxys-own-word").decode().rstrip("=")]
    id = owner.add_model(
        model, headers={"X-Team": quoted[0]}, proxy=model.url[:-3], proxy_login="me:the-proxys-own-word"
    )
    model.otherwise = error(400, f"You sent {quoted}.")
    owner.open_session(session.repo, model_id=id).run(expect="failed")
    reasons = [each["detail"]["reason"] for each in owner.audit(type="model:fail")]
    assert [word for word in (KEY[:8], *quoted) if word in json.dumps(owner.audit())] == []
    assert ("Bad. Bad." in reasons[0], reasons[1].count("[redacted]")) == (True, 2)


def test_no_stored_secret_follows_a_change_of_destination(owner, model, dead_url):
    path = f"/api/models/{owner.add_model(model, **SECRETS, proxy=dead_url, proxy_login='me:word')}"
    again = {"api_key": KEY, "headers": {"X-Gateway-Token": "again"}, "proxy_login": "me:word"}
    for change in ({"base_url": f"{model.url}/2"}, {"proxy": model.url[:-3]}, {"ca_certificate": PEM}):
        for left_out in again:
            body = change | {name: value for name, value in again.items() if name != left_out}
            for method, route in (("PATCH", ""), ("POST", "/test"), ("POST", "/available")):
                assert owner.request(method, path + route, body, expect=400)["code"] == "key_needed"
        assert owner.patch(path, change | again | {"headers": {"X-Gateway-Token": ""}}, expect=400)
        assert owner.patch(path, change | again)["has_key"]
    assert owner.patch(path, {"proxy": ""}, expect=400)["code"] == "key_needed"


def test_any_series_of_edits_leaves_just_the_keys_that_it_should(owner, model):
    chance, path, held = random.Random(1), f"/api/models/{owner.add_model(model)}", [KEY]
    shown = owner.get(path)
    for _ in range(15):
        new = [f"key-number-{chance.randrange(8):08}" for _ in range(chance.randrange(3))]
        if chance.random() < 0.3:
            body, held = {"api_keys": new}, []
        else:
            gone = [key for key in shown["keys"] if chance.random() < 0.3]
            body = {"add_api_keys": new, "remove_key_ids": [key["id"] for key in gone]}
            held = [key for key in held if key[-4:] not in [each["ends_in"] for each in gone]]
        held, shown = list(dict.fromkeys(held + new)), owner.patch(path, body)
        assert [key["ends_in"] for key in shown["keys"]] == [key[-4:] for key in held]
        with tenant_scope(owner.tenant_id):
            assert sorted(map(reveal, Secret.objects.all())) == sorted(held)
    assert owner.patch(path, {"remove_key_ids": ["gone"]}, expect=409)["code"] == "key_gone"


def test_keys_and_headers_have_their_caps(owner, draft, monkeypatch):
    for name, fields in [("MODEL_KEYS", {"api_keys": ["more"]}), ("MODEL_HEADERS", {"headers": {"A": "1", "B": "2"}})]:
        monkeypatch.setattr(caps, name, cap := replace(getattr(caps, name), most=1))
        assert owner.post("/api/models", draft | fields, expect=429)["code"] == cap.code


def test_a_header_changed_during_a_run_is_sent_from_its_next_call(owner, model, make_origin):
    id = owner.add_model(model, headers={"X-Team": "one", "X-Kept": "kept"})
    session = owner.open_session(owner.connect(make_origin({"a": ""})))
    model.script(call("list_files").held_by(gate := Gate()), say("Done."))
    run = session.start()
    gate.wait_until_reached()
    owner.patch(f"/api/models/{id}", {"headers": {"X-Team": "two", "x-kept": ""}})
    gate.open()
    session.wait(run)
    assert [(each["X-Team"], each["X-Kept"]) for each in model.headers] == [("one", "kept"), ("two", "kept")]


def test_quirks_are_laid_over_the_presets(able, try_out):
    fields = {"preset": "qwen", "reasoning_effort": "none", "max_output_tokens": 500}
    try_out(**fields, quirks={"output_cap_field": "max_completion_tokens"})
    sent = able.requests[0]
    assert (sent["parallel_tool_calls"], sent["enable_thinking"], sent["max_completion_tokens"]) == (True, False, 500)
