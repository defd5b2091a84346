"""A model's keys, header values and proxy login: which of them an edit leaves, and how they are stored."""

import re
from collections.abc import Mapping
from typing import Any

from agents.endpoints.models import Credential, Endpoint
from tenants import caps
from tenants.models import Secret
from tenants.problems import Conflict, Invalid
from tenants.vault import replace_secret, seal

Kind = Credential.Kind

_SHORTEST_HINTED = 16  # four characters would give away too much of a shorter key
SECRET_NAME = re.compile(r"(?:auth|authorization|key|token|secret|password|cookie|credentials?|signature)$", re.I)
# A stretch that is no word, date or version: very long, a long number, or letters mixed with digits.
_RANDOM = re.compile(r"[a-z\d]{20}|\d{9}|(?=[a-z]{0,19}\d)(?=\d{0,8}[a-z])[a-z\d]{8}", re.I)


def edited(endpoint: Endpoint, fields: Mapping[str, Any]) -> list[Credential]:
    """The stored ones that stay, and new ones that are not stored yet."""
    return [*_keys(endpoint, fields), *_headers(endpoint, fields), *_proxy_login(endpoint, fields)]


def _new(kind: Kind, value: str, label: str = "") -> Credential:
    credential = Credential(kind=kind, label=label)
    credential.entered = value
    return credential


def _keys(endpoint: Endpoint, fields: Mapping[str, Any]) -> list[Credential]:
    stored, removed = endpoint.held(Kind.KEY), set(fields.get("remove_key_ids", ()))
    if removed - {key.id for key in stored}:
        raise Conflict("key_gone", "A key to be removed is not among this model's. Load the model again.")
    kept = [] if "api_keys" in fields else [key for key in stored if key.id not in removed]
    entered = dict.fromkeys(filter(None, (*fields.get("api_keys", ()), *fields.get("add_api_keys", ()))))
    known = {key.value for key in kept} if entered else set()
    added = [_new(Kind.KEY, key, key[-4:] * (len(key) >= _SHORTEST_HINTED)) for key in entered if key not in known]
    caps.MODEL_KEYS.check(len(kept) + len(added))
    return kept + added


def _headers(endpoint: Endpoint, fields: Mapping[str, Any]) -> list[Credential]:
    stored = {header.label.lower(): header for header in endpoint.held(Kind.HEADER)}
    if "headers" not in fields:
        return list(stored.values())
    caps.MODEL_HEADERS.check(len(fields["headers"]))
    headers = []
    for name, value in fields["headers"].items():
        if not value and name.lower() not in stored:
            raise Invalid("header_value_needed", f"The header {name} has no stored value to keep. Give it one.")
        headers.append(_new(Kind.HEADER, value, name) if value else stored[name.lower()])
    return headers


def _proxy_login(endpoint: Endpoint, fields: Mapping[str, Any]) -> list[Credential]:
    if not fields.get("proxy", endpoint.proxy):
        if fields.get("proxy_login"):
            raise Invalid("proxy_needed", "There is a proxy login but no proxy. Give the proxy's URL too.")
        return []
    if "proxy_login" not in fields:
        return endpoint.held(Kind.PROXY_LOGIN)
    return [_new(Kind.PROXY_LOGIN, fields["proxy_login"])] if fields["proxy_login"] else []


def refuse_to_move(endpoint: Endpoint) -> None:
    """Or an admin could have a stored secret sent to themselves."""
    words = {Kind.KEY: "the key", Kind.HEADER: "the header {}", Kind.PROXY_LOGIN: "the proxy's login"}
    if stored := [words[Kind(each.kind)].format(each.label) for each in endpoint.credentials if not each.entered]:
        raise Invalid(
            "key_needed",
            "A stored secret is never sent to a new URL, through a new proxy or under a new certificate authority. "
            f"Enter again, or remove: {', '.join(dict.fromkeys(stored))}.",
        )


def is_secret_header(name: str, value: str) -> bool:
    """Whether to mask its value wherever it appears. Masking an app's name would garble the code that a model reads."""
    return bool(SECRET_NAME.search(name) or _RANDOM.search(value))


def store(endpoint: Endpoint) -> None:
    """Makes the rows agree with `endpoint.credentials`."""
    kept = [each for each in endpoint.credentials if not each.entered]
    dropped = Credential.objects.filter(endpoint=endpoint.id).exclude(pk__in=[each.id for each in kept])
    Secret.objects.filter(pk__in=list(dropped.values_list("secret", flat=True))).delete()
    dropped.delete()
    for place, each in enumerate(endpoint.credentials):
        if each.entered and (each.kind != Kind.HEADER or is_secret_header(each.label, each.entered)):
            each.secret = replace_secret(None, each.entered)
        elif each.entered:
            each.sealed = seal(each.entered)
        if each.entered:
            each.endpoint, each.destination, each.place, each.entered = endpoint, endpoint.destination, place, ""
            each.save()
        else:  # not saved whole, which could undo a change of secret key
            Credential.objects.filter(pk=each.id).update(place=place)
