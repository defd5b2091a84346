"""Makes values fit to be kept: secrets masked, and no character that a database or vendor refuses."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import re2

from audit.finding import Secret, find_secrets

MASK = "[redacted]"
SHORTEST_SECRET = 8  # masking a placeholder key such as "none" would garble ordinary text

_SHORT = 32  # field names and ids, which recur in every record
_REMEMBERED = 2**16
_HASH = re.compile("[0-9a-f]+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SECRET_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|private|secret)[_-]?key)"
_SECRET_FIELD = re.compile(rf"(?:{_SECRET_NAME}|authorization)$", re.IGNORECASE)
# The record is masked more eagerly than what a model reads, since nobody works from it.
# Each shape comes after its cues: one is in any text that it matches, and they are far quicker to look for.
# A group named `lead` is context that stays readable. Every repeat is bounded or consumes what it scans.
_SHAPES = [
    (cues.lower().split(), re.compile(shape))
    for cues, shape in (
        (
            "-----BEGIN",
            r"(?P<lead>)-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
        ),
        (
            "sk- sk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox hf_ AIza",
            r"(?P<lead>)\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|csk_|hf_|AIza)[A-Za-z0-9_-]{16,}",
        ),
        ("AKIA ASIA", r"(?P<lead>)\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
        ("eyJ", r"(?P<lead>)(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"),
        ("Bearer Basic", r"(?P<lead>\b(?:Bearer|Basic) )(?=[\w.~+/=-]{0,40}\d)[\w.~+/=-]{16,}"),
        ("://", r"(?P<lead>://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)"),
        # A value with a digit in it: `token = next_token` is code, not a secret.
        (
            "pass secret token key",
            rf"(?P<lead>(?i:{_SECRET_NAME})[\"']? {{0,20}}[:=] {{0,20}}[\"']?)"
            r"(?=[\w~+/=!@#$%^&*-]{0,40}\d)[^\s\"',;()]{8,}",
        ),
    )
]
# Its cues are in most source and it is slow, so RE2 looks first for the part that it can express.
_ASSIGNMENT = _SHAPES[-1][1]
_may_assign = re2.compile(rf"(?i){_SECRET_NAME}[\"']? *[:=] *[\"']?[^\s\"',;().]*\d".encode()).search


def clean_text(text: str) -> str:
    """Replaces NULs, which PostgreSQL refuses, and lone surrogates, which are not Unicode text."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def mask_shapes(text: str) -> str:
    lowered = text.lower()
    for cues, shape in _SHAPES:
        if any(map(lowered.__contains__, cues)) and (shape is not _ASSIGNMENT or _may_assign(text.encode())):
            text = shape.sub(rf"\g<lead>{MASK}", text)
    return text


@lru_cache(maxsize=4096)
def _mask_short(redactor: "Redactor", text: str) -> str:
    return mask_shapes(redactor.known(text))


def _read_name(redactor: "Redactor", name: str) -> tuple[str, bool]:
    """A field's name as it is kept, and whether it says that its value is a secret."""
    return redactor.text(name), bool(_SECRET_FIELD.search(name[-_SHORT:]))


_read_short_name = lru_cache(maxsize=4096)(_read_name)


def _mask_found(text: str) -> str:
    data, parts, done = text.encode(), [], 0
    for secret in find_secrets(data):
        parts += [data[done : secret.start], MASK.encode()]
        done = secret.end
    return b"".join([*parts, data[done:]]).decode(errors="replace") if parts else text


_mask_recent = lru_cache(maxsize=64)(_mask_found)  # one step shows the same text to the model and the record


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        usable = {secret.strip() for secret in secrets if len(secret.strip()) >= SHORTEST_SECRET}
        self._secrets = sorted(usable, key=len, reverse=True)
        self.values = [secret.encode(errors="replace") for secret in self._secrets]

    def find(self, data: bytes) -> list[Secret]:
        return find_secrets(data, self.values)

    def known(self, text: str) -> str:
        """Masks only the given secrets."""
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return clean_text(text)

    def for_model(self, text: str) -> str:
        """Also masks what the rules find. Source that merely looks secret stays whole."""
        text = self.known(text)
        return _mask_recent(text) if len(text) <= _REMEMBERED else _mask_found(text)

    def text(self, text: str) -> str:
        """For the record: also masks whatever has the shape of a secret."""
        if len(text) <= _SHORT:
            return _mask_short(self, text)
        return mask_shapes(self.known(text) if _HASH.fullmatch(text) else self.for_model(text))

    def value(self, value: Any) -> Any:
        """Redacts a JSON-like value. What RFC 8785 cannot hold exactly becomes text."""
        match value:
            case str():
                return self.text(value)
            case None | bool():
                return value
            case int() | float() if abs(value) < 2**53:
                return value
            case dict() | Mapping():  # the first is far quicker to tell
                return self._fields(value)
            case list() | tuple():
                return [self.value(item) for item in value]
            case _:
                return self.text(str(value))

    def _fields(self, fields: Mapping[Any, Any]) -> dict[str, Any]:
        kept = dict[str, Any]()
        for key, value in fields.items():
            name, is_secret = (_read_short_name if len(key := str(key)) <= _SHORT else _read_name)(self, key)
            if isinstance(value, str):
                kept[name] = MASK if is_secret else self.text(value)
            else:
                kept[name] = self.value(value)
        return kept


class LogRedactor(Redactor):
    """Goes without the rule set, since a line of the log must never wait for it to load."""

    def for_model(self, text: str) -> str:
        return self.known(text)
