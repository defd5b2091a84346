"""Tells the tokens of a request from what its endpoint counted in the one before."""

from dataclasses import dataclass

from agents.history import Count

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
        count = self.believed
        return min(max(count.usage.asked / count.weight, _LOWEST_SCALE), _HIGHEST_SCALE) if count else 1.0

    @property
    def likely(self) -> int:
        if (count := self.believed) and self.extends:
            return count.usage.asked + round((self.weight - count.weight) * self.scale)
        return round(self.weight * self.scale)

    @property
    def repeated(self) -> int:
        """The tokens at its start that the model has been sent before, and so may have in a cache."""
        return self.believed.usage.asked if self.believed and self.extends else 0

    @property
    def believed(self) -> Count | None:
        return self.count if self.count and self.believes(self.count.usage.asked, self.count.weight) else None

    def believes(self, asked: int, weight: int) -> bool:
        return _TOO_FEW * weight <= asked <= (self.window or asked)
