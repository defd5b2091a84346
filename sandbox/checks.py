"""Checks: a named command run on a change. A result belongs to the exact content that it ran on."""

import json
import logging
from dataclasses import asdict, dataclass
from functools import partial

from django.db import transaction
from django.db.models import Exists
from django.utils import timezone
from pydantic import TypeAdapter

from audit.redaction import clean_text
from changes import ledger
from changes.drafts import read_blob
from changes.git.mirror import Mirror
from changes.git.snapshot import Entry, readable_files
from changes.models import Change
from changes.staging import lock_open_change, open_workspace
from changes.workspace import Staged, Workspace
from sandbox.commands import MOST_SECONDS, run_command
from sandbox.models import Check
from sandbox.reports import cluster_fault, require_sandbox_here
from sandbox.running import Asker
from tenants import caps
from tenants.access import Rights
from tenants.models import Job
from tenants.outages import database_up, is_outage, release_connection
from tenants.paths import PathPolicy, Rule
from tenants.problems import Conflict, Forbidden, Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease, Postponed
from tenants.queue.working import handles
from tenants.recording import record
from tenants.vault import tenant_redactor

logger = logging.getLogger(__name__)
CHECK_JOB = "check"
MOST_AT_ONCE = 4


@dataclass(frozen=True)
class Held:
    """What a check's sandbox holds. It is fixed when the check is asked for."""

    commit: str
    staged: dict[str, tuple[int, str] | None]
    rules: tuple[Rule, ...]
    hidden: tuple[str, ...]

    @classmethod
    def of(cls, check: Check) -> "Held":
        fields = json.loads(check.held)  # names need not be Unicode, which pydantic would refuse
        return cls(**{**fields, "rules": _RULES.validate_python(fields["rules"])})

    @property
    def policy(self) -> PathPolicy:
        return PathPolicy(self.rules, frozenset(self.hidden))

    def open(self, mirror: Mirror, change_id: str) -> Workspace:
        files = {path: entry and Entry(*entry) for path, entry in self.staged.items()}
        return Workspace(mirror, self.commit, self.policy, Staged(files, partial(read_blob, change_id)))


_RULES = TypeAdapter(tuple[Rule, ...])


def start_check(change: Change, command: str, only_accepted: bool, *, rights: Rights) -> Check:
    commands = rights.repository.commands
    if command not in commands:
        known = f"Its commands are: {', '.join(commands)}." if commands else "An admin can add one in its settings."
        raise Forbidden("command_not_listed", f"The repository has no command {command}. {known}")
    if fault := cluster_fault():
        raise Conflict("no_sandbox", f"Checks cannot run, because there is no sandbox: {fault}")
    mirror = Mirror(rights.repository)
    mirror.snapshot(change.base_commit)  # any fetch happens before the lock
    side: ledger.Side = "accepted" if only_accepted else "staged"
    with transaction.atomic():
        change = lock_open_change(change.id)
        if Check.objects.filter(change=change, status=Check.Status.RUNNING).count() >= MOST_AT_ONCE:
            raise Conflict("checks_busy", f"{MOST_AT_ONCE} checks are running on this change. Wait for one to end.")
        workspace = open_workspace(mirror, change, rights, side)
        policy, staged = workspace.policy, dict(workspace.staged.files)
        check = Check.objects.create(
            change=change,
            member=rights.member,
            command=command,
            arguments=commands[command],
            only_accepted=only_accepted,
            fingerprint=ledger.fingerprint(change, side),
            incomplete=not all(map(policy.can_read, staged)),
            held=json.dumps(asdict(Held(workspace.commit, {**staged}, policy.rules, tuple(policy.hidden)))),
        )
        ledger.advance(change)
        detail = {"arguments": check.arguments, "base_commit": change.base_commit or None}
        record("check:start", {**_facts(check), **detail}, actor=rights.member)
        jobs.add(CHECK_JOB, check.id)
        caps.CHECKS.check(Check.objects.filter(change=change).count())
        caps.RUNNING_CHECKS.check(Job.objects.filter(kind=CHECK_JOB).count())
    return check


@handles(CHECK_JOB)
def run_check(lease: Lease) -> None:
    """A check leaves nothing behind, so one that was cut off is simply run again."""
    row = Check.objects.filter(pk=lease.job.subject_id, status=Check.Status.RUNNING)
    if (check := row.select_related("change__repository", "member").first()) is None:
        return None
    redactor = tenant_redactor()

    def show(output: str) -> None:
        if database_up.is_set():
            row.filter(Exists(lease.row)).update(output=redactor.text(clean_text(output)))
            release_connection()

    if lease.exhausted:
        return _end(check, lease, "interrupted", None, "Each worker that ran this check died.")
    try:
        require_sandbox_here()
        workspace = Held.of(check).open(Mirror(check.change.repository), check.change_id)
        outcome = run_command(
            workspace, check.arguments, MOST_SECONDS, lambda: lease.lost, show, asker=Asker(check.member)
        )
    except Problem as problem:
        return _end(check, lease, "interrupted", None, problem.detail)
    except Exception as error:
        if is_outage(error) or isinstance(error, Postponed):
            raise
        logger.exception("Check %s failed", check.id)
        return _end(check, lease, "interrupted", None, "The server hit a fault, which is in its log.")
    output = outcome.output if outcome.ending == "exited" else f"{outcome.output}\n{outcome.summary}".lstrip()
    return _end(check, lease, outcome.ending, outcome.exit_code, redactor.text(clean_text(output)))


def _end(check: Check, lease: Lease, ending: str, exit_code: int | None, output: str) -> None:
    status = Check.Status.PASSED if exit_code == 0 else Check.Status.FAILED
    result = {"status": status, "ending": ending, "exit_code": exit_code}
    database_up.wait()
    with transaction.atomic():
        change = Change.objects.select_for_update(no_key=True).filter(pk=check.change_id).first()
        lease.check()
        running = Check.objects.filter(pk=check.pk, status=Check.Status.RUNNING)
        if change and running.update(**result, output=output, ended_at=timezone.now()):
            ledger.advance(change)
            record("check:end", {**_facts(check), **result}, actor=check.member)


def _facts(check: Check) -> dict[str, object]:
    names = ("change_id", "command", "only_accepted", "fingerprint", "incomplete")
    return {"check_id": check.id, **{name: getattr(check, name) for name in names}}


def holds_for(check: Check, change: Change, side: ledger.Side) -> bool:
    """Whether it ran today's command on exactly that side's content."""
    same_command = change.repository.commands.get(check.command) == check.arguments
    return same_command and check.fingerprint == ledger.fingerprint(change, side)


def check_outcomes(change: Change) -> dict[str, bool]:
    """For each command that has run on exactly what is accepted, whether it last passed."""
    checks = Check.objects.filter(change=change, fingerprint=ledger.version_of(change), incomplete=False)
    finished = checks.exclude(ended_at=None).defer("held", "output").order_by("ended_at")
    holding = (check for check in finished if holds_for(check, change, "accepted"))
    return {check.command: check.status == Check.Status.PASSED for check in holding}


def passed_checks(change: Change) -> list[str]:
    return sorted(command for command, passed in check_outcomes(change).items() if passed)


def may_read_output(check: Check, rights: Rights) -> bool:
    """A command can print whatever its sandbox held."""
    held = Held.of(check)
    if held.rules == rights.policy.rules:
        return True
    committed = readable_files(Mirror(rights.repository).snapshot(held.commit), held.policy)
    paths = (*committed, *filter(held.policy.can_read, held.staged))
    return all(map(rights.policy.can_read, paths))
