"""Writes memories. Their records never hold the text, which must stay erasable."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from agents.erasing.holding import held_sessions
from agents.memory.access import Reader, access_memory
from agents.memory.models import LARGEST_MEMORY, Memory
from agents.models import Session
from audit.redaction import Redactor, clean_text
from tenants import caps
from tenants.holds import check_not_held
from tenants.models import Hold, Member, Repository
from tenants.problems import Forbidden, Invalid, TooLarge
from tenants.recording import record
from tenants.vault import tenant_redactor

Status = Memory.Status


def fit_to_keep(text: str, redactor: Redactor) -> str:
    if not (text := clean_text(text).strip()):
        raise Invalid("memory_empty", "A memory needs some text.")
    if (size := len(text.encode())) > LARGEST_MEMORY:
        detail = f"A memory may have {LARGEST_MEMORY:,} bytes, and this has {size:,}. Shorten it, or split it."
        raise TooLarge("memory_too_large", detail, limit=LARGEST_MEMORY)
    return redactor.text(text)


def describe(memory: Memory) -> dict[str, Any]:
    ids = {"memory_id": memory.id, "member_id": memory.member_id, "repo_id": memory.repository_id}
    return {**ids, "status": memory.status, "bytes": len(memory.text.encode())}


@transaction.atomic
def write_memory(text: str, repository: Repository | None, *, actor: Member) -> Memory:
    memory = Memory.objects.create(member=actor, repository=repository, text=fit_to_keep(text, tenant_redactor()))
    record("memory:create", describe(memory), actor=actor)
    caps.MEMORIES.check(Memory.objects.filter(member=actor).count())
    return memory


def change_memory(id: str, text: str | None = None, status: str | None = None, *, reader: Reader) -> Memory:
    reader.may_read(access_memory(reader, id))  # any fetch happens before the lock
    with transaction.atomic():
        memory = access_memory(reader, id, locked=True)
        if not reader.may_read(memory):
            raise Forbidden("memory_withheld", "This memory draws on something that you may no longer read.")
        was, redactor = memory.status, tenant_redactor()
        if edited := text not in (None, redactor.known(memory.text)):
            memory.text = fit_to_keep(text or "", redactor)
        memory.status = _next_status(memory, status, edited, reader)
        if not edited and memory.status == was:
            return memory
        memory.updated_at = timezone.now()
        memory.save(update_fields=["text", "status", "updated_at"])
        record("memory:update", {**describe(memory), "previous_status": was, "edited": edited}, actor=reader.member)
        if edited and was != Status.PROPOSED:
            _check_free(memory)
        if memory.status == Status.PUBLISHED:
            caps.TEAM_MEMORIES.check(
                Memory.objects.filter(repository=memory.repository_id, status=memory.status).count()
            )
        return memory


def _next_status(memory: Memory, wanted: str | None, edited: bool, reader: Reader) -> str:
    """The team recalls only words that an admin has passed."""
    if memory.repository_id is None and wanted not in (None, Status.PRIVATE):
        raise Invalid("memory_of_no_repository", "Only a memory of one repository can be published to its team.")
    if reader.administers(memory):
        return wanted or memory.status
    if wanted == Status.PUBLISHED or not reader.owns(memory):
        raise Forbidden("admins_publish", "Only the repository's admins publish a memory, or change another member's.")
    return wanted or (Status.OFFERED if edited and memory.status == Status.PUBLISHED else memory.status)


@transaction.atomic
def forget(memory: Memory, *, actor: Member) -> None:
    if memory.member_id != actor.id:
        raise Forbidden("not_your_memory", "Only its member deletes a memory. An admin can unpublish it.")
    detail = describe(memory)
    Memory.objects.filter(pk=memory.pk).delete()
    record("memory:delete", detail, actor=actor)
    if memory.status != Status.PROPOSED:  # a lesson that was never kept is still in its transcript
        _check_free(memory)


def _check_free(memory: Memory) -> None:
    check_not_held([memory.member_id], _with_parents({memory.session_id}))


def _with_parents(session_ids: set[str]) -> set[str]:
    """A session's hold covers its subagents."""
    pairs = Session.objects.filter(pk__in=session_ids).values_list("id", "parent")
    return {id for pair in pairs for id in pair if id}


@transaction.atomic
def expire_memories(cutoff: datetime) -> None:
    """By their own age, since they outlive their sessions."""
    due = Memory.objects.filter(updated_at__lt=cutoff)
    due = due.exclude(member__in=Hold.objects.exclude(member=None).values("member"))
    due = due.exclude(session_id__in=held_sessions().values("id"))
    if origins := set(due.values_list("member", "session_id")):
        record("memory:expire", {"memories": due.delete()[0]}, actor=None)
        check_not_held({member for member, _ in origins}, _with_parents({session for _, session in origins}))
