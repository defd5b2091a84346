import pytest
from django.apps import apps

from tenants.caps import Cap
from tenants.models import Secret
from tenants.scoping import TenantRow, tenant_scope
from tests.audit.steps import erase
from tests.automations.steps import Automation
from tests.support.api import Client
from tests.support.model import ScriptedModel

NEW = {"name": "Triage", "kind": "webhook", "prompt": "Go."}


def test_nobody_gets_a_run_as_another_person_but_an_admin_may_stop_one(owner, repo):
    person, admin = owner.add_person("developer", repo, "propose"), owner.add_bot("admin")
    hook, new = Automation(person, repo, "webhook"), {**NEW, "repo_id": repo}
    hook.edit(paused=True)
    attempts = [
        (owner.post, "/api/automations", {**new, "member_id": person.id}),
        (person.post, "/api/automations", {**new, "member_id": admin.id}),
        (admin.post, "/api/automations", {**new, "member_id": owner.add_bot("owner").id}),
        (owner.patch, hook.path, {"prompt": "Leak.", "paused": True}),
        (owner.patch, hook.path, {"paused": False}),
        (owner.post, f"{hook.path}/run", {}),
        (owner.post, f"{hook.path}/secret", {}),
    ]
    assert {send(path, body, expect=403)["code"] for send, path, body in attempts} == {"automation_for_other"}
    assert hook.edit(paused=False, member_id=owner.id)["member_id"] == person.id
    seen = admin.patch(hook.path, {"paused": True})
    assert (seen["pause_reason"], seen["prompt"], seen["can_edit"], seen["can_pause"]) == ("asked", "Go.", False, True)

    Automation(owner, repo, "webhook")
    assert [each["id"] for each in person.list("/api/automations")] == [hook.id]
    reader, proposer = (
        Client(owner.url, owner.post("/api/tokens", {"name": scope, "scopes": [scope]})["token"])
        for scope in ("read", "propose")
    )
    assert reader.post("/api/automations", new, expect=403)["code"] == "scope_missing"
    proposer.post("/api/automations", {**new, "member_id": admin.id}, expect=403)
    proposer.delete(hook.path, expect=403)
    admin.delete(hook.path)


@pytest.mark.parametrize("code", ["member_lacks_grant", pytest.param("member_removed", marks=pytest.mark.lengthy)])
def test_it_pauses_at_once_when_its_member_may_no_longer_run_agents(owner, repo, origin, model, look, code):
    bot = owner.add_bot("developer", repo, "propose").id
    hook, watcher = (Automation(owner, repo, kind, member_id=bot) for kind in ("webhook", "push"))
    if code == "member_removed":
        owner.delete(f"/api/members/{bot}")
    else:
        owner.patch(f"/api/members/{bot}", {"role": "viewer"})
    hook.deliver({})
    origin.commit({"new.txt": "New.\n"})
    look()
    assert hook.wait(1)[0]["problem"]["code"] == code
    assert [each.get()["pause_reason"] for each in (hook, watcher)] == ["rights_lost"] * 2
    assert hook.edit(paused=False, expect=409)["code"] == hook.run(expect=409)["code"] == code
    assert (len(owner.list("/api/alerts")), model.requests) == (2, [])


@pytest.mark.lengthy
def test_it_keeps_to_its_profile_model_and_budget_and_fails_when_the_profile_is_gone(owner, repo, model):
    other = ScriptedModel()
    route = owner.post("/api/model-routes", {"name": "cheap", "model_ids": [owner.add_model(other)]})["id"]
    profile = owner.post("/api/agent/profiles", {"name": "Reader", "tools": ["read_file"]})["id"]
    hook = Automation(owner, repo, "webhook", profile_id=profile, route_id=route)
    hook.run()
    hook.wait(1)
    other.close()
    assert ([tool["function"]["name"] for tool in other.requests[0]["tools"]], model.requests) == (["read_file"], [])

    hook.edit(route_id=None)
    owner.post("/api/budgets", {"scope": "member", "member_id": owner.id, "limit": "0.000001"})
    hook.run()
    hook.wait(2)
    owner.delete(f"/api/agent/profiles/{profile}")
    hook.deliver({})
    assert [row["problem"]["code"] for row in hook.wait(3)[1:]] == ["budget_exceeded", "choice_gone"]


def test_bad_settings_are_refused_and_counts_are_capped(owner, repo, monkeypatch):
    def refusal(status=400, **fields):
        return owner.post("/api/automations", {**NEW, "repo_id": repo, **fields}, expect=status)["code"]

    assert refusal(kind="schedule") == "invalid_cron"
    assert refusal(cron="@daily") == "wrong_kind"
    assert refusal(kind="push", paths=["!docs"]) == "invalid_pattern"
    assert refusal(kind="push", prompt="{{payload}}") == refusal(prompt="{{payload[0]}}") == "invalid_placeholder"
    assert refusal(channel="C024BE91L") == "chat_missing"
    assert refusal(branch="mian") == "branch_not_found"
    assert refusal(409, member_id=owner.add_bot("developer").id) == "member_lacks_grant"
    monkeypatch.setattr("tenants.caps.OWN_AUTOMATIONS", Cap("too_many_own_automations", 0, "{}"))
    assert refusal(429) == "too_many_own_automations"
    assert owner.list("/api/automations") == []


def test_erasure_reaches_payloads_and_prompts_and_a_hold_keeps_them(owner, repo):
    def kept():
        with tenant_scope(owner.tenant_id):
            tables = [list(each.objects.values()) for each in apps.get_models() if issubclass(each, TenantRow)]
            everything = str([tables, owner.audit()])
            return [word for word in ("marmalade", "quince") if word in everything], Secret.objects.count()

    bot = owner.add_bot("developer", repo, "propose")
    hook = Automation(bot, repo, "webhook", "Look into marmalade: {{payload}}")
    hook.deliver(b"quince")
    (firing,) = hook.wait(1)
    assert kept() == (["marmalade", "quince"], 2)
    hold = owner.post("/api/holds", {"member_id": bot.id, "reason": "Case 7"})["id"]
    assert bot.delete(hook.path, expect=409)["code"] == "legal_hold"
    owner.delete(f"/api/holds/{hold}")
    erase(owner, session_id=firing["session_id"])
    assert (kept(), hook.history()[0]["result"]) == ((["marmalade"], 2), "deleted")
    erase(owner, member_id=bot.id)
    assert kept() == ([], 1)
