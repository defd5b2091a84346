"""What the API answers. The schema at /api/schema describes each field."""

from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from countersign.client.reading import Result

Mode = Literal["build", "plan"]
Decision = Literal["accepted", "rejected", "pending"]


class Named(Result):
    """A model, a route or a profile."""

    id: str
    name: str


class Repository(Named):
    status: Literal["syncing", "ready", "failed"]
    default_branch: str
    commands: dict[str, list[str]]
    level: Literal["read", "propose", "commit", "admin"]


class Member(Result):
    id: str
    username: str
    role: Literal["owner", "admin", "developer", "viewer", "auditor"]
    kind: Literal["person", "bot"]


class Tenant(Named):
    slug: str


class Identity(Result):
    member: Member
    tenant: Tenant


class Usage(Result):
    input_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    output_tokens: int


class Failure(Result):
    code: str
    detail: str


class Run(Result):
    id: str
    session_id: str
    change_id: str
    status: Literal["queued", "running", "waiting", "succeeded", "failed", "stopped"]
    waiting_for: str | None
    queue_position: int | None
    goal: dict[str, Any] | None
    error: Failure | None
    usage: Usage
    cost: Decimal | None
    created_at: datetime
    ended_at: datetime | None


class Session(Result):
    id: str
    title: str
    repo_id: str
    repo_name: str
    branch: str
    model_name: str | None
    mode: Mode
    member_name: str
    change_id: str
    shared: bool
    last_seq: int
    status: Literal["idle", "queued", "running", "waiting"]
    last_run: Run | None
    created_at: datetime
    updated_at: datetime


class Event(Result):
    """A delta is live only, and has no `seq`."""

    seq: int | None
    type: str
    time: datetime
    session_id: str
    run_id: str | None
    iteration: int
    data: dict[str, Any]


class Steer(Result):
    id: str
    run_id: str


class Attachment(Named):
    kind: Literal["image", "text", "pdf"]
    size: int
    warning: str


class ApprovalSummary(Result):
    id: str
    session_id: str
    run_id: str
    repo_name: str
    member_name: str
    tool: str
    reason: str
    approver: Literal["member", "admin"]
    expires_at: datetime


class Approval(ApprovalSummary):
    status: Literal["waiting", "approved", "denied", "expired", "withdrawn"]
    args: dict[str, Any]
    command: list[str] | None
    can_answer: bool


class Hunk(Result):
    id: str
    decision: Decision
    patch: str
    summary: str
    added: int
    removed: int
    conflict: bool


class ChangedFile(Result):
    path: str
    old_path: str | None
    status: Literal["added", "deleted", "renamed", "modified"]
    flags: list[str]
    hunks: list[Hunk]


class Change(Result):
    id: str
    session_id: str
    repo_id: str
    branch: str
    author_name: str
    status: Literal["open", "committing", "committed", "reverted"]
    commit: str | None
    version: str
    files: list[ChangedFile]
    hidden_files: int

    @property
    def hunks(self) -> list[Hunk]:
        return [hunk for file in self.files for hunk in file.hunks]


class WaitingChange(Result):
    change_id: str
    title: str
    repo_name: str
    branch: str
    author_name: str
    files: int
    pending: int
    accepted: int


class Check(Result):
    id: str
    status: Literal["running", "passed", "failed"]
    output: str


class CommitPlan(Result):
    version: str
    message: str
    branch: str
    protected: bool
    new_branch: str
    required_checks: list[str]
    passed_checks: list[str]


class Receipt(Result):
    status: Literal["pushed", "pending", "refused"]
    problem: Failure | None
    url: str


class PullRequest(Result):
    url: str | None
    number: int | None
    problem: Failure | None


class Commit(Result):
    commit: str
    branch: str
    receipt: Receipt
    next_change_id: str
    pull_request: PullRequest | None
