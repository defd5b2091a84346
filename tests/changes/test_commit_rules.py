"""What a repository's settings ask of a commit."""

import pytest

from tests.changes.steps import poem
from tests.support.api import Change


@pytest.fixture
def session(make_session):
    session = make_session({"poem.txt": poem()}, {"test": ["grep", "-q", "LINE 2$", "poem.txt"]})
    session.change.stage("poem.txt", poem(2, 20))
    session.require = lambda **rules: session.client.patch(f"/api/repos/{session.repo}", rules)
    return session


def test_a_required_check_must_pass_on_exactly_what_is_accepted(session):
    session.require(required_checks=["test"])
    change = session.change
    needed, other = change.hunks()
    change.decide([other], "accepted")
    assert change.check("test")["status"] == "passed"
    assert change.commit(expect=409)["checks"] == ["test"]
    assert change.check("test", only_accepted=True)["status"] == "failed"
    assert change.commit(expect=409)["code"] == "checks_required"
    change.decide([needed], "accepted")  # now it is the whole draft, which passed
    change.commit()
    assert session.client.audit(type="change:commit")[0]["detail"]["checks_passed"] == ["test"]


def test_a_required_check_does_not_vouch_for_a_merge_that_it_never_saw(session):
    session.require(required_checks=["test"])
    change = session.change
    change.decide(change.hunks(), "accepted")
    change.check("test")
    session.origin.commit({"other.txt": "new\n"})
    assert change.commit(expect=409)["code"] == "branch_moved"
    session.client.post(f"{change.path}/update")
    assert change.commit(expect=409)["code"] == "checks_required"
    change.check("test")
    change.commit()


def test_a_second_person_is_neither_the_requester_nor_a_bot(session, owner):
    session.require(require_second_person=True)
    change = session.change
    assert change.commit_all(expect=403)["code"] == "second_person_required"
    assert owner.get(f"{change.path}/commit")["second_person_needed"]
    Change(owner.add_bot("developer", session.repo, "commit"), change.id).commit(expect=403)
    Change(owner.add_person("developer", session.repo, "commit"), change.id).commit()


def test_a_protected_branch_takes_no_commit_and_no_revert(session, owner):
    session.require(protected_branches=["main", "release/*"])
    change, tip = session.change, session.origin.tip()
    assert change.commit_all(expect=403)["code"] == "branch_protected"
    for branch in ("Main", "release/1.0"):
        change.commit(branch=branch, expect=403)
    plan = owner.get(f"{change.path}/commit")
    assert plan["protected"]
    change.commit(branch=plan["new_branch"])
    session.require(protected_branches=["countersign/*"])
    assert change.revert(expect=403)["code"] == "branch_protected"
    assert session.origin.tip() == tip


def test_the_drafted_message_tells_only_of_what_is_accepted(session, owner):
    session.run("Shout two lines. Be careful.")
    change = session.change
    for path in ("new.txt", "unaccepted.txt"):
        change.stage(path, "new\n")
    change.decide(change.hunks("poem.txt") + change.hunks("new.txt"), "accepted")
    assert owner.get(f"{change.path}/commit")["message"] == "Shout two lines\n\n- Add new.txt\n- Update poem.txt"
    stranger = owner.add_bot("developer", session.repo, "commit")
    assert stranger.get(f"{change.path}/commit")["message"].startswith("Update 2 files\n")
    for title in ("Shout the two lines that…", "Shout " * 13):
        owner.patch(session.path, {"title": title})
        assert owner.get(f"{change.path}/commit")["message"].startswith("Update 2 files\n")
