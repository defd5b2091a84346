"""A call that no run's journal keeps: on the bill and the record before it is sent, and put right once it has ended."""

from typing import Any

from django.db import transaction

from agents.billing.calls import Payer, priced_call
from agents.billing.models import ModelCall
from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from agents.providers.base import ModelError
from tenants.models import Member
from tenants.recording import record

Outcome = ModelCall.Outcome


class Bill:
    def __init__(self, endpoint: Endpoint, payer: Payer, purpose: ModelCall.Purpose, *, actor: Member) -> None:
        self._endpoint, self._payer, self._purpose, self._actor = endpoint, payer, purpose, actor

    @transaction.atomic
    def open(self, guess: Usage, **detail: Any) -> None:
        """The row says what is true if this process dies."""
        self._row = self._priced(Outcome.ABORTED, guess, estimated=True, error_code="worker_lost", milliseconds=0)
        self._row.save()
        self._record("model:request", detail)

    @transaction.atomic
    def close(
        self, usage: Usage, error: ModelError | None, *, estimated: bool, milliseconds: int, cut_off: bool = False
    ) -> None:
        outcome, code = (Outcome.FAILED, error.code) if error else (Outcome.ANSWERED, "")
        row = self._priced(outcome, usage, error_code=code, cut_off=cut_off)
        facts = {"estimated": estimated, "milliseconds": milliseconds, **vars(usage)}
        priced = ("outcome", "error_code", "cut_off", "cost", "microdollars", "femtodollars")
        ModelCall.objects.filter(pk=self._row.pk).update(**facts, **{name: getattr(row, name) for name in priced})
        cause = {"code": error.code, "reason": error.detail} if error else {}
        self._record("model:fail" if error else "model:call", {**facts, "cost": row.cost or None, **cause})

    def _priced(self, outcome: Outcome, usage: Usage, **facts: Any) -> ModelCall:
        return priced_call(self._endpoint, self._payer, self._purpose, outcome, usage, **facts)

    def _record(self, type: str, detail: dict[str, Any]) -> None:
        about = {"model_id": self._endpoint.id or None, "model": self._endpoint.model, "scripted": False}
        about |= {"repo_id": self._payer.repo_id or None, "purpose": self._purpose.value}
        record(type, about | detail, actor=self._actor, run_id=self._payer.run_id)
