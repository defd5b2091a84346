"""Hosts, their tokens, and a repository's tie and webhook."""

import json

import pytest

from changes.hosts.github import GitHub as GitHubClient
from tests.hosts.conftest import on_both, on_both_at_length
from tests.hosts.desk import Desk
from tests.hosts.stand_in import PATH
from tests.support.api import unique


@on_both_at_length
def test_paging_stays_on_the_host_and_a_new_token_reaches_the_repositories(owner, host, stand_in):
    elsewhere, old = stand_in(), host.token
    desk = Desk(owner, host.kind, f"{host.url}{host.api}/", host.token)
    desk.url, host.link_origin = desk.row["url"], elsewhere.url
    desk.connect()
    host.paths += ["team/closed", *(f"team/tool-{number}" for number in range(4))]
    found = owner.get(f"{desk.path}/repos")["found"]["repos"]
    assert [(each["path"], each["repo_id"]) for each in found[:2]] == [(PATH, desk.repo), ("team/tool-0", None)]
    assert (len(found), len(owner.get(f"{desk.path}/repos", q="tool-3")["found"]["repos"])) == (5, 1)
    host.fail("GET /(user/repos|projects)", 302, None, {"Location": f"{elsewhere.url}{host.api}/user"})
    assert owner.get(f"{desk.path}/repos")["problem"]["code"] == "host_moved"
    body = {"name": "other", "url": f"{elsewhere.url}/{PATH}.git", "git_host_id": desk.row["id"]}
    assert owner.post("/api/repos", body, expect=400)["code"] == "not_on_host"
    elsewhere.close()
    assert elsewhere.requests == []

    host.token = unique("a-new-token")
    for _ in range(2):
        assert "has expired" in owner.get(f"{desk.path}/repos")["problem"]["detail"]
    assert [alert["kind"] for alert in owner.list("/api/alerts")] == ["git_host_token"]
    assert owner.patch(desk.path, {"token": old}, expect=400)["code"] == "host_token_refused"
    assert owner.list("/api/git-hosts")[0]["token_refused_at"]
    assert owner.patch(desk.path, {"token": host.token})["token_refused_at"] is None
    owner.open_session(desk.repo)  # which fetches
    shown = json.dumps([owner.audit(), owner.list("/api/git-hosts"), owner.get(desk.tie)])
    assert (old in shown, host.token in shown, "whsec_" in shown) == (False, False, False)


@pytest.mark.lengthy
@on_both
def test_a_webhook_that_the_token_may_not_add_is_pasted_by_hand(owner, host):
    refuse = (".* /.*/hooks", 403, {"message": "Resource not accessible by personal access token"})
    host.fail(*refuse)
    desk = Desk(owner, host.kind, host.url, host.token).connect()
    webhook = owner.get(desk.tie)["git_host"]["webhook"]
    assert (webhook["registered"], webhook["secret"], "not accessible" in webhook["problem"]["detail"]) == (
        False,
        None,
        True,
    )
    host.fail(*refuse)
    webhook = owner.post(f"{desk.tie}/webhook")["git_host"]["webhook"]
    host.hooks[1] = {"url": webhook["url"], "secret": webhook["secret"]}
    host.push()
    assert desk.settled()["status"] == "done"
    assert (webhook["working"], owner.get(desk.tie)["git_host"]["webhook"]["working"]) == (False, True)

    renewed = owner.post(f"{desk.tie}/webhook")["git_host"]["webhook"]
    assert (renewed["registered"], renewed["secret"], len(host.hooks), 1 in host.hooks) == (True, None, 1, False)
    host.deliver(*host.last, expect=401, secret=webhook["secret"])
    owner.delete(f"/api/repos/{desk.repo}")
    assert host.hooks == {}


@pytest.mark.lengthy
def test_a_repository_is_tied_later_keeps_its_own_token_and_outlives_its_host(owner, host):
    desk = Desk(owner, host.kind, host.url, host.token)
    repo = owner.connect(f"{host.url}/{PATH}.git", token=f"someone:{host.token}")
    tie, body = f"/api/repos/{repo}/git-host", {"git_host_id": desk.row["id"]}
    assert (owner.get(tie)["git_host"], owner.put(tie, body)["git_host"]["path"]) == (None, PATH)
    again = {**body, "name": "again", "url": f"{host.url}/{PATH}"}
    assert owner.post("/api/repos", again, expect=409)["code"] == "already_connected"
    own, host.token = host.token, unique("a-new-token")
    owner.patch(desk.path, {"token": host.token})
    assert owner.audit(type="repo:update") == []

    host.push()
    hooks = dict(host.hooks)
    owner.delete(desk.path)
    assert (host.hooks, owner.get(tie)["git_host"], len(owner.list("/api/repos"))) == ({}, None, 1)
    host.hooks, host.token = hooks, own
    host.deliver(*host.last, expect=404)
    owner.open_session(repo)


@pytest.mark.lengthy
def test_what_is_no_such_host_is_not_saved(owner, host):
    good = {"kind": "github", "name": "The host", "url": host.url, "token": host.token}
    host.fail("GET /user", 200, "<html>Log in</html>")
    for wrong, code in (
        ({}, "host_answer_unknown"),
        ({"kind": "gitlab"}, "host_not_found"),
        ({"token": "wrong"}, "host_token_refused"),
        ({"url": f"{host.url}/?page=1"}, "invalid_url"),
        ({"url": "git.example"}, "invalid_url"),
    ):
        assert owner.post("/api/git-hosts", {**good, **wrong}, expect=400)["code"] == code
    owner.post("/api/git-hosts", {**good, "token": "a\nb"}, expect=400)
    owner.post("/api/git-hosts", good)
    assert owner.post("/api/git-hosts", good, expect=409)["code"] == "name_taken"
    assert len(owner.audit(type="git_host:create")) == 1


def test_where_each_github_has_its_api():
    addresses = ("https://github.com", "https://acme.ghe.com", "https://git.example.com")
    assert list(map(GitHubClient.api_url, addresses)) == [
        "https://api.github.com",
        "https://api.acme.ghe.com",
        "https://git.example.com/api/v3",
    ]


@pytest.mark.lengthy
def test_github_hides_webhooks_from_an_account_that_only_writes_and_the_message_says_so(owner, host):
    host.fail("GET .*/hooks", 404, {"message": "Not Found"})
    desk = Desk(owner, host.kind, host.url, host.token).connect()
    assert "must administer the repository" in owner.get(desk.tie)["git_host"]["webhook"]["problem"]["detail"]
