"""What a commit of a change would be, and what stands in its way."""

from dataclasses import dataclass

from agents.models import Session
from agents.review.messages import draft_commit_message
from changes.drafts import files_of
from changes.git.mirror import Mirror
from changes.hosts.models import PullRequest
from changes.hosts.pulls import open_on
from changes.hosts.ties import tie_of
from changes.ledger import version_of
from changes.models import Change
from changes.repositories import open_mirror
from changes.review import visible
from changes.rules import is_protected, objections
from sandbox.checks import passed_checks
from tenants.access import Rights
from tenants.models import Repository
from tenants.problems import Invalid


@dataclass(frozen=True)
class Plan:
    version: str
    message: str
    branch: str
    protected: bool
    new_branch: str
    behind: bool
    required_checks: list[str]
    passed_checks: list[str]
    second_person_needed: bool
    hidden_accepted_files: int
    git_host_kind: str | None
    pull_request: PullRequest | None
    suggest_pull_request: bool


def _new_branch(change: Change) -> str:
    return f"countersign/{change.id[:8]}"


def aim_pull_request(change: Change, branch: str, repository: Repository) -> tuple[str, str]:
    """The branch to commit to, for which `branch` may be empty, and the one to merge that into."""
    default = repository.default_branch
    earlier = PullRequest.objects.filter(tie__repository=repository, branch=change.branch).order_by("created_at").last()
    if not branch:
        takes_more = not earlier.closed if earlier else change.branch != default
        branch = change.branch if takes_more and not is_protected(repository, change.branch) else _new_branch(change)
    if branch == default:
        raise Invalid(
            "pull_request_needs_branch",
            f"A pull request needs a branch other than {default}. Name another, or none to have one made.",
        )
    if earlier and (earlier.closed or branch == change.branch):
        return branch, earlier.base
    return branch, change.branch if branch != change.branch and Mirror(repository).tip(change.branch) else default


def plan_commit(change: Change, *, rights: Rights) -> Plan:
    repository, session = rights.repository, Session.objects.get(pk=change.session_id)
    files = [file for file in files_of(change) if file.side("base") != file.side("accepted")]
    shown, passed = visible(rights, files), passed_checks(change)
    refusals = {each.code for each in objections(change, change.branch, passed, member=rights.member)}
    tie, pull = tie_of(repository.id), open_on(repository.id, change.branch)
    from_host = bool(session.trigger and session.trigger["kind"] == "git_host")
    return Plan(
        version=version_of(change),
        # The title quotes the prompt, and a commit's message is for every reader of the repository.
        message=draft_commit_message(session.title if session.member_id == rights.member.id else "", shown),
        branch=change.branch,
        protected=is_protected(repository, change.branch),
        new_branch=_new_branch(change),
        behind=open_mirror(repository).tip(change.branch) not in ("", change.base_commit),
        required_checks=repository.required_checks,
        passed_checks=passed,
        second_person_needed="second_person_required" in refusals,
        hidden_accepted_files=len(files) - len(shown),
        git_host_kind=tie.host.kind if tie else None,
        pull_request=pull,
        suggest_pull_request=bool(tie and not pull and (from_host or is_protected(repository, change.branch))),
    )
