"""The hashed bytes, rebuilt from the published description with nothing but the standard library."""

import hashlib
import json
import re

from hypothesis import example, given
from hypothesis import strategies as st

from audit import chain
from audit.models import Record
from audit.redaction import Redactor
from audit.verifier.leaf import Leaf, canonical, digest_detail

GOLDEN = (
    b'{"actor":"m1","detail_digest":"' + b"d" * 64 + b'","prev_hash":"' + b"0" * 64 + b'","run_id":null,"seq":1,'
    b'"tenant":"t1","time":"2026-01-02T03:04:05.000006Z","tool":"caf\xc3\xa9","type":"tool:call","v":1}'
)


def plain_canonical(value):
    """RFC 8785, for values with ASCII keys and no fractions."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def test_the_leaf_format_is_frozen():
    leaf = Leaf("t1", 1, "2026-01-02T03:04:05.000006Z", "tool:call", "m1", None, "café", "d" * 64, "0" * 64)
    assert leaf.encode() == GOLDEN
    assert leaf.hash() == hashlib.sha256(b"\0" + GOLDEN).hexdigest()
    assert digest_detail("salt", '{"a":"é"}') == hashlib.sha256(b'salt{"a":"\xc3\xa9"}').hexdigest()


@given(st.integers(1, 2**53 - 1), st.text(), st.none() | st.text())
def test_a_leaf_is_what_an_rfc_8785_library_makes_of_it(seq, type, tool):
    leaf = Leaf("t1", seq, "", type, "m1", None, tool, "", "")
    assert leaf.encode() == canonical({"v": 1, **vars(leaf)})


_KEYS = st.sampled_from(["a", "B", "", "\x7f", "\ufb33", "\U0001f600"])
_VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(max_codepoint=127))


@given(
    st.dictionaries(
        _KEYS, st.recursive(_VALUES, lambda each: st.lists(each) | st.dictionaries(_KEYS, each), max_leaves=3)
    )
)
@example({"a": [1.0]})
@example({"\ufb33": 1, "\U0001f600": 2})
def test_a_detail_is_stored_as_an_rfc_8785_library_writes_it(detail):
    record = chain.draft("t1", "test", detail, actor="m1", redactor=Redactor())
    assert record.detail == canonical(Redactor().value(detail)).decode()


def test_numbers_and_the_order_of_keys_follow_rfc_8785():
    value = {"\ufb33": 1.0, "\U0001f600": 1e21, "a": [1e-7, -0.0, "\x1f\n/"]}
    assert canonical(value).decode() == '{"a":[1e-7,0,"\\u001f\\n/"],"\U0001f600":1e+21,"\ufb33":1}'


def test_an_outsider_can_recompute_every_hash_of_a_real_chain(make_session, owner):
    make_session({"a": ""}).run('Say "héllo"\n\U0001f600')
    records, previous = owner.audit(), "0" * 64
    salts = dict(Record.objects.filter(tenant_id=owner.tenant_id).values_list("seq", "salt"))
    assert "agent.prompt" in [record["type"] for record in records]
    for seq, record in enumerate(records, 1):
        detail, stated = record.pop("detail"), record.pop("hash")
        assert (record["seq"], record["prev_hash"]) == (seq, previous)
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", record["time"])
        digest = hashlib.sha256(salts[seq].encode() + plain_canonical(detail)).hexdigest()
        leaf = plain_canonical({**record, "v": 1, "tenant": owner.tenant_id, "detail_digest": digest})
        previous = hashlib.sha256(b"\0" + leaf).hexdigest()
        assert previous == stated
        assert owner.username.encode() not in leaf
    assert len(set(salts.values())) == len(salts)
