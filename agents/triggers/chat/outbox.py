"""Says what a message should show. A worker makes it so."""

import json
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.utils import timezone

from agents.triggers.chat.cards import Card
from agents.triggers.chat.interface import Place
from agents.triggers.chat.models import ChatApp, ChatMessage
from tenants.models import Member
from tenants.queue import jobs

SEND_JOB = "chat_send"


def show(app: ChatApp, key: str, place: Place, card: Card, *, reader: Member | None = None, **columns: Any) -> None:
    """Posts the message of this key, or updates it. A card for a `reader` goes to a direct conversation alone."""
    assert reader is None or place.user, "a group has no one reader"
    text = json.dumps(card.model_dump())
    digest, rows = sha256(text.encode()).hexdigest(), ChatMessage.objects.filter(app=app, key=key)
    if rows.filter(digest=digest).exists():
        return
    wanted = {"card": text, "digest": digest, "reader": reader, "wanted_at": timezone.now(), "due_at": None, **columns}
    with transaction.atomic():
        if not rows.update(**wanted):
            ChatMessage.objects.create(app=app, key=key, **place._asdict(), **wanted)
        jobs.poke(SEND_JOB, app.id)


def has(app: ChatApp, key: str) -> bool:
    return ChatMessage.objects.filter(app=app, key=key).exists()
