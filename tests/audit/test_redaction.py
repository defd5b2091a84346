"""Secrets are masked before a record is hashed, and ordinary text is left alone."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.models import Record
from audit.redaction import MASK, Redactor
from audit.verifier.leaf import canonical
from tests.support.model import KEY, call

TAIL = "a1B2c3D4e5F6g7H8i9J0"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        *(("use {} here", prefix + TAIL) for prefix in ("sk-", "sk_live_", "ghp_", "github_pat_", "glpat-", "csk_")),
        ("id {}.", "AKIA" + "A1" * 8),
        ("jwt {} end", f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}"),
        ("Authorization: Bearer {}", TAIL),
        ("postgres://app:{}@db/app", "hunter"),
        ("DB_PASSWORD={}\nPORT=1", "hunter2hunter2"),
        ('{{"api_key": "{}"}}', TAIL),
        ("a\n{}\nb", f"-----BEGIN RSA PRIVATE KEY-----\n{TAIL}\n-----END RSA PRIVATE KEY-----"),
        ("cut off: {}", f"-----BEGIN PRIVATE KEY-----\n{TAIL}"),
    ],
)
def test_what_has_the_shape_of_a_secret_is_masked_and_its_context_kept(around, secret):
    assert Redactor().text(around.format(secret)) == around.format(MASK)
    assert Redactor().known(around.format(secret)) == around.format(secret)


@pytest.mark.parametrize(
    "text",
    ["token = next_token", "task-management-service-name", "commit " + "1a" * 20, "https://host:8080/a@b", "none"],
)
def test_ordinary_text_is_kept(text):
    assert Redactor(["none"]).text(text) == text


def test_a_known_secret_is_masked_whole_at_any_depth_and_in_keys():
    redactor = Redactor(["open sesame", "open sesame please"])
    value = {"open sesame": [{"a": "say open sesame please!"}], "Password": "x", "input_tokens": 5}
    assert redactor.value(value) == {MASK: [{"a": f"say {MASK}!"}], "Password": MASK, "input_tokens": 5}


texts = st.text(st.characters() | st.sampled_from("\0\ud83d"), max_size=8)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@given(values)
def test_any_value_can_be_kept_and_hashed(value):
    kept = canonical(Redactor().value(value))
    assert canonical(json.loads(kept)) == kept
    assert "\0" not in json.dumps(json.loads(kept)).replace("\\\\", "").replace("\\u0000", "\0")


def test_the_chain_is_hashed_over_the_masked_text(make_session, owner, model):
    session = make_session({"a": ""})
    model.script(call("search_code", query=f"ghp_{TAIL}"))
    session.run(f"Use {KEY} and {owner.token} please.")
    assert owner.audit(type="agent.prompt")[0]["detail"]["prompt"] == f"Use {MASK} and {MASK} please."
    assert owner.audit(tool="search_code")[0]["detail"]["args"] == {"query": MASK}
    stored = str(list(Record.objects.filter(tenant_id=owner.tenant_id).values()))
    assert [secret for secret in (KEY, owner.token, TAIL) if secret in stored] == []
    assert owner.get("/api/audit/verify")["ok"]
