"""Tells the tokens of a request from what its endpoint counted in the one before."""

from collections.abc import Iterable
from dataclasses import dataclass

from agents.history import Count

_LOWEST_SCALE, _HIGHEST_SCALE = 0.6, 2.0
_TOO_FEW = 0.35  # of our own guess. No tokenizer is that thrifty.
_TELLING_WEIGHT = 6000


def is_cut_short(count: Count) -> bool:
    """Some servers drop what does not fit their window, and answer as if they had read it."""
    return count.weight > _TELLING_WEIGHT and count.usage.asked < _TOO_FEW * count.weight


def scale_among(counts: Iterable[Count]) -> float:
    """Dense text is dense to any tokenizer, so what other models counted is the best first guess for a new one."""
    return max([1.0, *(_scale_of(count) for count in counts if count.usage.asked <= 3 * count.weight)])


def _scale_of(count: Count) -> float:
    return min(max(count.usage.asked / count.weight, _LOWEST_SCALE), _HIGHEST_SCALE)


@dataclass(frozen=True)
class Gauge:
    size: int  # the request's bytes
    weight: int  # our own guess at its tokens
    count: Count | None = None  # of an earlier request to the same model
    extends: bool = False  # this request only adds to that one
    window: int | None = None
    usual_scale: float = 1.0  # for want of a count

    @property
    def most(self) -> int:
        """No token is shorter than a byte."""
        if self.count and self.extends:
            return self.count.usage.asked + max(self.size - self.count.size, 0)
        return self.size

    @property
    def scale(self) -> float:
        return _scale_of(count) if (count := self.believed) else self.usual_scale

    @property
    def likely(self) -> int:
        if (count := self.believed) and self.extends:
            return count.usage.asked + round((self.weight - count.weight) * self.scale)
        return round(self.weight * self.scale)

    @property
    def room(self) -> int | None:
        """For the reply. Many endpoints refuse a cap past it, so the less sure the guess, the more is held back."""
        if self.window is None:
            return None
        close = self.window - round(1.1 * self.likely)
        return close if self.believed else min(close, max(self.window - round(1.6 * self.likely), self.window // 8))

    @property
    def repeated(self) -> int:
        """The tokens at its start that the model has been sent before, and so may have in a cache."""
        return self.believed.usage.asked if self.believed and self.extends else 0

    @property
    def believed(self) -> Count | None:
        return self.count if self.count and self.believes(self.count.usage.asked, self.count.weight) else None

    def believes(self, asked: int, weight: int) -> bool:
        return _TOO_FEW * weight <= asked <= (self.window or asked)
