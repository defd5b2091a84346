"""What a run's tools keep open from one call to the next."""

from typing import Any, Protocol, TypeVar

MOST_KEPT = 4


class Closable(Protocol):
    closed: bool

    def close(self) -> None: ...


_Thing = TypeVar("_Thing", bound=Closable)


class Kept:
    def __init__(self) -> None:
        self._things: dict[str, tuple[object, Closable]] = {}  # the least recently used first

    def find(self, key: str, basis: object) -> Any:
        """None unless it is still open, and was opened on an equal `basis`."""
        if key not in self._things:
            return None
        was, thing = self._things.pop(key)
        if was == basis and not thing.closed:
            return self.add(key, basis, thing)
        thing.close()
        return None

    def add(self, key: str, basis: object, thing: _Thing) -> _Thing:
        self._things[key] = basis, thing
        if len(self._things) > MOST_KEPT:
            self._things.pop(next(iter(self._things)))[1].close()
        return thing

    def close_all(self) -> None:
        while self._things:
            self._things.popitem()[1][1].close()
