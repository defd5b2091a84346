from io import BytesIO

import pytest

from audit import chain
from audit.models import Head, Record, SignedTree, Subtree
from audit.redaction import Redactor
from audit.verifier import Rejected, files
from audit.verifier.leaf import NO_PREVIOUS, digest_detail
from audit.verifier.notes import Key
from tenants.proving import verifying
from tenants.scoping import tenant_scope
from tests.support.waiting import wait_for_job


def add_notes(owner, count=1, detail=None):
    drafts = (
        chain.draft(owner.tenant_id, "note", detail or {"n": n}, actor="a", redactor=Redactor()) for n in range(count)
    )
    chain.link(list(drafts))


def verify(tenant_id):
    with tenant_scope(tenant_id):
        return verifying.verify()


def download(client, path, **query):
    answer = client.send("GET", path, params=query)
    assert answer.status_code == 200, answer.text
    return answer.content


def key_of(owner):
    return download(owner, "/api/audit/key").decode().strip()


def keys_of(owner):
    return [Key.parse(key["verifier"]) for key in owner.list("/api/audit/keys")]


def holds(data, keys, earlier=None):
    return files.verify(BytesIO(data), keys, earlier)


def rejection(data, keys, earlier=None):
    with pytest.raises(Rejected) as raised:
        holds(data, keys, earlier)
    return str(raised.value)


def rewrite(owner, seq=None, keep=None, *, forget_checkpoints=True):
    """As someone who holds the database would: one record changed or the end cut off, and all hashes made to fit."""
    stored, previous = Record.objects.filter(tenant_id=owner.tenant_id), NO_PREVIOUS
    if keep:
        stored.filter(seq__gt=keep).delete()
    for record in stored.order_by("seq"):
        if record.seq == seq:
            record.detail, record.detail_digest = "{}", digest_detail(record.salt, "{}")
        record.prev_hash = previous
        record.hash = previous = record.leaf().hash()
        record.save()
    Head.objects.filter(pk=owner.tenant_id).update(seq=record.seq, hash=previous)
    for model in (SignedTree, Subtree) if forget_checkpoints else ():
        model.objects.filter(tenant_id=owner.tenant_id).delete()


def erase(owner, expect="done", **subject):
    id = owner.post("/api/erasures", subject, expect=201)["id"]
    erasure = wait_for_job(lambda: (found := owner.get(f"/api/erasures/{id}"))["ended_at"] and found)
    assert erasure["status"] == expect, erasure
    return erasure


def refuse_notes(origin):
    hook = origin.path / "hooks/update"
    hook.write_text('#!/bin/sh\ncase "$1" in refs/notes/*) echo No notes here; exit 1;; esac\n')
    hook.chmod(0o755)
    return hook
