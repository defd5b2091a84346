"""Where users reach this server: the public URL or, for want of one, the address that a request came to."""

from django.conf import settings
from django.http import HttpRequest


def site_of(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
