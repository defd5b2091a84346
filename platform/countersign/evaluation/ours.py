"""Countersign's agent as a member gets it: a session and a run, with the guard, the sandbox and the record."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from django.db import connection

from agents import runs
from agents.endpoints.saving import save_endpoint
from agents.events import LONGEST_TEXT, clip
from agents.models import Run, Session
from agents.policy.editing import update_settings
from agents.sessions import columns_for, create_session, plan_opening
from audit.redaction import clean_text
from changes.exporting import export_patch
from changes.git.locks import USE, take_lock
from changes.models import Change
from changes.repositories import connect_repository, open_mirror
from changes.staging import open_commit
from countersign.evaluation.attempting import Assignment, Work
from countersign.evaluation.grading import Bench
from countersign.evaluation.meter import Meter
from sandbox.environments import Recipe
from sandbox.setups import save_setup
from tenants.access import Rights, rights_of
from tenants.members import create_tenant
from tenants.models import Role
from tenants.problems import Conflict
from tenants.scoping import new_id, tenant_scope

LOOK_SECONDS = 0.1
_FAULTS = ("internal_error", "worker_lost", "window_too_small", "model_timeout")


@dataclass(frozen=True)
class Ours:
    meter: Meter
    shell: bool

    def __call__(self, bench: Bench, assignment: Assignment) -> Work:
        """Each attempt has a tenant of its own, so no memory, index or commit of one task reaches another."""
        try:
            owner = create_tenant(f"eval-{new_id().lower()}", f"eval-{new_id().lower()}")
            with bench.workshop.scratch() as folder, tenant_scope(owner.tenant_id):
                bench.trees.publish(bench.base, origin := folder / "origin.git")
                environment, name = bench.task.environment, bench.task.repo.rpartition("/")[2][:90]
                fields = {"name": name, "commands": {"test": environment.test_command} if environment else {}}
                rights = rights_of(owner, connect_repository(str(origin), fields, actor=None))
                session = self._open(rights, assignment.key)
                with _lending(bench.built, rights, session) if bench.built else nullcontext():
                    return _run(bench, assignment, rights, session)
        finally:
            connection.close()

    def _open(self, rights: Rights, key: str) -> Session:
        reach = {"base_url": f"http://127.0.0.1:{self.meter.port}/v1", "api_keys": [key]}
        save_endpoint(None, {**self.meter.model.fields, **reach}, actor=rights.member)
        if self.shell:
            update_settings({Role.OWNER: {"shell": "allow"}}, None, actor=rights.member)
        return create_session(plan_opening(rights, "", columns_for(rights.repository, None, {})))


@contextmanager
def _lending(built: Path, rights: Rights, session: Session) -> Iterator[None]:
    """Puts the environment that grades it where a setup's would be cached, so that no attempt spends time on one."""
    setup = save_setup(rights.repository, {"command": ["false"], "hosts": []}, actor=rights.member)
    workspace = open_commit(open_mirror(rights.repository), session.change.base_commit, rights)
    with take_lock(cached := Recipe.of(setup, workspace).folder, USE, fcntl.LOCK_SH):
        cached.symlink_to(built)
        try:
            yield
        finally:
            cached.unlink()


def _run(bench: Bench, assignment: Assignment, rights: Rights, session: Session) -> Work:
    prompt, started, stopped = clip(clean_text(assignment.prompt), LONGEST_TEXT), time.monotonic(), False
    run = runs.start_run(session.id, prompt, terms=runs.Terms(unattended=True))
    while not (run := Run.objects.get(pk=run.id)).ended_at:
        if not stopped and (assignment.is_over() or time.monotonic() > started + assignment.seconds):
            stopped = bool(runs.stop(session.id, actor=rights.member))
        time.sleep(LOOK_SECONDS)
    seconds, error = time.monotonic() - started, run.error or {}
    try:
        patch = export_patch(Change.objects.get(pk=run.change_id), "staged", rights=rights)
    except Conflict:  # nothing is staged
        patch = b""
    ending = "time_limit" if stopped else error.get("code", "finished")
    fault = error["detail"] if ending in _FAULTS else ""
    return Work(bench.trees.apply(bench.base, patch), ending, seconds, error.get("detail", ""), fault)
