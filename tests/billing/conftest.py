from datetime import datetime

import pytest

from agents.billing.calls import Payer, priced_call
from agents.endpoints.models import Endpoint
from agents.engine.messages import Usage
from tenants.prepared import insert
from tenants.scoping import tenant_scope

PRICES = {"input": "3", "output": "15", "cache_read": "0.3", "cache_write": "3.75"}


@pytest.fixture
def spend(owner):
    """Stores calls in the owner's tenant, as if they had been made then."""
    payer = Payer(owner.id)

    def store(time, *tokens, model="m", prices=PRICES, outcome="answered", payer=payer, times=1, **facts):
        endpoint = Endpoint(id=f"id-{model}"[:24], model=model, prices=prices)
        facts |= {"time": datetime.fromisoformat(time), "milliseconds": 1}
        with tenant_scope(owner.tenant_id):
            insert([priced_call(endpoint, payer, "step", outcome, Usage(*tokens), **facts) for _ in range(times)])

    return store
