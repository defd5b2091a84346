"""Stores uploads, ties them to sessions, and removes them. Their rows are locked after a session's."""

import hashlib
import json
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.db.models.functions import Length
from django.utils import timezone

from agents.attachments.extracting import draw, extract, is_image
from agents.attachments.models import Attachment, AttachmentUse
from agents.events import AgentStart, AttachedFile, SteerQueued
from agents.models import Event, Session
from tenants import caps
from tenants.holds import check_not_held
from tenants.models import Hold, Member
from tenants.problems import Conflict, NotFound
from tenants.recording import record
from tenants.scoping import across_tenants
from tenants.vault import tenant_redactor

UNSENT_FOR = timedelta(days=1)


def light() -> QuerySet[Attachment]:
    return Attachment.objects.defer("content")


def upload(name: str, data: bytes, *, actor: Member) -> tuple[Attachment, str]:
    """Also gives a warning, if not all of it could be read."""
    redactor, digest, warning = tenant_redactor(), hashlib.sha256(data).hexdigest(), ""
    row = Attachment(member=actor, name=redactor.text(name)[:200], size=len(data), sha256=digest)
    if is_image(data):
        drawn = draw(row.name, data)
        row.kind, row.content, row.media_type = Attachment.Kind.IMAGE, drawn.data, drawn.media_type
        row.width, row.height = drawn.width, drawn.height
    else:
        found = extract(row.name, data, redactor)
        paged = (f"[Page {number}]\n{page}" for number, page in enumerate(found.pages, 1))
        row.kind, warning = Attachment.Kind.PDF if found.is_pdf else Attachment.Kind.TEXT, found.warning
        row.content = "\n\n".join(paged if found.is_pdf else found.pages).encode()
        row.media_type = "text/plain; charset=utf-8"
    with transaction.atomic():
        row.save()
        # Without its name, since erasing a session would not reach this record.
        detail = {"attachment_id": row.id, "kind": row.kind, "size": row.size, "sha256": digest}
        record("attachment:upload", detail, actor=actor)
        own = Attachment.objects.filter(member=actor)
        caps.UNSENT_ATTACHMENTS.check(_unused(own).count())
        caps.ATTACHED_MIB.check(own.aggregate(bytes=Sum(Length("content")))["bytes"] >> 20)
    return row, warning


@transaction.atomic
def discard(attachment: Attachment, *, actor: Member) -> None:
    if not _remove_unused(Attachment.objects.filter(pk=attachment.pk)):
        raise Conflict("attachment_sent", "It has been sent, so it goes only with the sessions that name it.")
    record("attachment:delete", {"attachment_id": attachment.id}, actor=actor)
    check_not_held([attachment.member_id], ())


def attach(session: Session, ids: Sequence[str]) -> list[AttachedFile]:
    """Each must be an upload of the session's member."""
    if not ids:
        return []
    usable = light().filter(member=session.member_id, pk__in=ids)
    rows = {row.id: row for row in usable.select_for_update(no_key=True).order_by("id")}
    if missing := [id for id in ids if id not in rows]:
        detail = f"You have no attachment {missing[0]}. One that is not sent within a day expires, so upload it again."
        raise NotFound("attachment_not_found", detail)
    uses = [AttachmentUse(session=session, attachment_id=id) for id in rows]
    AttachmentUse.objects.bulk_create(uses, ignore_conflicts=True)
    return [AttachedFile.model_validate(rows[id], from_attributes=True) for id in dict.fromkeys(ids)]


def inherit(session_id: str) -> None:
    """For a session whose events are copies. The caller holds the lock of the one that they came from."""
    naming = Event.objects.filter(session=session_id, type__in=(AgentStart.type, SteerQueued.type))
    ids = {
        file["id"] for data in naming.values_list("data", flat=True) for file in json.loads(data).get("attachments", ())
    }
    kept = Attachment.objects.filter(pk__in=ids).values_list("id", flat=True)
    AttachmentUse.objects.bulk_create(AttachmentUse(session_id=session_id, attachment_id=id) for id in kept)


def release(session_id: str) -> None:
    """In the transaction that removes its conversation."""
    uses = AttachmentUse.objects.filter(session=session_id)
    if ids := list(uses.values_list("attachment", flat=True)):
        uses.delete()
        _remove_unused(Attachment.objects.filter(pk__in=ids))


def erase_uploads(member_id: str) -> list[tuple[str, str]]:
    """Gives the sessions that still named any, each with its member, whose holds the caller must heed."""
    uses = AttachmentUse.objects.filter(attachment__member=member_id)
    users = list(uses.values_list("session", "session__member").distinct())
    Attachment.objects.filter(member=member_id).only("id").delete()
    return users


def expire_unsent() -> None:
    """And those whose sessions went with their repository."""
    with across_tenants(), transaction.atomic():
        holds = Hold.objects.filter(tenant=OuterRef("tenant"), session_id="")
        held = Exists(holds.filter(member=None) | holds.filter(member=OuterRef("member")))
        _remove_unused(_unused(Attachment.objects.filter(~held, created_at__lt=timezone.now() - UNSENT_FOR)))


def _unused(rows: QuerySet[Attachment]) -> QuerySet[Attachment]:
    return rows.filter(~Exists(AttachmentUse.objects.filter(attachment=OuterRef("pk"))))


def _remove_unused(rows: QuerySet[Attachment]) -> int:
    """It looks for uses once it has the locks, or it could miss one that is being added or removed."""
    ids = list(rows.select_for_update().order_by("id").values_list("id", flat=True))
    return _unused(Attachment.objects.filter(pk__in=ids)).only("id").delete()[0]
