"""How long to wait before another server is tried again."""

import re
from collections.abc import Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from time import time

SHORTEST_WAIT, LONGEST_WAIT = 5, 900


def backing_off(since: datetime) -> float:
    """In seconds: as long again as it has been failing for."""
    return min(max(time() - since.timestamp(), SHORTEST_WAIT), LONGEST_WAIT)


def retry_after(headers: Mapping[str, str], other_header: str = "") -> float | None:
    """In seconds, whether it is given so or as a date."""
    if re.fullmatch(r"\d{1,12}(\.\d+)?", value := headers.get("retry-after") or headers.get(other_header, "")):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time(), 0)
    except (ValueError, OverflowError):
        return None
