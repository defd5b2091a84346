"""Makes a request with an `Idempotency-Key` take effect at most once, and keeps its answer for repeats.

A request may span several transactions and a push, so it cannot commit together with its answer. Instead, its first
write also marks its key as spent, in the same transaction. A key that is not spent can be taken over by a repeat, and
the request that lost it can then write nothing. A key that is spent never runs again.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from tenants import caps, vault
from tenants.models import Member, RequestKey
from tenants.outages import release_connection
from tenants.problems import Conflict, Invalid, Unprocessable
from tenants.scoping import across_tenants

LONGEST_KEY = 255
KEPT_FOR = timedelta(hours=24)
TAKEN_OVER_AFTER = timedelta(seconds=15)
LOST_AFTER = timedelta(minutes=20)  # longer than any fetch may take
WAIT_SECONDS = 20
_WRITES = ("INSERT", "UPDATE", "DELETE")


@dataclass(frozen=True)
class Answer:
    status: int
    data: Any


class _Fence:
    """Wraps each statement of the request."""

    def __init__(self, row: QuerySet[RequestKey]) -> None:
        self._row, self._marking, self.spent = row, False, False

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        # Each write marks it until one commits, since any before that may be rolled back.
        if not (self.spent or self._marking) and sql.startswith(_WRITES):
            self._marking = True
            try:
                if not self._row.update(spent=True):
                    raise _in_progress()
            finally:
                self._marking = False
            transaction.on_commit(lambda: setattr(self, "spent", True))
        return execute(sql, *rest)


def once(member: Member, key: str, request: bytes, act: Callable[[], Answer]) -> Answer:
    """`act`'s answer, or that of an earlier request. A key is the member's own, and with a token that token's."""
    if not 0 < len(key) <= LONGEST_KEY:
        raise Invalid("invalid_idempotency_key", f"An Idempotency-Key has 1 to {LONGEST_KEY} characters. Use a UUID.")
    name = sha256(ascii((member.id, member.token and member.token.id, key)).encode()).hexdigest()
    fingerprint = sha256(request).hexdigest()
    held = _hold(member, name, fingerprint)
    if isinstance(held, Answer):
        return held
    row = RequestKey.objects.filter(pk=held.pk, attempt=held.attempt)
    try:
        with connection.execute_wrapper(_Fence(row)):
            answer = act()
    except Exception:
        if not row.filter(spent=False).delete()[0]:
            row.update(closed=True)
        raise
    if not ((answer.status == 429 or answer.status >= 500) and row.filter(spent=False).delete()[0]):
        row.update(sealed=vault.seal(_kept(fingerprint, answer)), spent=True, closed=True)
    return answer


def _kept(fingerprint: str, answer: Answer | None = None) -> str:
    """To be sealed, since an answer may hold a new token, and a request's digest may be that of a password."""
    return json.dumps({"request": fingerprint, "answer": answer and vars(answer)})


def _hold(member: Member, name: str, fingerprint: str) -> RequestKey | Answer:
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        held = RequestKey.objects.filter(name=name).annotate(age=Now() - F("began_at")).first()
        if held is None:
            caps.REQUEST_KEYS.check(RequestKey.objects.filter(member_id=member.id).count() + 1)  # a race adds a few
            try:
                with transaction.atomic():
                    sealed = vault.seal(_kept(fingerprint))
                    return RequestKey.objects.create(name=name, member_id=member.id, sealed=sealed, began_at=Now())
            except IntegrityError:
                continue
        kept = json.loads(vault.unseal(held.sealed)) if held.sealed else {}
        if kept and kept["request"] != fingerprint:
            raise Unprocessable(
                "idempotency_mismatch", "This Idempotency-Key came with another request. Use a new key for each."
            )
        if kept.get("answer"):
            return Answer(**kept["answer"])
        if held.closed or (held.spent and held.age > LOST_AFTER):
            raise Conflict(
                "idempotency_answer_lost",
                "The first request with this key took effect, in whole or in part, and its answer is not to be had. "
                "Look at what it was to change before you send it with a new key.",
            )
        unspent = RequestKey.objects.filter(pk=held.pk, attempt=held.attempt, spent=False)
        if held.age > TAKEN_OVER_AFTER and unspent.update(attempt=held.attempt + 1, began_at=Now()):
            held.attempt += 1
            return held
        if time.monotonic() > deadline:
            raise _in_progress()
        release_connection()
        time.sleep(0.1)


def _in_progress() -> Conflict:
    return Conflict("idempotency_in_progress", "Another request with this key is still going. Repeat it in a moment.")


def forget_answers() -> None:
    """For an erasure, since they may quote what it removes. Their keys stay spent."""
    RequestKey.objects.filter(closed=True).exclude(sealed="").update(sealed="")


def forget_old_keys() -> None:
    with across_tenants():
        RequestKey.objects.filter(began_at__lt=timezone.now() - KEPT_FOR).delete()
