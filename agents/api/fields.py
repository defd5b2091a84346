from typing import Any

from rest_framework import serializers

from agents.events import LONGEST_TEXT
from audit.redaction import clean_text
from tenants.paths import clean_path
from tenants.problems import TooLarge


class Prose(serializers.CharField):
    """Pasted text, such as a log. A stray NUL or half an emoji in it is replaced rather than refused."""

    def to_internal_value(self, data: Any) -> str:
        text = clean_text(super().to_internal_value(data))
        if len(text) > LONGEST_TEXT:
            raise TooLarge(
                "text_too_long",
                f"{self.field_name} has {len(text):,} characters, and may have {LONGEST_TEXT:,}. Shorten it.",
            )
        return text


class Focus(serializers.ListField):
    """Paths for the agent to concentrate on."""

    def __init__(self, **options: Any) -> None:
        super().__init__(child=serializers.CharField(max_length=1000), max_length=50, **options)

    def to_internal_value(self, data: Any) -> list[str]:
        paths: list[str] = super().to_internal_value(data)
        for path in paths:
            clean_path(path)
        return paths


class Attachments(serializers.ListField):
    def __init__(self) -> None:
        help_text = "Ids from `POST /api/attachments`."
        super().__init__(child=serializers.CharField(max_length=24), max_length=10, required=False, help_text=help_text)
