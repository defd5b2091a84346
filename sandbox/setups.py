"""Gives a repository its setup, and builds it when an admin asks."""

import logging
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from changes.repositories import open_mirror
from changes.staging import open_commit
from sandbox import builds
from sandbox.copies import Cancelled
from sandbox.environments import Recipe, rebuild
from sandbox.models import Build, Setup
from sandbox.reports import cluster_fault, require_sandbox_here
from sandbox.running import Asker
from tenants import egress
from tenants.access import rights_of
from tenants.models import Job, Level, Member, Repository
from tenants.outages import is_outage
from tenants.problems import Conflict, NotFound, Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.recording import record
from tenants.scoping import new_id

logger = logging.getLogger(__name__)
BUILD_JOB = "setup"
FIELDS = ("command", "lock_files", "hosts", "committed_only")


def setup_of(repository: Repository) -> Setup:
    if setup := Setup.objects.filter(repository=repository).first():
        return setup
    raise NotFound("no_setup", "This repository has no setup command. An admin of it can add one.")


def save_setup(repository: Repository, fields: Mapping[str, Any], *, actor: Member) -> Setup:
    for entry in fields["hosts"]:
        if not entry.startswith("*."):
            egress.check_host(entry.partition(":")[0])
    with transaction.atomic():
        _lock(repository)
        setup, _ = Setup.objects.update_or_create(repository=repository, defaults=dict(fields))
        record("setup:set", {"repo_id": repository.id, **{name: getattr(setup, name) for name in FIELDS}}, actor=actor)
    return setup


@transaction.atomic
def remove_setup(repository: Repository, *, actor: Member) -> None:
    _lock(repository)
    setup_of(repository).delete()
    record("setup:delete", {"repo_id": repository.id}, actor=actor)


@transaction.atomic
def start_build(repository: Repository, *, actor: Member) -> Build:
    """Puts every cached environment of the repository out of use, on every worker."""
    _lock(repository)
    setup = setup_of(repository)
    if fault := cluster_fault():
        raise Conflict("no_sandbox", f"The setup cannot run, because there is no sandbox: {fault}")
    unfinished = Build.objects.filter(repository=repository, ended_at=None)
    if Job.objects.filter(kind=BUILD_JOB, subject_id__in=unfinished.values("pk")).exists():
        raise Conflict("setup_busy", "The environment is being built already. Wait for that to end.")
    Setup.objects.filter(pk=setup.pk).update(generation=new_id())
    build = builds.begin(setup, Asker(actor))
    jobs.add(BUILD_JOB, build.id)
    record("setup:rebuild", {"repo_id": repository.id, "build_id": build.id}, actor=actor)
    return build


def _lock(repository: Repository) -> None:
    Repository.objects.select_for_update(no_key=True).filter(pk=repository.pk).first()


@handles(BUILD_JOB)
def build_in_background(lease: Lease) -> None:
    running = Build.objects.filter(pk=lease.job.subject_id, status=Build.Status.RUNNING)
    if (build := running.select_related("repository", "member").first()) is None or build.member is None:
        return
    try:
        if lease.exhausted:
            raise Conflict("worker_lost", "Each worker that ran this setup died.")
        require_sandbox_here()
        rights = rights_of(build.member, build.repository).require(Level.ADMIN)
        mirror = open_mirror(build.repository)
        workspace = open_commit(mirror, mirror.tip(build.repository.default_branch), rights)
        rebuild(Recipe.of(setup_of(build.repository), workspace), build, lambda: lease.lost)
    except (Cancelled, Postponed):
        raise Postponed(1) from None
    except Problem as problem:
        builds.interrupt(build, problem.detail)
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("The setup of repository %s failed", build.repository_id)
        builds.interrupt(build, "The server hit a fault, which is in its log.")
