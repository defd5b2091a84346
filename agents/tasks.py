"""The jobs of this floor: seeing a run to its end, and settling a commit that was cut off."""

import logging
from contextlib import suppress

from django.db import IntegrityError

from agents import monitoring
from agents.engine import loop
from agents.engine.messages import Ending, Text
from agents.events import Context, Note, Resumed
from agents.history import Private
from agents.journal import Journal, writing
from agents.live import bus
from agents.models import InboxItem, Run, Session
from agents.policy import approvals
from agents.review import acts
from agents.running.allowance import Allowance
from agents.running.billing import bill_lost_call
from agents.running.log import RunLog
from agents.running.prompt import MODES, own_briefings, write_prompt
from agents.running.stepping import Stepper
from agents.runs import RUN_JOB, end_run
from agents.tools.toolbox import Toolbox
from changes.intents import SETTLE_JOB, settle
from changes.models import Intent
from tenants.limits import limit_of
from tenants.log_context import add_log_ids
from tenants.models import Level
from tenants.outages import is_outage
from tenants.prepared import Prepared, PreparedWrite, updating
from tenants.problems import Problem
from tenants.queue.leases import MOST_LOSSES, Lease, LeaseLost, Postponed
from tenants.queue.working import handles
from tenants.scoping import across_tenants

logger = logging.getLogger(__name__)
SETTLE_AGAIN_SECONDS = 30
_BUG = Ending("failed", "internal_error", "The server hit a fault, which is in its log. Your work is kept.")
_DEADLY = Ending(
    "failed",
    "worker_lost",
    f"Its worker died under this run at least {MOST_LOSSES} times, so it is not tried again. It may be using too much "
    "memory; the operator's logs will tell. Your work is kept.",
)
_RELATED = ("member__user", "member__tenant", "repository", "last_run")
_with_related = Prepared(lambda id: Session.objects.select_related(*_RELATED).filter(pk=id))
_run = Prepared(lambda id: Run.objects.filter(pk=id))
_start = PreparedWrite(
    lambda id: updating(Run.objects.filter(pk=id, status=Run.Status.QUEUED), status=Run.Status.RUNNING)
)


@handles(RUN_JOB)
def work(lease: Lease) -> None:
    add_log_ids(run_id=lease.job.subject_id)
    if (session := _take_up(lease)) is None:
        return
    log = RunLog(session, lease)
    toolbox = Toolbox(log, allowance := Allowance(log, lease))
    try:
        with bus.workers.listening(session.id, lambda hint: log.wake(hint.get("stopped"))):
            _drive(log, toolbox, allowance)
        return
    except (LeaseLost, Postponed):
        log.pay_up()
        raise
    except Exception as error:
        if is_outage(error):
            raise
        if isinstance(error, Problem):
            ending = Ending("failed", error.code, error.detail)
        else:
            logger.exception("Run %s failed", log.run_id)
            ending = _BUG
    finally:
        toolbox.jobs.end_all()
    log.pay_up()  # even if nothing can be recorded
    log.salvage()
    with suppress(IntegrityError):  # if they cannot be recorded now, the next run closes them
        toolbox.close_open_calls()
    log.end_turn()
    log.finish(ending)


def _take_up(lease: Lease) -> Session | None:
    """None if there is nothing to do: the repository was disconnected, or the run is given up."""
    if (run := _run.first(lease.job.subject_id)) is None:
        return None
    with writing(run.session_id) as journal:
        lease.check()
        bill_lost_call(journal)
        if lease.exhausted:
            end_run(journal, _DEADLY)
            return None
        if _start(run.pk):
            monitoring.note_start(run)
        elif seconds := approvals.time_left(journal):
            lease.give_back(seconds)
            return None
        elif not Run.objects.filter(pk=run.pk).exclude(parked_on="").update(status=Run.Status.RUNNING, parked_on=""):
            cause = "outage" if lease.setbacks else "worker_lost" if lease.job.losses else "handover"
            journal.add(Resumed.model_validate({"cause": cause}))
            journal.record("agent.resume", {"cause": cause}, actor=journal.session.member)
        session, related = journal.session, _with_related(run.session_id)[0]
        session.member, session.repository, session.last_run = related.member, related.repository, related.last_run
        session.tenant = related.member.tenant
        return session


def _drive(log: RunLog, toolbox: Toolbox, allowance: Allowance) -> None:
    if log.unfinished is None:
        toolbox.close_open_calls()
    toolbox.park_if_waiting()  # most wake-ups end here, before any tool is gathered
    model = Stepper(log, allowance, toolbox.offered)
    if not log.history.has_system_prompt:
        _brief(log, toolbox, model.window())
    if log.session.last_run and log.session.last_run.only_compacts:
        if not model.compact_if_wanted():
            allowance.seconds_left()
        if log.finish(Ending("succeeded"), unless_steered=True):
            return
    toolbox.jobs.tell_of_lost()
    if log.history.mode != (mode := log.session.mode) and not log.session.parent_id:
        with log.writing() as journal:
            journal.add(Note(kind="mode", text=MODES[mode]), Private(Text("user", MODES[mode]), mode=mode))
    loop.run(model, toolbox, log, limit_of(log.session.tenant, "run_steps"))


def _brief(log: RunLog, toolbox: Toolbox, window: int | None) -> None:
    sight = log.recall()
    repository, change = sight.rights.require(Level.PROPOSE).repository, sight.change
    briefings = [*own_briefings(log.session), *toolbox.briefings()]
    prompt = write_prompt(sight.workspace(log.mirror), repository, change.branch, briefings, window=window)
    told = Private(Text("system", sight.redactor.for_model(prompt.text)), prompt.read, mode=log.session.mode)
    detail = {"files_read": prompt.read, "base_commit": change.base_commit}

    def write(journal: Journal) -> None:
        journal.add(Context(files=list(prompt.guides)), told)
        journal.record("agent.context", detail, actor=log.member)

    log.hold(write, told)


def wake_interrupted() -> None:
    """One query stands in for every run's own, in case the hint of a stop or an urgent steer was lost."""
    with across_tenants():
        for session_id in InboxItem.objects.filter(when=InboxItem.When.NOW).values_list("session", flat=True):
            bus.workers.deliver(session_id, {"type": "wake"})


@handles(SETTLE_JOB)
def settle_commit(lease: Lease) -> None:
    for intent in Intent.objects.filter(pk=lease.job.subject_id).select_related("change__repository", "actor__user"):
        try:
            if settle(intent):
                acts.finish(intent)
        except Problem as problem:
            logger.warning("The commit of change %s is not settled yet: %s", intent.change_id, problem.code)
            raise Postponed(SETTLE_AGAIN_SECONDS) from None
