"""The record of each time that a setup ran."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error, transaction
from django.utils import timezone

from audit.redaction import clean_text
from sandbox.isolation import Outcome
from sandbox.limits import Limits
from sandbox.models import Build, Setup
from sandbox.running import Asker
from tenants.outages import database_up, release_connection
from tenants.paths import spell
from tenants.problems import Problem
from tenants.recording import record
from tenants.vault import tenant_redactor

MOST_KEPT = 20
GRACE = timedelta(minutes=5)


def begin(setup: Setup, asker: Asker) -> Build:
    ended = Build.objects.filter(repository=setup.repository_id).exclude(ended_at=None).order_by("-created_at")
    Build.objects.filter(pk__in=list(ended.values_list("pk", flat=True)[MOST_KEPT - 1 :])).delete()
    return Build.objects.create(repository_id=setup.repository_id, member=asker.member)


@contextmanager
def under_way(
    build: Build, setup: Setup, key: str, inputs: Sequence[str], asker: Asker
) -> Iterator[Callable[[str], None]]:
    """On the record before it starts. Gives a function that shows its output so far."""
    row, redactor, files = Build.objects.filter(pk=build.pk), tenant_redactor(), [*map(spell, inputs)]
    with transaction.atomic():
        row.update(lock_files=files, started_at=timezone.now())
        detail = {"key": key, "command": setup.command, "hosts": setup.hosts, "files_read": files}
        record("setup:start", {**_names(build), **detail}, actor=asker.member, run_id=asker.run_id)

    def show(output: str) -> None:
        if database_up.is_set():
            row.update(output=redactor.text(clean_text(output)))
            release_connection()

    try:
        yield show
    except Exception as error:
        with suppress(Error):
            interrupt(build, error.detail if isinstance(error, Problem) else "It was cut off.")
        raise


def end(
    build: Build, outcome: Outcome, limits: Limits, reached: Collection[str], refused: Mapping[str, str], asker: Asker
) -> Build:
    notes = [f"The proxy refused: {reason}" for reason in refused.values()]
    if outcome.ending not in ("exited", "cancelled"):
        notes.append(f"Killed: {limits.describe(outcome.ending)}.")
    output = "\n".join(filter(None, (outcome.output.rstrip(), *notes)))
    result = {
        "status": Build.Status.PASSED if outcome.exit_code == 0 else Build.Status.FAILED,
        "ending": outcome.ending,
        "exit_code": outcome.exit_code,
        "reached": sorted(reached),
        "refused": sorted(refused),
    }
    database_up.wait()
    with transaction.atomic():
        vars(build).update(result, output=tenant_redactor().text(clean_text(output)))
        Build.objects.filter(pk=build.pk).update(**result, output=build.output, ended_at=timezone.now())
        record("setup:end", {**_names(build), **result}, actor=asker.member, run_id=asker.run_id)
    return build


def interrupt(build: Build, reason: str) -> None:
    running = Build.objects.filter(pk=build.pk, status=Build.Status.RUNNING)
    running.update(status=Build.Status.FAILED, ending="interrupted", output=reason, ended_at=timezone.now())


def close_abandoned(repository_id: str) -> None:
    """One that has outlasted its time limit has lost its worker."""
    latest = timezone.now() - timedelta(seconds=settings.SETUP_SECONDS) - GRACE
    for build in Build.objects.filter(repository=repository_id, ended_at=None, started_at__lt=latest):
        interrupt(build, "Its worker died.")


def _names(build: Build) -> dict[str, str]:
    return {"build_id": build.id, "repo_id": build.repository_id}
