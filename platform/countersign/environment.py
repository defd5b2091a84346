"""Reads the COUNTERSIGN_* variables. A wrong one stops start-up with a message that names it."""

import difflib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from countersign import addresses, keyfile

_Value = TypeVar("_Value")
_PREFIX = "COUNTERSIGN_"
_known = {"URL", "TOKEN"}  # these are the client's. Any other name becomes known by being read.

# Cleared, before the settings load, by a command that only looks. Then no data folder and no key is made.
may_create = True


def text(name: str) -> str:
    _known.add(name)
    return os.environ.get(_PREFIX + name, "").strip()


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def number(name: str, default: int, *, least: int = 1, most: int = 10**9) -> int:
    if not (value := text(name)):
        return default
    if not (value.isdecimal() and len(value) < 20 and least <= int(value) <= most):
        raise ImproperlyConfigured(f"{_PREFIX}{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def choice(name: str, default: str, *, among: tuple[str, ...]) -> str:
    if (value := text(name).lower() or default) not in among:
        raise ImproperlyConfigured(f"{_PREFIX}{name} must be {', '.join(among[:-1])} or {among[-1]}.")
    return value


def token(name: str) -> str:
    """One that a client can send in a header."""
    if not re.fullmatch(r"[!-~]*", value := text(name)):
        raise ImproperlyConfigured(f"{_PREFIX}{name} must be ASCII with no spaces, as from: openssl rand -hex 32")
    return value


def unknown_names() -> list[str]:
    """A warning for each variable that nothing reads. For once the settings have loaded."""
    given = {name.removeprefix(_PREFIX) for name in os.environ if name.startswith(_PREFIX)}
    warnings = []
    for name in sorted(given - _known):
        nearest = difflib.get_close_matches(name.upper(), _known, n=1, cutoff=0.5)
        hint = f" Did you mean {_PREFIX}{nearest[0]}?" if nearest else ""
        warnings.append(f"{_PREFIX}{name} is not a setting, and is ignored.{hint}")
    return warnings


def _parsed(name: str, parse: Callable[[str], _Value], value: str) -> _Value:
    try:
        return parse(value)
    except addresses.Malformed as fault:
        raise ImproperlyConfigured(f"{_PREFIX}{name} {fault}.") from None


def public_url() -> str:
    return (url := text("PUBLIC_URL")) and _parsed("PUBLIC_URL", addresses.origin, url)


def mail_server() -> dict[str, Any] | None:
    return _parsed("EMAIL_URL", addresses.smtp, url) if (url := text("EMAIL_URL")) else None


def private_hosts() -> list[str]:
    return [_parsed("PRIVATE_HOSTS", addresses.host_or_range, each) for each in items("PRIVATE_HOSTS")]


def repo_roots() -> list[Path]:
    return [_parsed("LOCAL_REPO_ROOTS", addresses.folder, each) for each in items("LOCAL_REPO_ROOTS")]


def data_dir() -> Path:
    folder = Path(text("DATA_DIR") or user_data_path("countersign"))
    try:
        folder = folder.expanduser().resolve()
        if may_create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise PermissionError("it cannot be written")
    except (OSError, RuntimeError) as error:
        raise ImproperlyConfigured(f"COUNTERSIGN_DATA_DIR names {folder}, which is unusable: {error}.") from None
    return folder


def servers() -> tuple[str, str]:
    """The URLs of PostgreSQL and Redis, or two empty strings."""
    database, redis = text("DATABASE_URL"), text("REDIS_URL")
    if bool(database) != bool(redis):
        raise ImproperlyConfigured("Set both COUNTERSIGN_DATABASE_URL and COUNTERSIGN_REDIS_URL, or neither.")
    if not database:
        return "", ""
    urls = _parsed("DATABASE_URL", addresses.postgres, database), _parsed("REDIS_URL", addresses.redis, redis)
    if key_is_in_folder():
        raise ImproperlyConfigured("With PostgreSQL, set COUNTERSIGN_SECRET_KEY to a long random text.")
    return urls


def key_is_in_folder() -> bool:
    return not text("SECRET_KEY")


def secret_keys(folder: Path) -> list[str]:
    """The first one writes, and all of them read."""
    try:
        keys = keyfile.read(folder) if key_is_in_folder() else [text("SECRET_KEY")]
        keys = keys or (keyfile.create(folder) if may_create else [keyfile.new_key()])
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(
            f"The secret key in {keyfile.path(folder)} is unusable: {error}. Mend it, or set COUNTERSIGN_SECRET_KEY."
        ) from None
    keys = list(dict.fromkeys(filter(None, [*keys, text("FALLBACK_SECRET_KEY")])))
    if any("\ud800" <= character <= "\udfff" for key in keys for character in key):
        raise ImproperlyConfigured("COUNTERSIGN_SECRET_KEY and COUNTERSIGN_FALLBACK_SECRET_KEY must be UTF-8 text.")
    return keys
