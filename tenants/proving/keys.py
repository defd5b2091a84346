"""A tenant's Ed25519 keys. One signs, and the earlier ones still verify what they signed."""

from contextlib import suppress

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import transaction
from django.utils import timezone

from audit.verifier import Rejected
from audit.verifier.notes import Key, Signer, origin_of
from tenants import caps, vault
from tenants.alerts import raise_alert
from tenants.models import Member, SigningKey, Tenant
from tenants.recording import record
from tenants.scoping import own_tenant


def _signer_of(private: Ed25519PrivateKey) -> Signer:
    return Signer(Key(origin_of(own_tenant()), private.public_key().public_bytes_raw()), private.sign)


def create_key() -> SigningKey:
    """The caller records it."""
    private = Ed25519PrivateKey.generate()
    sealed = vault.seal(private.private_bytes_raw().hex())
    return SigningKey.objects.create(verifier=str(_signer_of(private).key), sealed=sealed)


def _usable() -> Signer | None:
    sealed = SigningKey.objects.filter(retired_at=None).values_list("sealed", flat=True).first()
    if not (sealed and vault.can_unseal(sealed)):
        return None
    return _signer_of(Ed25519PrivateKey.from_private_bytes(bytes.fromhex(vault.unseal(sealed))))


def signer() -> Signer:
    """A key that was lost with the server's secret key is replaced, or nothing could be committed again."""
    if found := _usable():
        return found
    with transaction.atomic():
        _take_turn()
        if not _usable():
            lost = "The audit key could not be read, so a new one was made. Give it to whoever verifies the record."
            raise_alert("audit", lost, key=f"key:{rotate(actor=None).id}")
    return signer()


def verifiers() -> list[Key]:
    keys = []
    for text in SigningKey.objects.order_by("created_at").values_list("verifier", flat=True):
        with suppress(Rejected):  # then what it signed does not verify, which is the finding
            keys.append(Key.parse(text))
    return keys


def _take_turn() -> None:
    Tenant.objects.select_for_update(no_key=True).get(pk=own_tenant())


@transaction.atomic
def rotate(*, actor: Member | None) -> SigningKey:
    _take_turn()
    current = SigningKey.objects.filter(retired_at=None)
    previous = current.values_list("verifier", flat=True).first()
    current.update(retired_at=timezone.now(), sealed="")
    key = create_key()
    record("audit:key", {"verifier": key.verifier, "previous": previous}, actor=actor)
    if actor:
        caps.SIGNING_KEYS.check(SigningKey.objects.count())
    return key
