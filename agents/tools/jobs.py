"""A run's background jobs. They live in its worker, so they end when the run ends, parks or moves."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from django.db import connection

from agents.engine.messages import Text
from agents.events import Note
from agents.history import Private
from agents.running.log import RunLog
from agents.tools.keeping import Kept
from tenants.log_context import logging_as
from tenants.outages import database_up
from tenants.problems import Conflict, NotFound, Problem
from tenants.recording import record
from tenants.scoping import tenant_scope

MOST_AT_ONCE = 4
ENDING_SECONDS = 5
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobResult:
    text: str
    ok: bool
    facts: dict[str, object]


@dataclass
class BackgroundJob:
    name: str
    started: float = field(default_factory=time.monotonic)
    output: str = ""
    result: JobResult | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


Work = Callable[[BackgroundJob], JobResult]


class Jobs:
    def __init__(self, log: RunLog) -> None:
        self._log = log
        self._jobs: dict[str, BackgroundJob] = {}
        self.kept = Kept()

    def start(self, work: Work) -> BackgroundJob:
        if len(running := [job.name for job in self._jobs.values() if not job.ended.is_set()]) >= MOST_AT_ONCE:
            raise Conflict("jobs_busy", f"{', '.join(running)} are running. Wait for one, or cancel one.")
        job = BackgroundJob(f"job-{len(self._log.history.jobs_started) + 1}")
        self._jobs[job.name] = job
        threading.Thread(target=self._see_through, args=(job, work), name=job.name, daemon=True).start()
        return job

    def find(self, name: str) -> BackgroundJob:
        if name in self._jobs:
            return self._jobs[name]
        if name in self._log.history.jobs_started:
            raise NotFound("job_gone", f"{name} ended when its run ended, paused or moved. Start it again if needed.")
        raise NotFound("job_not_found", f"There is no such job. This run's jobs: {', '.join(self._jobs) or 'none'}.")

    def wait(self, job: BackgroundJob, seconds: float) -> None:
        """A person's interruption ends the wait, and not the job."""
        if seconds:
            self._log.wait(job.ended.is_set, seconds)

    def end_all(self) -> None:
        self.kept.close_all()
        deadline = time.monotonic() + ENDING_SECONDS
        for job in self._jobs.values():
            job.cancelled.set()
        for job in self._jobs.values():
            job.ended.wait(deadline - time.monotonic())

    def tell_of_lost(self) -> None:
        """As a run is taken up. It goes by the log, so it also holds after a worker has died."""
        if lost := self._log.history.jobs_running:
            text = (
                f"These background jobs have ended, since the run that started them ended, paused or moved to another "
                f"worker: {', '.join(lost)}. Their results are unknown. Start them again if you need them."
            )
            with self._log.writing() as journal:
                journal.add(Note(kind="jobs", text=text), Private(Text("user", text), jobs=()))

    def _see_through(self, job: BackgroundJob, work: Work) -> None:
        log, tenant_id = self._log, self._log.session.tenant_id
        with tenant_scope(tenant_id), logging_as(tenant_id=tenant_id, run_id=log.run_id):
            try:
                try:
                    result = work(job)
                except Problem as problem:
                    result = JobResult(f"Error: {problem.detail}", False, {"code": problem.code})
                database_up.wait()
                detail = {"session_id": log.session.id, "job": job.name, "ok": result.ok, **result.facts}
                record("job:end", detail, actor=log.member, run_id=log.run_id)
                job.result = result
            except Exception:
                logger.exception("A background job failed")
                job.result = JobResult("The server hit a fault, which is in its log.", False, {})
            finally:
                job.ended.set()
                log.stir()
                connection.close()
