"""Puts a run's model calls on the bill and on the record, together."""

from typing import Any

from agents.billing.calls import Payer, priced_call
from agents.billing.models import ModelCall
from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from agents.journal import Journal
from agents.models import Session
from tenants.models import Member
from tenants.prepared import insert


def payer_of(session: Session) -> Payer:
    return Payer(session.member_id, session.repository_id, session.parent_id or session.id, session.last_run_id)


def store_call(journal: Journal, call: ModelCall, detail: dict[str, Any], *, actor: Member) -> None:
    insert([call])
    journal.session.call_in_flight = None
    facts = {"cost": call.cost or None, "estimated": call.estimated, "milliseconds": call.milliseconds}
    type = "model:call" if call.outcome == ModelCall.Outcome.ANSWERED else "model:fail"
    journal.record(type, {**detail, **vars(call.usage), **facts}, actor=actor)


def bill_lost_call(journal: Journal) -> None:
    """One that was in flight when its worker died or lost the run. What it had written by then is not known."""
    if lost := journal.session.call_in_flight:
        about, usage = lost["about"], Usage(**lost["usage"])
        endpoint = Endpoint(id=about["model_id"], model=about["model"], prices=lost["prices"])
        facts = {"estimated": True, "error_code": "worker_lost", "iteration": about["iteration"], "milliseconds": 0}
        call = priced_call(
            endpoint, payer_of(journal.session), about["purpose"], ModelCall.Outcome.ABORTED, usage, **facts
        )
        store_call(journal, call, {**about, "code": "worker_lost"}, actor=journal.session.member)
