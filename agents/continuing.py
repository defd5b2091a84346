"""Lets a run that a budget or a limit ended go on, as a new run on the same history."""

from decimal import Decimal

from agents import runs
from agents.journal import writing
from agents.models import Run
from tenants.budgets.ledger import Spender, require_room
from tenants.problems import Conflict

PROMPT = "Go on from where you were stopped."


def continue_run(run: Run) -> Run:
    """The two share one run's budget, so that it too must be raised first."""
    with writing(run.session_id) as journal:
        session, origin_id = journal.session, run.origin_id or run.id
        if run.error_code not in runs.CUT_SHORT or session.last_run_id != run.id:
            detail = "Only a session's last run can go on, and only if a budget or a limit ended it. Send a prompt."
            raise Conflict("not_continuable", detail)
        require_room(Spender(session.member_id, session.repository_id, origin_id), Decimal(run.wanted or 0))
        following = runs.begin_compacting(journal) if run.only_compacts else runs.start_in(journal, PROMPT)
        runs.agree(journal, following, runs.Terms(run.unattended, run.goal))
        following.origin_id = origin_id
        following.save(update_fields=["origin_id"])
        return following
