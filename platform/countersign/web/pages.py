"""The workbench's page, the API's reference and the health checks. None needs credentials."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.request import Request
from rest_framework.response import Response

from countersign.web import readiness
from countersign.web.errors import respond
from countersign.web.headers import style_nonce
from countersign.web.preloads import with_preloads
from tenants.api.errors import problem_body

NONCE_PLACEHOLDER = "__STYLE_NONCE__"  # written by frontend/vite.config.ts


@require_safe
@ensure_csrf_cookie
def workbench(request: HttpRequest) -> HttpResponse:
    page = settings.WORKBENCH_DIR / "index.html"
    if not page.exists():
        return respond(problem_body(503, "workbench_missing", "The workbench is not built. Run: make workbench"))
    html = page.read_text("utf-8").replace(NONCE_PLACEHOLDER, style_nonce(request))
    return HttpResponse(with_preloads(html, request.path))


class ApiDocs(SpectacularSwaggerSplitView):
    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        """The library's template has one inline style sheet."""
        page = super().finalize_response(request, response, *args, **kwargs)
        if isinstance(page, Response):
            page.render()
            page.content = page.content.replace(b"<style>", f'<style nonce="{style_nonce(request)}">'.encode(), 1)
        return page


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    if faults := readiness.faults():
        return respond(problem_body(503, "not_ready", " ".join(faults.values()), failing=sorted(faults)))
    return JsonResponse({"status": "ok"})
