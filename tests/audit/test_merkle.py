"""The tree, its proofs and its checkpoints, against the recursive definitions of RFC 6962."""

from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from audit import tree
from audit.verifier import Rejected, merkle
from audit.verifier.notes import Checkpoint, Key, Signer, decode
from tests.audit.steps import add_notes, download, keys_of

LEAVES = [sha256(b"\0%d" % number).digest() for number in range(70)]
sizes = st.lists(st.integers(1, len(LEAVES)), min_size=2, max_size=2).map(sorted)


def split(leaves):
    k = max(2**power for power in range(32) if 2**power < len(leaves))
    return k, leaves[:k], leaves[k:]


def mth(leaves):
    return leaves[0] if len(leaves) == 1 else sha256(b"\1" + b"".join(map(mth, split(leaves)[1:]))).digest()


def path(m, leaves):
    if len(leaves) == 1:
        return []
    k, left, right = split(leaves)
    return [*path(m, left), mth(right)] if m < k else [*path(m - k, right), mth(left)]


def subproof(m, leaves, whole=True):
    if m == len(leaves):
        return [] if whole else [mth(leaves)]
    k, left, right = split(leaves)
    return [*subproof(m, left, whole), mth(right)] if m <= k else [*subproof(m - k, right, False), mth(left)]


def spoilt(proof):
    yield [*proof, LEAVES[0]]
    for at in range(len(proof)):
        yield proof[:at] + proof[at + 1 :]
        yield [*proof[:at], proof[at][::-1], *proof[at + 1 :]]


@given(sizes)
def test_a_true_proof_is_taken_and_no_other(pair):
    (m, n), leaves = pair, LEAVES[: pair[1]]
    root, old, inclusion, consistency = mth(leaves), mth(leaves[:m]), path(m - 1, leaves), subproof(m, leaves)
    assert merkle.is_included(leaves[m - 1], m - 1, n, root, inclusion)
    assert not any(merkle.is_included(leaves[m - 1], m - 1, n, root, each) for each in spoilt(inclusion))
    assert not any(merkle.is_included(leaves[m - 1], index, n, root, inclusion) for index in (m - 2, m))
    assert merkle.is_consistent(m, old, n, root, consistency)
    assert not any(merkle.is_consistent(m, old, n, root, each) for each in spoilt(consistency))
    assert not merkle.is_consistent(m, old[::-1], n, root, consistency)
    assert not merkle.is_consistent(m, old, n, root[::-1], consistency)


def test_the_stored_tree_is_the_rfcs_however_it_was_grown(owner, monkeypatch):
    monkeypatch.setattr(tree, "LONGEST_STEP", 23)
    for count in (1, 13, 1, 55):
        add_notes(owner, count)
        signed = Checkpoint.open(download(owner, "/api/audit/checkpoint").decode(), keys_of(owner))
    leaves = [bytes.fromhex(record["hash"]) for record in owner.audit()][: signed.size]
    assert signed == Checkpoint(f"countersign/{owner.tenant_id}", 73, mth(leaves))
    for size in (1, 16, 17, 47, 64, 73):
        assert tree.prove_inclusion(owner.tenant_id, range(1, size + 1), size) == [
            path(index, leaves[:size]) for index in range(size)
        ]
        for old in range(1, size + 1, 3):
            assert tree.prove_consistency(owner.tenant_id, old, size) == subproof(old, leaves[:size])
    included = owner.get("/api/audit/proofs/inclusion", seq=21, size=47)
    assert (list(map(decode, included["proof"])), included["checkpoint"]) == (path(20, leaves[:47]), None)
    grown = owner.get("/api/audit/proofs/consistency", old_size=73)
    latest = Checkpoint.open(grown["checkpoint"], keys_of(owner))
    assert merkle.is_consistent(73, signed.root, 74, latest.root, list(map(decode, grown["proof"])))
    assert owner.get("/api/audit/proofs/inclusion", seq=75, expect=409)["size"] == 74
    assert owner.get("/api/audit/proofs/consistency", old_size=9, size=8, expect=400)["code"] == "outside_tree"


def signer(name, seed):
    private = Ed25519PrivateKey.from_private_bytes(bytes([seed]) * 32)
    return Signer(Key(name, private.public_key().public_bytes_raw()), private.sign)


def test_a_checkpoint_needs_the_logs_own_signature_and_may_have_others():
    own, witness, checkpoint = (
        signer("a.example/log", 1),
        signer("b.example", 2),
        Checkpoint("a.example/log", 9, LEAVES[0]),
    )
    note, witnessed = checkpoint.signed_by(own), checkpoint.signed_by(witness)
    assert Checkpoint.open(witnessed + note.rpartition("\n\n")[2], [Key.parse(f" {own.key}\r\n")]) == checkpoint
    for text, key, cause in (
        (witnessed, witness.key, "another key"),
        (note, signer("a.example/log", 3).key, "another key"),
        (note.replace("\n9\n", "\n8\n"), own.key, "signature does not hold"),
        (note.replace("\n9\n", "\n09\n"), own.key, "cannot be read"),
    ):
        with pytest.raises(Rejected, match=cause):
            Checkpoint.open(text, [key])
    for text in ("", str(own.key)[:-1], str(own.key).replace("a.ex", "c.ex")):
        with pytest.raises(Rejected, match="not a verifier key"):
            Key.parse(text)
