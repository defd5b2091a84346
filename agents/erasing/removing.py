"""The steps of any erasure. Each is one transaction, which a legal hold undoes, and each may be done again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet

from agents.attachments.keeping import erase_uploads
from agents.erasing.holding import check_free, check_session_free, of_sessions
from agents.journal import writing
from agents.knowledge.models import Document
from agents.memory.models import Memory
from agents.models import Run, Session
from agents.policy.models import Approval
from agents.sessions import check_at_rest, remove_conversation
from agents.skills.models import Template
from agents.triggers.automations.editing import remove_automations
from agents.triggers.models import LinkedAccount
from audit import chain
from audit.erasing import erasable, erase
from audit.models import Record
from audit.reading import AT_ONCE, proved, records_of
from changes import trail
from changes.models import Blob, Change, ChangedFile, Look, Review, StoredHunk, Waiver
from sandbox.models import Check
from tenants.holds import check_not_held
from tenants.models import Member, Repository
from tenants.recording import record
from tenants.scoping import own_tenant
from tenants.vault import tenant_redactor


@dataclass(frozen=True)
class Order:
    actor: Member | None  # or the retention period gave it
    why: Mapping[str, Any]


def erase_session(session_id: str, order: Order, idle_since: datetime | None = None) -> Iterator[int]:
    """Its rows go first, so that nothing more is said in it. Yields the numbers of records erased."""
    with writing(session_id) as journal:
        session = journal.session
        if idle_since and session.updated_at >= idle_since:
            return
        changes = list(Change.objects.select_for_update(no_key=True).filter(session_id=session_id).order_by("id"))
        check_at_rest(session)
        was_used = any(change.revision for change in changes)  # its files may have been deleted, and still be indexed
        remove_conversation(session)
        for model in (ChangedFile, Blob, Look, Review, Waiver, Check):
            model.objects.filter(change__in=changes).delete()
        trail.forget_files(changes)
        if not idle_since:  # by age, each goes by its own
            Memory.objects.filter(session_id=session_id).delete()
        Change.objects.filter(session_id=session_id).update(message="", stored_bytes=0)
        Run.objects.filter(session=session).update(error_detail="")
        Repository.objects.filter(pk=session.repository_id).update(erasures=F("erasures") + int(was_used))
        record("erasure:session", {**order.why, "session_id": session_id}, actor=order.actor)
        check_session_free(session_id)
    for way in of_sessions(Session.objects.filter(pk=session_id)):
        yield from erase_records(erasable(own_tenant(), way), order)
    Session.objects.filter(pk=session_id).update(erased=True)


@transaction.atomic
def erase_remarks(member_id: str, order: Order) -> None:
    """What a member wrote on others' changes. Only their records say which hunks' comments are theirs."""
    own = erasable(own_tenant()).filter(actor=member_id)
    decisions = own.filter(type="change:decide")
    said, redactor = {each.facts["comment"] for each in proved(own_tenant(), decisions)}, tenant_redactor()
    sessions = Change.objects.filter(pk__in=decisions.values("subject")).values("session_id")
    changes = Change.objects.filter(session_id__in=sessions)  # a pending hunk moves on to its session's next
    list(changes.select_for_update(no_key=True).order_by("id").values_list("id"))
    hunks = StoredHunk.objects.filter(file__change__in=changes).exclude(comment="")
    for comment in set(hunks.values_list("comment", flat=True)):
        if redactor.text(comment) in said:
            hunks.filter(comment=comment).update(comment="")
    Approval.objects.filter(decided_by=member_id).update(comment="")
    Review.objects.filter(author=member_id).delete()
    Memory.objects.filter(member=member_id).delete()
    Template.objects.filter(member=member_id).delete()
    remove_automations(member=member_id)
    LinkedAccount.objects.filter(member=member_id).delete()
    Waiver.objects.filter(author=member_id).update(reason="")
    Member.objects.filter(pk=member_id).update(invited_email="")
    Document.objects.filter(owner=member_id).delete()
    naming = erase_uploads(member_id)
    record("erasure:member", {**order.why, "member_id": member_id}, actor=order.actor)
    check_not_held([member_id, *(member for _, member in naming)], [session for session, _ in naming])
    check_free(own)


def overwrite_old_pages() -> None:
    """SQLite keeps them in its file and its log until a checkpoint. Writers wait for this, so it waits for little."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute("PRAGMA busy_timeout = 2000")
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                cursor.execute(f"PRAGMA busy_timeout = {patience:d}")


def erase_records(records: QuerySet[Record], order: Order) -> Iterator[int]:
    rest = records = records.order_by("seq")
    while batch := list(rest[:AT_ONCE]):
        with transaction.atomic():
            erase(own_tenant(), batch, order.why, actor=order.actor.id if order.actor else chain.OPERATOR)
            check_free(records_of(own_tenant()).filter(seq__in=[each.seq for each in batch]))
        yield len(batch)
        rest = records.filter(seq__gt=batch[-1].seq)
