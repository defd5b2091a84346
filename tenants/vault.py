"""A tenant's credentials, encrypted under the server's secret key."""

import base64
import re
from collections.abc import Iterable
from functools import cache, lru_cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings
from django.db.models import Exists, ForeignObjectRel, OuterRef

from audit.redaction import Redactor
from tenants.models import SealingKey, Secret
from tenants.prepared import Prepared
from tenants.problems import Conflict

_SCHEME = re.compile(r"^(?:Bearer|Basic|Token) ", re.IGNORECASE)
_all_sealed = Prepared(lambda: Secret.objects.values_list("sealed"))


def keys() -> tuple[str, ...]:
    """The first one writes, and all of them read."""
    return settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS


def _derive(secret_key: str, purpose: bytes, size: int) -> bytes:
    return HKDF(SHA256(), size, salt=None, info=purpose).derive(secret_key.encode())


def fingerprint(secret_key: str) -> str:
    return _derive(secret_key, b"countersign key fingerprint", 8).hex()


def declare_writing_key() -> None:
    SealingKey.objects.bulk_create([SealingKey(fingerprint(settings.SECRET_KEY))], ignore_conflicts=True)


@cache
def _cipher(secret_key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_derive(secret_key, b"countersign stored secrets", 32)))


def _encrypt(value: str) -> str:
    return _cipher(settings.SECRET_KEY).encrypt(value.encode()).decode()


@lru_cache(maxsize=4096)
def _unseal(sealed: str, secret_keys: tuple[str, ...]) -> str | None:
    try:
        return MultiFernet(map(_cipher, secret_keys)).decrypt(sealed).decode()
    except InvalidToken:
        return None


def seal(value: str) -> str:
    """To be stored in a SealedField."""
    declare_writing_key()  # a rotation may have retired it since this process started
    return _encrypt(value)


def can_unseal(sealed: str) -> bool:
    return _unseal(sealed, keys()) is not None


def unseal(sealed: str) -> str:
    value = _unseal(sealed, keys())
    if value is None:
        raise Conflict(
            "secret_unreadable",
            "A stored credential was encrypted under another secret key. "
            "Restore COUNTERSIGN_SECRET_KEY, or enter the credential again.",
        )
    return value


def under_writing_key(sealed: str) -> str | None:
    """The same text if it is under that key already, and None if no key reads it."""
    if _unseal(sealed, keys()[:1]) is not None:
        return sealed
    return None if (value := _unseal(sealed, keys())) is None else _encrypt(value)


def replace_secret(old: Secret | None, value: str) -> Secret | None:
    """Stores `value` in place of `old`. An empty value stores nothing."""
    if old:
        Secret.objects.filter(pk=old.pk).delete()
    return Secret.objects.create(sealed=seal(value)) if value else None


def forget_unused_secrets() -> None:
    """After a deletion that may have taken their holders with it."""
    unused = Secret.objects.all()
    for relation in Secret._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel):
            holders = relation.field.model._default_manager.filter(**{relation.field.name: OuterRef("pk")})
            unused = unused.exclude(Exists(holders))
    unused.delete()


def reveal(secret: Secret | None) -> str:
    return unseal(secret.sealed) if secret else ""


def _pieces(secret: str) -> list[str]:
    """A secret also turns up in parts: USER:TOKEN or Bearer TOKEN as its token, a key as numbered lines."""
    if "\n" not in secret.strip():
        return [secret, secret.partition(":")[2], _SCHEME.sub("", secret)]
    return [secret, *(line for line in secret.splitlines() if not line.startswith("-----"))]


def redactor_of(secrets: Iterable[str]) -> Redactor:
    return Redactor(piece for secret in secrets for piece in _pieces(secret))


@lru_cache(maxsize=512)
def _redactor(sealed: tuple[str, ...], secret_keys: tuple[str, ...]) -> Redactor:
    return redactor_of(_unseal(each, secret_keys) or "" for each in sealed)


def tenant_redactor() -> Redactor:
    return _redactor(tuple(sealed for (sealed,) in _all_sealed()), keys())
