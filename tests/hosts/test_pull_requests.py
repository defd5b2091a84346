"""A pull request is opened once, whatever fails, and its commit does not fail for it."""

import time

import httpx2
import pytest
from django.utils import timezone

from changes.hosts.models import GitHost
from tenants.scoping import tenant_scope
from tests.hosts.conftest import on_both, on_both_at_length
from tests.hosts.desk import Desk
from tests.support.api import Change, unique
from tests.support.waiting import wait_for

OPENING = "POST .*/(pulls|merge_requests)"


def staged(desk, session=None):
    change = (session or desk.owner.open_session(desk.repo)).change
    change.stage(f"{unique('new')}.txt", "new\n")
    return change


@on_both_at_length
def test_a_protected_branch_an_outage_and_a_lost_answer_end_in_one_pull_request(desk, host):
    host.protect("main")
    change = staged(desk)
    assert "The host protects that branch" in change.commit_all(expect=409)["detail"]
    assert change.commit(pull_request=True, branch="main", expect=400)["code"] == "pull_request_needs_branch"

    host.fail(OPENING, 503)
    host.fail(OPENING, 502, after_the_work=True)
    made = change.commit(pull_request=True)
    assert (host.origin.tip(made["branch"]), made["pull_request"]["url"]) == (made["commit"], None)
    assert made["pull_request"]["problem"]["code"] == "host_unreachable"
    desk.rest()
    (pull,) = host.pulls
    assert (change.get()["pull_request"]["number"], change.get()["pull_request"]["problem"]) == (pull.number, None)


@pytest.mark.lengthy
@on_both
def test_one_that_was_merged_unseen_is_not_opened_again_unless_a_later_commit_asks(desk, host, owner):
    session = owner.open_session(desk.repo)
    host.fail(OPENING, 502, after_the_work=True)
    (first := staged(desk, session)).commit_all(pull_request=True)
    host.pulls[0].open = False
    desk.rest()
    assert [first.get()["pull_request"]["number"]] == [pull.number for pull in host.pulls]

    second = staged(desk, session).commit_all(pull_request=True)["pull_request"]
    host.pulls[1].open = False
    third = staged(desk, session).commit_all(message="Third", pull_request=True)["pull_request"]
    assert [(pull.number, pull.base) for pull in host.pulls[1:]] == [
        (each["number"], "main") for each in (second, third)
    ]
    assert (host.pulls[2].title, host.pulls[2].body.count("###")) == ("Third", 1)


@pytest.mark.lengthy
@pytest.mark.parametrize(
    ("status", "headers", "words", "seconds"),
    [
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": 1200}, "API rate limit exceeded", 1200),
        (403, {}, "You have exceeded a secondary rate limit", 60),
        (429, {"Retry-After": "300"}, "Retry later", 300),
        (429, {"Retry-After": "soon"}, "", 60),
        (429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, "", 3600),
    ],
)
def test_no_request_is_made_until_a_rate_limit_ends(desk, host, owner, status, headers, words, seconds):
    desk.rest()
    headers = {name: str(int(time.time()) + each) if isinstance(each, int) else each for name, each in headers.items()}
    host.fail(OPENING, status, {"message": words}, headers)
    change = staged(desk)
    assert change.commit_all(pull_request=True)["pull_request"]["problem"]["code"] == "host_rate_limited"
    asked = len(host.requests)
    assert "takes more from" in owner.get(f"{desk.path}/repos")["problem"]["detail"]
    assert len(host.requests) == asked
    with tenant_scope(owner.tenant_id):
        assert seconds - 30 < (GitHost.objects.get().resting_until - timezone.now()).total_seconds() <= seconds + 1
        GitHost.objects.update(resting_until=None)
    desk.rest()
    assert change.get()["pull_request"]["number"]


@pytest.mark.lengthy
def test_without_a_host_the_commit_goes_to_a_new_branch_and_says_why(make_session):
    session = make_session({"a.txt": "a\n"})
    session.change.stage("a.txt", "b\n")
    made = session.change.commit_all(pull_request=True)
    assert (made["pull_request"]["problem"]["code"], session.origin.read("a.txt")) == ("no_git_host", b"a\n")


@pytest.mark.lengthy
def test_a_server_that_is_killed_while_the_host_opens_it_leaves_one(install, host):
    installation = install().up()
    owner = installation.create_tenant()
    desk = Desk(owner, host.kind, host.url, host.token).connect()
    change, open_pull = staged(desk), host._open_pull

    def open_and_kill(request):
        answer = open_pull(request)
        installation.kill()
        return answer

    host._open_pull = open_and_kill
    with pytest.raises(httpx2.TransportError):
        change.commit_all(pull_request=True)
    host._open_pull = open_pull
    change = Change(installation.up().client(owner.token), change.id)
    number = wait_for(lambda: change.get()["pull_request"]["number"], "the pull request", seconds=120, pause=0.5)
    assert [pull.number for pull in host.pulls] == [number]
