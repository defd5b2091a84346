"""Invitations, and the owner that a tenant must keep."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.utils import timezone

from tenants.grants import set_grant
from tenants.invitations import LIFETIME
from tenants.members import create_tenant
from tenants.models import Level, Member, Repository, Role
from tenants.problems import Conflict, NotFound
from tenants.scoping import tenant_scope
from tests.support.api import PASSWORD, Client, unique
from tests.tenants.steps import add_owner

NEW_PASSWORD = "a fresh long passphrase"


def invite(admin, username=None, role="developer"):
    return admin.post("/api/members", {"username": username or unique("person"), "role": role})


def secret_of(invited):
    return invited["invitation_url"].partition("#")[2]


def accept(server, invited, password=NEW_PASSWORD, expect=200):
    """Gives the browser and the answer."""
    browser = Client(server)
    browser.send("GET", "/_allauth/browser/v1/auth/session")
    body = {"token": secret_of(invited), "password": password}
    return browser, browser.post("/api/invitations/accept", body, expect=expect)


def test_an_invitation_opens_an_account_once(server, owner):
    invited = invite(owner)
    preview = Client(server).post("/api/invitations/preview", {"token": secret_of(invited)})
    expected = {"username": invited["username"], "tenant_name": owner.slug, "role": "developer", "has_account": False}
    assert preview == {**expected, "by_password": True, "sso_tenant": None}
    assert accept(server, invited, "short", expect=400)[1]["code"] == "weak_password"
    browser, _ = accept(server, invited)
    assert browser.id == invited["id"]
    assert accept(server, invited, expect=404)[1]["code"] == "invitation_expired"
    assert owner.post(f"/api/members/{invited['id']}/invitation", expect=409)["code"] == "already_joined"
    Client(server).log_in(invited["username"], NEW_PASSWORD)


def test_a_link_ends_when_it_is_replaced_or_old_or_its_member_is_removed_or_made_owner(server, owner):
    replaced, old, removed, promoted = (invite(owner) for _ in range(4))
    fresh = owner.post(f"/api/members/{replaced['id']}/invitation")
    with tenant_scope(owner.tenant_id):
        Member.objects.filter(pk=old["id"]).update(invited_at=timezone.now() - LIFETIME)
    owner.delete(f"/api/members/{removed['id']}")
    owner.patch(f"/api/members/{promoted['id']}", {"role": "owner"})
    for invited in (replaced, old, removed, promoted):
        accept(server, invited, expect=404)
    assert accept(server, fresh)[1]["member"]["joined"]


def test_inviting_an_existing_account_gives_no_way_into_it(server, owner, make_tenant):
    person = make_tenant()
    invited, browser = invite(owner, person.username.upper()), Client(server)
    assert accept(server, invited, expect=400)[1]["code"] == "wrong_password"
    browser.log_in(person.username)
    assert [tenant["slug"] for tenant in browser.get("/api/me")["tenants"]] == [person.slug]
    _, me = accept(server, invited, PASSWORD)
    assert (me["tenant"]["slug"], len(me["tenants"])) == (owner.slug, 2)


def test_whoever_claims_a_name_first_gains_no_tenant_that_is_meant_for_its_bearer(server, owner, make_tenant):
    name = unique("person")
    meant = invite(owner, name)
    claimer, _ = accept(server, invite(make_tenant(), name))
    claimer.post("/api/me/tenant", {"tenant_id": owner.tenant_id}, expect=404)
    assert accept(server, meant, "the real person's choice", expect=400)[1]["code"] == "wrong_password"
    with pytest.raises(Conflict, match="may not be the person you mean"):
        create_tenant(unique("tenant"), name)


def test_a_name_is_plain_and_taken_once_in_any_letter_case(owner):
    for name, status in ((owner.username.upper(), 409), ("\u0430dmin", 400), ("bot:1", 400), ("a b", 400)):
        owner.post("/api/members", {"username": name, "role": "viewer"}, expect=status)
    assert len(owner.list("/api/members")) == 1


def test_a_removed_member_who_comes_back_has_none_of_their_old_rights(server, owner, make_origin):
    repo, invited = owner.connect(make_origin({"a": ""})), invite(owner)
    team = owner.post("/api/teams", {"name": "team", "member_ids": [invited["id"]]})["id"]
    for subject in ({"member_id": invited["id"]}, {"team_id": team}):
        owner.post(f"/api/repos/{repo}/grants", {"level": "read", **subject})
    browser, _ = accept(server, invited)
    by_token = Client(server, browser.post("/api/tokens", {"name": "old"})["token"])
    by_token.get(f"/api/repos/{repo}")
    owner.delete(f"/api/members/{invited['id']}")
    again, _ = accept(server, invite(owner, invited["username"]))
    again.get(f"/api/repos/{repo}", expect=403)
    by_token.get("/api/me", expect=401)


def test_a_team_that_a_rule_names_binds_its_members_and_cannot_be_deleted(owner, make_origin):
    repo = owner.connect(make_origin({"a": ""}))
    team = owner.post("/api/teams", {"name": "team", "member_ids": [owner.id]})["id"]
    owner.add_rule(repo, "a", team_id=team)
    assert owner.delete(f"/api/teams/{team}", expect=409)["code"] == "team_in_use"
    owner.get(f"/api/repos/{repo}/file", path="a", expect=403)
    owner.add_bot("viewer", repo, "read").get(f"/api/repos/{repo}/file", path="a", expect=200)


def test_the_last_owner_cannot_leave_until_another_person_has_joined(server, owner):
    path, heir = f"/api/members/{owner.id}", invite(owner, role="owner")
    assert owner.add_bot("owner").delete(path, expect=409)["code"] == "last_owner"
    assert owner.delete(path, expect=409)["code"] == "last_owner"
    assert owner.patch(path, {"role": "admin"}, expect=409)["code"] == "last_owner"
    accept(server, heir)
    assert owner.patch(path, {"role": "admin"})["role"] == "admin"


def test_owners_who_step_down_at_once_leave_one(owner):
    owners = {client.id: client for client in (owner, *(add_owner(owner) for _ in range(3)))}
    with ThreadPoolExecutor(len(owners)) as pool:
        answers = pool.map(lambda id: owners[id].send("PATCH", f"/api/members/{id}", {"role": "viewer"}), owners)
        assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 409]
    with tenant_scope(owner.tenant_id):
        assert Member.objects.filter(role=Role.OWNER).count() == 1


def test_a_grant_that_its_members_removal_overtakes_is_not_made(owner, make_origin):
    repo, id = owner.connect(make_origin({"a": ""})), invite(owner)["id"]
    with tenant_scope(owner.tenant_id):
        looked_up = Member.objects.get(pk=id)
        owner.delete(f"/api/members/{id}")
        with pytest.raises(NotFound):
            set_grant(Repository.objects.get(), looked_up, Level.READ, actor=None)
    assert owner.list(f"/api/repos/{repo}/grants") == []
