"""An admin's changes to servers, and to what their tools may do."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import IntegrityError, transaction

from agents.mcp import listing
from agents.mcp.models import McpCredential, McpServer
from agents.policy.models import Effect
from tenants import caps, egress
from tenants.access import find, not_found
from tenants.models import Member, Repository, Secret
from tenants.problems import Conflict, Invalid
from tenants.recording import record
from tenants.scoping import new_id
from tenants.vault import replace_secret

_DESTINATION = ("url", "command", "sees_files")
_HEADER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
_OUR_HEADER = re.compile(r"host|connection|upgrade|last-event-id|accept.*|(content|transfer|proxy|mcp)-.*", re.I)
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def describe_server(server: McpServer) -> dict[str, Any]:
    return {
        **{name: getattr(server, name) for name in ("id", "name", "sees_files", "enabled", "timeout_seconds")},
        "url": server.url or None,
        "command": server.command or None,
        "repo_ids": server.repository_ids,
        "credential_names": sorted(each.name for each in server.credentials.all()),
    }


def save_server(id: str | None, fields: Mapping[str, Any], credentials: Mapping[str, str], *, actor: Member) -> str:
    """An empty credential keeps its stored value. Returns the server's id."""
    _check(fields, credentials)
    with transaction.atomic():
        server = _locked(id) if id else McpServer(name=fields["name"])
        if server.name != fields["name"]:
            raise Invalid("name_fixed", "A server keeps its name, since rules name its tools by it. Add another.")
        moved = any(getattr(server, name) != fields[name] for name in _DESTINATION)
        for name, value in fields.items():
            setattr(server, name, value)
        server.revision, server.checked_at, server.problem, server.warnings = new_id(), None, None, []
        try:
            server.save()
        except IntegrityError:
            raise Conflict("name_taken", f"There is already an MCP server named {server.name}.") from None
        if moved:  # it may be another program, which has earned none of the old one's trust
            server.tools.exclude(effect=Effect.DENY).delete()
        _store_credentials(server, credentials, moved)
        record("mcp_server:set", describe_server(server), actor=actor)
        caps.MCP_SERVERS.check(McpServer.objects.count())
    return server.id


def _check(fields: Mapping[str, Any], credentials: Mapping[str, str]) -> None:
    url, wanted = fields["url"], set(fields["repository_ids"] or ())
    if bool(url) == bool(fields["command"]) or (url and fields["sees_files"]):
        raise Invalid("invalid_server", "An MCP server has either a url or a command. Only a command can see files.")
    if url:
        egress.check_url(url, "An MCP server's URL must look like https://host/mcp. Give credentials as headers.")
    if Repository.objects.filter(pk__in=wanted).count() < len(wanted):
        raise not_found("repository")
    caps.MCP_CREDENTIALS.check(len(credentials))
    for name, value in credentials.items():
        fits = _HEADER.fullmatch(name) and not _OUR_HEADER.fullmatch(name) if url else _VARIABLE.fullmatch(name)
        if not fits or len(name) > 100:
            raise Invalid("invalid_credential", f"{name[:100]!r} cannot be set as a {'header' if url else 'variable'}.")
        if url and not (value.isascii() and value.isprintable()):
            raise Invalid("invalid_credential", f"The value of {name} must be one line of ASCII.")


def _store_credentials(server: McpServer, credentials: Mapping[str, str], moved: bool) -> None:
    kept = {name for name, value in credentials.items() if not value}
    stored = set() if moved else set(server.credentials.values_list("name", flat=True))
    if lacking := ", ".join(sorted(kept - stored)):  # or an admin could have a stored secret sent to themselves
        cause = "A stored secret is kept only while the URL, the command and its view of files stay the same."
        raise Invalid("credential_needed", f"{cause} Enter, or remove: {lacking}.")
    dropped = server.credentials.exclude(name__in=kept)
    Secret.objects.filter(pk__in=list(dropped.values_list("secret", flat=True))).delete()
    for name, value in credentials.items():
        if secret := replace_secret(None, value):
            McpCredential.objects.create(server=server, name=name, secret=secret)


@transaction.atomic
def delete_server(id: str, *, actor: Member) -> None:
    server = _locked(id)
    detail = describe_server(server)
    _store_credentials(server, {}, moved=False)
    server.delete()
    record("mcp_server:delete", detail, actor=actor)


def try_server(server: McpServer, *, actor: Member) -> None:
    record("mcp_server:test", {"server_id": server.id, "name": server.name}, actor=actor)
    listing.refresh(server, actor=actor)


@transaction.atomic
def set_tools(id: str, choices: Sequence[Mapping[str, Any]], *, actor: Member) -> None:
    """Each choice holds the digest of the definition that the admin was shown."""
    server = _locked(id)
    tools = {tool.name: tool for tool in server.tools.all()}
    for choice in choices:
        if (tool := tools.get(choice["name"])) is None or tool.digest != choice["digest"]:
            raise Conflict("mcp_tool_changed", f"{choice['name']} has changed or gone since you saw it. Look again.")
        tool.effect, tool.only_reads = choice["effect"], choice["only_reads"]
        tool.reviewed_digest = tool.digest
        tool.reviewed_description, tool.reviewed_schema = tool.description, tool.schema
        tool.save()
    record("mcp_tool:set", {"server_id": id, "name": server.name, "tools": list(choices)}, actor=actor)


def _locked(id: str) -> McpServer:
    return find(McpServer.objects.select_for_update(no_key=True), id, "MCP server")
