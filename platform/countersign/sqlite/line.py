"""A lock that goes to whoever is due first."""

import heapq
import threading
from itertools import count


class Line:
    def __init__(self) -> None:
        self._guard, self._taken, self._numbers = threading.Lock(), False, count()
        self._waiting: list[tuple[float, int, threading.Event]] = []

    def enter(self, due: float, patience: float) -> bool:
        """False if its turn did not come in `patience` seconds."""
        with self._guard:
            if not self._taken:
                self._taken = True
                return True
            heapq.heappush(self._waiting, place := (due, next(self._numbers), called := threading.Event()))
        try:
            called.wait(patience)
        finally:
            with self._guard:
                if not (came := called.is_set()):
                    self._waiting.remove(place)
                    heapq.heapify(self._waiting)
        return came

    def leave(self) -> None:
        with self._guard:
            if self._waiting:
                heapq.heappop(self._waiting)[2].set()
            else:
                self._taken = False
