"""Ties a repository to its host, and keeps its webhook there."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.db import transaction

from changes.git.address import parse_address
from changes.hosts.clients import client_for
from changes.hosts.facts import Remote
from changes.hosts.models import GitHost, Tie
from changes.repositories import connect_repository, disconnect_repository, update_repository
from tenants.access import find
from tenants.models import Member, Repository
from tenants.problems import Conflict, Failure, Invalid, Problem
from tenants.recording import record
from tenants.vault import forget_unused_secrets, replace_secret, reveal
from tenants.webhooks import new_secret

NO_HOST = "The repository is tied to no git host. An admin chooses one in its settings."


def tie_of(repository_id: str) -> Tie | None:
    return Tie.objects.filter(repository=repository_id).select_related("host__secret", "repository").first()


def hook_path(tie: Tie) -> str:
    return f"/api/inbound/git-hosts/{tie.host_id}/repos/{tie.repository_id}"


def _remote_at(host: GitHost, url: str) -> Remote:
    """An HTTP URL must be on the host, since it will be sent the host's token. SSH often has a name of its own."""
    address, home = parse_address(url), parse_address(f"{host.url}/")
    on_host = (address.scheme, address.host, address.port) == (home.scheme, home.host, home.port)
    if address.scheme != "ssh" and not (on_host and address.path.startswith(home.path)):
        raise Invalid("not_on_host", f"The repository's URL is not under {host.url}. Choose the host that it is on.")
    path = address.path.removeprefix(home.path).strip("/").removesuffix(".git")
    return client_for(host).repository(path)


def _lent_token(host: GitHost, url: str) -> dict[str, str]:
    return {"token": reveal(host.secret)} if parse_address(url).scheme != "ssh" else {}


def connect_from(host: GitHost, url: str, fields: Mapping[str, Any], site: str, *, actor: Member) -> Repository:
    """`site` is this server's address, as the host would call it."""
    remote = _remote_at(host, url)
    with transaction.atomic():
        host = _locked(host)
        lent = {} if fields.get("token") else _lent_token(host, url)
        repository = connect_repository(url, {**fields, **lent}, actor=actor)
        tie = _tie(repository, host, remote, actor)
    _register(tie, site)
    return repository


def set_host(repository: Repository, host: GitHost | None, fix_pipelines: bool, site: str, *, actor: Member) -> None:
    old = tie_of(repository.id)
    stays = old is not None and host is not None and old.host_id == host.id
    remote = _remote_at(host, repository.url) if host and not stays else None
    if old and not stays:
        remove_hook(old)
    with transaction.atomic():
        host = host and _locked(host)
        repository = find(Repository.objects.select_for_update(no_key=True), repository.id, "repository")
        ties = Tie.objects.filter(repository=repository)
        if stays:
            ties.update(fix_pipelines=fix_pipelines)
        elif ties.delete()[0]:
            forget_unused_secrets()
        if not (host and remote):
            _record(repository, host, fix_pipelines and stays, actor)
            return
        if repository.credential == Repository.Credential.NONE and (lent := _lent_token(host, repository.url)):
            update_repository(repository, lent, actor=actor)
        tie = _tie(repository, host, remote, actor, fix_pipelines=fix_pipelines)
    _register(tie, site)


def _locked(host: GitHost) -> GitHost:
    """So that the token which is lent is not being replaced."""
    return find(GitHost.objects.select_for_update(no_key=True), host.id, "git host")


def _tie(repository: Repository, host: GitHost, remote: Remote, actor: Member, *, fix_pipelines: bool = False) -> Tie:
    if taken := Tie.objects.filter(host=host, remote_id=remote.id).select_related("repository").first():
        raise Conflict("already_connected", f"{remote.path} is connected already, as {taken.repository.name}.")
    tie = Tie(repository=repository, host=host, remote_id=remote.id, path=remote.path, fix_pipelines=fix_pipelines)
    tie.secret = replace_secret(None, new_secret())
    tie.save()
    _record(repository, host, fix_pipelines, actor)
    return tie


def _record(repository: Repository, host: GitHost | None, fix_pipelines: bool, actor: Member) -> None:
    detail = {"repo_id": repository.id, "git_host_id": host and host.id, "fix_pipelines": fix_pipelines}
    record("repo:git_host", detail, actor=actor)


def renew_hook(tie: Tie, site: str, *, actor: Member) -> str | None:
    """Gives it a new secret. That is returned if the host would not take it, for a person to paste there."""
    with transaction.atomic():
        old = find(Tie.objects.select_for_update(no_key=True), tie.id, "repository").secret
        tie.secret, tie.heard, tie.forged_at = replace_secret(old, secret := new_secret()), False, None
        tie.save(update_fields=["secret", "heard", "forged_at"])
        record("repo:webhook", {"repo_id": tie.repository_id, "git_host_id": tie.host_id}, actor=actor)
    _register(tie, site)
    return None if tie.hook_id else secret


def _register(tie: Tie, site: str) -> None:
    """Takes the place of any hook that calls this repository's path, as one left by a crash would."""
    path = hook_path(tie)
    try:
        client = client_for(tie.host)
        for id, url in client.hooks(tie).items():
            if url.endswith(path):
                client.remove_hook(tie, id)
        tie.hook_id, tie.hook_problem = client.add_hook(tie, site + path, reveal(tie.secret)), None
    except Problem as problem:
        tie.hook_id, tie.hook_problem = None, problem.as_failure()
        if problem.code == "host_not_found":  # GitHub's answer to an account that only writes
            advice = f"To register a webhook, {tie.host.account_name} must administer the repository."
            tie.hook_problem = Failure(code="host_forbids", detail=advice)
    Tie.objects.filter(pk=tie.pk).update(site=site[:500], hook_id=tie.hook_id, hook_problem=tie.hook_problem)


def disconnect(repository: Repository, *, actor: Member) -> None:
    """Its webhook goes last, since a legal hold may yet refuse."""
    tie = tie_of(repository.id)
    disconnect_repository(repository, actor=actor)
    if tie:
        remove_hook(tie)


def remove_hook(tie: Tie) -> bool:
    """False if the host would not. A hook that stays is answered 404."""
    with suppress(Problem):
        if tie.hook_id:
            client_for(tie.host).remove_hook(tie, tie.hook_id)
        return True
    return False
