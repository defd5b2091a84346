"""Sets up a tenant's hooks."""

from typing import Any

from django.db import transaction

from agents.engine.policy import Call
from agents.policy import store
from agents.policy.consulting import Opinion, consult, event_about
from agents.policy.editing import check_filter
from agents.policy.models import Hook
from tenants import caps, egress, webhooks
from tenants.models import Member
from tenants.problems import Invalid
from tenants.recording import record
from tenants.scoping import new_id
from tenants.vault import replace_secret


def describe_hook(hook: Hook) -> dict[str, Any]:
    return {
        **{name: getattr(hook, name) for name in ("id", "name", "when", "timeout_seconds")},
        **{name: getattr(hook, name) or None for name in ("tool", "capability", "url", "command")},
        "repo_id": hook.repository_id,
    }


def save_hook(hook: Hook, *, actor: Member) -> str | None:
    """Returns the signing secret if it made one: that is, when the hook first has a URL."""
    check_filter(hook)
    if bool(hook.url) == bool(hook.command):
        raise Invalid("invalid_hook", "A hook has either a url or a command.")
    if hook.url:
        egress.check_url(hook.url, "A hook's URL must look like https://host/path. Its calls are signed instead.")
    with transaction.atomic():
        store.begin_write()
        secret = webhooks.new_secret() if hook.url and not hook.secret else None
        if secret:
            hook.secret = replace_secret(None, secret)
        hook.save()
        record("hook:set", describe_hook(hook), actor=actor)
        caps.HOOKS.check(Hook.objects.count())
    return secret


@transaction.atomic
def delete_hook(hook: Hook, *, actor: Member) -> None:
    store.begin_write()
    detail = describe_hook(hook)
    hook.delete()
    replace_secret(hook.secret, "")
    record("hook:delete", detail, actor=actor)


def try_hook(hook: Hook, *, actor: Member) -> Opinion:
    record("hook:test", {"hook_id": hook.id, "name": hook.name}, actor=actor)
    sample = Call("read_file", "read", actor.role, {"path": "README.md", "offset": 1}, ["README.md"])
    result = (
        {"result": {"ok": True, "text": "1\t# Sample", "paths_written": []}} if hook.when == Hook.When.AFTER else {}
    )
    return consult(hook, f"test_{new_id()}", {**event_about(sample, actor, None, None), **result, "test": True})
