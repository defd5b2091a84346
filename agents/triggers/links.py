"""Links to the workbench, for those outside it. Without a public URL they are only paths."""

from django.conf import settings


def page_url(path: str) -> str:
    return f"{settings.PUBLIC_URL}{path}"


def session_url(session_id: str) -> str:
    return page_url(f"/sessions/{session_id}")


def review_url(change_id: str) -> str:
    """It opens to every reader of the repository, each of whom sees the hunks on their own paths."""
    return page_url(f"/changes/{change_id}")
