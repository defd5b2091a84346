"""Fills a class's annotated fields from JSON. Dataclasses or pydantic would cost more to import than all the rest."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import cache
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

from countersign.client.errors import UnexpectedAnswer


class Result:
    """`raw` is the answer as it came, with any fields that the class does not name."""

    def __init__(self, raw: dict[str, Any]) -> None:
        self.raw = raw
        for name, kind in _fields_of(type(self)).items():
            try:
                setattr(self, name, _convert(kind, raw.get(name)))
            except (ArithmeticError, AttributeError, TypeError, ValueError):
                lacking = f"The server's {type(self).__name__} has no readable `{name}`."
                raise UnexpectedAnswer(f"{lacking} Check the URL, and that the server is not older.") from None

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.raw == self.raw

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in _fields_of(type(self)))
        return f"{type(self).__name__}({fields})"


_fields_of: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def _convert(kind: Any, value: Any) -> Any:
    if NoneType in (options := get_args(kind)):
        return None if value is None else _convert(options[0], value)
    if value is None:
        raise ValueError
    if get_origin(kind) is list:
        return [_convert(options[0], each) for each in value]
    if kind is datetime:
        return datetime.fromisoformat(value)
    if get_origin(kind) is None and issubclass(kind, Decimal | Result):
        return kind(value)
    return value
