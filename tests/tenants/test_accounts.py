"""A person's second factor, password and e-mail address."""

import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from django.utils import timezone

from tenants import sealing
from tenants.models import AccountLink, SecondFactor, User
from tests.support.api import PASSWORD, Client, unique
from tests.support.authenticator import code
from tests.tenants.steps import logged_in

LOGIN = "/_allauth/browser/v1/auth/login"
FACTOR = "/api/account/second-factor"
NEW_PASSWORD = "a fresh long passphrase"


def visitor(url):
    browser = Client(url)
    browser.send("GET", "/_allauth/browser/v1/auth/session")
    return browser


def attempt(person, given="", password=PASSWORD):
    """The code of the refusal, or None."""
    browser = visitor(person.url)
    answer = browser.send("POST", LOGIN, {"username": person.username, "password": password, "code": given})
    assert browser.send("GET", "/api/me").is_success == answer.is_success
    return None if answer.is_success else answer.json().get("code", "wrong_password")


def secret_of(text):
    return re.search(r"#([\w-]+)", text)[1]


def join(admin, role="developer", username=None, password=PASSWORD):
    invited, browser = (
        admin.post("/api/members", {"username": username or unique(role), "role": role}),
        visitor(admin.url),
    )
    browser.post("/api/invitations/accept", {"token": secret_of(invited["invitation_url"]), "password": password})
    browser.username = invited["username"]
    return browser


@pytest.fixture
def factor(owner):
    browser = logged_in(owner)
    secret = browser.post(FACTOR, {"password": PASSWORD})["secret"]
    first = code(secret)
    codes = browser.post(f"{FACTOR}/confirm", {"password": PASSWORD, "code": first})["recovery_codes"]
    return SimpleNamespace(browser=browser, secret=secret, first=first, recovery=codes)


@pytest.fixture
def mail(mailbox, settings):
    settings.PUBLIC_URL = "https://countersign.invalid"
    return mailbox


def test_a_second_factor_is_in_force_once_confirmed_and_ends_the_other_logins(owner):
    browser, other = logged_in(owner), logged_in(owner)
    browser.post(FACTOR, {"password": "wrong"}, expect=400)
    begun = browser.post(FACTOR, {"password": PASSWORD})
    assert begun["uri"].startswith(f"otpauth://totp/Countersign:{owner.username}?")
    stale = {"password": PASSWORD, "code": code(begun["secret"], -2)}
    assert browser.post(f"{FACTOR}/confirm", stale, expect=400)["code"] == "wrong_code"
    assert attempt(owner) is None
    browser.post(f"{FACTOR}/confirm", {"password": PASSWORD, "code": code(begun["secret"])})
    assert attempt(owner) == "code_required"
    other.get("/api/me", expect=401)
    assert browser.post(FACTOR, {"password": PASSWORD}, expect=409)["code"] == "second_factor_on"


def test_each_code_works_once_even_when_sent_at_once(owner, factor):
    assert attempt(owner, factor.first) == "wrong_code"
    assert attempt(owner, code(factor.secret, 1), "wrong") == "wrong_password"
    for given in (code(factor.secret, 1), factor.recovery[0].upper()):
        with ThreadPoolExecutor(2) as pool:
            assert set(pool.map(attempt, [owner] * 2, [given] * 2)) == {None, "wrong_code"}
    assert factor.browser.get("/api/account")["recovery_codes_left"] == 9


def test_guessing_codes_is_stopped(owner, factor):
    assert [attempt(owner, "x") for _ in range(5)] == ["wrong_code"] * 5
    assert attempt(owner, factor.recovery[0]) == "too_many_attempts"
    assert len(owner.audit(type="auth:code_failed")) == 5


def test_an_invitation_is_no_way_round_the_code(owner, factor, make_tenant):
    invited = make_tenant().post("/api/members", {"username": owner.username, "role": "viewer"})
    browser, body = visitor(owner.url), {"token": secret_of(invited["invitation_url"]), "password": PASSWORD}
    assert browser.post("/api/invitations/accept", body, expect=400)["code"] == "code_required"
    browser.post("/api/invitations/accept", {**body, "code": factor.recovery[0]})


def test_changing_the_second_factor_takes_a_code_or_the_operator(owner, factor, operator):
    for route in (f"{FACTOR}/remove", "/api/account/recovery-codes"):
        assert factor.browser.post(route, {"password": PASSWORD}, expect=400)["code"] == "code_required"
    fresh = factor.browser.post("/api/account/recovery-codes", {"password": PASSWORD, "code": factor.recovery[0]})
    assert (attempt(owner, factor.recovery[1]), attempt(owner, fresh["recovery_codes"][0])) == ("wrong_code", None)
    assert operator("user", "remove-second-factor", owner.username).exit_code == 0
    assert attempt(owner) is None
    assert [record["actor"] for record in owner.audit(type="auth:second_factor_off")] == ["operator"]


def test_the_secret_is_sealed_where_a_change_of_key_finds_it(owner, factor):
    stored = str(SecondFactor.objects.filter(user__username=owner.username).values().get()) + str(owner.audit())
    assert [each for each in (factor.secret, factor.recovery[0].replace("-", "")) if each in stored] == []
    assert (SecondFactor, "sealed") in sealing.sealed_columns()


def test_an_admins_link_sets_a_password_once_and_ends_the_logins(owner):
    person = join(owner)
    token = secret_of(owner.post(f"/api/members/{person.id}/password-reset")["reset_url"])
    browser = visitor(owner.url)
    assert browser.post("/api/password-resets/preview", {"token": token}) == {"username": person.username}
    assert browser.post("/api/password-resets/finish", {"token": token, "password": "short"}, expect=400)
    browser.post("/api/password-resets/finish", {"token": token, "password": NEW_PASSWORD})
    browser.post("/api/password-resets/finish", {"token": token, "password": PASSWORD}, expect=404)
    for each in (person, browser):
        each.get("/api/me", expect=401)
    assert (attempt(person), attempt(person, password=NEW_PASSWORD)) == ("wrong_password", None)


def test_an_admin_holds_no_link_to_an_account_that_reaches_further(owner, make_tenant):
    admin, elsewhere = owner.add_bot("admin"), make_tenant()
    shared = join(owner, username=elsewhere.username)
    assert admin.post(f"/api/members/{shared.id}/password-reset", expect=409)["code"] == "account_shared"
    assert admin.post(f"/api/members/{owner.id}/password-reset", expect=403)["code"] == "owners_only"
    assert owner.post(f"/api/members/{owner.id}/password-reset", expect=409)["code"] == "own_account"


@pytest.mark.parametrize("since", ["joins elsewhere", "is made owner", "admin is demoted", "new password", "an hour"])
def test_an_admins_link_dies_when_things_change(owner, make_tenant, since):
    admin, person = owner.add_bot("admin"), join(owner)
    token = secret_of(admin.post(f"/api/members/{person.id}/password-reset")["reset_url"])
    change = {"current_password": PASSWORD, "new_password": NEW_PASSWORD}
    {
        "joins elsewhere": lambda: join(make_tenant(), username=person.username),
        "is made owner": lambda: owner.patch(f"/api/members/{person.id}", {"role": "owner"}),
        "admin is demoted": lambda: owner.patch(f"/api/members/{admin.id}", {"role": "viewer"}),
        "new password": lambda: person.post("/_allauth/browser/v1/account/password/change", change),
        "an hour": lambda: AccountLink.objects.filter(user__username=person.username).update(expires_at=timezone.now()),
    }[since]()
    Client(owner.url).post("/api/password-resets/finish", {"token": token, "password": NEW_PASSWORD}, expect=404)


def test_a_mailed_reset_goes_to_the_accounts_address_and_leaves_the_second_factor(owner, factor, make_tenant, mail):
    address, browser = f"{owner.username}@example.test", Client(owner.url)
    User.objects.filter(username=owner.username).update(email=address)
    for username in (unique("nobody"), owner.username):
        answer = browser.send("POST", "/api/password-resets", {"username": username}, headers={"Host": "other.invalid"})
        assert (answer.status_code, answer.content) == (202, b"")
    assert "https://countersign.invalid/reset#" in mail.wait_for(address).get_content()
    make_tenant(owner.username)
    assert owner.post(f"/api/members/{owner.id}/password-reset") == {"reset_url": None}
    token = secret_of(mail.wait_for(address, 2).get_content())
    for _ in range(3):
        browser.post("/api/password-resets", {"username": owner.username}, expect=202)
    assert AccountLink.objects.filter(user__username=owner.username).count() == 3
    browser.post("/api/password-resets/finish", {"token": token, "password": NEW_PASSWORD})
    assert attempt(owner, password=NEW_PASSWORD) == "code_required"


def test_without_a_public_url_no_link_is_mailed(owner, mailbox):
    assert Client(owner.url).post("/api/password-resets", {"username": owner.username}, expect=409)["code"] == "no_mail"
    assert owner.post("/api/members", {"username": unique("a"), "role": "viewer", "email": "a@example.test"})[
        "invitation_url"
    ]


def test_an_address_counts_once_its_link_is_opened(owner, mail):
    browser = logged_in(owner)
    browser.put("/api/account/email", {"password": "wrong", "email": "first@example.test"}, expect=400)
    for address, before in (("first@example.test", None), ("second@example.test", "first@example.test")):
        account = browser.put("/api/account/email", {"password": PASSWORD, "email": address})
        assert (account["email"], account["unconfirmed_email"]) == (before, address)
        body = {"token": secret_of(mail.wait_for(address).get_content())}
        browser.post("/api/password-resets/preview", body, expect=404)
        Client(owner.url).post("/api/account/email/confirm", body)
        assert owner.get("/api/me")["member"]["email"] == address
    assert "no longer the address" in mail.wait_for("first@example.test", 2).get_content()


def test_a_mailed_invitation_proves_the_address_of_a_new_account_only(owner, make_tenant, mail):
    known = make_tenant()
    User.objects.filter(username=known.username).update(email="own@example.test")
    for username, address, kept in (
        (unique("new"), "new@example.test", "new@example.test"),
        (known.username, "given@example.test", "own@example.test"),
    ):
        invited = owner.post("/api/members", {"username": username, "role": "viewer", "email": address})
        assert (invited["invitation_url"], invited["email"]) == (None, address)
        body = {"token": secret_of(mail.wait_for(address).get_content()), "password": PASSWORD}
        assert visitor(owner.url).post("/api/invitations/accept", body)["member"]["email"] == kept


def test_a_link_to_copy_proves_no_address(owner, mail):
    invited = owner.post("/api/members", {"username": unique("new"), "role": "viewer", "email": "a@example.test"})
    body = {"token": secret_of(owner.post(f"/api/members/{invited['id']}/invitation")["invitation_url"])}
    me = visitor(owner.url).post("/api/invitations/accept", {**body, "password": PASSWORD})
    assert me["member"]["email"] is None
