"""The sandbox as this installation sets it up: its limits, its hidden folders, and what follows a kill."""

import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from prometheus_client import Counter

from changes.workspace import Workspace
from sandbox.abilities import Abilities, probe
from sandbox.isolation import Outcome
from sandbox.limits import LIMITS, Limits
from sandbox.mounts import View
from tenants.alerts import raise_alert
from tenants.egress import outer_roots
from tenants.models import Member, Repository
from tenants.outages import database_up

_KILLS = Counter("countersign_sandbox_kills", "Commands that were killed.", ["cause"])
_KILLS_BY_ENDING = {cause: _KILLS.labels(cause) for cause in (*LIMITS, "cancelled")}


@dataclass(frozen=True)
class Asker:
    """For whom a command runs."""

    member: Member | None = None
    run_id: str | None = None


@lru_cache(maxsize=1)
def _abilities_during(period: int) -> Abilities:
    return probe(settings.DATA_DIR)


def abilities() -> Abilities:
    """Looks again each minute, so that installing bubblewrap needs no restart."""
    return _abilities_during(int(time.monotonic() // 60))


def limits_for(seconds: float) -> Limits:
    return Limits(seconds, settings.COMMAND_MEMORY, settings.COMMAND_PROCESSES, settings.COMMAND_DISK)


def view_for(workspace: Workspace | None) -> View:
    """With no layers yet."""
    address = workspace and workspace.mirror.origin.address
    origin = [Path(address.path).resolve()] if address and address.is_local else []
    return View(hidden=[settings.DATA_DIR, *outer_roots(), *origin], overlay=abilities().overlay)


def note_kill(outcome: Outcome, limits: Limits, repository: Repository | None, asker: Asker) -> None:
    """One alert for each limit in a run, or in an hour outside one. It names no argument: not all may read those."""
    if outcome.ending == "exited":
        return
    _KILLS_BY_ENDING[outcome.ending].inc()
    if outcome.ending == "cancelled":
        return
    member_id = asker.member.id if asker.member else None
    place = {"repo_id": repository.id, "repo": repository.name} if repository else {}
    database_up.wait()
    raise_alert(
        "quota",
        f"A command{f' in {repository.name}' if repository else ''} was killed: {limits.describe(outcome.ending)}.",
        key=f"sandbox:{outcome.ending}:{asker.run_id or (place, member_id, time.time() // 3600)}",
        member_id=member_id,
        facts={"limit": outcome.ending, **place, "run_id": asker.run_id},
    )
