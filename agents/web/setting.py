"""Sets up a tenant's access to the web, and tries it."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from agents.events import clip
from agents.policy import store
from agents.web.addresses import canonical, listed_form
from agents.web.models import WebAccess, web_access
from agents.web.pages import read_page
from agents.web.searxng import search
from tenants import egress
from tenants.models import Member
from tenants.problems import Conflict, Invalid, Unreachable
from tenants.recording import record
from tenants.vault import replace_secret, tenant_redactor

PREVIEW = 1500


def describe_access(access: WebAccess) -> dict[str, Any]:
    return {
        "hosts": access.hosts,
        "search_url": access.search_url or None,
        "has_search_key": access.search_secret_id is not None,
        "unlisted_results": access.unlisted_results,
    }


def update_access(
    *,
    actor: Member,
    hosts: Sequence[str] | None = None,
    search_url: str | None = None,
    search_key: str | None = None,
    unlisted_results: bool | None = None,
) -> WebAccess:
    """None leaves a value as it is. A key never follows the service to another address."""
    if search_url:
        advice = "The search service's URL must look like https://search.example.com."
        if "?" in search_url or "#" in search_url:
            raise Invalid("invalid_url", advice)
        egress.check_url(search_url, advice)
    with transaction.atomic():
        store.begin_write()
        access = web_access()
        if hosts is not None:
            access.hosts = [*dict.fromkeys(map(listed_form, hosts))]
        if unlisted_results is not None:
            access.unlisted_results = unlisted_results
        if search_url is not None and search_url != access.search_url:
            access.search_url, search_key = search_url, search_key or ""
        if search_key is not None:
            access.search_secret = replace_secret(access.search_secret, search_key)
        access.save()
        record("web:update", describe_access(access), actor=actor)
    return access


def try_fetch(url: str, *, actor: Member) -> dict[str, Any]:
    record("web:test", {"url": (url := canonical(url))}, actor=actor)
    page = read_page(url, web_access().hosts, lambda _: True, lambda: False)
    if page.status >= 300:
        raise Unreachable("site_refused", f"The site answered {page.status}.")
    preview = tenant_redactor().for_model(page.text[: 10 * PREVIEW])[:PREVIEW]
    return {"url": page.urls[-1], "characters": len(page.text), "preview": preview}


def try_search(query: str, *, actor: Member) -> dict[str, Any]:
    if not (access := web_access()).search_url:
        raise Conflict("search_off", "No search service is set up. Save its URL first.")
    record("web:test", {"query": query}, actor=actor)
    found, redactor = search(access, query, lambda: False), tenant_redactor()
    failed = [clip(redactor.known(f"{name}: {cause}"), 150) for name, cause in found.failed_engines]
    return {"results": len(found.hits), "unlisted": found.unlisted, "failed_engines": failed}
