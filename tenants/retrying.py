"""How long another server has asked us to wait."""

import re
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from time import time


def retry_after(headers: Mapping[str, str], other_header: str = "") -> float | None:
    """In seconds, whether it is given so or as a date."""
    if re.fullmatch(r"\d{1,12}(\.\d+)?", value := headers.get("retry-after") or headers.get(other_header, "")):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time(), 0)
    except (ValueError, OverflowError):
        return None
