"""Keys and checkpoints, as C2SP's signed-note and tlog-checkpoint have them."""

import base64
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from audit.verifier import Rejected

_ED25519 = b"\x01"
_KEY = re.compile(r"([^\s+]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})")
_NOTE = re.compile(
    r"(([^\n]+)\n([1-9][0-9]{0,17})\n([^\n]{44})\n(?:[^\n]+\n)*)\n((?:— [^\s+\x00-\x1f]+ \S{8,}\n){1,100})"
)


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def decode(text: str) -> bytes:
    """Raises a ValueError for any text but the one that `encode` gives, since the last character has spare bits."""
    if encode(data := base64.b64decode(text)) != text:
        raise ValueError("it is not base64")
    return data


def origin_of(tenant_id: str) -> str:
    """The name of a tenant's log, and of its keys."""
    return f"countersign/{tenant_id}"


@dataclass(frozen=True)
class Key:
    name: str
    public: bytes

    @classmethod
    def parse(cls, text: str) -> "Key":
        if (match := _KEY.fullmatch(text := text.strip())) and str(key := cls(match[1], decode(match[2])[1:])) == text:
            return key
        raise Rejected("That is not a verifier key. One looks like countersign/…+1a2b3c4d+A…, on a single line.")

    @property
    def id(self) -> bytes:
        return sha256(f"{self.name}\n".encode(errors="replace") + _ED25519 + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{encode(_ED25519 + self.public)}"

    def made(self, signature: bytes, message: bytes) -> bool:
        try:
            Ed25519PublicKey.from_public_bytes(self.public).verify(signature, message)
        except InvalidSignature:
            return False
        return True


@dataclass(frozen=True)
class Signer:
    key: Key
    sign: Callable[[bytes], bytes]


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    def signed_by(self, signer: Signer) -> str:
        text = f"{self.origin}\n{self.size}\n{encode(self.root)}\n"
        return f"{text}\n— {signer.key.name} {encode(signer.key.id + signer.sign(text.encode()))}\n"

    @classmethod
    def open(cls, note: str, keys: Iterable[Key]) -> "Checkpoint":
        """One of the keys must have signed it, under the log's own name. Witnesses may have signed it too."""
        try:
            if not (match := _NOTE.fullmatch(note)):
                raise ValueError(
                    "it must be an origin, a size, a root, a blank line and a signature, with no stray spaces"
                )
            text, checkpoint = match[1].encode(), cls(match[2], int(match[3]), decode(match[4]))
            signatures = [(name, decode(data)) for _, name, data in map(str.split, match[5].splitlines())]
        except ValueError as error:
            raise Rejected(f"The checkpoint cannot be read: {error}.") from None
        known = {(key.name, key.id): key for key in keys if key.name == checkpoint.origin}
        ours = [(key, data[4:]) for name, data in signatures if (key := known.get((name, data[:4])))]
        if not ours:
            named = f"{signatures[0][0]}+{signatures[0][1][:4].hex()}"
            raise Rejected(f"The checkpoint is signed by another key ({named!a}). If keys were rotated, give each.")
        if not all(key.made(signature, text) for key, signature in ours):
            raise Rejected("The checkpoint was changed: its signature does not hold.")
        return checkpoint
