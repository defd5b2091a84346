"""Content goes for good, on the record, and every proof stays valid."""

import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from agents.erasing import removing, retention
from agents.models import Session
from audit.exporting import export
from audit.models import Record
from audit.verifier.notes import Checkpoint
from changes.search.purging import forget_erased
from tenants.models import Job
from tenants.proving.checkpoints import checkpoint
from tenants.scoping import tenant_scope
from tests.audit.steps import download, erase, holds, keys_of
from tests.changes.secrets.test_committing import findings, waive
from tests.policy.steps import add_rule, answer, waiting
from tests.support.api import Change
from tests.support.made_up import github_token
from tests.support.model import Gate, call, say
from tests.support.waiting import wait_for


def places_of(word, owner):
    """Every table that holds it for this tenant."""
    tables = (model for model in apps.get_models() if hasattr(model, "tenant_id"))
    rows = {model.__name__: model._base_manager.filter(tenant_id=owner.tenant_id).values_list() for model in tables}
    return {name for name, found in rows.items() if word in repr([[*row] for row in found])}


@pytest.fixture
def first(make_session):
    return make_session({"a.txt": "one\n"}, {"show": ["cat", "b.txt"]})


@pytest.fixture
def work(first, model):
    def do(client, word):
        session = client.open_session(first.repo)
        model.script(call("write_file", path="b.txt", content=f"{word}\n"), say(f"Wrote {word}."))
        session.run_id = session.run(f"Write {word}.")["id"]
        return session

    return do


def expire(owner):
    retention.expire_all()
    with tenant_scope(owner.tenant_id):
        wait_for(lambda: not Job.objects.filter(kind=retention.EXPIRE_JOB).exists())


def test_a_session_leaves_no_trace_and_spoils_no_proof(owner, first, work, settings, monkeypatch):
    monkeypatch.setattr(removing, "AT_ONCE", 4)
    session, _ = work(owner, "pelican"), work(owner, "heron")
    change = session.change
    change.check("show")
    owner.post(f"{change.path}/reviews", {"message": "Why pelican?"})
    owner.get(f"{change.path}/search", q="pelican", mode="keywords")
    change.decide(change.hunks(), "accepted", comment="A fine pelican.")
    change.commit("Add a pelican")
    session.change.stage("c.txt", "pelican\n")
    assert {"Record", "Event", "Blob", "StoredHunk", "Check", "Review", "Session"} <= places_of("pelican", owner)
    earlier = Checkpoint.open(download(owner, "/api/audit/checkpoint").decode(), keys := keys_of(owner))
    bill, hashes = owner.get("/api/usage", group_by="repo"), [each["hash"] for each in owner.audit()]

    index = settings.DATA_DIR / "mirrors" / owner.tenant_id / f"{first.repo}.git" / "search"

    def indexed():
        return any(b"pelican" in file.read_bytes() for file in index.rglob("*") if file.is_file())

    assert indexed()
    erasure = erase(owner, session_id=session.id, reason="Asked for")
    assert (places_of("pelican", owner), "Event" in places_of("heron", owner)) == (set(), True)
    forget_erased()
    assert not indexed()
    records = owner.audit()
    assert [each["hash"] for each in records][: len(hashes)] == hashes
    assert erasure["records"] == sum(each["detail"] is None for each in records) > 10
    assert holds(download(owner, "/api/audit/export"), keys, earlier).erased == erasure["records"]
    assert holds(download(owner, f"/api/audit/runs/{session.run_id}/bundle"), keys).erased > 5
    story = owner.get(f"/api/audit/runs/{session.run_id}")
    assert (story["erased"], story["prompt"], story["status"]) == (True, "", None)
    assert (owner.get("/api/audit/verify")["ok"], owner.get("/api/usage", group_by="repo")) == (True, bill)
    assert owner.audit(type="erasure:request")[0]["detail"]["reason"] == "Asked for"
    owner.get(session.path, expect=404)
    assert erase(owner, session_id=session.id)["records"] == 0


def test_a_person_loses_their_sessions_comments_and_addresses_but_not_their_acts_as_admin(owner, first, work):
    person = owner.add_person("admin", first.repo, "commit")
    work(person, "pelican")
    theirs = Change(person, work(owner, "heron").change.id)
    theirs.decide(theirs.hunks(), "accepted")
    person.post("/api/teams", {"name": "Birds"})
    assert erase(owner, member_id=person.id)["sessions"] == 1
    kept = {each["type"] for each in owner.audit(actor=person.id) if each["detail"]}
    assert (places_of("pelican", owner), kept) == (set(), {"member:join", "team:create"})
    assert ("Record" in places_of("heron", owner), owner.get("/api/audit/verify")["ok"]) == (True, True)
    assert theirs.commit()["receipt"]["status"] == "pushed"


def test_what_a_member_wrote_on_anothers_change_goes_but_for_that_transcript(owner, first, model):
    admin = owner.add_bot("admin")
    add_rule(owner, "ask", tool="write_file")
    model.script(call("write_file", path="b.txt", content="b\n"))
    run = first.start()
    answer(admin, waiting(admin), comment="Go, pelican.")
    first.wait(run)
    first.change.stage("c.txt", f"{github_token(1)}\n")
    change = Change(admin, first.change.id)
    change.decide(change.hunks("b.txt"), "pending", comment="A pelican, password=hunter22?")
    first.change.decide(change.hunks("c.txt"), "accepted", comment="A heron.")
    waive(change, findings(change)[0], "A pelican's.")
    admin.post(f"{change.path}/reviews", {"message": "Why pelican?"})
    admin.get("/api/agent/sessions", scope="all", q="Go")
    assert places_of("pelican", owner) >= {"Approval", "Record", "Review", "StoredHunk", "Waiver"}
    erase(owner, member_id=admin.id)
    assert (places_of("pelican", owner), "StoredHunk" in places_of("heron", owner)) == ({"Event", "InboxItem"}, True)
    assert [each["type"] for each in owner.audit(actor=admin.id) if each["detail"]] == []


def test_the_address_of_someone_who_never_joined_goes(owner, mailbox, settings):
    settings.PUBLIC_URL = "https://countersign.invalid"
    id = owner.post("/api/members", {"username": "bird", "role": "viewer", "email": "pelican@example.invalid"})["id"]
    assert places_of("pelican", owner) == {"Member", "Record"}
    erase(owner, member_id=id)
    assert places_of("pelican", owner) == set()


def test_a_session_that_was_deleted_first_leaves_the_index_and_takes_no_more_words(owner, first, settings):
    (change := first.change).stage("b.txt", "cormorant\n")
    owner.get(f"{change.path}/search", q="cormorant", mode="keywords")
    owner.delete(first.path)
    erase(owner, session_id=first.id)
    forget_erased()
    files = [*(settings.DATA_DIR / "mirrors" / owner.tenant_id).glob("*/search/**/*")]
    if connection.vendor == "sqlite":
        files += [Path(f"{connection.settings_dict['NAME']}{end}") for end in ("", "-wal")]
    # Not by opening them here: closing a file would drop this process's locks on it.
    assert subprocess.run(["grep", "-rl", "cormorant", *files], capture_output=True).stdout == b""
    owner.post(f"{change.path}/reviews", {"message": "A cormorant."}, expect=404)


def test_a_detail_that_is_missing_with_no_erasure_to_name_it_is_tampering(owner, first, work):
    session = work(owner, "pelican")
    erase(owner, session_id=first.id)
    stored = Record.objects.filter(tenant_id=owner.tenant_id)
    prompt, erasure = stored.get(type="agent.prompt"), stored.get(type="audit:erase")
    for claimed in (None, erasure.seq, prompt.seq):
        stored.filter(pk=prompt.pk).update(detail=None, salt=None, erased_by=claimed)
        assert owner.get("/api/audit/verify")["first_bad_seq"] == prompt.seq
        assert owner.get("/api/audit", run_id=session.run_id, expect=409)["first_bad_seq"] == prompt.seq


def test_erasing_cannot_hide_that_a_detail_was_changed(owner, work):
    session = work(owner, "pelican")
    Record.objects.filter(tenant_id=owner.tenant_id, type="agent.prompt").update(detail="{}")
    assert "its detail does not match" in erase(owner, "failed", session_id=session.id)["problem"]["detail"]
    assert not owner.get("/api/audit/verify")["ok"]


def test_an_export_that_an_erasure_overtakes_still_verifies(owner, work, monkeypatch):
    session = work(owner, "pelican")
    monkeypatch.setattr("audit.reading.AT_ONCE", 2)
    with tenant_scope(owner.tenant_id):
        start = next(pieces := export(owner.tenant_id, checkpoint))
        erased = erase(owner, session_id=session.id)["records"]
        assert holds(b"".join([start, *pieces]), keys_of(owner)).erased == erased


def test_a_hold_stops_every_way_of_removing_what_it_covers(owner, first, work):
    author, reviewer = (owner.add_bot("developer", first.repo, "commit") for _ in range(2))
    session = work(author, "pelican")
    change = Change(reviewer, session.change.id)
    change.decide(change.hunks(), "rejected", comment="No birds.")
    erasures = [("POST", "/api/erasures", body) for body in ({"session_id": session.id}, {"member_id": author.id})]
    deletions = [("DELETE", f"/api/repos/{first.repo}")]
    for subject, refused in (
        ({}, erasures + deletions),
        ({"member_id": author.id}, erasures + deletions),
        ({"session_id": session.id}, [*erasures, *deletions, ("POST", "/api/erasures", {"member_id": reviewer.id})]),
        ({"member_id": reviewer.id}, erasures + deletions),
    ):
        hold = owner.post("/api/holds", {**subject, "reason": "Litigation"}, expect=201)["id"]
        assert {owner.request(*each, expect=409)["hold_id"] for each in refused} == {hold}
        assert author.delete(session.path, expect=409)["code"] == "legal_hold"
        owner.delete(f"/api/holds/{hold}")
    assert (owner.list("/api/erasures"), "Event" in places_of("pelican", owner)) == ([], True)
    owner.post("/api/holds", {"session_id": first.id, "reason": "Another case"})
    erase(owner, session_id=session.id)
    assert len(owner.audit(type="hold:release")) == 4


def test_held_work_cannot_be_deleted_through_a_session_that_takes_it_over(owner, first, work):
    session = work(owner, "pelican")
    owner.post("/api/holds", {"session_id": session.id, "reason": "Litigation"})
    other = owner.open_session(first.repo, change_id=session.change.id)
    assert owner.delete(other.path, expect=409)["code"] == "legal_hold"


def test_a_hold_that_is_placed_meanwhile_undoes_the_step_in_hand(owner, work, monkeypatch):
    session, erase_session = work(owner, "pelican"), removing.erase_session

    def after_a_hold(*arguments):
        owner.post("/api/holds", {"session_id": session.id, "reason": "Just in time"})
        return erase_session(*arguments)

    monkeypatch.setattr("agents.erasing.orders.erase_session", after_a_hold)
    assert "legal hold" in erase(owner, "failed", session_id=session.id)["problem"]["detail"]
    assert {"Event", "Record", "Blob"} <= places_of("pelican", owner)


def test_a_running_session_or_a_vague_order_is_refused(owner, first, model):
    model.script(say("Done.").held_by(gate := Gate()))
    first.start()
    gate.wait_until_reached()
    assert owner.post("/api/erasures", {"member_id": owner.id}, expect=409)["session_id"] == first.id
    gate.open()
    for body in ({}, {"member_id": owner.id, "session_id": first.id}):
        assert owner.post("/api/erasures", body, expect=400)["code"] == "invalid_subject"


def test_retention_erases_what_is_old_unless_it_is_held_or_its_session_lives(
    owner, first, work, make_origin, monkeypatch
):
    _, held, living = (work(owner, word) for word in ("pelican", "heron", "stork"))
    gone = owner.connect(make_origin({"a": ""}))
    owner.open_session(gone).run("Find the ibis.")
    owner.delete(f"/api/repos/{gone}")
    owner.post("/api/holds", {"session_id": held.id, "reason": "Litigation"})
    owner.put("/api/retention", {"days": 30})

    def kept():
        expire(owner)
        return [word for word in ("pelican", "heron", "stork", "ibis") if "Record" in places_of(word, owner)]

    assert len(kept()) == 4
    later = timezone.now() + timedelta(days=31)
    monkeypatch.setattr(retention, "timezone", type("Clock", (), {"now": lambda: later}))
    with tenant_scope(owner.tenant_id):
        Session.objects.filter(pk=living.id).update(updated_at=later)
    everything = owner.post("/api/holds", {"reason": "All of it"})["id"]
    assert len(kept()) == 4
    owner.delete(f"/api/holds/{everything}")
    assert (kept(), places_of("pelican", owner), owner.get("/api/audit/verify")["ok"]) == (
        ["heron", "stork"],
        set(),
        True,
    )
    assert owner.audit(type="audit:erase")[0]["detail"]["retention_days"] == 30
    owner.put("/api/retention", {"days": None})
