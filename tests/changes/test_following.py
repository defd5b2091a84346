"""How a reviewer keeps up with a change: deltas, the socket, viewed marks and their last look."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from websockets.sync.client import connect

from tests.changes.steps import poem
from tests.support.api import Change
from tests.tenants.world import in_process


@pytest.fixture
def session(make_session):
    session = make_session({"a.txt": poem(), "b.txt": poem()})
    session.change.stage("a.txt", poem(2, 20))
    session.change.stage("b.txt", poem(5))
    return session


def test_since_gives_only_the_files_written_unless_one_has_gone(session, owner):
    change = session.change
    held = change.get()["revision"]
    change.decide(change.hunks("b.txt"), "accepted")
    news = owner.get(change.path, since=held)
    assert (news["delta"], [file["path"] for file in news["files"]]) == (True, ["b.txt"])
    change.stage("a.txt", poem())
    news = owner.get(change.path, since=news["revision"])
    assert (news["delta"], [file["path"] for file in news["files"]]) == (False, ["b.txt"])


def test_first_gives_the_top_of_the_tree_and_counts_the_rest(session, owner):
    change, reader = session.change, owner.add_bot("developer", session.repo, "read")
    for path in ("a/z.txt", "a/hidden.txt", "c.txt"):
        change.stage(path, "new\n")
    owner.add_rule(session.repo, "hidden.txt", member_id=reader.id)
    whole = {file["path"]: file for file in reader.get(change.path)["files"]}
    top = reader.get(change.path, first=2, since=change.get()["revision"])
    assert top["files"] == [whole["a/z.txt"], whole["a.txt"]]
    assert (top["more_files"], top["hidden_files"], top["delta"]) == (2, 1, False)
    assert reader.get(change.path, first=4)["more_files"] == 0


def test_a_decision_reads_no_more_in_a_large_change(session, owner):
    change = Change(in_process(owner), session.change.id)

    def cost(hunk):
        body, path = {"hunks": [hunk["id"]], "decision": "accepted"}, f"{change.path}/decisions"
        since = change.get()["revision"]
        with CaptureQueriesContext(connection) as queries:
            answer = owner.post(path, body, since=since)
        return len(queries), len(answer["files"])

    change.stage("a.txt", poem(2, 14, 26))
    first, second, _ = change.hunks("a.txt")  # accepting a file's last one stores no new content
    small = cost(first)
    for number in range(20):
        change.stage(f"more/{number}.txt", "new\n")
    assert cost(second) == small


def test_a_large_change_is_read_in_no_more_queries(session, owner):
    change = Change(in_process(owner), session.change.id)

    def cost():
        with CaptureQueriesContext(connection) as queries:
            change.get()
        return len(queries)

    change.get()
    small = cost()
    for number in range(3):
        change.stage(f"more/{number}.txt", "new\n")
    assert 0 < cost() <= small


def test_the_version_follows_the_accepted_content_however_it_was_reached(session):
    change = session.change
    start, hunks = change.get()["version"], change.hunks()
    versions = [change.decide([hunk], "accepted")["version"] for hunk in hunks]
    assert len({start, *versions}) == 4
    assert change.decide(hunks, "pending")["version"] == start
    assert [change.decide([hunk], "accepted") for hunk in reversed(hunks)][-1]["version"] == versions[-1]


def test_the_socket_tells_a_second_reviewer_of_each_decision(session, owner):
    change, reviewer = session.change, owner.add_bot("developer", session.repo, "commit")
    url, headers = (
        f"{owner.url.replace('http', 'ws')}/ws/changes/{change.id}",
        {"Authorization": f"Bearer {reviewer.token}"},
    )
    with connect(url, additional_headers=headers, proxy=None) as socket:
        assert json.loads(socket.recv(30)) == {"type": "revision", "revision": change.get()["revision"]}
        revision = change.decide(change.hunks("b.txt"), "rejected")["revision"]
        assert json.loads(socket.recv(30))["revision"] == revision


def test_a_file_stays_viewed_through_decisions_but_not_through_edits(session, owner):
    change = session.change
    file = change.get()["files"][0]
    owner.put(f"{change.path}/viewed", {"file_id": file["id"], "stamp": file["stamp"]})
    assert owner.get(f"{change.path}/look")["viewed"] == {file["id"]: file["stamp"]}
    assert owner.add_bot("viewer", session.repo, "read").get(f"{change.path}/look")["viewed"] == {}
    assert change.decide(file["hunks"][:1], "accepted")["files"][0]["stamp"] == file["stamp"]
    assert change.stage("a.txt", poem(2, 20, 28))["files"][0]["stamp"] != file["stamp"]


def test_since_the_last_look_shows_only_what_was_edited_after_it(session, owner):
    change, reader = session.change, owner.add_bot("developer", session.repo, "read")
    owner.add_rule(session.repo, "hidden.txt", member_id=reader.id)
    reader.put(f"{change.path}/look", {"revision": change.get()["revision"]})
    change.decide(change.hunks("a.txt")[:1], "accepted")
    assert reader.list(f"{change.path}/look/since") == []
    change.stage("a.txt", poem(2, 20).replace("LINE 20", "better"))
    change.stage("b.txt", poem())
    change.stage("hidden.txt", "secret\n")
    changed = {
        file["path"]: [row for row in "".join(file["patches"]).splitlines() if row[0] in "+-"]
        for file in reader.list(f"{change.path}/look/since")
    }
    assert changed == {"a.txt": ["-LINE 20", "+better"], "b.txt": ["-LINE 5", "+line 5"]}


def test_a_decision_that_overtakes_the_first_look_is_no_news_but_an_edit_is(session, owner):
    change = session.change
    on_screen = change.get()["revision"]
    change.decide(change.hunks("a.txt")[:1], "accepted")
    change.stage("b.txt", poem(5, 25))
    owner.put(f"{change.path}/look", {"revision": on_screen})
    assert [file["path"] for file in owner.list(f"{change.path}/look/since")] == ["b.txt"]


def test_a_save_over_a_newer_version_is_refused(session, owner):
    change = session.change
    opened = owner.get(f"{change.path}/file", path="a.txt")["blob"]
    change.stage("a.txt", "newer\n")
    refusal = change.stage("a.txt", "mine\n", expect=409, expected_blob=opened)
    assert (refusal["code"], change.read("a.txt")) == ("file_changed", "newer\n")
    change.stage("a.txt", "mine\n", expected_blob=refusal["blob"])
    assert change.stage("a.txt", "new\n", expect=409, expected_blob="0" * 40)["code"] == "file_changed"


def test_browsing_a_change_shows_its_staged_files_within_the_rules(session, owner):
    change = session.change
    change.stage("src/billing.py", "needle\n")
    change.stage("payroll/billing.csv", "needle\n")
    owner.add_rule(session.repo, "payroll/")
    assert [entry["name"] for entry in owner.list(f"{change.path}/tree")] == ["a.txt", "b.txt", "src"]
    assert [match["path"] for match in owner.list(f"{change.path}/search", q="needle")] == ["src/billing.py"]
    assert owner.list(f"{change.path}/paths", q="bill") == [{"path": "src/billing.py"}]
