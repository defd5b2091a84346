"""Any change, removal or reordering is found, and the first bad record is named."""

import sqlite3
from contextlib import closing
from copy import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit import chain
from audit.models import Head, Record
from audit.redaction import Redactor
from audit.verifier.leaf import digest_detail
from audit.verifier.links import Chain as Walk

LENGTH = 8
COLUMNS = ["time", "type", "actor", "run_id", "tool", "detail", "salt", "detail_digest", "prev_hash", "hash"]


class Chain:
    """A tenant's chain of LENGTH records, which can be stored in any spoilt form."""

    def __init__(self, owner):
        self.owner, self.stored = owner, Record.objects.filter(tenant_id=owner.tenant_id)
        for number in range(self.stored.count(), LENGTH):
            chain.append(owner.tenant_id, f"note:{number + 1}", {"n": number}, actor="a", redactor=Redactor())
        self._whole, self.head = list(self.stored.order_by("seq")), Head.objects.get(pk=owner.tenant_id)

    def records(self):
        return [copy(record) for record in self._whole]

    def store(self, records):
        self.stored.delete()
        for record in records:
            record.pk = None
        Record.objects.bulk_create(records)
        self.head.save()

    def first_bad(self):
        verdict = self.owner.get("/api/audit/verify")
        assert verdict["ok"] == (verdict["first_bad_seq"] is None)
        return verdict["first_bad_seq"]


@pytest.fixture(scope="module")
def sample(make_tenant):
    return Chain(make_tenant())


# Each spoils the list in place, and gives the number of the first record that is then bad.
def change(records, seq, column, text):
    setattr(records[seq - 1], column, (getattr(records[seq - 1], column) or "")[:-1] + text)
    return seq


def remove(records, seq, count, renumber):
    del records[seq - 1 : seq - 1 + count]
    return _renumbered(records, seq) if renumber else seq


def move(records, pair):
    records.insert(pair[1] - 1, records.pop(pair[0] - 1))
    return _renumbered(records, min(pair))


def repeat(records, seq):
    records.insert(seq, copy(records[seq - 1]))
    return _renumbered(records, seq + 1)


def _renumbered(records, first_bad):
    for seq, record in enumerate(records, 1):
        record.seq = seq
    return first_bad


seqs = st.integers(1, LENGTH)
spoilings = st.one_of(
    st.tuples(st.just(change), seqs, st.sampled_from(COLUMNS), st.sampled_from(["", "~", "é", " ", '"'])),
    st.tuples(st.just(remove), seqs, seqs, st.booleans()),
    st.tuples(st.just(move), st.lists(seqs, min_size=2, max_size=2, unique=True)),
    st.tuples(st.just(repeat), seqs),
)


def spoil(sample, spoiling):
    records, (how, *arguments) = sample.records(), spoiling
    return records, how(records, *arguments)


@given(spoiling=spoilings)
def test_the_verifier_names_the_first_bad_record(sample, spoiling):
    records, first_bad = spoil(sample, spoiling)
    walk = Walk()
    fault = next(filter(None, (walk.add(record.entry()) for record in records)), None)
    assert (walk.size, fault.seq if fault else len(records) + 1) == (first_bad - 1, first_bad)


@settings(max_examples=60)
@given(spoiling=spoilings, order=st.sampled_from(["asc", "desc"]))
def test_the_route_and_a_page_name_it_too(sample, spoiling, order):
    records, first_bad = spoil(sample, spoiling)
    sample.store(records)
    assert sample.first_bad() == first_bad
    refusal = sample.owner.get("/api/audit", order=order, expect=409)
    assert (refusal["code"], refusal["first_bad_seq"]) == ("audit_broken", first_bad)


def test_a_whole_chain_verifies(sample):
    sample.store(sample.records())
    assert sample.owner.get("/api/audit/verify") == {
        "ok": True,
        "records": LENGTH,
        "first_bad_seq": None,
        "reason": None,
    }


@pytest.mark.parametrize(("seq", "named"), [(5, 6), (LENGTH, LENGTH)])
def test_a_record_rewritten_with_a_fresh_hash_is_caught_by_what_follows_it(sample, seq, named):
    records = sample.records()
    forged = records[seq - 1]
    forged.detail, forged.detail_digest = "{}", digest_detail(forged.salt, "{}")
    forged.hash = forged.leaf().hash()
    sample.store(records)
    assert sample.first_bad() == named
    assert sample.owner.get("/api/audit", type=forged.type, expect=409)["first_bad_seq"] == named


def test_a_record_past_the_head_is_named(sample):
    records = sample.records()
    added = copy(records[-1])
    added.seq, added.prev_hash = LENGTH + 1, added.hash
    added.hash = added.leaf().hash()
    sample.store([*records, added])
    assert sample.first_bad() == LENGTH + 1
    assert sample.owner.get("/api/audit", expect=409)["first_bad_seq"] == LENGTH + 1


def test_wiping_the_head_too_does_not_pass_for_an_empty_chain(sample):
    sample.store([])
    Head.objects.filter(pk=sample.head.pk).delete()
    assert sample.first_bad() == 1
    assert sample.owner.get("/api/audit", expect=409)["first_bad_seq"] == 1


def test_a_record_from_another_tenant_does_not_fit(sample, owner):
    foreign = Record.objects.get(tenant_id=owner.tenant_id, seq=1)
    foreign.tenant_id = sample.owner.tenant_id
    sample.store([foreign, *sample.records()[1:]])
    assert sample.first_bad() == 1


@pytest.mark.parametrize("column", ["detail", "salt", "type", "hash", "prev_hash", "seq"])
@pytest.mark.lengthy
def test_bytes_in_a_column_are_a_verdict_and_not_a_server_fault(embedded, column):
    """Only SQLite lets a column hold another type."""
    owner = embedded.create_tenant()
    tenant = owner.get("/api/me")["tenant"]
    owner.add_bot("viewer")
    with closing(sqlite3.connect(embedded.folder / "data/countersign.sqlite3")) as database, database:
        database.execute(
            f"UPDATE audit_record SET {column} = ? WHERE tenant_id = ? AND seq = 2", [b"\xff", tenant["id"]]
        )
    assert owner.get("/api/audit/verify")["first_bad_seq"] == 2
    assert owner.get("/api/audit", expect=409)["first_bad_seq"] == 2


def test_a_break_leaves_other_pages_new_records_and_readiness_working(sample):
    records, _ = spoil(sample, (change, 2, "detail", "~"))
    sample.store(records)
    assert [record["seq"] for record in sample.owner.audit(type="note:6")] == [6]
    sample.owner.post("/api/tokens", {"name": "later"}, expect=201)
    sample.owner.get("/health/ready", expect=200)
    assert sample.first_bad() == 2
