"""A commit holds the accepted hunks and nothing else, and loses nobody's work."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.changes.steps import delete, move, poem, write
from tests.support.api import Change


@pytest.fixture
def session(make_session):
    return make_session({"f": poem(), "g": "g\n"})


def test_only_accepted_hunks_are_committed_and_pending_ones_move_on(session, owner):
    change, origin = session.change, session.origin
    base = origin.tip()
    change.stage("f", poem(2, 15, 28))
    change.stage("new", "new\n")
    accepted, rejected, *pending = change.hunks()
    change.decide([accepted], "accepted")
    change.decide([rejected], "rejected")
    assert origin.tip() == base

    answer = change.commit("Shout once\n\nIt is wanted.")
    assert origin.text("log", "-1", "--format=%H %P %an|%cn|%B") == (
        f"{answer['commit']} {base} {owner.username}|{owner.username}|Shout once\n\nIt is wanted.\n\n"
        f"Countersign-Requested-By: {owner.username}\nCountersign-Reviewed-By: {owner.username}"
    )
    assert (origin.changed(), origin.read("f")) == (["f"], poem(2).encode())
    assert (change.get()["status"], change.get()["commit"]) == ("committed", answer["commit"])
    assert [hunk["decision"] for hunk in change.hunks()] == ["accepted", "rejected"]

    following = session.change
    carried = [{**hunk, "arrived": 1} for hunk in pending]  # in the next change's first revision
    assert (following.id, following.hunks()) == (answer["next_change_id"], carried)
    following.commit_all()
    assert (origin.read("f"), origin.read("new")) == (poem(2, 28).encode(), b"new\n")


def test_the_author_is_whoever_commits_and_must_be_allowed_every_path(session, owner):
    session.change.stage("g", "G\n")
    reviewer = owner.add_bot("developer", session.repo, "commit")
    change = Change(reviewer, session.change.id)
    rule = owner.add_rule(session.repo, "g", access="write", member_id=reviewer.id)
    assert change.commit_all(expect=403)["paths"] == ["g"]
    owner.delete(f"/api/repos/{session.repo}/path-rules/{rule}")
    change.commit()
    assert session.origin.text("log", "-1", "--format=%an") == reviewer.get("/api/me")["member"]["username"]


def test_a_stale_version_or_a_bad_request_pushes_nothing(session):
    change, base = session.change, session.origin.tip()
    change.stage("f", poem(2, 28))
    first, second = change.hunks()
    seen = change.decide([first], "accepted")["version"]
    change.decide([second], "accepted")
    assert change.commit(version=seen, expect=409)["code"] == "stale_version"
    for branch in ("a..b", "-x", "HEAD", "refs/heads/x", "x" * 255):
        assert change.commit(branch=branch, expect=400)["code"] == "invalid_branch"
    change.commit("  \n", expect=400)
    assert session.origin.text("for-each-ref", "--format=%(objectname)") == base


def test_the_recorded_diff_hash_can_be_worked_out_from_the_origin(session, act, owner):
    act(session, move("f", "docs/f"), delete("g"), write("run", "true\n", executable=True))
    commit = session.change.commit_all()["commit"]
    fields = session.origin.git("diff-tree", "-r", "-z", "--no-commit-id", commit).split(b"\0")
    rows = sorted(zip(fields[1::2], fields[::2], strict=False))
    expected = hashlib.sha256(b"".join(b"%b\0%b\0" % (facts[1:-2], path) for path, facts in rows)).hexdigest()
    [detail] = [record["detail"] for record in owner.audit(type="change:commit")]
    assert (detail["commit"], detail["diff_hash"], detail["paths"]) == (commit, expected, ["docs/f", "f", "g", "run"])


def test_a_branch_that_moved_is_merged_line_by_line(session):
    change, origin = session.change, session.origin
    change.stage("f", poem(2, 28))
    change.decide(change.hunks()[:1], "accepted")
    theirs = origin.commit({"f": poem(15), "g": None})
    change.commit()
    assert (origin.text("rev-parse", "main^"), origin.changed()) == (theirs, ["f"])
    assert origin.read("f") == poem(2, 15).encode()
    assert session.change.read("f") == poem(2, 15, 28)


def test_an_overlap_names_its_paths_and_the_work_can_go_to_a_new_branch(session):
    change, origin = session.change, session.origin
    base = origin.tip()
    for path, content in {"f": poem(2), "g": "G\n", "both": "ours\n", "calm": "calm\n"}.items():
        change.stage(path, content)
    before = change.decide(change.hunks(), "accepted")
    theirs = origin.commit({"f": poem().replace("line 2\n", "two\n"), "g": None, "both": "theirs\n"})
    problem = change.commit(expect=409)
    assert (problem["code"], problem["paths"]) == ("merge_conflict", ["both", "f", "g"])
    assert (origin.tip(), change.get()) == (theirs, before)

    assert change.commit(branch="agent/shout")["branch"] == "agent/shout"
    assert (origin.tip(), origin.text("rev-parse", "agent/shout^")) == (theirs, base)
    assert origin.read("f", "agent/shout") == poem(2).encode()
    assert session.change.get()["branch"] == "agent/shout"


def test_a_pending_hunk_that_overlaps_the_moved_branch_never_overwrites_it(session):
    change, origin = session.change, session.origin
    change.stage("f", poem(2, 28))
    change.decide(change.hunks()[:1], "accepted")
    origin.commit({"f": poem().replace("line 28", "theirs")})
    change.commit()
    following = session.change
    assert following.commit_all(expect=409)["paths"] == ["f"]
    following.decide(following.hunks(), "rejected")
    assert following.read("f") == origin.read("f").decode() == poem(2).replace("line 28", "theirs")
    following.stage("f", poem(2, 28))
    following.commit_all()
    assert origin.read("f") == poem(2, 28).encode()


def test_commits_made_at_once_all_land(session, owner):
    changes = [session.change, *(owner.open_session(session.repo).change for _ in range(2))]
    for change, line in zip(changes, (2, 15, 28), strict=True):
        change.stage("f", poem(line))
    with ThreadPoolExecutor() as pool:
        commits = {answer["commit"] for answer in pool.map(Change.commit_all, changes)}
    assert set(session.origin.text("rev-list", "-3", "main").split()) == commits
    assert session.origin.read("f") == poem(2, 15, 28).encode()


def test_one_change_committed_twice_at_once_lands_once(session, owner):
    change = session.change
    change.stage("f", poem(2))
    body = {"message": "Once", "version": change.decide(change.hunks(), "accepted")["version"]}
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda _: owner.send("POST", f"{change.path}/commit", body), range(3))
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409]
    assert session.origin.text("rev-list", "--count", "main") == "2"
    assert len(owner.audit(type="change:commit")) == 1


def test_a_refusal_by_the_origin_is_passed_on_and_the_change_stays_open(session):
    hook = session.origin.path / "hooks" / "update"
    hook.write_text('#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo "main is protected"; exit 1; }\n')
    hook.chmod(0o755)
    change = session.change
    change.stage("g", "G\n")
    problem = change.commit_all(expect=409)
    assert (problem["code"], change.get()["status"]) == ("push_refused", "open")
    assert "main is protected" in problem["detail"]
    assert change.commit(branch="topic")["commit"] == session.origin.tip("topic")


def test_a_revert_is_a_new_commit_that_keeps_later_work(session, act):
    change, origin = session.change, session.origin
    modes = origin.modes()
    act(session, write("f", poem(2), executable=True), move("f", "moved"), delete("g"), write("new", "new\n"))
    assert change.revert(expect=409)["code"] == "not_committed"
    commit = change.commit_all(message="Shuffle")["commit"]
    later = origin.commit({"moved": poem(2, 15)})

    undone = change.revert()["commit"]
    assert origin.text("log", "-1", "--format=%H %P %B") == (
        f'{undone} {later} Revert "Shuffle"\n\nThis reverts commit {commit}.\n\n'
        f"Countersign-Requested-By: {origin.text('log', '-1', '--format=%an')}"
    )
    assert (origin.modes(), origin.read("f"), origin.read("g")) == (modes, poem(15).encode(), b"g\n")
    assert (change.get()["status"], change.get()["revert_commit"]) == ("reverted", undone)
    assert change.revert(expect=409)["code"] == "not_committed"


def test_pending_hunks_are_carried_over_a_revert(session):
    change = session.change
    change.stage("f", poem(2, 28))
    change.decide(change.hunks()[:1], "accepted")
    change.commit()
    change.revert()
    assert session.change.read("f") == poem(28)
    session.change.commit_all()
    assert session.origin.read("f") == poem(28).encode()


def test_a_revert_that_overlaps_later_work_is_refused(session):
    change = session.change
    change.stage("g", "ours\n")
    change.commit_all()
    theirs = session.origin.commit({"g": "theirs\n"})
    assert change.revert(expect=409)["paths"] == ["g"]
    assert (session.origin.tip(), change.get()["status"]) == (theirs, "committed")
