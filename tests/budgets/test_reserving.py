"""Whether an amount fits beside the reservations of other calls."""

import random
from decimal import Decimal

import pytest
from django.db import transaction

from tenants.budgets.meters import fits, plain
from tenants.models import Budget, Meter, Reservation
from tenants.scoping import tenant_scope
from tests.support.queries import noting_queries

LEAST = Decimal("1e-18")


@pytest.fixture(autouse=True)
def _unseen(owner):
    """Nothing is committed, or the sweeper would forfeit reservations that have no job."""
    with tenant_scope(owner.tenant_id), transaction.atomic():
        yield
        transaction.set_rollback(True)


def meter(id, left):
    return Meter(id=id, budget=Budget(limit=plain(left + 7)), spent="7")


def reserve(amounts, meter_id):
    for amount in amounts:
        Reservation.objects.create(meter_ids=[meter_id], amount=plain(amount), job_id=0, fence=0)


@pytest.mark.parametrize("seed", range(8))
def test_an_amount_fits_to_the_last_digit(seed):
    chance = random.Random(seed)
    amount, *others = (Decimal(chance.randrange(1, 10**12)).scaleb(-11) for _ in range(1 + 5 * seed))
    reserve(others, meter_id=1)
    exact = amount + sum(others)
    assert fits(amount, [meter(1, exact), meter(2, amount)])
    assert not fits(amount, [meter(1, exact - LEAST), meter(2, 10 * exact)])


def test_far_from_a_limit_the_reservations_are_not_read_one_by_one():
    reserve([Decimal("0.25")] * 20, meter_id=1)
    with noting_queries() as queries:
        assert fits(Decimal(1), [meter(1, Decimal(100))])
    assert [sql for sql, _ in queries if "meter_ids" in sql] == []
