"""The settings that say how an endpoint is reached."""

import json
import re
from typing import Any

import httpx2
import pydantic
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.core.validators import RegexValidator
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from agents.endpoints.models import Endpoint
from agents.providers.presets import PRESETS
from agents.providers.quirks import Quirks
from audit.redaction import clean_text
from tenants.api.base import Fields

APIS = [api for api in Endpoint.Api.values if api != Endpoint.Api.SCRIPTED]
LONGEST_QUIRKS = 8000

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,100}", re.ASCII)
_FRAMING = re.compile(
    "host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|accept|accept-encoding|content-.*|proxy-.*",
    re.IGNORECASE,
)
# The record, the bill and the budget all rely on these being what the product made them.
_OUR_FIELDS = {
    *("model", "messages", "input", "system", "instructions", "tools", "stream", "n"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
}


def _one_line(what: str, code: str, **options: Any) -> serializers.CharField:
    plain = RegexValidator(r"^[ -~]*\Z", f"{what} is one line of ASCII. Copy it again.", code)
    return serializers.CharField(max_length=4000, allow_blank=True, validators=[plain], **options)


def _keys(help_text: str) -> serializers.ListField:
    key = _one_line("A key", "invalid_key")
    return serializers.ListField(child=key, max_length=100, required=False, help_text=help_text)


def _refuse_framing(name: str) -> None:
    if _FRAMING.fullmatch(name):
        raise ValidationError(f"The header {name} frames the request, and cannot be set.", "reserved_header")


class ConnectionSerializer(Fields):
    preset = serializers.ChoiceField(
        list(PRESETS), required=False, allow_blank=True, help_text="It supplies a new model's `api` and `base_url`."
    )
    api = serializers.ChoiceField(
        APIS, required=False, error_messages={"invalid_choice": f'"{{input}}" is not supported. Use {", ".join(APIS)}.'}
    )
    base_url = serializers.CharField(max_length=2000, required=False)
    api_key = _one_line("A key", "invalid_key", required=False, help_text="Stored encrypted and never returned.")
    api_keys = _keys("Several, used in turn. Like `api_key`, they replace all that are stored.")
    add_api_keys = _keys("More, after those that are stored.")
    remove_key_ids = serializers.ListField(child=serializers.CharField(), max_length=100, required=False)
    headers = serializers.DictField(
        child=_one_line("A header's value", "invalid_header_value"),
        required=False,
        help_text="All extra headers. Values are never returned. An empty one keeps what is stored.",
    )
    proxy = serializers.CharField(
        max_length=300, required=False, allow_blank=True, help_text="Such as http://host:3128. It may hold a login."
    )
    proxy_login = serializers.CharField(
        max_length=1000, required=False, allow_blank=True, help_text="USER:PASSWORD. Never returned."
    )
    ca_certificate = serializers.CharField(
        max_length=65536, required=False, allow_blank=True, help_text="PEM. Trusted beside the usual authorities."
    )
    quirks = serializers.DictField(required=False, help_text="All that are to differ from the preset's.")

    def validate_headers(self, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            if not _HEADER_NAME.fullmatch(name):  # which is not quoted, since it may be a whole line with its secret
                raise ValidationError("A header's name is one word, such as X-Team.", "invalid_header_name")
            _refuse_framing(name)
        if len({name.lower() for name in headers}) < len(headers):
            raise ValidationError("Two headers have the same name.", "repeated_header")
        return headers

    def validate_proxy_login(self, login: str) -> str:
        if login and ":" not in login:
            raise ValidationError("Give it as USER:PASSWORD.", "invalid_proxy_login")
        return login

    def validate_ca_certificate(self, text: str) -> str:
        if "PRIVATE KEY-----" in text:
            raise ValidationError("This holds a private key. Give only the certificate.", "private_key_given")
        try:
            certificates = x509.load_pem_x509_certificates(text.encode()) if text else []
        except (ValueError, x509.InvalidVersion):
            advice = "This is no certificate in PEM, which begins with -----BEGIN CERTIFICATE-----."
            raise ValidationError(advice, "invalid_certificate") from None
        return "".join(each.public_bytes(Encoding.PEM).decode() for each in certificates)

    def validate_quirks(self, given: dict[str, Any]) -> dict[str, Any]:
        try:
            text = json.dumps(given, ensure_ascii=False)
            if len(text) > LONGEST_QUIRKS or clean_text(text) != text or re.search(r"(?<!\\)(\\\\)*\\u0000", text):
                raise ValidationError(f"They must be at most {LONGEST_QUIRKS:,} characters of text.", "invalid_quirks")
            quirks = Quirks.model_validate_json(text, strict=True)
        except pydantic.ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors())
            raise ValidationError(" ".join(faults), "invalid_quirks") from None
        _refuse_framing(quirks.key_header)
        if ours := _OUR_FIELDS & set(quirks.extra_body).union(*(quirks.efforts or {}).values()):
            raise ValidationError(f"The request's {min(ours)} cannot be set this way.", "reserved_field")
        return given

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "api_key" in attrs:
            attrs["api_keys"] = [attrs.pop("api_key"), *attrs.get("api_keys", ())]
        if attrs.get("proxy"):
            attrs |= _split_proxy(attrs["proxy"])
        if self.partial:
            return attrs
        if preset := PRESETS.get(attrs.get("preset", "")):
            attrs = {"api": preset.api, "base_url": preset.base_url, **attrs}
        if missing := [name for name in ("api", "base_url") if not attrs.get(name)]:
            raise ValidationError(dict.fromkeys(missing, self.error_messages["required"]), "required")
        return attrs


def _split_proxy(text: str) -> dict[str, str]:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    # A password's raw / or # ends the host early. What then looks like a host and a path must not be kept in the open.
    if url.scheme not in ("http", "https") or not url.host or url.raw_path != b"/" or "#" in text:
        raise ValidationError({"proxy": "It must look like http://host:3128."}, "invalid_proxy")
    login = {"proxy_login": f"{url.username}:{url.password}"} if url.userinfo else {}
    return {"proxy": f"{url.scheme}://{url.netloc.decode()}", **login}
