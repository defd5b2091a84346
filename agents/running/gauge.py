"""Tells the tokens of a request from what its endpoint counted in the one before."""

from dataclasses import dataclass

from agents.engine.messages import Usage
from agents.history import Count
from agents.providers.base import Call

_LOWEST_SCALE, _HIGHEST_SCALE = 0.6, 2.0
_TOO_FEW = 0.35  # of our own guess. No tokenizer is that thrifty.
_TELLING_WEIGHT = 6000


def is_cut_short(count: Count) -> bool:
    """Some servers drop what does not fit their window, and answer as if they had read it."""
    return count.weight > _TELLING_WEIGHT and count.usage.asked < _TOO_FEW * count.weight


@dataclass(frozen=True)
class Gauge:
    size: int  # the request's bytes
    weight: int  # our own guess at its tokens
    count: Count | None = None  # of an earlier request to the same model
    extends: bool = False  # this request only adds to that one
    window: int | None = None

    @property
    def most(self) -> int:
        """No token is shorter than a byte."""
        if self.count and self.extends:
            return self.count.usage.asked + max(self.size - self.count.size, 0)
        return self.size

    @property
    def scale(self) -> float:
        count = self._believed
        return min(max(count.usage.asked / count.weight, _LOWEST_SCALE), _HIGHEST_SCALE) if count else 1.0

    @property
    def likely(self) -> int:
        if (count := self._believed) and self.extends:
            return count.usage.asked + round((self.weight - count.weight) * self.scale)
        return round(self.weight * self.scale)

    def estimate(self, call: Call) -> Usage:
        """For a call that broke off, or whose endpoint reported nothing."""
        known = call.reported or Usage()
        output = max(known.output_tokens, call.output_tokens)
        if known.asked:
            return Usage(known.input_tokens, known.cache_read_tokens, known.cache_write_tokens, output)
        last = self._believed.usage if self._believed else Usage()
        caches = last.cache_read_tokens or last.cache_write_tokens
        cached = min(last.asked, self.likely) if caches and self.extends else 0
        new = self.likely - cached
        return Usage(0, cached, new, output) if last.cache_write_tokens else Usage(new, cached, 0, output)

    @property
    def _believed(self) -> Count | None:
        count = self.count
        if count and _TOO_FEW * count.weight <= count.usage.asked <= (self.window or count.usage.asked):
            return count
        return None
