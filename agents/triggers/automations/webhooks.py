"""Takes deliveries that are signed as the Standard Webhooks specification has it, and fires once for each."""

import re
from collections.abc import Mapping
from typing import Any

from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from agents.triggers import arrivals
from agents.triggers.automations import health
from agents.triggers.automations.firing import deciding, fire, paused, plan_run
from agents.triggers.automations.models import Automation, Firing
from agents.triggers.automations.templates import fill, read_payload
from agents.triggers.models import Arrival
from tenants.models import Member
from tenants.prepared import Prepared
from tenants.problems import Conflict, Invalid, NotFound, TooLarge, Unauthenticated
from tenants.queue.leases import Postponed
from tenants.recording import record
from tenants.scoping import across_tenants, tenant_scope
from tenants.vault import tenant_redactor
from tenants.webhooks import rotate, secrets_in_force

SOURCE = "automation"
LARGEST_PAYLOAD = 256 * 2**10
_ID = re.compile(r"[!-\-/-~]{1,200}")  # with a full stop in it, one signature could serve for two messages
_REFUSALS = {
    "Missing required headers": (
        "signature_missing",
        "Send the headers webhook-id, webhook-timestamp and webhook-signature, as Standard Webhooks has them.",
    ),
    "No matching signature found": (
        "bad_signature",
        "The signature does not match. Sign ID.TIMESTAMP.BODY, exactly as sent, with this automation's secret.",
    ),
}
_STALE = ("bad_timestamp", "webhook-timestamp must be in Unix seconds, within 5 minutes of now. Sign it afresh.")
_hook = Prepared(
    lambda id: Automation.objects.select_related("secret", "old_secret").filter(pk=id, kind=Automation.Kind.WEBHOOK),
    across=True,
)


def accept(id: str, headers: Mapping[str, str], body: bytes) -> bool:
    """False for a repeat. When this returns, the delivery is stored."""
    if len(body) > LARGEST_PAYLOAD:
        detail = f"A payload may have {LARGEST_PAYLOAD >> 10} KiB. Send only what the prompt needs."
        raise TooLarge("payload_too_large", detail, limit=LARGEST_PAYLOAD)
    with across_tenants():
        automation = _hook.first(id)
    if automation is None:
        raise NotFound("not_found", "There is no webhook at this URL. Copy it from the automation's page.")
    _verify(automation, headers, body)
    if automation.paused:
        raise paused()
    if not _ID.fullmatch(delivery_id := headers["webhook-id"]):
        raise Invalid("invalid_delivery_id", "webhook-id is up to 200 ASCII characters, with no spaces or full stops.")
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid("invalid_payload", "The payload is not UTF-8 text. Send JSON or plain text.") from None
    read_payload(automation.prompt, text)
    with tenant_scope(automation.tenant_id):
        return arrivals.receive(SOURCE, automation.id, delivery_id, {"id": delivery_id, "body": text})


def _verify(automation: Automation, headers: Mapping[str, str], body: bytes) -> None:
    cause = "No matching signature found"
    for secret in secrets_in_force(automation):
        try:
            Webhook(secret).verify(body, dict(headers), json_parse=False)
            return
        except WebhookVerificationError as error:
            cause = str(error)
    raise Unauthenticated(*_REFUSALS.get(cause, _STALE))


@arrivals.handles_arrivals(SOURCE)
def handle(arrival: Arrival, delivery: Any) -> str | None:
    seen = Automation.objects.select_related("member", "repository").filter(pk=arrival.source_id).first()
    if seen is None:
        return "Its automation has gone."
    plan = paused() if seen.paused else plan_run(seen, lambda: fill(seen.prompt, delivery["body"], tenant_redactor()))
    try:
        with deciding(seen) as automation, arrivals.settling(arrival):
            fire(automation, Firing(cause=Firing.Cause.WEBHOOK, delivery_id=delivery["id"]), plan)
    except Postponed as later:
        raise arrivals.HeldUp(later.seconds) from None
    return None


def rotate_secret(id: str, keep_old_hours: int, *, actor: Member) -> str:
    with health.locked(id) as automation:
        if automation.kind != Automation.Kind.WEBHOOK:
            raise Conflict("not_a_webhook", "Only an automation that a webhook fires has a secret.")
        value = rotate(automation, keep_old_hours)
        detail = {"automation_id": id, "name": automation.name, "keep_old_hours": keep_old_hours}
        record("automation:rotate", detail, actor=actor)
    return value
