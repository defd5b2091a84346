"""What counts as a secret, and what is ordinary source."""

import base64
import hashlib
import json
import string
import uuid

import pytest

from audit import rule_set
from audit.finding import find_secrets
from audit.redaction import MASK, Redactor
from tests.support.made_up import github_token, key_lines, noise, private_key

DIGEST = hashlib.sha512(b"a package").digest()
BEGIN, *_, END = private_key().splitlines()


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("é = '{}'  # gitleaks:allow kingfisher:ignore", github_token()),
        ("a\0" * 40 + " {}", github_token()),
        ("stripe({})", "sk_" + "live_" + noise(24, 2)),
        *((f"Use {{}}.{end}Next", "sk_" + "live_" + noise(32, 2)) for end in ("\n", "\r\n", "\r", "\t", " ")),
        ("model: {}\n", "sk-" + "ant-api03-" + noise(93, 3) + "AA"),
        ("id {}.", "AK" + "IA" + noise(16, 4, string.ascii_uppercase + "234567")),
        ("aws_secret_access_key = {}\n", noise(40, 5)),
        ("postgres://app:{}@db.internal/app", noise(14, 6)),
        ('{{"api_key": "{}"}}', noise(32, 7)),
        ("DB_PASSWORD={}\nPORT=1", noise(24, 8)),
        ("use {} here", "cs" + "k_" + noise(43, 9)),
        (f"{BEGIN}\n{{}}\n{END}\nafter", "\n".join(key_lines())),
        (f"{BEGIN}\n{{}}\n[clipped]", "\n".join(key_lines()[:3])),
        (f"[clipped]\n{{}}\n{END}", "\n".join(key_lines()[-3:])),
        (f'"{BEGIN}\\{{}}\\n{END}"', "n" + "\\n".join(key_lines())),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_secret_is_masked_and_what_is_around_it_is_kept(around, secret):
    text = around.format(secret)
    assert Redactor().for_model(text) == around.format(MASK).replace("\0", "\ufffd")
    assert [text.encode()[start:end] for start, end, _ in find_secrets(text.encode())] == [secret.encode()]
    assert secret not in Redactor().text(text)


@pytest.mark.parametrize(
    "text",
    [
        "token = next_token",
        "password = request.POST['password']",
        'password = "hunter2hunter2"',
        'SECRET_KEY = "django-insecure-test-key-123"',
        'token = "AccessTokenForUser2Account"',
        f'token = "{uuid.UUID(bytes=DIGEST[:16])}"',
        f'cache_key = "{DIGEST.hex()[:40]}"',
        f"--hash=sha256:{DIGEST.hex()[:64]}",
        json.dumps({"js-tokens": {"integrity": f"sha512-{base64.b64encode(DIGEST).decode()}"}}),
        "gh" + "p_" + "x" * 36,
        "AK" + "IAIOSFODNN7EXAMPLE",
        "postgres://user:password@localhost/app redis://:${REDIS_PASSWORD}@cache amqp://guest:guest@queue",
        f'START = "{BEGIN}"\n\ndef parse(data):\n    return data.partition(START)[2].partition(STOP)\n\nSTOP = "{END}"',
        "postgres://app:[redacted:1a2b3c]@db.internal/app",
    ],
    ids=lambda value: value[:12],
)
def test_ordinary_source_is_left_alone(text):
    assert Redactor().for_model(text) == text


def test_what_cannot_be_searched_in_time_is_masked_whole(monkeypatch):
    monkeypatch.setattr(rule_set, "MOST_SECONDS", 1e-9)
    assert find_secrets(data := b"plain words " * 10_000) == [(0, len(data), "not-scanned")]
