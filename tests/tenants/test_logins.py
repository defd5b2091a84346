"""Logging in and out with a cookie, and moving between tenants."""

import pytest

from tests.support.api import PASSWORD, Client, unique
from tests.tenants.steps import add_owner, logged_in

SESSION = "/_allauth/browser/v1/auth/session"
LOGIN = "/_allauth/browser/v1/auth/login"


@pytest.fixture
def browser(owner):
    return logged_in(owner)


def test_logging_out_ends_the_login_on_the_server(owner, browser):
    assert browser.get("/api/me")["tenant"]["slug"] == owner.slug
    copy = Client(owner.url)
    copy.http.cookies.update(browser.http.cookies)
    browser.delete(SESSION, expect=401)
    copy.get("/api/me", expect=401)


def test_the_cookie_is_closed_to_scripts_and_other_sites(owner):
    browser = Client(owner.url)
    browser.send("GET", SESSION)
    answer = browser.send("POST", LOGIN, {"username": owner.username, "password": PASSWORD})
    (cookie,) = [line for line in answer.headers.get_list("Set-Cookie") if line.startswith("sessionid=")]
    assert {"HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))


def test_a_wrong_password_and_an_unknown_name_get_the_same_answer(owner):
    browser = Client(owner.url)
    assert browser.log_in(owner.username, "wrong", expect=400) == browser.log_in(unique("nobody"), expect=400)
    browser.get("/api/me", expect=401)


@pytest.mark.parametrize("body", [[], {"username": 1}, {"username": "\0", "password": "\ud83d"}])
def test_an_odd_login_is_refused_by_name(server, body):
    browser = Client(server)
    browser.send("GET", SESSION)
    assert browser.post(LOGIN, body, expect=400)["code"] == "invalid_input"


def test_a_write_by_cookie_needs_the_csrf_token_and_our_own_origin(owner, browser):
    for headers in ({"X-CSRFToken": ""}, {"X-CSRFToken": "a" * 32}, {"Origin": "https://elsewhere.invalid"}):
        for path in ("/api/teams", LOGIN, "/api/invitations/accept"):
            answer = browser.send("POST", path, {"name": "team"}, headers=headers)
            assert (answer.status_code, answer.json()["code"]) == (403, "csrf_failed")
    assert owner.list("/api/teams") == []
    browser.post("/api/teams", {"name": "team"}, expect=201)


def test_guessing_locks_the_account_whatever_the_letter_case_or_host_header(owner, make_tenant):
    browser = Client(owner.url)
    browser.send("GET", SESSION)
    for number in range(5):
        guess = {"username": owner.username.upper() if number % 2 else owner.username, "password": "wrong"}
        assert browser.send("POST", LOGIN, guess, headers={"Host": f"host{number}.invalid"}).status_code == 400
    assert browser.log_in(owner.username, expect=429)["code"] == "too_many_attempts"
    browser.log_in(make_tenant().username)


def test_a_new_password_ends_the_other_logins(owner, browser):
    other, new = logged_in(owner), "another long passphrase"
    browser.post("/_allauth/browser/v1/account/password/change", {"current_password": PASSWORD, "new_password": new})
    other.get("/api/me", expect=401)
    other.log_in(owner.username, expect=400)
    other.log_in(owner.username, new)


def test_a_person_switches_among_their_own_tenants_only(owner, make_tenant):
    second, foreign = make_tenant(owner.username), make_tenant()
    second.post("/api/teams", {"name": "second's"})
    browser = logged_in(owner)
    assert [tenant["slug"] for tenant in browser.get("/api/me")["tenants"]] == [owner.slug, second.slug]
    assert browser.list("/api/teams") == []
    browser.post("/api/me/tenant", {"tenant_id": second.tenant_id})
    browser.post("/api/me/tenant", {"tenant_id": foreign.tenant_id}, expect=404)
    assert [team["name"] for team in browser.list("/api/teams")] == ["second's"]


def test_a_token_neither_sees_nor_reaches_its_holders_other_tenants(owner, make_tenant):
    second = make_tenant(owner.username)
    assert [tenant["slug"] for tenant in owner.get("/api/me")["tenants"]] == [owner.slug]
    owner.post("/api/me/tenant", {"tenant_id": second.tenant_id}, expect=404)


def test_a_removed_person_loses_the_tenant_at_once(owner, browser):
    add_owner(owner).delete(f"/api/members/{owner.id}")
    assert browser.get("/api/me", expect=403)["code"] == "no_membership"
