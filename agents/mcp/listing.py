"""Keeps each server's list of tools, so that a run's start need ask no server.

What is kept is shown to every member. So it comes only from a connection that has seen no file and no call.
"""

import json
import logging
import threading
from collections.abc import Callable
from contextlib import closing
from contextvars import copy_context
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from agents.events import clip
from agents.mcp.definitions import Definition, name_for, rewritten
from agents.mcp.models import McpServer, McpTool
from agents.policy.models import Effect
from audit.redaction import Redactor
from sandbox.running import Asker
from tenants.models import Member
from tenants.problems import Failure, Problem
from tenants.recording import record
from tenants.vault import tenant_redactor

FRESH = timedelta(minutes=5)
MOST_TOOLS = 200
MOST_WARNINGS = 20
LONGEST_DESCRIPTION = 4000
logger = logging.getLogger(__name__)


def refresh(server: McpServer, interrupted: Callable[[], bool] = lambda: False, *, actor: Member) -> None:
    """A server that fails keeps the tools that it had."""
    from agents.mcp.link import Link  # noqa: PLC0415

    redactor = tenant_redactor()
    try:
        with closing(Link(server, None, Asker(actor))) as link:
            listed, warnings = link.tools(interrupted), link.take_warnings()
    except Problem as problem:
        if problem.code == "interrupted":
            raise
        keep(server, None, [], problem.as_failure(lambda text: clip(redactor.text(text), 2000)), actor=actor)
        return
    usable = _usable(server, listed, warnings)
    keep(server, usable, [clip(redactor.text(each), 400) for each in warnings[:MOST_WARNINGS]], None, actor=actor)


def refresh_if_stale(server: McpServer, *, actor: Member) -> None:
    """Nothing waits for it."""

    def work() -> None:
        try:
            if McpServer.objects.filter(pk=server.pk, checked_at=server.checked_at).update(checked_at=timezone.now()):
                refresh(server, actor=actor)
        except Exception:
            logger.exception("Listing the tools of MCP server %s failed", server.pk)
        finally:
            connection.close()

    if server.checked_at is None or timezone.now() - server.checked_at > FRESH:
        threading.Thread(target=copy_context().run, args=(work,), name="mcp-listing", daemon=True).start()


def _usable(server: McpServer, listed: list[Definition], warnings: list[str]) -> dict[str, Definition]:
    from agents.mcp.schemas import fault_in_schema  # noqa: PLC0415

    known, usable = set(server.tools.values_list("digest", flat=True)), dict[str, Definition]()
    if len(listed) > MOST_TOOLS:
        warnings.insert(0, f"It has {len(listed):,} tools, and all after the first {MOST_TOOLS} were skipped.")
    for each in listed[:MOST_TOOLS]:
        if (name := name_for(server.name, each.name)) in usable:
            fault: str | None = "another has the same name"
        elif not (0 < len(each.name) <= 200 and each.name.isprintable()):
            fault = "its name is empty, too long or not printable"
        else:
            fault = None if each.digest in known else fault_in_schema(each.schema)
        if fault:
            warnings.append(f"The tool {each.name[:100]!r} was skipped: {fault}.")
        else:
            usable[name] = each
    return usable


@transaction.atomic
def keep(
    server: McpServer,
    listed: dict[str, Definition] | None,
    warnings: list[str],
    problem: Failure | None,
    *,
    actor: Member,
) -> None:
    unedited = McpServer.objects.filter(pk=server.pk, revision=server.revision)
    if not unedited.update(checked_at=timezone.now(), problem=problem, warnings=warnings) or listed is None:
        return
    redactor, held = tenant_redactor(), {tool.name: tool for tool in McpTool.objects.filter(server=server)}
    news: dict[str, dict[str, str]] = {"added": {}, "changed": {}, "removed": {}}
    for name, definition in listed.items():
        tool = held.pop(name, None) or McpTool(server=server, name=name, listed=False)
        if tool.digest != definition.digest or not tool.listed:
            news["changed" if tool.listed else "added"][name] = definition.digest
            _redefine(tool, definition, redactor)
    news["removed"] = {name: tool.digest for name, tool in held.items() if tool.listed}
    gone = McpTool.objects.filter(server=server, name__in=held)
    gone.filter(reviewed_digest="").delete()
    gone.update(listed=False)  # or a server could shed a denial by leaving the tool out once
    if any(news.values()):
        told = {kind: [{"tool": name, "digest": each} for name, each in tools.items()] for kind, tools in news.items()}
        record("mcp_server:tools", {"server_id": server.id, "name": server.name, **told}, actor=actor)


def _redefine(tool: McpTool, definition: Definition, redactor: Redactor) -> None:
    if tool.digest != definition.digest:
        tool.only_reads, tool.effect = False, Effect.DENY if tool.effect == Effect.DENY else Effect.ASK
    masked = rewritten(definition.schema, lambda part: {key: _masked(each, redactor) for key, each in part.items()})
    tool.remote_name, tool.digest, tool.listed = definition.name, definition.digest, True
    tool.description = clip(redactor.for_model(definition.description), LONGEST_DESCRIPTION)
    tool.schema = json.dumps(masked)
    tool.save()


def _masked(value: object, redactor: Redactor) -> object:
    if isinstance(value, list):
        return [_masked(each, redactor) for each in value]
    return redactor.known(value) if isinstance(value, str) else value
