"""Tells what a call used that broke off or was not reported, from how its model counted the calls before it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import StatisticsError, fmean, linear_regression

from agents.engine.messages import Usage
from agents.providers.base import Call
from agents.running.gauge import Gauge

REMEMBERED, ENOUGH = 200, 5  # reported calls
_LOWEST_SLOPE, _HIGHEST_SLOPE = 0.6, 4.0  # tokens written for each one that we guessed


@dataclass(frozen=True, slots=True)
class _Sample:
    usage: Usage
    purpose: str
    weight: int
    repeated: int
    written: int  # our guess at the output that arrived


class Estimator:
    """For one model. It learns only from what is reported, and a new process starts with the session's last count."""

    def __init__(self) -> None:
        self._samples = deque[_Sample](maxlen=REMEMBERED)

    def learn(self, purpose: str, gauge: Gauge, call: Call, usage: Usage) -> None:
        if gauge.believes(usage.asked, gauge.weight):
            self._samples.append(_Sample(usage, purpose, gauge.weight, gauge.repeated, call.output_tokens))

    def estimate(self, purpose: str, gauge: Gauge, call: Call) -> Usage:
        samples, known = tuple(self._samples), call.reported or Usage()  # a copy, since other runs add to them
        output = max(known.output_tokens, _output(samples, call))
        if known.asked:
            return Usage(known.input_tokens, known.cache_read_tokens, known.cache_write_tokens, output)
        asked = gauge.likely
        if samples and not gauge.believed:
            asked = round(gauge.weight * sum(s.usage.asked for s in samples) / sum(s.weight for s in samples))
        read = min(_read_from_cache([s for s in samples if s.purpose == purpose], gauge), asked)
        usages = [s.usage for s in samples] or ([gauge.believed.usage] if gauge.believed else [])
        stored, unstored = sum(u.cache_write_tokens for u in usages), sum(u.input_tokens for u in usages)
        written = round((asked - read) * stored / (stored + unstored)) if stored else 0
        return Usage(asked - read - written, read, written, output)


@lru_cache(maxsize=512)
def estimator_for(endpoint_id: str, model: str, effort: str | None) -> Estimator:
    return Estimator()


def _read_from_cache(samples: Sequence[_Sample], gauge: Gauge) -> int:
    """What is read on average, so that the calls that miss the cache are paid for too."""
    alike = [s for s in samples if bool(s.repeated) == bool(gauge.repeated)]
    if not gauge.repeated:  # other sessions may have left the instructions and tools there
        return round(fmean(s.usage.cache_read_tokens for s in alike)) if alike else 0
    if alike:
        return round(gauge.repeated * sum(s.usage.cache_read_tokens for s in alike) / sum(s.repeated for s in alike))
    last = gauge.believed.usage if gauge.believed else Usage()
    return gauge.repeated if last.cache_read_tokens or last.cache_write_tokens else 0


def _output(samples: Sequence[_Sample], call: Call) -> int:
    """A line through earlier calls. Its slope is the model's tokenizer, and its start what the model thinks unseen."""
    if not call.output_tokens or len(samples) < ENOUGH:
        return call.output_tokens
    guessed, counted = [s.written for s in samples], [s.usage.output_tokens for s in samples]
    try:
        slope = min(max(linear_regression(guessed, counted).slope, _LOWEST_SLOPE), _HIGHEST_SLOPE)
    except StatisticsError:  # all were equally long
        slope = 1.0
    output = round(slope * call.output_tokens + max(fmean(counted) - slope * fmean(guessed), 0))
    return min(output, max(call.most_output or output, call.output_tokens))
