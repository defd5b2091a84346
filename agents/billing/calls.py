"""Prices a call. Its caller stores the row with the call's audit record."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from agents.billing.models import ModelCall
from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from agents.events import format_cost


@dataclass(frozen=True)
class Payer:
    member_id: str = ""
    repo_id: str = ""
    session_id: str = ""
    run_id: str | None = None


def priced_call(
    endpoint: Endpoint, payer: Payer, purpose: ModelCall.Purpose, outcome: ModelCall.Outcome, usage: Usage, **facts: Any
) -> ModelCall:
    """`facts` are its other columns. A call that used nothing is free, even without prices."""
    cost = endpoint.cost_of(usage)
    if cost is None and usage == Usage() and outcome != ModelCall.Outcome.ANSWERED:
        cost = Decimal()
    micro, femto = (None, None) if cost is None else divmod(round(cost.scaleb(15)), 10**9)
    return ModelCall(
        endpoint_id=endpoint.id,
        model=endpoint.model,
        purpose=purpose,
        outcome=outcome,
        prices=endpoint.prices,
        cost=format_cost(cost) or "",
        microdollars=micro,
        femtodollars=femto,
        **vars(payer),
        **vars(usage),
        **facts,
    )
