"""Who may read a document. A role adds nothing to what an agent may search, or anyone could write to an admin's."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from agents.knowledge.models import Document, DocumentGrant
from tenants.access import find, may, require
from tenants.models import Member
from tenants.prepared import Prepared
from tenants.problems import Forbidden
from tenants.recording import record

GRANT = "document"  # its kind among a text's sources


def _shared_with(member_id: str, user_id: int) -> QuerySet[Document]:
    grants = DocumentGrant.objects.values("document")  # asked twice, since no index serves an OR across a join
    granted = Q(pk__in=grants.filter(member=member_id)) | Q(pk__in=grants.filter(team__group__user=user_id))
    return Document.objects.filter(Q(all_members=True) | Q(owner=member_id) | granted)


_any_shared = Prepared(lambda member_id, user_id: _shared_with(member_id, user_id).values_list("id")[:1])


def has_readable(member: Member) -> bool:
    return not member.removed and bool(_any_shared(member.id, member.user_id))


def readable(member: Member) -> QuerySet[Document]:
    return Document.objects.none() if member.removed else _shared_with(member.id, member.user_id)


def may_read_all(member: Member, ids: Collection[str]) -> bool:
    """Nobody may read one that was deleted."""
    return readable(member).filter(pk__in=ids).count() == len(set(ids))


def listed(member: Member) -> QuerySet[Document]:
    """Those who may open any transcript may open what it cites."""
    return Document.objects.all() if may(member, "audit") else readable(member)


def access_document(member: Member, id: str) -> Document:
    document = find(Document.objects.all(), id, "document")
    if not listed(member).filter(pk=id).exists():
        raise Forbidden("document_not_shared", "This document is not shared with you. Ask whoever uploaded it.")
    return document


def open_document(member: Member, id: str) -> Document:
    """Opening one by role alone is itself recorded."""
    document = access_document(member, id)
    if not may_read_all(member, [id]):
        record("document:open", {"document_id": id}, actor=member)
    return document


def may_manage(member: Member, document: Document) -> bool:
    return may(member, "work" if document.owner_id == member.id else "administer")


def manage_document(member: Member, id: str) -> Document:
    document = find(Document.objects.all(), id, "document")
    require(member, "work")
    if not may_manage(member, document):
        raise Forbidden("not_your_document", "Only whoever uploaded this document, or an admin, may change it.")
    return document
