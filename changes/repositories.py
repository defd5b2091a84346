"""Connects, syncs, changes and disconnects repositories."""

import logging
from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from django.db import transaction
from django.db.models import ForeignObjectRel

from audit.reading import records_of
from audit.redaction import clean_text
from changes.git.address import parse_address
from changes.git.mirror import Mirror
from changes.git.origin import check_reach
from changes.models import Change
from changes.search.warming import warm_index
from tenants import caps
from tenants.holds import check_not_held
from tenants.models import Budget, Member, PathRule, Repository
from tenants.outages import is_outage
from tenants.paths import SECRET_RULES
from tenants.problems import Conflict, Invalid, Problem
from tenants.queue import jobs
from tenants.queue.leases import Lease
from tenants.queue.working import handles
from tenants.recording import record
from tenants.vault import forget_unused_secrets, replace_secret

logger = logging.getLogger(__name__)
SYNC_JOB = "sync"
SETTINGS = ("name", "commands", "staging_commands", "required_checks", "require_second_person", "protected_branches")


def connect_repository(url: str, fields: Mapping[str, Any], *, actor: Member | None) -> Repository:
    """`fields` holds name, and may hold other SETTINGS and a credential. It starts the first sync."""
    address = parse_address(url)
    if actor:
        check_reach(address)
    repository = Repository(url=url, by_operator=actor is None)
    with transaction.atomic():
        _save(repository, fields)
        PathRule.objects.bulk_create(
            PathRule(tenant_id=repository.tenant_id, repository=repository, **vars(rule)) for rule in SECRET_RULES
        )
        denied = [rule.pattern for rule in SECRET_RULES]
        start_sync(repository)
        record("repo:create", {**_describe(repository), "denied": denied}, actor=actor)
        caps.REPOSITORIES.check(Repository.objects.count())
    return repository


@transaction.atomic
def update_repository(repository: Repository, fields: Mapping[str, Any], *, actor: Member) -> None:
    # Settings are checked against each other, so two edits at once must take turns.
    repository.refresh_from_db(fields=SETTINGS, from_queryset=Repository.objects.select_for_update(no_key=True))
    _save(repository, fields)
    record("repo:update", {**_describe(repository), "changed": sorted(fields)}, actor=actor)
    if "token" in fields or "ssh_key" in fields:
        start_sync(repository)


@transaction.atomic
def disconnect_repository(repository: Repository, *, actor: Member) -> None:
    """Its sessions and changes go with it. The origin and the audit record stay."""
    detail = _describe(repository)
    transaction.on_commit(Mirror(repository).discard)
    _lock_dependants(repository)
    changes = Change.objects.filter(repository=repository)
    worked = set(changes.values_list("author", "session_id"))
    acts = records_of(repository.tenant_id).filter(subject__in=changes.values("id"))
    people = {*acts.values_list("actor", flat=True).distinct(), *(author for author, _ in worked)}
    repository.delete()
    forget_unused_secrets()
    record("repo:delete", detail, actor=actor)
    Budget.objects.filter(repository=detail["repo_id"]).delete()
    if worked:
        check_not_held(people, {session for _, session in worked})


def _lock_dependants(repository: Repository) -> None:
    """Or a session could add an event after its others were deleted. Higher floors' locks always come first."""
    for relation in reversed(Repository._meta.get_fields(include_hidden=True)):
        if isinstance(relation, ForeignObjectRel) and relation.field.model is not Budget:
            rows = relation.field.model._default_manager.filter(**{relation.field.name: repository})
            list(rows.select_for_update().values_list("pk"))


def _describe(repository: Repository) -> dict[str, Any]:
    return {
        "repo_id": repository.id,
        "url": repository.url,
        **{name: getattr(repository, name) for name in SETTINGS},
        "credential": repository.credential,
    }


def _save(repository: Repository, fields: Mapping[str, Any]) -> None:
    columns = [name for name in SETTINGS if name in fields]
    for name in columns:
        value = fields[name]
        setattr(repository, name, list(dict.fromkeys(value)) if isinstance(value, list) else value)
    if unknown := [name for name in repository.required_checks if name not in repository.commands]:
        raise Invalid(
            "unknown_required_check",
            f"A required check must be one of the repository's commands, and these are not: {', '.join(unknown)}. "
            "Add the command, or stop requiring it.",
        )
    if unknown := [name for name in fields.get("staging_commands", ()) if name not in repository.commands]:
        raise Invalid("unknown_command", f"These are not among the repository's commands: {', '.join(unknown)}.")
    if "commands" in fields:  # a later command of the same name must not inherit the mark
        repository.staging_commands = [name for name in repository.staging_commands if name in repository.commands]
        columns.append("staging_commands")
    if Repository.objects.filter(name=repository.name).exclude(pk=repository.pk).exists():
        raise Conflict("name_taken", f"A repository named {repository.name} exists already.")
    if "token" in fields or "ssh_key" in fields:
        token, ssh_key = fields.get("token", ""), fields.get("ssh_key", "")
        _check_credential(parse_address(repository.url).scheme, token, ssh_key)
        repository.secret = replace_secret(repository.secret, token or ssh_key)
        repository.credential = "token" if token else "ssh_key" if ssh_key else "none"
        repository.known_hosts = ""
        columns += ["secret", "credential", "known_hosts"]
    # A sync may have ended since the row was read, and its result must not be written over.
    repository.save(update_fields=None if repository._state.adding else columns)


def _check_credential(scheme: str, token: str, ssh_key: str) -> None:
    if (token and not scheme.startswith("http")) or (ssh_key and scheme != "ssh"):
        raise Invalid("wrong_credential", "An HTTPS URL takes a token, an SSH URL a key, and a path neither.")
    if not ssh_key:
        return
    try:
        if "BEGIN OPENSSH" in ssh_key:
            serialization.load_ssh_private_key(ssh_key.encode(), None)
        else:
            serialization.load_pem_private_key(ssh_key.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Invalid(
            "invalid_ssh_key",
            "That is not a private key without a passphrase. Paste the whole file, not the .pub one.",
        ) from None


@transaction.atomic
def start_sync(repository: Repository) -> None:
    _set_state(repository, status=Repository.Status.SYNCING, message="")
    jobs.remove(SYNC_JOB, repository.id)
    jobs.add(SYNC_JOB, repository.id)


@handles(SYNC_JOB)
def sync_in_background(lease: Lease) -> None:
    for repository in Repository.objects.filter(pk=lease.job.subject_id):
        if lease.exhausted:
            _set_state(repository, status=Repository.Status.FAILED, message="Each worker died while fetching this.")
        else:
            sync(repository, warm=True)


def sync(repository: Repository, *, warm: bool = False) -> None:
    """Fetches, and finds the default branch. What went wrong is left in `status` and `message`."""
    mirror = Mirror(repository)
    try:
        head = mirror.origin_head()
        mirror.fetch()
        branch, notice = _choose_default(head, list(mirror.branches()))
    except Problem as problem:
        _set_state(repository, status=Repository.Status.FAILED, message=clean_text(problem.detail))
    except Exception as error:
        if is_outage(error):
            raise
        logger.exception("Repository %s could not be synced", repository.id)
        _set_state(repository, status=Repository.Status.FAILED, message="The sync failed. See the server's log.")
    else:
        if warm:
            warm_index(mirror, branch)
        _set_state(repository, status=Repository.Status.READY, message=notice, default_branch=branch)


def _set_state(repository: Repository, **state: str) -> None:
    Repository.objects.filter(pk=repository.pk).update(**state)  # unlike save(), fine if it was just deleted
    vars(repository).update(state)


def _choose_default(head: str, branches: list[str]) -> tuple[str, str]:
    if not branches:
        head = head or "main"
        return head, f"This repository is empty: it has no commits yet. The first commit will create {head}."
    if head in branches:
        return head, ""
    chosen = next((name for name in ("main", "master") if name in branches), branches[0])
    return chosen, f"The repository's HEAD names no existing branch, so {chosen} is used as the default."


def open_mirror(repository: Repository) -> Mirror:
    """The mirror, up to date. If the first sync is still going on, this waits for it."""
    mirror = Mirror(repository)
    if repository.default_branch:
        mirror.refresh()
        if mirror.tip(repository.default_branch) or not mirror.branches():
            return mirror
    sync(repository)  # the default branch is not known yet, or has gone
    if repository.status == Repository.Status.FAILED:
        raise Conflict("repository_not_ready", repository.message)
    return mirror
