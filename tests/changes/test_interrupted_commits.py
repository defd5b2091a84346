"""A commit that is cut off around its push ends up made once, and recorded once."""

import fcntl
import shutil
from contextlib import contextmanager

import pytest
from django.conf import settings
from django.utils import timezone

from agents.review import acts
from changes import intents
from changes.models import Intent
from tenants.models import Job
from tenants.problems import Unreachable
from tenants.scoping import tenant_scope
from tests.support.waiting import wait_for


@pytest.fixture
def session(make_session):
    session = make_session({"f": "a\n"})
    change = session.change
    change.stage("f", "b\n")
    change.decide(change.hunks(), "accepted")
    return session


@contextmanager
def dying_in(module, function):
    """Nothing catches this fault, so it leaves behind what the death of the process would."""

    def die(*_):
        raise RuntimeError("The server died here.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, function, die)
        yield


def settled(owner):
    """Brings forward the job that each intent has, and waits for a worker to do it."""
    with tenant_scope(owner.tenant_id):
        Job.objects.update(due_at=None)
        wait_for(lambda: not Job.objects.exists() and not Intent.objects.exists(), "the intent to be settled")


def recorded(owner, type):
    return [record["detail"]["commit"] for record in owner.audit(type=type)]


def test_a_commit_and_a_revert_that_were_pushed_are_finished_by_a_worker(session, owner):
    change, origin = session.change, session.origin
    with dying_in(acts, "finish"):
        change.commit(expect=500)
    pushed = origin.tip()
    assert change.get()["status"] == "committing"
    assert change.decide(change.hunks(), "rejected", expect=409)["code"] == "commit_in_progress"
    assert change.commit(expect=409)["code"] == "commit_in_progress"
    change.stage("g", "staged meanwhile\n")
    settled(owner)
    assert (origin.tip(), change.get()["commit"], recorded(owner, "change:commit")) == (pushed, pushed, [pushed])
    assert session.change.read("g") == "staged meanwhile\n"

    with dying_in(acts, "finish"):
        change.revert(expect=500)
    settled(owner)
    assert (change.get()["status"], recorded(owner, "change:revert")) == ("reverted", [origin.tip()])
    assert origin.text("rev-list", "--count", "main") == "3"


def test_asking_again_finishes_the_commit_that_was_pushed(session, owner):
    change = session.change
    with dying_in(acts, "finish"):
        change.commit(expect=500)
    pushed = session.origin.tip()
    later = session.origin.commit({"g": "g\n"})
    with tenant_scope(owner.tenant_id):
        Intent.objects.update(busy_until=timezone.now())
    assert change.commit("Again")["commit"] == pushed
    assert (session.origin.tip(), recorded(owner, "change:commit")) == (later, [pushed])


def test_a_commit_that_was_never_pushed_is_made_by_a_worker_that_has_none_of_it(session, owner):
    change = session.change
    with dying_in(intents, "push"):
        change.commit(expect=500)
    shutil.rmtree(settings.DATA_DIR / "mirrors" / owner.tenant_id)
    owner.post("/api/audit/keys/rotate")  # nor the key that signed it
    settled(owner)
    assert recorded(owner, "change:push") == recorded(owner, "change:commit") == [session.origin.tip()]
    assert session.origin.read("f") == b"b\n"


def test_one_that_the_branch_has_overtaken_is_dropped_and_can_be_made_again(session, owner):
    change = session.change
    with dying_in(intents, "push"):
        change.commit(expect=500)
    theirs = session.origin.commit({"g": "g\n"})
    settled(owner)
    assert (session.origin.tip(), change.get()["status"]) == (theirs, "open")
    assert len(recorded(owner, "change:push_failed")) == 1
    assert [change.commit()["commit"]] == recorded(owner, "change:commit")


def test_one_whose_member_was_told_that_it_failed_is_never_pushed_later(session, owner):
    origin, base = session.origin, session.origin.tip()
    away = origin.path.with_suffix(".away")

    def cut_off(*_):
        origin.path.rename(away)
        raise Unreachable("repository_timeout", "No answer.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(intents, "push", cut_off)
        session.change.commit(expect=502)
    away.rename(origin.path)
    settled(owner)
    assert (origin.tip(), session.change.get()["status"]) == (base, "open")


def test_a_server_that_froze_before_its_push_answers_with_the_commit_that_a_worker_made(session, owner, monkeypatch):
    push = intents.push

    def late(*arguments):
        monkeypatch.setattr(intents, "push", push)
        fcntl.flock(arguments[-1], fcntl.LOCK_UN)  # the worker is as if on another machine
        settled(owner)
        session.origin.commit({"g": "g\n"})
        push(*arguments)

    monkeypatch.setattr(intents, "push", late)
    assert [session.change.commit()["commit"]] == recorded(owner, "change:commit")
    assert (session.origin.text("rev-list", "--count", "main"), recorded(owner, "change:push_failed")) == ("3", [])


def test_a_push_whose_answer_is_lost_still_counts(session, monkeypatch):
    push = intents.push

    def unanswered(*arguments):
        push(*arguments)
        raise Unreachable("repository_timeout", "No answer.")

    monkeypatch.setattr(intents, "push", unanswered)
    assert session.change.commit()["commit"] == session.origin.tip()
    assert session.origin.text("rev-list", "--count", "main") == "2"


def test_a_branch_that_moves_during_the_push_is_built_on_again(session, monkeypatch):
    push, theirs = intents.push, []

    def overtaken(*arguments):
        if not theirs:
            theirs.append(session.origin.commit({"g": "g\n"}))
        push(*arguments)

    monkeypatch.setattr(intents, "push", overtaken)
    commit = session.change.commit()["commit"]
    assert session.origin.text("rev-list", "-2", "main").split() == [commit, *theirs]
    assert session.origin.read("f") == b"b\n"
