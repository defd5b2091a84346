"""Checks a server's schema, and arguments against it. Whatever it says, nothing is fetched and the work is bounded."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice
from typing import Any

import re2
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from agents.events import clip
from agents.mcp.definitions import Schema, rewritten
from audit.redaction import clean_text

LONGEST_SCHEMA = 20_000  # characters
MOST_STEPS = 50_000
_ARGUMENT = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_QUIET = re2.Options()
_QUIET.log_errors = False


class _Unusable(Exception):
    pass


def fault_in_schema(schema: Schema) -> str | None:
    try:
        if len(json.dumps(schema, allow_nan=False)) > LONGEST_SCHEMA:
            return f"its schema has more than {LONGEST_SCHEMA:,} characters"
        _dialect(schema).check_schema(schema, format_checker=None)
        rewritten(schema, _only_local)
    except SchemaError as error:
        return f"its schema is not valid ({clip(error.message, 200)})"
    except (_Unusable, ValueError, RecursionError) as error:
        return f"its schema cannot be used ({clip(str(error), 200)})"
    unfit = next((name for name in schema.get("properties", {}) if not _ARGUMENT.fullmatch(name)), None)
    return None if unfit is None else f"not every model takes an argument named {unfit[:100]!r}"


def faults_in_arguments(schema: Schema, arguments: dict[str, Any]) -> list[str]:
    steps, dialect = count(), _dialect(schema)

    def counted(check: Callable[..., Any]) -> Callable[..., Any]:
        def step(*given: Any) -> Any:
            if next(steps) > MOST_STEPS:
                raise _Unusable
            return check(*given)

        return step

    keywords = {name: counted(check) for name, check in {**dialect.VALIDATORS, "pattern": _pattern}.items()}
    bounded = validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]
    try:
        errors = list(islice(bounded(rewritten(schema, _tame), registry=Registry()).iter_errors(arguments), 10))
    except Unresolvable:
        return ["its schema refers to a part that is not there"]
    except (_Unusable, RecursionError):
        return ["its schema takes too long to check against these"]
    except (TypeError, AttributeError, ValueError, ArithmeticError):  # a reference can lead to what is no schema
        return ["its schema cannot be applied to these"]
    return [f"{error.json_path}: {clip(error.message, 300)}" for error in errors]


def _dialect(schema: Schema) -> Any:
    named = isinstance(schema.get("$schema"), str)
    return validators.validator_for(schema, Draft202012Validator) if named else Draft202012Validator


def _only_local(part: Schema) -> Schema:
    for key in ("$ref", "$dynamicRef"):
        if isinstance(target := part.get(key), str) and not target.startswith("#"):
            raise _Unusable(f"it refers to {target}, which is never fetched")
    return part


def _tame(part: Schema) -> Schema:
    """Leaves to the server what the library would check with a backtracking pattern, or with steps uncounted."""
    dropped = ["unevaluatedProperties", "unevaluatedItems"]
    dropped += ["patternProperties", "additionalProperties"] * ("patternProperties" in part)
    dropped += ["$schema"] * isinstance(part.get("$schema"), str)  # it would bring back the library's own keywords
    return {key: value for key, value in part.items() if key not in dropped}


def _pattern(validator: Any, pattern: str, value: Any, schema: Schema) -> Iterator[ValidationError]:
    with suppress(re2.error):  # such as a look-ahead, which is left to the server
        if isinstance(value, str) and not re2.search(pattern, clean_text(value), _QUIET):
            yield ValidationError(f"it does not match {pattern}")
