"""Issue to pull request against Gitea itself, with its own webhooks. conda-forge has the program."""

import base64
import shutil

import pytest

from tests.hosts.desk import FILES, Desk, fix
from tests.hosts.real_gitea import Runner, running_gitea
from tests.support.api import Client, Session, unique
from tests.support.model import call, say
from tests.support.waiting import wait_for_job

GITEA = shutil.which("gitea")
WORKFLOW = "on: push\njobs:\n  test:\n    runs-on: here\n    steps:\n      - run: make test\n"
pytestmark = [pytest.mark.lengthy, pytest.mark.skipif(not GITEA, reason="There is no `gitea` on PATH.")]


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with running_gitea(GITEA, tmp_path_factory.mktemp("gitea")) as started:
        for name in ("dev", "stranger", "helper-bot"):
            started.add_user(name)
        yield started


class Place(Desk):
    """A new repository of dev's on Gitea, which is connected, and dev linked to the owner."""

    def __init__(self, gitea, owner):
        self.dev, self.name, self.token_name = gitea.as_user("dev"), unique("app"), unique("token")
        self.api = f"/repos/dev/{self.name}"
        self.dev.post("/user/repos", {"name": self.name, "default_branch": "main", "auto_init": True})
        self.dev.put(f"{self.api}/collaborators/helper-bot", {"permission": "admin"})
        for path, text in FILES.items():
            self.add_file(path, text)
        self.label = self.dev.post(f"{self.api}/labels", {"name": "countersign", "color": "#3355ff"})["id"]
        super().__init__(owner, "gitea", gitea.url, gitea.token_of("helper-bot", self.token_name))
        self.connect(f"dev/{self.name}", commands={"test": ["true"]})
        self.say(number := self.open_issue("Linking"), f"@helper-bot link {self.code_for(owner)}")
        self.await_comment(number, "is now linked")

    def add_file(self, path, text, **fields):
        self.dev.post(f"{self.api}/contents/{path}", {"content": base64.b64encode(text.encode()).decode(), **fields})

    def open_issue(self, title, **fields):
        return self.dev.post(f"{self.api}/issues", {"title": title, **fields})["number"]

    def say(self, number, text, client=None):
        (client or self.dev).post(f"{self.api}/issues/{number}/comments", {"body": text})

    def said(self, number):
        comments = self.dev.get(f"{self.api}/issues/{number}/comments")
        return [each["body"] for each in comments if each["user"]["login"] == "helper-bot"]

    def await_comment(self, number, words):
        return wait_for_job(lambda: next((each for each in self.said(number) if words in each), None), words)

    def await_delivery(self, words):
        return wait_for_job(lambda: next((each for each in self.deliveries() if words in each["outcome"]), None), words)


@pytest.fixture
def place(gitea, owner, model):
    owner.add_model(model)
    return Place(gitea, owner)


def test_an_issue_becomes_a_pull_request_whose_merge_closes_it(gitea, place, owner, model):
    dev, api = place.dev, place.api
    assert owner.get(place.tie)["git_host"]["webhook"]["registered"]
    number = place.open_issue("The total is wrong", body="It adds one.")
    place.say(number, "@helper-bot delete everything", gitea.as_user("stranger"))
    place.await_comment(number, "`stranger` is not linked")

    model.script(*fix("I took the extra one out, @stranger."))
    dev.post(f"{api}/issues/{number}/labels", {"labels": [place.label]})
    assert "I took the extra one out" in place.await_comment(number, "Staged for review: 1 file")
    (row,) = owner.list("/api/agent/sessions")
    session = Session(owner, row["id"])
    other = dev.post(f"{api}/labels", {"name": "bug", "color": "#ff0000"})["id"]
    dev.post(f"{api}/issues/{number}/labels", {"labels": [other]})
    place.await_delivery("has told of this already")
    assert dev.get(f"{api}/pulls") == []

    change = session.change
    change.decide(change.hunks(), "accepted")
    change.check("test", only_accepted=True)
    made = change.commit("Mend the total", pull_request=True)["pull_request"]
    pull = dev.get(f"{api}/pulls/{made['number']}")
    assert (pull["html_url"], pull["title"], pull["base"]["ref"]) == (made["url"], "Mend the total", "main")
    for part in ("I took the extra one out", "`test` passed", f"{owner.url}/sessions/{session.id}"):
        assert part in pull["body"]
    drawn = Client(gitea.url).send("GET", pull["html_url"]).text
    assert ("I took the extra one out" in drawn, 'href="/stranger"' in drawn) == (True, False)

    model.script(call("write_file", path="notes.txt", content="total\n"), say("Noted it down."))
    remark = {"path": "total.py", "new_position": 2, "body": "Note this down."}
    dev.post(f"{api}/pulls/{pull['number']}/reviews", {"event": "COMMENT", "comments": [remark]})
    place.await_comment(pull["number"], "Noted it down.")
    assert session.events("agent_start")[-1]["data"]["prompt"] == "On total.py, line 2:\nNote this down."
    assert session.change.commit_all(message="Note it down")["pull_request"] == made
    assert "### Note it down" in dev.get(f"{api}/pulls/{pull['number']}")["body"]

    merge = {"Do": "merge", "delete_branch_after_merge": True}
    wait_for_job(lambda: dev.send("POST", f"{api}/pulls/{pull['number']}/merge", merge).is_success, "the merge")
    wait_for_job(lambda: dev.get(f"{api}/issues/{number}")["state"] == "closed", "the issue to close")
    assert "+ 1" not in dev.send("GET", f"{api}/raw/total.py").text
    place.await_delivery(f"Pull request {pull['number']} is closed")
    assert (len(dev.get(f"{api}/pulls", state="all")), len(session.events("agent_start"))) == (1, 2)
    assert (len(place.said(number)), len(place.said(pull["number"]))) == (2, 1)
    assert {each["status"] for each in place.deliveries()} <= {"pending", "done", "ignored", "refused"}
    assert [each["code"] for each in place.deliveries() if each["code"]] == ["account_not_linked"]


def test_paging_a_protected_branch_and_a_revoked_token(gitea, place, owner):
    bot = gitea.as_user("helper-bot")
    names = {f"helper-bot/{bot.post('/user/repos', {'name': unique('paged')})['name']}" for _ in range(5)}
    assert {each["path"] for each in owner.get(f"{place.path}/repos", q="PAGED")["found"]["repos"]} == names

    place.dev.post(f"{place.api}/branch_protections", {"rule_name": "main"})
    change = owner.open_session(place.repo).change
    change.stage("new.txt", "new\n")
    assert "The host protects that branch" in change.commit_all(expect=409)["detail"]

    bot.delete(f"/users/helper-bot/tokens/{place.token_name}")
    assert owner.get(f"{place.path}/repos")["problem"]["code"] == "host_token_refused"
    assert change.commit(pull_request=True, expect=502)["code"] == "repository_auth_failed"
    owner.patch(place.path, {"token": gitea.token_of("helper-bot", unique("token"))})
    assert change.commit(pull_request=True)["pull_request"]["number"]

    owner.delete(place.path)
    assert place.dev.get(f"{place.api}/hooks") == []


def test_a_failed_workflow_starts_a_fix_with_its_log(place, owner, model):
    owner.put(place.tie, {"git_host_id": place.row["id"], "fix_pipelines": True})
    runner = Runner(place.url, place.dev.post(f"{place.api}/actions/runners/registration-token")["token"])
    place.add_file(".gitea/workflows/test.yml", WORKFLOW)
    model.script(*fix())
    runner.fail_a_job(["Testing", "AssertionError: 4 != 3"])
    session = place.ended(Session(owner, place.await_delivery("It started a fix")["session_id"]))
    assert "AssertionError: 4 != 3" in model.messages[1]["content"]
    assert owner.get(f"{session.change.path}/commit")["suggest_pull_request"]


def test_a_mention_on_someones_pull_request_brings_its_reviews_however_many_they_are(gitea, place, model):
    def review(client, event, text):
        comments = [{"path": "feature.txt", "new_position": 1, "body": text}]
        client.post(f"{place.api}/pulls/{number}/reviews", {"event": event, "body": "See.", "comments": comments})

    place.add_file("feature.txt", "one\n", new_branch="feature")
    number = place.dev.post(f"{place.api}/pulls", {"head": "feature", "base": "main", "title": "A feature"})["number"]
    stranger = gitea.as_user("stranger")
    for count in range(5):  # more than a page
        review(stranger, "COMMENT", f"Make it {count}.")
    review(stranger, "PENDING", "A draft.")
    review(place.dev, "COMMENT", "@helper-bot do as they say")
    place.await_comment(number, "No change is staged")
    prompt = model.messages[1]["content"]
    assert prompt.startswith("See.\n\nOn feature.txt, line 1:\ndo as they say")
    assert [part in prompt for part in ("stranger, on feature.txt, line 1: Make it 4.", "A draft.")] == [True, False]
    place.await_comment(place.open_issue("Tests", body="@helper-bot write them"), "No change is staged")
