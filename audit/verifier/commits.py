"""Ties a git commit to the record: its SSH signature, its diff hash and its receipt."""

import re
import textwrap
from base64 import b64decode
from collections.abc import Iterable, Sequence
from hashlib import sha256, sha512
from io import BytesIO

from audit.verifier import Rejected, files
from audit.verifier.notes import Key, Signer, encode

NOTES = "refs/notes/countersign"
_SIGNATURE = re.compile(rb"^gpgsig (.*\n(?: .*\n)*)", re.MULTILINE)
_SCHEME = b"ssh-ed25519"


def diff_hash(differences: Iterable[tuple[bytes, str]]) -> str:
    """Each is a path, and its `OLD_MODE NEW_MODE OLD_ID NEW_ID` as `git diff-tree --raw` gives them."""
    return sha256(b"".join(b"%b\0%b\0" % (facts.encode(), path) for path, facts in sorted(differences))).hexdigest()


def _strings(*parts: bytes) -> bytes:
    return b"".join(len(part).to_bytes(4) + part for part in parts)


def ssh_key(key: Key) -> str:
    return f"{_SCHEME.decode()} {encode(_strings(_SCHEME, key.public))}"


def _to_sign(commit: bytes) -> bytes:
    """As in OpenSSH's PROTOCOL.sshsig. It holds NULs, which no checkpoint does, so one key can safely sign both."""
    return b"SSHSIG" + _strings(b"git", b"", b"sha512", sha512(commit).digest())


def sign_commit(signer: Signer, commit: str) -> str:
    """Takes git's commit object, and gives the value of its `gpgsig` header."""
    key, signature = signer.key, signer.sign(_to_sign(commit.encode()))
    fields = _strings(_strings(_SCHEME, key.public), b"git", b"", b"sha512", _strings(_SCHEME, signature))
    body = textwrap.fill(encode(b"SSHSIG" + (1).to_bytes(4) + fields), 70)
    return f"-----BEGIN SSH SIGNATURE-----\n{body}\n-----END SSH SIGNATURE-----"


def is_signed(commit: bytes, keys: Iterable[Key]) -> bool:
    if not (found := _SIGNATURE.search(commit, endpos=commit.find(b"\n\n") + 1)):
        return False
    unsigned = commit[: found.start()] + commit[found.end() :]
    try:
        signature = b64decode(b"".join(found[1].splitlines()[1:-1]))[-64:]
    except ValueError:
        return False
    return any(key.made(signature, _to_sign(unsigned)) for key in keys)


def verify_receipt(receipt: bytes, keys: Sequence[Key], commit: str, diff: str) -> files.Verified:
    verified = files.verify(BytesIO(receipt), keys)
    if not verified.extract or verified.extract[-1].leaf.type != files.RECEIPT:
        raise Rejected("Its note is not a receipt.")
    bound = files.detail_of(verified.extract[-1])
    if bound.get("commit") != commit:
        raise Rejected(f"Its receipt belongs to another commit, {bound.get('commit')!a}.")
    if bound.get("diff_hash") != diff:
        raise Rejected("Its diff is not the one that its receipt names.")
    return verified
