"""Tells a request's tokens from its bytes, by what the endpoint counted in the one before."""


class Gauge:
    def __init__(self) -> None:
        self._size, self._tokens = 0, 0

    def note(self, size: int, tokens: int) -> None:
        self._size, self._tokens = size, tokens

    def most(self, size: int) -> int:
        """No token is shorter than a byte, and a request only adds to the one before."""
        return self._tokens + size - self._size
