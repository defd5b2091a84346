"""A delivery is checked and stored within the platform's three seconds. A worker does the rest."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from agents.triggers import arrivals
from agents.triggers.chat import threads
from agents.triggers.chat.hearing import hear
from agents.triggers.chat.interface import Challenge, Delivery, Later, Pressed, Said, bad_signature
from agents.triggers.chat.models import ChatApp
from agents.triggers.chat.platforms import identify, load_app, platform_of
from agents.triggers.chat.pressing import press
from agents.triggers.models import Arrival
from tenants.problems import Invalid
from tenants.queue.leases import Postponed

SOURCE = "chat"
RETRY_SECONDS = 15
_deliveries = TypeAdapter[Delivery](Delivery, config=ConfigDict(defer_build=True))


def receive(app: ChatApp, headers: Mapping[str, str], body: bytes) -> dict[str, str]:
    """Returns the body of the reply."""
    if not app.signing_secret_id:
        raise bad_signature()
    try:
        delivery = platform_of(app).read(app, headers, body)
    except ValueError:
        raise Invalid("invalid_delivery", "This is signed, but is not what the platform sends.") from None
    if delivery is None or (isinstance(delivery, Said) and not _may_matter(app, delivery)):
        return {}
    arrivals.receive(SOURCE, app.id, _key(delivery), delivery.model_dump(), event=delivery.kind)
    return {"challenge": delivery.challenge} if isinstance(delivery, Challenge) else {}


def _key(delivery: Delivery) -> str:
    """A message is known by its own id, since one message may cause several events."""
    if isinstance(delivery, Said):
        return f"message {delivery.channel} {delivery.id}"
    return f"button {delivery.id}" if isinstance(delivery, Pressed) else f"challenge {delivery.challenge}"


def _may_matter(app: ChatApp, said: Said) -> bool:
    """A channel's other talk is not stored. A reply may be to a mention that still waits, and so has no thread yet."""
    if said.private or said.mentions(app.bot_id):
        return True
    waiting = arrivals.log_of(app.id).filter(status=Arrival.Status.PENDING)
    return said.root != said.id and (waiting.exists() or threads.session_at(app, said) is not None)


@arrivals.handles_arrivals(SOURCE)
def handle(arrival: Arrival, payload: Any) -> str | None:
    if (app := load_app(arrival.source_id)) is None:
        return "The app was removed."
    delivery = _deliveries.validate_python(payload)
    if isinstance(delivery, Challenge):
        with arrivals.settling(arrival, "The request URL was verified."):
            return None
    if isinstance(delivery, Pressed):
        return press(app, arrival, delivery)
    if not app.bot_id and delivery.mentions(""):
        try:
            identify(app)
        except Later as later:
            raise Postponed(later.seconds or RETRY_SECONDS) from None
    return hear(app, arrival, delivery)
