"""Adds, changes and removes a tenant's git hosts."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

import httpx2
from django.db import transaction

from changes.hosts.clients import CLIENTS, client_for
from changes.hosts.facts import Account, Remote
from changes.hosts.models import GitHost, Tie
from changes.hosts.pulls import retry_waiting
from changes.repositories import update_repository
from tenants import caps, egress
from tenants.access import find
from tenants.models import Member
from tenants.problems import Conflict, Invalid, Unreachable
from tenants.recording import record
from tenants.vault import can_unseal, forget_unused_secrets, replace_secret, reveal

_ADVICE = "Give the address at which people open the host, like https://git.example.com."


def _web_address(url: str) -> str:
    """The API's own address is taken for what it means."""
    egress.check_url(url, _ADVICE)
    if "?" in url or "#" in url:
        raise Invalid("invalid_url", _ADVICE)
    address = re.sub(r"(?:/api/v\d)?/*$", "", str(httpx2.URL(url)))
    return re.sub(r"^https?://(?:api\.|www\.)?(github\.com|[\w-]+\.ghe\.com)(?:/.*)?$", r"https://\1", address)


def _account_of(kind: str, name: str, url: str, token: str) -> Account:
    try:
        return CLIENTS[kind](GitHost(kind=kind, name=name, url=url), token).account()
    except Unreachable as problem:  # here it is most likely what was typed that is wrong
        raise Invalid(problem.code, problem.detail) from None


def add_host(kind: str, name: str, url: str, token: str, label: str, *, actor: Member) -> GitHost:
    """Asks the host whose token it is, since the bot must know its own words."""
    account = _account_of(kind, name, url := _web_address(url), token)
    host = GitHost(kind=kind, name=name, url=url, label=label, account_id=account.id, account_name=account.name)
    with transaction.atomic():
        host.secret = replace_secret(None, token)
        record("git_host:create", _describe(host), actor=actor)
        _save(host)
        caps.GIT_HOSTS.check(GitHost.objects.count())
    return host


def update_host(host: GitHost, fields: Mapping[str, str], *, actor: Member) -> GitHost:
    """`fields` may hold name, label and token."""
    account = _account_of(host.kind, host.name, host.url, token) if (token := fields.get("token")) else None
    with transaction.atomic():
        host = find(GitHost.objects.select_for_update(no_key=True), host.id, "git host")
        host.name, host.label = fields.get("name", host.name), fields.get("label", host.label)
        if token and account:
            _hand_down(host, token, actor)
            host.secret = replace_secret(host.secret, token)
            host.account_id, host.account_name = account.id, account.name
            host.token_refused_at = host.resting_until = None
        record("git_host:update", {**_describe(host), "changed": sorted(fields)}, actor=actor)
        _save(host)
        if token:
            retry_waiting(host)
    return host


def _hand_down(host: GitHost, token: str, actor: Member) -> None:
    """To the repositories that have the old one. One that was given a credential of its own keeps that."""
    old = reveal(host.secret) if host.secret and can_unseal(host.secret.sealed) else None
    ties = Tie.objects.filter(host=host, repository__credential="token").select_related("repository__secret")
    for tie in list(ties.select_for_update(no_key=True, of=["repository"])):  # all before the audit chain's lock
        secret = tie.repository.secret
        if not secret or not can_unseal(secret.sealed) or reveal(secret) == old:
            update_repository(tie.repository, {"token": token}, actor=actor)


@transaction.atomic
def remove_host(host: GitHost, *, actor: Member) -> None:
    """Its repositories stay connected, with the credentials that they have."""
    detail = _describe(host)
    host.delete()
    forget_unused_secrets()
    record("git_host:delete", detail, actor=actor)


def find_repositories(host: GitHost, words: str, most: int) -> list[Remote]:
    """It reads no more of the host's pages than it needs."""
    remotes = client_for(host).repositories(words)
    return list(islice((remote for remote in remotes if words.casefold() in remote.path.casefold()), most))


def _save(host: GitHost) -> None:
    """After its record, whose lock makes two of one name take turns."""
    if GitHost.objects.filter(name=host.name).exclude(pk=host.pk).exists():
        raise Conflict("name_taken", f"A git host named {host.name} exists already.")
    host.save()


def _describe(host: GitHost) -> dict[str, Any]:
    names = ("kind", "name", "url", "label", "account_name")
    return {"git_host_id": host.id, **{name: getattr(host, name) for name in names}}
