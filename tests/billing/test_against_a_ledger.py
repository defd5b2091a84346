from collections import Counter

import pytest

from tests.benchmarks import bill
from tests.support.gateway import FATES


@pytest.mark.lengthy
def test_the_bill_has_every_call_of_a_gateways_ledger_and_its_sum(owner, make_origin):
    """So few calls say little of the estimates, which `make bench` measures."""
    files = bill.corpus()
    bills = bill.measure(owner, owner.connect(make_origin(files)), files, calls=90, seed=1)
    fates = Counter(entry.fate for entry in bills.ledger)
    assert set(fates) == set(FATES)
    expected = {
        "calls": fates.total(),
        "failed_calls": fates["throttled"] + fates["refused"] + fates["broken"],
        "aborted_calls": fates["aborted"],
        "estimated_calls": fates["broken"] + fates["aborted"] + fates["unreported"],
    }
    assert bills.ours.items() >= expected.items()
    assert bills.off_where_reported == 0
    assert abs(bills.off_where_estimated) < 0.6
