"""Adding an app, and what its request URL lets in."""

import pytest

from agents.triggers.chat.feishu import deliveries
from agents.triggers.chat.models import ChatApp
from tenants.models import Secret
from tenants.scoping import tenant_scope
from tests.chat.feishu import ENCRYPT_KEY, Feishu, envelope, message_event, sealed
from tests.chat.steps import ME, all_sent, needs_lark
from tests.support.linking import link, link_code


def trial(chat):
    outcome = chat.owner.post(f"{chat.path}/test")
    return outcome["found"] or outcome["problem"]["code"]


def test_an_app_is_set_up_in_steps_and_the_test_says_what_is_left(platform, owner):
    platform.connect(owner, api_secret="", signing_secret="")
    assert platform.app["webhook_url"] == f"{owner.url}/api/inbound/chats/{platform.app['id']}"
    assert (platform.app["ready"], trial(platform)) == (False, "chat_incomplete")
    platform.verify(expect=401)
    owner.put(platform.path, {**platform.settings, "api_secret": "a-wrong-secret"})
    assert trial(platform) == "chat_token_refused"
    saved = owner.put(platform.path, {**platform.settings, "signing_secret": ""})
    missing = platform.scopes.pop()
    found = trial(platform)
    assert (found["bot_name"], found["missing_scopes"][-1], found["heard_from"]) == ("countersign", missing, False)
    assert missing in str(saved["manifest"])
    platform.scopes.append(missing)
    assert platform.verify() == {"challenge": "a-challenge"}
    assert trial(platform) == {"bot_name": "countersign", "missing_scopes": [], "heard_from": True}
    assert not [name for name in ("api", "signing") if platform.settings[f"{name}_secret"] in f"{saved}{owner.audit()}"]

    owner.delete(platform.path)
    platform.verify(expect=404)
    with tenant_scope(owner.tenant_id):
        assert not Secret.objects.exists()


def test_another_server_gets_neither_the_secret_nor_the_links(platform, owner, model):
    link(owner, owner.tenant_id, platform.connect(owner).id, ME)
    moved = {**platform.settings, "api_url": model.url}
    assert owner.put(platform.path, {**moved, "api_secret": ""}, expect=400)["code"] == "chat_secret_needed"
    owner.put(platform.path, {**platform.settings, "api_secret": "", "name": "Renamed"})
    assert len(owner.list("/api/linked-accounts")) == 1
    owner.put(platform.path, moved)
    assert owner.list("/api/linked-accounts") == []
    for url in ("ftp://127.0.0.1", f"{platform.url}/?a=b"):
        assert owner.put(platform.path, {**moved, "api_url": url}, expect=400)["code"] == "invalid_url"


def test_the_sdks_calls_keep_the_egress_rule(platform, owner, settings):
    platform.connect(owner)
    settings.PRIVATE_HOSTS = []
    assert (trial(platform), platform.calls) == ("private_address", [])
    assert owner.put(platform.path, platform.settings, expect=400)["code"] == "private_address"


@pytest.mark.parametrize(("name", "too_old"), [("slack", 310), ("feishu", 25 * 3600)])
def test_only_fresh_deliveries_signed_with_the_apps_secret_get_in(request, owner, name, too_old):
    chat = request.getfixturevalue(name).connect(owner, api_secret="")
    chat.verify(secret="another-secret", expect=401)
    chat.say(ME, "Go", private=True, secret="another-secret", expect=401)
    chat.say(ME, "Go", private=True, age=too_old, expect=401)
    for body in (b"", b"[]", b"\xff", b'{"encrypt": 1}', b'{"type": "url_verification", "challenge": "a"}'):
        chat.deliver(body, {}, 401)
    assert chat.log() == []
    assert chat.verify() == {"challenge": "a-challenge"}
    id = chat.say(ME, f"link {link_code(owner)}", private=True)
    chat.say(ME, "The same message", private=True, id=id)
    assert [row["outcome"] for row in chat.log()] == ["The request URL was verified.", "An account was linked."]


def test_feishu_needs_the_signature_beside_the_encryption_and_its_own_app_id(feishu, owner):
    feishu.connect(owner, api_secret="")
    event = envelope("im.message.receive_v1", message_event(ME, {"text": "Go"}, chat_type="p2p"))
    body, headers = sealed(event)
    feishu.deliver(body, {**headers, "X-Lark-Request-Nonce": "another"}, 401)
    feishu.send({**event, "header": {**event["header"], "app_id": "cli_another"}}, expect=401)
    feishu.send(envelope("im.message.receive_v1", message_event("not an id", {"text": "Go"})), expect=400)
    feishu.send(envelope("im.chat.updated_v1", {}))
    assert feishu.log() == []


def test_feishus_rich_text_is_read_with_its_mentions_links_and_code(feishu, owner):
    rows = [
        [{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " ask "}, {"tag": "at", "user_id": "@_user_10"}],
        [{"tag": "a", "text": "this", "href": "https://example.com"}, {"tag": "img", "image_key": "img_1"}],
        [{"tag": "code_block", "language": "PYTHON", "text": "a = 1\n"}],
    ]
    people = {"@_user_1": Feishu.BOT, "@_user_10": "ou_li"}
    mentions = [{"key": key, "id": {"open_id": id}, "name": "Li"} for key, id in people.items()]
    event = message_event(ME, {"title": "", "content": rows}, "post", mentions=mentions)
    body, headers = sealed(envelope("im.message.receive_v1", event))
    feishu.connect(owner)
    with tenant_scope(owner.tenant_id):
        said = deliveries.read(ChatApp.objects.get(), headers, body)
    assert (said.words(Feishu.BOT), said.has_files) == ("ask @Li\nthis (https://example.com)\n```\na = 1\n```", True)
    assert (said.mentions(Feishu.BOT), said.mentions("ou_another")) == (True, False)


def test_without_the_extra_feishu_says_what_to_install(feishu, owner, monkeypatch):
    monkeypatch.setattr("agents.triggers.chat.feishu.platform.find_spec", lambda _: None)
    feishu.connect(owner).say(ME, "Go", private=True)
    all_sent(feishu)
    assert trial(feishu) == "feishu_not_installed"
    assert "the extra `feishu`" in owner.get(feishu.path)["problem"]["detail"]


@pytest.mark.lengthy
@needs_lark
def test_a_token_is_kept_renewed_and_never_lent_to_another_tenant(feishu, owner, make_tenant):
    feishu.connect(owner)
    for user in ("ou_one", "ou_two"):
        feishu.say(user, "Hello", private=True)
    feishu.awaited(feishu.direct("ou_two"), "Link")
    assert len(feishu.tokens) == 1
    feishu.tokens.clear()
    feishu.say("ou_three", "Hello", private=True)
    feishu.awaited(feishu.direct("ou_three"), "Link")

    feishu.connect(other := make_tenant(), api_secret="a-wrong-secret").say("ou_four", "Hello", private=True)
    all_sent(feishu)
    assert (other.get(feishu.path)["problem"]["code"], len(feishu.messages)) == ("chat_token_refused", 3)


@pytest.mark.lengthy
@needs_lark
def test_the_sdks_own_dispatcher_accepts_the_local_feishus_deliveries():
    import lark_oapi as lark  # noqa: PLC0415

    heard, request = [], lark.RawRequest()
    builder = lark.EventDispatcherHandler.builder(ENCRYPT_KEY, "unused")
    dispatcher = builder.register_p2_im_message_receive_v1(heard.append).build()
    request.body, request.headers = sealed(envelope("im.message.receive_v1", message_event(ME, {"text": "Go"})))
    assert dispatcher.do(request).status_code == 200
    assert heard[0].event.sender.sender_id.open_id == ME
