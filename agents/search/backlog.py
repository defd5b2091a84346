"""Embeds a workspace's passages in the background. Only what the member who asked may read is ever sent."""

import threading
import time
from contextlib import nullcontext
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.utils import timezone

from agents.providers.base import ModelError
from agents.search.batches import embed_batch, unembedded_passages
from agents.search.calling import Asker
from agents.search.embedders import embedder_for
from agents.search.models import Backlog, Vector
from changes.git.mirror import Mirror
from changes.models import Change
from changes.search.index import open_index
from changes.staging import open_commit, open_workspace
from changes.workspace import Workspace
from tenants.access import Rights, rights_of
from tenants.models import Job, Level
from tenants.problems import Failure, Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import draining, handles
from tenants.vault import tenant_redactor

EMBED_JOB = "embed"
MOST_TEXTS = 32
SECONDS_A_TURN = 60
REST = timedelta(seconds=30)  # after a failure, before a search of the same member starts it again
PATIENCE = timedelta(minutes=10)  # with a rate limit, or with an index that is not whole

on_this_cpu = threading.Lock()


def ask_for_vectors(rights: Rights, commit: str, change_id: str) -> None:
    """Does nothing while the repository has a backlog in hand: a later search asks again."""
    repository, wanted = rights.repository, {"member": rights.member, "commit": commit, "change_id": change_id}
    if is_in_hand(repository.id):
        return
    with transaction.atomic():
        backlog, _ = Backlog.objects.select_for_update().get_or_create(repository=repository, defaults=wanted)
        resting = (
            backlog.problem and backlog.member_id == rights.member.id and timezone.now() < backlog.updated_at + REST
        )
        if not resting and not is_in_hand(repository.id):
            Backlog.objects.filter(pk=backlog.pk).update(**wanted, problem=None, updated_at=timezone.now())
            jobs.add(EMBED_JOB, repository.id)


def is_in_hand(repository_id: str) -> bool:
    return Job.objects.filter(kind=EMBED_JOB, subject_id=repository_id).exists()


def problem_for(rights: Rights) -> Failure | None:
    """Only its own member is told, since it may speak of their budget."""
    own = Backlog.objects.filter(repository=rights.repository, member=rights.member)
    return own.values_list("problem", flat=True).first()


@handles(EMBED_JOB)
def work_off(lease: Lease) -> None:
    for backlog in Backlog.objects.filter(repository=lease.job.subject_id):
        try:
            if lease.exhausted:
                _note(backlog, Failure(code="worker_lost", detail="Each worker died while embedding this repository."))
            else:
                _take_turn(backlog, lease)
        except Problem as problem:
            if isinstance(problem, ModelError) and problem.code == "model_rate_limited" and _may_wait(backlog):
                raise Postponed(min(problem.wait or 5, PATIENCE.total_seconds())) from None
            _note(backlog, problem.as_failure(tenant_redactor().text))


def _take_turn(backlog: Backlog, lease: Lease) -> None:
    if (embedder := embedder_for(backlog.repository_id)) is None:
        return
    rights, deadline, size = _rights_now(backlog), time.monotonic() + SECONDS_A_TURN, MOST_TEXTS
    with open_index(_workspace(backlog, rights), tenant_redactor()) as index:
        waiting = unembedded_passages(index, embedder.space)
        while batch := list(islice(waiting, size)):
            current = embedder_for(backlog.repository_id)
            same = current and current.space == embedder.space and _rights_now(backlog).policy == rights.policy
            if not (current and same) or draining.is_set():
                raise Postponed
            taken = []
            with nullcontext() if current.endpoint else on_this_cpu:
                for done in embed_batch(current, Asker(rights.member, rights.repository.id), batch):
                    _keep(backlog, lease, embedder.space, done)
                    taken.append(len(done))
            if len(taken) > 1 and max(taken) <= 2 * min(taken):  # too many, and not one too long
                size = max(taken)
            if time.monotonic() > deadline:
                raise Postponed
        if index.view.missing and _may_wait(backlog):
            raise Postponed(2)


def _rights_now(backlog: Backlog) -> Rights:
    if (fresh := Backlog.objects.select_related("member__tenant", "repository").filter(pk=backlog.pk).first()) is None:
        raise Postponed  # the repository is gone, so the next turn ends the job
    return rights_of(fresh.member, fresh.repository).require(Level.READ)


def _workspace(backlog: Backlog, rights: Rights) -> Workspace:
    mirror, change = Mirror(rights.repository), Change.objects.filter(pk=backlog.change_id).first()
    return open_workspace(mirror, change, rights) if change else open_commit(mirror, backlog.commit, rights)


@transaction.atomic
def _keep(backlog: Backlog, lease: Lease, space: str, found: dict[str, bytes]) -> None:
    """Those of an earlier model go."""
    if not _note(backlog, None):
        raise Postponed  # the repository is gone, so the next turn ends the job
    lease.check()
    lease.note_progress()
    stored, where = Vector.objects.filter(repository=backlog.repository_id), {"repository_id": backlog.repository_id}
    if stored.order_by("-id").values_list("space", flat=True).first() not in (None, space):
        stored.delete()
    rows = [Vector(tenant_id=backlog.tenant_id, space=space, digest=d, values=v, **where) for d, v in found.items()]
    Vector.objects.bulk_create(rows, ignore_conflicts=True)


def _note(backlog: Backlog, problem: Failure | None) -> int:
    backlog.updated_at = timezone.now()
    return Backlog.objects.filter(pk=backlog.pk).update(problem=problem, updated_at=backlog.updated_at)


def _may_wait(backlog: Backlog) -> bool:
    return timezone.now() < backlog.updated_at + PATIENCE
