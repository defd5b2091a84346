import pytest

from agents.engine.messages import Usage
from agents.history import Count
from agents.providers.base import Call
from agents.running.estimates import Estimator
from agents.running.gauge import Gauge

FIRST = Gauge(40_000, 10_000)
NEXT = Gauge(48_000, 12_000, Count("m", Usage(10_000), 40_000, 10_000, 0), extends=True)


def taught(*lessons):
    estimator = Estimator()
    for gauge, arrived, usage in lessons:
        estimator.learn("step", gauge, Call(output_tokens=arrived), usage)
    return lambda gauge, purpose="step", **call: estimator.estimate(purpose, gauge, Call(**call))


def test_a_new_process_goes_by_the_sessions_last_count():
    cached = Gauge(48_000, 12_000, Count("m", Usage(0, 9000, 1000), 40_000, 10_000, 0), extends=True)
    assert taught()(NEXT, output_tokens=7) == Usage(12_000, 0, 0, 7)
    assert taught()(cached) == Usage(0, 10_000, 2000, 0)


def test_a_first_call_and_a_summary_are_counted_as_the_model_counted_others():
    estimate = taught((FIRST, 0, Usage(12_000, 3000)))
    assert (estimate(FIRST), estimate(FIRST, "summary")) == (Usage(12_000, 3000), Usage(15_000))


def test_a_count_that_cannot_be_right_teaches_nothing():
    assert taught((FIRST, 0, Usage(100)))(FIRST) == Usage(10_000)


def test_the_cache_is_taken_to_miss_as_often_as_it_has():
    hit, miss = (NEXT, 0, Usage(2000, 10_000)), (NEXT, 0, Usage(12_000))
    assert taught(hit, hit, hit, miss)(NEXT) == Usage(4500, 7500)


@pytest.mark.parametrize(
    ("call", "output"),
    [({"output_tokens": 50}, 400), ({"output_tokens": 0}, 0), ({"output_tokens": 50, "most_output": 120}, 120)],
)
def test_unseen_thinking_is_added_once_a_reply_has_begun(call, output):
    estimate = taught(*((NEXT, arrived, Usage(12_000, 0, 0, 300 + 2 * arrived)) for arrived in range(10, 60, 10)))
    assert estimate(NEXT, **call).output_tokens == output


def test_what_the_endpoint_reported_before_it_broke_off_is_kept():
    assert taught()(NEXT, reported=Usage(5, 6, 7, 1), output_tokens=9) == Usage(5, 6, 7, 9)
