"""Sets up a tenant's chat apps, and tries them."""

from collections.abc import Mapping
from typing import Any

import httpx2
from django.db import transaction

from agents.policy import store
from agents.triggers import arrivals, linking
from agents.triggers.chat.models import ChatApp, ChatMessage, ChatThread
from agents.triggers.chat.platforms import connect, identify
from tenants import caps, egress
from tenants.access import find
from tenants.models import Member, Repository
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.vault import replace_secret

_SERVER = ("platform", "api_url", "app_id")  # all that decides who is given the secret, and whom a user's id means
_PLAIN = ("id", "name", *_SERVER, "language", "default_repo_id")
_URL_ADVICE = "The API's URL starts with https://, and has no user, password or query."


def save_app(id: str | None, fields: Mapping[str, Any], saved_from: str, *, actor: Member) -> ChatApp:
    """`fields` are all of them. An empty secret keeps the stored one, which never follows to another server."""
    egress.check_url(fields["api_url"], _URL_ADVICE)
    if (url := httpx2.URL(fields["api_url"])).query or url.fragment:
        raise Invalid("invalid_url", _URL_ADVICE)
    with transaction.atomic():
        store.begin_write()
        app = find(ChatApp.objects.select_for_update(no_key=True), id, "chat app") if id else ChatApp()
        moved = bool(app.api_secret_id) and any(getattr(app, name) != fields[name] for name in _SERVER)
        for name in _PLAIN[1:]:
            setattr(app, name, fields[name])
        _check(app, fields, moved)
        if fields["api_secret"]:
            app.api_secret = replace_secret(app.api_secret, fields["api_secret"])
            app.bot_id, app.problem = "", None
        if fields["signing_secret"]:
            app.signing_secret = replace_secret(app.signing_secret, fields["signing_secret"])
        if moved:
            linking.forget(app.id)
            ChatMessage.objects.filter(app=app).delete()
            ChatThread.objects.filter(app=app).delete()
        app.saved_from = saved_from
        app.save()
        given = [name for name in ("api_secret", "signing_secret") if fields[name]]
        detail = {**{name: getattr(app, name) for name in _PLAIN}, "replaced": given, "unlinked_all": moved}
        record("chat:update" if id else "chat:create", detail, actor=actor)
        caps.CHAT_APPS.check(ChatApp.objects.count())
    return app


def _check(app: ChatApp, fields: Mapping[str, Any], moved: bool) -> None:
    if ChatApp.objects.filter(name=app.name).exclude(pk=app.pk).exists():
        raise Conflict("name_taken", f"A chat app named {app.name} exists already.")
    if app.default_repo_id is not None:
        find(Repository.objects.all(), app.default_repo_id, "repository")
    if moved and not fields["api_secret"]:
        raise Invalid("chat_secret_needed", "Give the token or App Secret again. It is not sent to another server.")
    if app.platform == ChatApp.Platform.FEISHU and not app.app_id:
        raise Invalid("app_id_needed", "A Feishu app needs its App ID, which starts with cli_.")


@transaction.atomic
def delete_app(app: ChatApp, *, actor: Member) -> None:
    """Its sessions stay, and go on in the workbench."""
    store.begin_write()
    detail, secrets = {"id": app.id, "name": app.name}, (app.api_secret, app.signing_secret)
    arrivals.forget(app.id)
    linking.forget(app.id)
    record("chat:delete", detail, actor=actor)
    app.delete()
    for secret in secrets:
        replace_secret(secret, "")


def try_app(app: ChatApp, *, actor: Member) -> dict[str, Any]:
    record("chat:test", {"id": app.id, "name": app.name}, actor=actor)
    bot, heard = identify(app), arrivals.log_of(app.id).exists()
    return {"bot_name": bot.name, "missing_scopes": connect(app).missing_scopes(), "heard_from": heard}
