"""Single sign-on, against npm's oidc-provider."""

import json
import select
import socket
from dataclasses import replace
from datetime import timedelta

import httpx2
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.contrib.sessions.models import Session as Login
from django.utils import timezone
from jwt.algorithms import RSAAlgorithm
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from agents.live import following
from tenants import caps, remembering
from tenants.models import User
from tests.support.api import PASSWORD, Client, Session, unique
from tests.support.provider import DISCOVERY, come_back
from tests.tenants.steps import add_owner, logged_in

SESSION = "/_allauth/browser/v1/auth/session"


def linked(provider, owner, subject="the owner"):
    return provider.log_in(owner, subject, logged_in(owner), link=True)


def socket_of(browser, session):
    url = f"{browser.url.replace('http', 'ws')}/ws/agent/sessions/{session.id}"
    cookie = {"Cookie": f"sessionid={browser.http.cookies['sessionid']}"}
    return connect(url, additional_headers=cookie, origin=browser.url, proxy=None)


def closing_code(opened):
    with pytest.raises(ConnectionClosed) as closed:
        opened.recv(30)
    return closed.value.rcvd.code


def test_groups_give_the_role_and_the_teams_at_each_login(owner, provider):
    core, other = (owner.post("/api/teams", {"name": name})["id"] for name in ("core", "other"))
    mappings = [{"group": "staff", "role": "viewer"}, {"group": "eng", "role": "developer", "team_id": core}]
    provider.connect(owner, mappings=mappings, groups_claim="realm.roles")

    def log_in(*groups, **options):
        provider.people["1"] = {"preferred_username": "ada", "email": "ada@example.test", "realm": {"roles": groups}}
        return provider.log_in(owner, "1", **options)

    def teams():
        return [team["name"] for team in owner.list("/api/teams") if me["id"] in team["member_ids"]]

    log_in("strangers", expect="sso_no_role").get("/api/me", expect=401)
    me = log_in("staff", "eng").get("/api/me")["member"]
    assert (me["username"], me["email"], me["role"], teams()) == ("ada", "ada@example.test", "developer", ["core"])
    owner.patch(f"/api/teams/{other}", {"member_ids": [me["id"]]})
    again = log_in("staff").get("/api/me")["member"]
    assert (again["id"], again["role"], teams()) == (me["id"], "viewer", ["other"])
    log_in(expect="sso_no_role")
    assert [record["detail"]["code"] for record in owner.audit(type="auth:login_failed")] == ["sso_no_role"] * 2
    by_provider = {record["type"] for record in owner.audit() if record["detail"].get("by") == "provider"}
    assert by_provider == {"member:add", "member:update", "team:join", "team:leave"}


def test_a_provider_adds_nobody_to_a_full_tenant(owner, provider, monkeypatch):
    monkeypatch.setattr(caps, "MEMBERS", replace(caps.MEMBERS, most=1))
    provider.connect(owner, default_role="viewer")
    provider.log_in(owner, "one more", expect="too_many_members")
    assert len(owner.list("/api/members")) == 1


def test_the_last_owner_is_one_who_can_log_in(owner, provider):
    provider.connect(owner, default_role="viewer")
    bot, (unlinked, last) = owner.add_bot("owner"), (provider.log_in(owner, subject).id for subject in "12")
    owner.patch(f"/api/members/{unlinked}", {"role": "owner"})
    owner.delete(f"/api/members/{unlinked}/sso")
    assert bot.delete(f"/api/members/{owner.id}", expect=409)["code"] == "last_owner"
    owner.patch(f"/api/members/{last}", {"role": "owner"})
    bot.delete(f"/api/members/{owner.id}")
    assert bot.delete(f"/api/members/{last}/sso", expect=409)["code"] == "last_owner"


def test_a_group_neither_makes_nor_unmakes_an_owner(owner, provider):
    provider.connect(owner, mappings=[{"group": "all", "role": "owner"}], expect=400)
    provider.connect(owner, mappings=[{"group": "all", "role": "viewer"}])
    provider.people["the owner"] = {"groups": ["all"]}
    assert linked(provider, owner).get("/api/me")["member"]["role"] == "owner"


def test_a_claimed_name_or_address_opens_nobodys_account(owner, make_tenant, provider):
    victim = make_tenant()
    User.objects.filter(username=victim.username).update(email="victim@example.test")
    provider.connect(owner, default_role="admin")
    provider.people["1"] = {"preferred_username": victim.username, "email": "victim@example.test"}
    browser = provider.log_in(owner, "1")
    assert [tenant["slug"] for tenant in browser.get("/api/me")["tenants"]] == [owner.slug]
    browser.post("/api/me/tenant", {"tenant_id": victim.tenant_id}, expect=404)
    assert [tenant["slug"] for tenant in logged_in(victim).get("/api/me")["tenants"]] == [victim.slug]
    provider.people["2"] = {"preferred_username": owner.username.upper()}
    provider.log_in(owner, "2", expect="sso_name_taken").get("/api/me", expect=401)


def test_a_linked_persons_login_stays_in_the_providers_tenant(owner, make_tenant, provider, make_origin, model):
    second = make_tenant(owner.username)
    second.add_model(model)
    theirs = second.open_session(second.connect(make_origin({"a": ""})))
    provider.connect(owner)
    provider.people["the owner"] = {"email": "chosen@example.test"}
    browser = linked(provider, owner)
    me = browser.get("/api/me")
    assert (me["member"]["id"], me["member"]["email"], me["login"], len(me["tenants"])) == (owner.id, None, "sso", 1)

    browser.post("/api/me/tenant", {"tenant_id": second.tenant_id}, expect=404)
    assert browser.send("GET", f"{theirs.path}/events", headers={"Accept": "text/event-stream"}).status_code == 404
    with socket_of(browser, theirs) as opened:
        assert closing_code(opened) == 4404
    change = {"current_password": PASSWORD, "new_password": "another long passphrase"}
    browser.post("/_allauth/browser/v1/account/password/change", change, expect=401)
    browser.put("/api/account/email", {"password": PASSWORD, "email": ""}, expect=403)
    browser.post("/api/account/second-factor", {"password": PASSWORD}, expect=403)
    browser.post(f"/api/members/{owner.id}/password-reset", expect=409)

    add_owner(owner).delete(f"/api/members/{me['member']['id']}")
    browser.get("/api/me", expect=401)


def test_an_answer_counts_once_in_the_browser_and_for_the_tenant_that_asked(owner, make_tenant, provider):
    other, browser = make_tenant(), Client(owner.url)
    for each in (owner, other):
        provider.connect(each, default_role="viewer")
    back = provider.sign_in(provider.start(browser, owner.slug, next="//elsewhere.invalid"), "1")
    assert come_back(Client(owner.url), back) == "sso_expired"
    assert come_back(browser, back.replace(owner.slug, other.slug)) == "sso_expired"
    before = browser.http.cookies["sessionid"]
    assert browser.send("GET", back).headers["Location"] == "/"
    assert browser.http.cookies["sessionid"] != before
    assert come_back(browser, back) == "sso_expired"
    assert browser.send("POST", "/api/teams", {}, headers={"X-CSRFToken": ""}).json()["code"] == "csrf_failed"
    browser.delete(SESSION, expect=401)
    browser.get("/api/me", expect=401)


def test_an_id_token_must_be_signed_and_made_for_this_login(owner, provider):
    provider.connect(owner, default_role="viewer")
    browser = Client(owner.url)
    url = httpx2.URL(provider.start(browser, owner.slug)).copy_set_param("nonce", "another")
    assert come_back(browser, provider.sign_in(str(url), "1")) == "provider_failed"
    key = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048).public_key(), as_dict=True)
    for path, fields in {
        "/jwks": {"keys": [{**key, "kid": "key"}]},
        "/me": {"sub": "2"},
        "/token": {"id_token": None},
    }.items():
        provider.altered = {path: fields}
        provider.log_in(owner, "1", browser, expect="provider_failed")
    assert len(owner.list("/api/members")) == 1


def test_a_provider_must_be_who_it_is_said_to_be_and_send_browsers_to_the_web(owner, provider):
    for fields, status, code in (
        ({"issuer": "https://elsewhere.invalid"}, 400, "wrong_issuer"),
        ({"authorization_endpoint": "javascript:alert(1)"}, 400, "https_required"),
        ({"jwks_uri": 5}, 502, "provider_failed"),
    ):
        provider.altered = {DISCOVERY: fields}
        assert provider.connect(owner, expect=status)["code"] == code
    assert owner.get("/api/sso")["provider"] is None


def test_every_call_to_a_provider_passes_the_egress_guard(owner, provider):
    with socket.create_server(("127.0.0.2", 0)) as forbidden:
        url = f"https://127.0.0.2:{forbidden.getsockname()[1]}"
        assert provider.connect(owner, issuer=url, expect=400)["code"] == "private_address"
        provider.redirected = {DISCOVERY: url}
        assert provider.connect(owner, expect=400)["code"] == "private_address"
        provider.redirected = {}
        provider.connect(owner, default_role="viewer")
        for name in ("token_endpoint", "jwks_uri", "userinfo_endpoint"):
            provider.altered = {DISCOVERY: {name: url}}
            provider.log_in(owner, "1", expect="private_address")
        provider.altered = {}
        for path, code in {"/token": "provider_failed", "/jwks": "private_address", "/me": "private_address"}.items():
            provider.redirected = {path: url}
            provider.log_in(owner, "1", expect=code)
        assert not select.select([forbidden], [], [], 0)[0]


def test_the_client_secret_is_never_shown_nor_sent_to_another_client(owner, provider):
    saved = provider.connect(owner, client_secret="a secret of the client")["provider"]
    assert owner.put("/api/sso/provider", {**saved, "default_role": "viewer"})["provider"]["default_role"] == "viewer"
    assert owner.put("/api/sso/provider", {**saved, "client_id": "other"}, expect=400)["code"] == "secret_needed"
    provider.log_in(owner, "1", expect="provider_failed")
    assert "invalid_client" in owner.audit(type="auth:login_failed")[0]["detail"]["reason"]
    assert "a secret of" not in json.dumps([saved, owner.audit()])


def test_once_it_is_required_a_password_opens_only_the_other_tenants(
    make_session, owner, make_tenant, provider, operator, monkeypatch
):
    monkeypatch.setattr(following, "POLL_SECONDS", 0.05)
    session, second, browser = make_session({"a": ""}), make_tenant(owner.username), logged_in(owner)
    browser.post("/api/me/tenant", {"tenant_id": owner.tenant_id})
    provider.connect(owner)
    assert owner.patch("/api/sso", {"required": True}, expect=409)["code"] == "sso_untried"
    vouched = linked(provider, owner)
    with socket_of(browser, session) as opened, Session(browser, session.id).stream() as events:
        vouched.patch("/api/sso", {"required": True})
        assert (closing_code(opened), list(events)) == (4401, [])
    with socket_of(browser, session) as opened:
        assert closing_code(opened) == 4403
    assert browser.get("/api/me", expect=403)["tenant"] == owner.slug
    fresh = logged_in(owner)
    assert fresh.get("/api/me")["tenant"]["slug"] == second.slug
    assert fresh.post("/api/me/tenant", {"tenant_id": owner.tenant_id}, expect=403)["code"] == "sso_required"
    assert owner.delete("/api/sso/provider", expect=409)["code"] == "sso_in_force"
    assert vouched.delete(f"/api/members/{owner.id}/sso", expect=409)["code"] == "own_link"

    heir = unique("heir")
    assert operator("tenant", "unlock", owner.slug, "--owner", second.username).exit_code == 1
    printed = operator("tenant", "unlock", owner.slug, "--owner", heir).stdout
    browser.get("/api/me")
    rescued = Client(owner.url)
    rescued.log_in(heir, printed.split()[-1])
    assert rescued.get("/api/me")["member"]["role"] == "owner"
    assert {record["actor"] for record in owner.audit(type="sso:require")} == {owner.id, "operator"}


@pytest.mark.parametrize("ending", ["expiry", "unlinking", "another client", "removal"])
def test_a_providers_login_ends_with_its_streams(make_session, owner, provider, monkeypatch, ending):
    if ending == "expiry":  # which leaves no record
        monkeypatch.setattr(remembering, "LONGEST_SECONDS", 0)
    monkeypatch.setattr(following, "POLL_SECONDS", 0.05)
    session = make_session({"a": ""})
    provider.connect(owner, default_role="admin")
    browser = provider.log_in(owner, "1")
    login = Login.objects.filter(pk=browser.http.cookies["sessionid"])
    assert login.get().expire_date <= timezone.now() + timedelta(hours=12)
    with socket_of(browser, session) as opened:
        opened.send(json.dumps({"type": "stop"}))
        assert json.loads(opened.recv(30))["type"] == "ack"
        {
            "expiry": lambda: login.update(expire_date=timezone.now()),
            "unlinking": lambda: owner.delete(f"/api/members/{browser.id}/sso"),
            "another client": lambda: provider.connect(owner, client_id="another"),
            "removal": lambda: owner.delete("/api/sso/provider"),
        }[ending]()
        assert closing_code(opened) == 4401
    browser.get("/api/me", expect=401)


def test_an_invitation_taken_through_the_provider_leaves_the_account_of_that_name_alone(
    owner, make_tenant, provider, make_origin
):
    stranger, repo = make_tenant(), owner.connect(make_origin({"a": ""}))
    provider.connect(owner)
    linked(provider, owner).patch("/api/sso", {"required": True})
    invited = owner.post("/api/members", {"username": stranger.username, "role": "developer"})
    owner.post(f"/api/repos/{repo}/grants", {"level": "read", "member_id": invited["id"]})
    team = owner.post("/api/teams", {"name": "team", "member_ids": [invited["id"]]})
    token, browser = invited["invitation_url"].partition("#")[2], logged_in(stranger)
    assert browser.post("/api/invitations/accept", {"token": token, "password": PASSWORD}, expect=403)["tenant"]
    newcomer = provider.log_in(owner, "1", invitation=token)
    assert (newcomer.id, newcomer.get(f"/api/repos/{repo}")["level"]) == (invited["id"], "read")
    assert owner.list("/api/teams") == [team]
    assert len(browser.get("/api/me")["tenants"]) == 1
    newcomer.post("/api/sso/start", {"tenant": owner.slug, "invitation": token}, expect=404)


def test_someone_removed_stays_out_until_invited_and_a_new_link_moves_a_member_to_another_login(owner, provider):
    provider.connect(owner, default_role="viewer")
    owner.delete(f"/api/members/{provider.log_in(owner, '1').id}")
    provider.log_in(owner, "1", expect="sso_removed")
    invited = owner.post("/api/members", {"username": unique("back"), "role": "viewer"})
    old = provider.log_in(owner, "1", invitation=invited["invitation_url"].partition("#")[2])
    again = owner.post(f"/api/members/{invited['id']}/invitation")["invitation_url"].partition("#")[2]
    assert provider.log_in(owner, "2", invitation=again).id == invited["id"]
    old.get("/api/me", expect=401)


def test_linking_takes_the_members_password_and_happens_once(owner, provider):
    provider.connect(owner, default_role="viewer")
    someone = provider.log_in(owner, "1")
    someone.post("/api/sso/start", {"tenant": owner.slug, "link": True}, expect=401)
    provider.log_in(owner, "1", logged_in(owner), link=True, expect="sso_linked_otherwise")
    linked(provider, owner)
    provider.log_in(owner, "2", logged_in(owner), link=True, expect="sso_linked_otherwise")
    assert provider.log_in(owner, "the owner").id == owner.id


def test_the_provider_stays_while_no_owner_has_a_password(owner, provider):
    provider.connect(owner, default_role="viewer")
    heir = provider.log_in(owner, "1")
    owner.patch(f"/api/members/{heir.id}", {"role": "owner"})
    heir.delete(f"/api/members/{owner.id}")
    assert heir.delete("/api/sso/provider", expect=409)["code"] == "owner_needs_password"
