"""Uploads, replaces, shares and deletes documents."""

import hashlib
from collections.abc import Sequence
from io import StringIO
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from agents.attachments.extracting import extract
from agents.knowledge import cutting
from agents.knowledge.embedding import ask_for_vectors
from agents.knowledge.models import Document, DocumentGrant, DocumentVector, Section
from agents.search.embedders import embedder_for
from tenants import caps
from tenants.access import active_members, find
from tenants.holds import check_not_held
from tenants.models import Member, Team
from tenants.problems import TooLarge
from tenants.recording import record
from tenants.vault import tenant_redactor

MOST_BYTES = 5 * 2**20
LEAST_SECTION = 1024  # bytes that each counts as, since each costs a search about that much


def save_document(stored: Document | None, name: str, data: bytes, *, actor: Member) -> Document:
    """A replacement keeps the id and the grants, and the vectors of passages that are the same."""
    fields, parts = _read(name, data)
    with transaction.atomic():
        document = _locked(stored) if stored else Document(owner=actor)
        if document.version != fields["version"]:
            document.embedded_in = ""
        vars(document).update(fields, updated_at=timezone.now())
        document.save()
        Section.objects.filter(document=document).delete()
        rows = (Section(document=document, place=place, **part._asdict()) for place, part in enumerate(parts))
        Section.objects.bulk_create(rows, batch_size=200)
        if embedder := embedder_for(None):
            ask_for_vectors(document.id, embedder.space, payer=actor)
        elif not document.embedded_in:
            DocumentVector.objects.filter(document=document).delete()
        record("document:update" if stored else "document:create", _describe(document), actor=actor)
        if stored:
            check_not_held([document.owner_id], ())
        caps.DOCUMENTS.check(Document.objects.count())
        caps.DOCUMENTS_MIB.check(Document.objects.aggregate(bytes=Sum("room"))["bytes"] >> 20)
    return document


def _read(name: str, data: bytes) -> tuple[dict[str, Any], list[cutting.Part]]:
    redactor = tenant_redactor()
    found = extract(name := redactor.text(name)[:200], data, redactor)
    text = StringIO(found.pages[0], newline=None).read()
    if found.is_pdf:
        kind, cut = Document.Kind.PDF, cutting.by_page(found.pages)
    elif name.lower().endswith((".md", ".markdown", ".mdx")):
        kind, cut = Document.Kind.MARKDOWN, cutting.by_heading(text)
    else:
        kind, cut = Document.Kind.TEXT, cutting.by_line(text)
    parts = list(islice(cut, MOST_BYTES // LEAST_SECTION + 1))
    if (room := sum(max(len(part.text.encode()), LEAST_SECTION) for part in parts)) > MOST_BYTES:
        most = f"{MOST_BYTES >> 20} MiB of text, or {MOST_BYTES // LEAST_SECTION:,} sections"
        raise TooLarge("document_too_long", f"{name} has more than a document may: {most}. Split it.")
    version, digest = (hashlib.sha256(each).hexdigest() for each in (ascii((name, parts)).encode(), data))
    fields = {"name": name, "kind": kind, "size": len(data), "room": room, "warning": found.warning}
    return {**fields, "sha256": digest, "version": version[:16]}, parts


@transaction.atomic
def share(
    stored: Document, member_ids: Sequence[str], team_ids: Sequence[str], *, all_members: bool, actor: Member
) -> Document:
    """These take the place of its grants."""
    document, members, teams = _locked(stored), sorted(set(member_ids)), sorted(set(team_ids))
    grants = [DocumentGrant(document=document, member=find(active_members(), id, "member")) for id in members]
    grants += [DocumentGrant(document=document, team=find(Team.objects.all(), id, "team")) for id in teams]
    DocumentGrant.objects.filter(document=document).delete()
    DocumentGrant.objects.bulk_create(grants)
    document.all_members = all_members
    document.save(update_fields=["all_members"])
    detail = {"all_members": all_members, "member_ids": members, "team_ids": teams}
    record("document:share", {**_describe(document), **detail}, actor=actor)
    return document


@transaction.atomic
def delete_document(stored: Document, *, actor: Member) -> None:
    document = _locked(stored)
    detail = _describe(document)
    document.delete()
    record("document:delete", detail, actor=actor)
    check_not_held([document.owner_id], ())


def _locked(document: Document) -> Document:
    return find(Document.objects.select_for_update(no_key=True), document.id, "document")


def _describe(document: Document) -> dict[str, Any]:
    return {"document_id": document.id, "name": document.name, "size": document.size, "sha256": document.sha256}
