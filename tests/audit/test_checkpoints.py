"""Checkpoints are made, leave the machine, and catch whoever holds the database."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from standardwebhooks.webhooks import Webhook

from audit.models import Record, SignedTree, Subtree
from audit.verifier import merkle
from audit.verifier.notes import Checkpoint, decode
from tenants.models import SigningKey, Tenant
from tenants.proving import checkpoints, verifying, webhook
from tenants.queue import jobs
from tenants.recording import record
from tenants.scoping import tenant_scope
from tests.audit.steps import add_notes, download, holds, key_of, keys_of, rejection, rewrite
from tests.support.receiver import Receiver, receiving
from tests.support.waiting import wait_for, wait_for_job


def sign(owner):
    return download(owner, "/api/audit/checkpoint").decode()


def status(owner):
    return owner.get("/api/audit/status")


def alerts(owner):
    return [alert["message"] for alert in owner.list("/api/alerts")]


@pytest.fixture
def alone(owner, monkeypatch):
    """The schedule then sees only this test's tenant."""
    own = type("Own", (), {"objects": Tenant.objects.filter(pk=owner.tenant_id)})
    for module in (checkpoints, verifying):
        monkeypatch.setattr(module, "Tenant", own)


@pytest.fixture
def watch(owner, operator, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_TOKEN", owner.token)
    first = key_of(owner)

    def once(*more, url=owner.url):
        done = operator("audit", "watch", "--once", "--state", str(once.state), "--url", url, "--key", first, *more)
        assert isinstance(done.exception, SystemExit | None)
        return done.exit_code, done.output

    once.state = tmp_path / "state"
    return once


def test_appending_touches_no_tree(owner):
    sign(owner)
    with CaptureQueriesContext(connection) as queries:
        add_notes(owner, 40)
    assert [query["sql"] for query in queries if "tree" in query["sql"].split("(")[0]] == []
    assert Subtree.objects.filter(tenant_id=owner.tenant_id).count() == 0


def test_the_schedule_signs_what_is_new_and_keeps_one_checkpoint_an_hour(owner, alone):
    stored = SignedTree.objects.filter(tenant_id=owner.tenant_id).order_by("size")
    checkpoints.sign_all()
    stored.update(time=timezone.now() - timedelta(hours=1))
    add_notes(owner)
    checkpoints.sign_all()
    stored.filter(size=4).update(time=timezone.now() + timedelta(minutes=1))
    add_notes(owner)
    checkpoints.sign_all()
    assert (list(stored.values_list("size", flat=True)), status(owner)["last_checkpoint"]["note"]) == (
        [3, 5],
        sign(owner),
    )


@pytest.mark.parametrize(("spoil", "first_bad"), [({"seq": 4}, 1), ({"seq": 19}, 1), ({"keep": 17}, 18)])
def test_a_chain_that_was_rewritten_under_its_checkpoint_is_not_signed_again(owner, alone, spoil, first_bad):
    add_notes(owner, 17)
    sign(owner)
    rewrite(owner, **spoil, forget_checkpoints=False)
    assert owner.get("/api/audit/verify")["first_bad_seq"] == first_bad
    assert owner.get("/api/audit/checkpoint", expect=409)["code"] == "audit_broken"
    checkpoints.sign_all()
    assert "The audit record is broken" in alerts(owner)[0]
    add_notes(owner, 5)
    owner.get("/api/audit/checkpoint", expect=409)


def test_a_forged_checkpoint_or_subtree_is_found_and_not_built_on(owner):
    add_notes(owner, 30)
    note, stored = sign(owner), SignedTree.objects.filter(tenant_id=owner.tenant_id)
    frontier = stored.get().frontier
    add_notes(owner)
    for change in ({"frontier": frontier[::-1]}, {"frontier": "x"}, {"note": note.replace("\n33\n", "\n34\n")}):
        stored.update(**{"frontier": frontier, "note": note, **change})
        owner.get("/api/audit/checkpoint", expect=409)
    assert "checkpoint that was changed" in owner.get("/api/audit/verify")["reason"]
    Subtree.objects.filter(tenant_id=owner.tenant_id, end=32, level=4).update(hash="0" * 64)
    assert owner.get("/api/audit/verify")["first_bad_seq"] == 17


def test_the_server_verifies_on_request_and_on_schedule_and_alerts_the_owners(owner, alone):
    def ended():
        return wait_for_job(lambda: (found := status(owner)["verification"])["ended_at"] and found)

    verifying.start_due()
    assert status(owner)["verification"] is None
    owner.post("/api/audit/verifications", expect=202)
    assert (ended()["status"], ended()["checked"], alerts(owner)) == ("whole", 3, [])
    Record.objects.filter(tenant_id=owner.tenant_id, seq=2).update(detail=None, salt=None)
    long_ago = timezone.now() - timedelta(hours=25)
    Tenant.objects.filter(pk=owner.tenant_id).update(created_at=long_ago)
    verifying.start_due()
    assert ended()["status"] == "whole"
    with tenant_scope(owner.tenant_id):
        verifying.Verification.objects.update(created_at=long_ago)
    verifying.start_due()
    assert (ended()["status"], ended()["first_bad_seq"], ended()["member_id"]) == ("broken", 2, None)
    assert "Record 2 has lost its detail" in alerts(owner)[0]
    assert [each["detail"]["ok"] for each in owner.audit(type="audit:verify")] == [True, False]


def test_keys_rotate_and_what_the_old_one_signed_still_verifies(owner, make_tenant, watch):
    old_export, old_note, _ = download(owner, "/api/audit/export"), sign(owner), watch()
    fresh = owner.post("/api/audit/keys/rotate", expect=201)["verifier"]
    new, old = keys_of(owner)
    assert (str(new), key_of(owner), owner.get("/api/audit/verify")["ok"]) == (fresh, fresh, True)
    assert owner.audit(type="audit:key")[0]["detail"] == {"verifier": fresh, "previous": str(old)}
    assert holds(old_export, [new, old]).records == 4
    assert holds(export := download(owner, "/api/audit/export"), [old, new], Checkpoint.open(old_note, [old]))
    assert "another key" in rejection(export, [old, *keys_of(make_tenant())])
    assert ("If keys were rotated" in watch()[1], watch("--key", fresh)[0]) == (True, 0)
    with tenant_scope(owner.tenant_id):
        assert [bool(key.sealed) for key in SigningKey.objects.order_by("created_at")] == [False, True]


def test_a_key_that_can_no_longer_be_read_is_replaced_aloud(owner):
    sign(owner)
    with tenant_scope(owner.tenant_id):
        SigningKey.objects.update(sealed="under a lost key")
    assert Checkpoint.open(sign(owner), keys_of(owner)[:1]).size == 5
    assert "a new one was made" in alerts(owner)[0]


def test_a_webhook_gets_each_checkpoint_signed_with_proof_and_after_a_failure(owner, monkeypatch):
    monkeypatch.setattr(webhook, "ALERT_AFTER", timedelta())
    with receiving(lambda _: (200, "")) as receiver:
        secret = owner.put("/api/audit/webhook", {"url": receiver.url})["secret"]
        wait_for_job(lambda: status(owner)["webhook"]["delivered_size"])
        receiver.answer = lambda _: (503, "")
        add_notes(owner, 20)
        wait_for_job(lambda: sign(owner) and alerts(owner))
        assert status(owner)["webhook"]["problem"] == {"code": "webhook_refused", "detail": "It answered 503."}
        receiver.answer = lambda _: (200, "")
        with tenant_scope(owner.tenant_id):
            wait_for(lambda: jobs.hasten(owner.tenant_id) or not status(owner)["webhook"]["problem"])
    first, *_, last = (Webhook(secret).verify(body, headers)["data"] for body, headers in receiver.received)
    old, new = (Checkpoint.open(event["checkpoint"], keys_of(owner)) for event in (first, last))
    assert (last["previous_size"], new.size > old.size + 20) == (old.size, True)
    assert merkle.is_consistent(old.size, old.root, new.size, new.root, list(map(decode, last["proof"])))
    owner.delete("/api/audit/webhook")
    assert (status(owner)["webhook"], secret in json.dumps(owner.audit())) == (None, False)
    assert owner.put("/api/audit/webhook", {"url": "ftp://127.0.0.1/"}, expect=400)["code"] == "invalid_url"


@pytest.mark.parametrize(
    ("spoil", "added", "cause"),
    [
        ({"seq": 4}, 0, "rewritten or forked"),
        ({"seq": 4}, 5, "rewritten or forked"),
        ({"keep": 6}, 0, "was cut: it had 12 records, and now has 6"),
        ({"keep": 6}, 30, "rewritten or forked"),
        ({"seq": 4, "forget_checkpoints": False}, 0, "The audit record is broken"),
    ],
)
def test_the_watcher_follows_growth_and_fails_on_anything_else(owner, watch, spoil, added, cause):
    assert watch() == (0, f"Watching countersign/{owner.tenant_id} from 3 records.\n")
    add_notes(owner, 9)
    assert ("grown from 3 to 12" in watch()[1], watch()) == (True, (0, "The log has not changed.\n"))
    kept = watch.state.read_text()
    rewrite(owner, **spoil)
    add_notes(owner, added) if added else None
    code, output = watch()
    assert (code, cause in output, "restored" in output, watch.state.read_text()) == (1, True, False, kept), output
    assert watch.state.with_name("state.conflict").exists() == ("broken" not in cause)


def test_a_restore_shows_as_what_it_is_to_the_watcher_and_in_an_export(owner, watch):
    add_notes(owner, 9)
    watch()
    rewrite(owner, keep=6)
    with tenant_scope(owner.tenant_id):
        record("backup:restore", {"taken_at": "2026-01-02T03:04:05+00:00"}, actor=None)
    told = "from a backup taken at '2026-01-02T03:04:05+00:00', which ended at record 6"
    code, output = watch()
    earlier = Checkpoint.open(watch.state.read_text(), keys := keys_of(owner))
    assert (code, told in output) == (1, True)
    assert told in rejection(download(owner, "/api/audit/export"), keys, earlier)


def test_an_answer_that_cannot_be_read_is_an_alarm_and_no_traceback(owner, watch, monkeypatch):
    watch()
    add_notes(owner)
    note = sign(owner)

    def answer(request):
        request.send_response(200)
        request.end_headers()
        request.wfile.write((note if request.path.endswith("checkpoint") else "[" * 5000).encode())

    monkeypatch.setattr(Receiver, "do_GET", answer, raising=False)
    with receiving(None) as other:
        assert "ALARM: The server gave no proof" in watch(url=other.url)[1]


def test_silence_is_not_taken_for_consistency(owner, watch, monkeypatch):
    with receiving(lambda _: (200, "")) as other:
        assert watch(url=other.url)[0] == 3
    assert watch(url=other.url)[0] == watch(url="nonsense")[0] == 3
    monkeypatch.setenv("COUNTERSIGN_TOKEN", owner.add_bot("developer").token)
    assert ("403" in watch()[1], watch.state.exists()) == (True, False)
