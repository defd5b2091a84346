"""What a run may still spend in money, tokens and time.

Any model call made for a run, be it a step, a retry, a summary or a subagent's, goes between `reserve` and `settle`.
Both write in the transactions of the run's steps, so a budget costs no commit of its own.
"""

import json
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial

from django.db.models import F, QuerySet, Sum

from agents.billing.models import ModelCall
from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from agents.events import Retry, Said, ToolAnswered
from agents.models import Event, Run
from agents.running.log import RunLog, Write
from agents.runs import calls_under
from tenants.budgets import ledger
from tenants.budgets.meters import plain
from tenants.models import Reservation, Tenant
from tenants.outages import release_connection
from tenants.problems import Conflict, TooMany
from tenants.queue.leases import Lease
from tenants.queue.working import draining

USUAL_OUTPUT = 8192  # for a model that states no limit of its own. Few endpoints refuse it.
LEAST_OUTPUT = 16
FIRST_WAIT, LONGEST_WAIT = 0.05, 1.0
_GO_ON = "Its work is kept: prompt it to go on."


@dataclass(frozen=True)
class Cover:
    """The most that one call may use."""

    endpoint: Endpoint
    input_tokens: int
    output_tokens: int | None
    seconds: float | None
    reservation: Reservation | None = None


def _tokens_in(calls: QuerySet[ModelCall]) -> int:
    total = F("input_tokens") + F("cache_read_tokens") + F("cache_write_tokens") + F("output_tokens")
    return int(calls.aggregate(all=Sum(total, default=0))["all"])


class Allowance:
    def __init__(self, log: RunLog, lease: Lease) -> None:
        self._log, self._job = log, lease.job
        self._began, self._began_at_seq = time.monotonic(), log.last_seq
        self._tokens = _tokens_in(ModelCall.objects.filter(run=log.run_id)) if log.iteration else 0
        self._most_seconds = log.session.tenant.run_seconds
        if lease.setbacks:  # the lease outlived a call that an outage cut off, so no sweeper will see to it
            log.pay_up()
            ledger.forfeit(Reservation.objects.filter(job_id=lease.job.id))

    def reserve(
        self, endpoint: Endpoint, input_tokens: int, room: int | None, announce: Callable[[], Write]
    ) -> Cover | None:
        """None if a person interrupted the wait for others' reservations.

        `input_tokens` is an upper bound. `room` is what the window has left: many endpoints refuse a cap past it.
        `announce` is asked before each try for the call's record, which is stored if and only if the call is covered.
        """
        log, wait = self._log, FIRST_WAIT
        while True:
            write, tenant = announce(), log.recall().rights.member.tenant
            cover = self._within_limits(tenant, endpoint, input_tokens, room)
            try:
                with log.writing(last=write):
                    return self._paid_for(cover) if tenant.budgeted and not endpoint.scripted else cover
            except ledger.Exhausted as refusal:
                log.pay_up()  # first, since it may raise an earlier alert
                refusal.raise_alert(log.member.id)
                Run.objects.filter(pk=log.run_id).update(wanted=plain(refusal.least))
                raise
            except ledger.Crowded:
                log.flush()
                release_connection()
            if not log.wait(draining.is_set, wait * random.uniform(0.5, 1)):
                return None
            log.look()
            wait = min(2 * wait, LONGEST_WAIT)

    def settle(self, cover: Cover, usage: Usage) -> Decimal | None:
        """Returns what is charged, if a budget is."""
        self._tokens += sum(vars(usage).values())
        if cover.reservation is None:
            return None
        cost = cover.endpoint.cost_of(usage) or Decimal()
        self._log.owe(partial(ledger.settle, cover.reservation, cost))
        return cost

    def seconds_left(self) -> float | None:
        """Raises once there are none."""
        if self._most_seconds is None:
            return None
        if (left := self._most_seconds - self._earlier_seconds - (time.monotonic() - self._began)) <= 0:
            raise TooMany("time_limit", f"The run reached its limit of {self._most_seconds:,} seconds. {_GO_ON}")
        return left

    def _within_limits(self, tenant: Tenant, endpoint: Endpoint, input_tokens: int, room: int | None) -> Cover:
        self._most_seconds = tenant.run_seconds
        seconds, output = self.seconds_left(), endpoint.max_output_tokens
        if room is not None and (output or USUAL_OUTPUT) > room > LEAST_OUTPUT:
            output = room
        if tenant.run_tokens:
            if (
                left := tenant.run_tokens - (used := self._tokens + self._tokens_of_others()) - input_tokens
            ) < LEAST_OUTPUT:
                detail = f"The run has used {used:,} tokens, and the next call could pass its limit of"
                raise TooMany("token_limit", f"{detail} {tenant.run_tokens:,}. {_GO_ON}")
            output = min(output or USUAL_OUTPUT, left)
        return Cover(endpoint, input_tokens, output, seconds)

    def _paid_for(self, cover: Cover) -> Cover:
        endpoint, most = cover.endpoint, cover.output_tokens or USUAL_OUTPUT
        if not endpoint.prices:
            if not self._spender.budgets:
                return cover
            raise Conflict(
                "model_unpriced",
                f"The model {endpoint.name} has no prices, so its cost cannot be kept within the budget. "
                "An admin can enter them under Models; a free model's are 0.",
            )
        prices = {kind: Decimal(price).scaleb(-6) for kind, price in endpoint.prices.items()}
        each = prices.pop("output")
        asking = cover.input_tokens * max(prices.values())  # nobody knows yet what the cache will hold
        least = asking + each * min(LEAST_OUTPUT, most)
        if not least:
            return cover
        if (reservation := ledger.hold(self._spender, least, asking + each * most, self._job)) is None:
            return cover
        fitting = int((Decimal(reservation.amount) - asking) / each) if each else most
        return replace(cover, output_tokens=fitting, reservation=reservation)

    @cached_property
    def _spender(self) -> ledger.Spender:
        log = self._log
        origin_id = log.session.last_run.origin_id if log.session.last_run else None
        return ledger.Spender(log.member.id, log.session.repository_id, origin_id or log.run_id)

    def _tokens_of_others(self) -> int:
        """A run and its subagents share one limit."""
        log = self._log
        root = (log.session.last_run and log.session.last_run.parent_id) or log.run_id
        return _tokens_in(calls_under(root).exclude(run=log.run_id))

    @cached_property
    def _earlier_seconds(self) -> float:
        """What its model calls and tools took under earlier workers."""
        timed = Event.objects.filter(
            session=self._log.session.id,
            run_id=self._log.run_id,
            seq__lte=self._began_at_seq,
            type__in=(Said.type, Retry.type, ToolAnswered.type),
        )
        return float(sum(json.loads(data)["milliseconds"] or 0 for data in timed.values_list("data", flat=True)) / 1000)
