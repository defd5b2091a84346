"""The only way to write to a session: lock it, add events, and tell its watchers after the commit."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from django.db import transaction
from django.utils import timezone

from agents import monitoring
from agents.events import EventData, SessionEnd
from agents.history import Private
from agents.live import bus
from agents.models import Event, Session
from agents.triggers import following
from audit import chain
from audit.models import Record
from audit.redaction import Redactor
from tenants.access import not_found
from tenants.models import Member
from tenants.prepared import Prepared, insert, update
from tenants.vault import tenant_redactor

_locked = Prepared(lambda id: Session.objects.select_for_update(no_key=True).filter(pk=id))


class Journal:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.iteration = 0
        self.events: list[Event] = []
        self.told: list[Private] = []
        self._drafts: list[Record] | None = None

    @cached_property
    def redactor(self) -> Redactor:
        return tenant_redactor()

    @property
    def run_id(self) -> str | None:
        return self.session.last_run_id if self.session.busy else None

    def add(self, data: EventData, private: Private | None = None) -> None:
        """`private` is what the event adds to the model's history."""
        self.session.last_seq += 1
        fields = data.model_dump()
        masked = {name: fields.pop(name) for name in data.masked}
        event = Event(
            tenant_id=self.session.tenant_id,
            session_id=self.session.id,
            seq=self.session.last_seq,
            type=data.type,
            time=timezone.now(),
            run_id=self.run_id or "",
            iteration=self.iteration,
            data=json.dumps(self.redactor.value(fields) | masked),
            private=private.encode() if private else "",
        )
        self.events.append(event)
        self.told += [private] if private else []

    def record(self, type: str, detail: dict[str, Any], *, actor: Member, tool: str | None = None) -> None:
        detail = {"session_id": self.session.id, **detail}
        record = chain.draft(
            self.session.tenant_id, type, detail, actor=actor.id, redactor=self.redactor, run_id=self.run_id, tool=tool
        )
        if self._drafts is None:
            chain.link([record])
        else:
            self._drafts.append(record)
        monitoring.note_record(type, self.run_id, detail)

    @contextmanager
    def recording_together(self) -> Iterator[None]:
        """Its records take one turn at the chain, at the end. Nothing inside may record by another way."""
        self._drafts = []
        yield
        drafts, self._drafts = self._drafts, None
        if drafts:
            chain.link(drafts)


@contextmanager
def writing(session_id: str) -> Iterator[Journal]:
    """Locks are taken in one order: session, change, audit chain."""
    with transaction.atomic():
        if (session := _locked.first(session_id)) is None:
            raise not_found("session")
        journal, before = Journal(session), dict(vars(session))
        yield journal
        if journal.events:
            session.updated_at = journal.events[-1].time
            insert(journal.events)
            following.spread(session, journal.events)
            ends_run = any(event.type == SessionEnd.type for event in journal.events)
            transaction.on_commit(partial(bus.announce, session.id, session.last_seq, ends_run))
        after = vars(session)
        if changed := {name for name, value in before.items() if value != after[name]}:
            update(session, changed)
