"""Offers the stored tools of a tenant's servers to a session, and makes their calls."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from agents.engine.guard import Capability
from agents.engine.policy import Rule
from agents.events import Caution, clip
from agents.journal import Journal
from agents.mcp import listing
from agents.mcp.definitions import portable
from agents.mcp.models import McpServer, McpTool
from agents.policy.models import Effect
from agents.providers.base import ToolSpec
from agents.sources import Sandboxed, Sources
from agents.tools.base import Output, Setting, Surroundings, Tool
from agents.tools.foreign import ForeignTool
from agents.tools.outside import untrusted
from audit.redaction import Redactor
from sandbox.commands import sandbox_fault
from sandbox.running import Asker
from tenants.paths import spell
from tenants.prepared import Prepared
from tenants.problems import Forbidden, Invalid, Problem

if TYPE_CHECKING:
    from agents.mcp.link import Link, Reply

MOST_OFFERED = 100  # with the built-in tools, a request to OpenAI may have 128
_CHANGED = "This tool has changed since it was offered, so it was not called. The next run is offered it afresh."
_ON_A_COPY = "\nIt works on a copy of the files. Nothing that it writes is staged."
_REASONS = {
    "new": "This MCP tool is new, and no admin has reviewed it.",
    "changed": "This MCP tool's description or schema has changed since an admin reviewed it.",
    "reviewed": "An admin has set this MCP tool to ask.",
}
_servers = Prepared(lambda: McpServer.objects.filter(enabled=True).order_by("name"))


def supply(setting: Setting) -> Iterator[type[Tool]]:
    """It asks no server, so a dead one delays nothing."""
    session = setting.session
    servers = [server for server in _servers() if server.serves(session.repository_id)]
    for server in servers:
        listing.refresh_if_stale(server, actor=setting.rights.member)
        if server.problem:
            cause = "failed when its tools were last listed. An admin can see why under Connections."
            setting.warn("mcp_failed", f"The MCP server {server.name} {cause}")
        for warning in server.warnings:
            setting.warn("mcp_malformed", f"The MCP server {server.name}: {warning}")
    if not servers:
        return
    rows = McpTool.objects.filter(server__in=servers, listed=True).exclude(effect=Effect.DENY)
    usable = [row for row in rows if session.may_call(row.name)]
    usable.sort(key=lambda row: session.mode == "plan" and not row.only_reads)
    if len(usable) > MOST_OFFERED:
        advice = "An admin can deny some, or limit a server to other repositories."
        setting.warn("mcp_too_many_tools", f"Only {MOST_OFFERED} of {len(usable)} MCP tools are offered. {advice}")
    yield from map(tool_of, usable[:MOST_OFFERED])


def all_tools() -> Iterator[type[Tool]]:
    """Those that a rule or a hook may name."""
    return map(tool_of, McpTool.objects.all())


def tool_of(row: McpTool) -> type[Tool]:
    return _tool(row.id, row.name, row.digest, row.description, row.schema, "fetch" if row.only_reads else "act")


@lru_cache(maxsize=4096)
def _tool(id: str, name: str, digest: str, description: str, schema: str, capability: Capability) -> type[Tool]:
    parsed = json.loads(schema)
    spec = ToolSpec(name, untrusted("MCP server", description, Redactor()), portable(parsed))
    facts = {"row_id": id, "digest": digest, "own_spec": spec, "input_schema": parsed}
    return type(name, (McpCall,), {"__module__": __name__, "tool_name": name, "capability": capability, **facts})


class McpCall(ForeignTool):
    """A subclass stands for one definition, which is the one that the model was shown."""

    row_id: ClassVar[str]
    digest: ClassVar[str]
    own_spec: ClassVar[ToolSpec]

    @classmethod
    def spec(cls) -> ToolSpec:
        return cls.own_spec

    def vet(self, setting: Setting) -> Rule | None:
        from agents.mcp.schemas import faults_in_arguments  # noqa: PLC0415

        row = self._row(setting.session.repository_id)
        if faults := faults_in_arguments(self.input_schema, self.arguments):
            said = untrusted("the tool's schema", "\n".join(faults), Redactor(), 1000)
            raise Invalid("invalid_arguments", f"The arguments do not fit the schema of {self.tool_name}.\n{said}")
        return _rule_of(row)

    def own_rule(self) -> Rule | None:
        """For trying the policy on a sample call."""
        row = McpTool.objects.filter(pk=self.row_id).first()
        return _rule_of(row) if row else None

    def run(self, around: Surroundings) -> Output:
        row, workspace = self._row(around.session.repository_id), around.workspace
        server, warnings = row.server, list[tuple[str, str]]()
        if server.command and (fault := sandbox_fault()):
            raise Forbidden("no_sandbox", f"There is no sandbox, so this MCP server cannot run: {fault}")
        facts: dict[str, object] = {"server_id": server.id, "digest": row.digest}
        source = f"MCP server {server.name}"
        try:
            reply = self._call(row, around, warnings)
            preface, text, ok = "", reply.text, reply.ok
        except Problem as problem:  # its words may be the server's, and so draw on the files too
            if problem.code in ("interrupted", "mcp_tool_changed"):
                raise
            preface, text, ok = f"Error: The {source} failed. Go on without it if you can.\n", problem.detail, False
            facts["code"] = problem.code
            warnings.append(("mcp_malformed" if problem.code == "mcp_malformed" else "mcp_failed", problem.detail))

        def warn(journal: Journal) -> None:
            for code, detail in warnings[-listing.MOST_WARNINGS :]:
                said = clip(journal.redactor.text(detail), 2000)
                journal.add(Caution(code=code, detail=f"The {source}, asked for {row.remote_name}: {said}"))

        sees = server.sees_files
        note = _ON_A_COPY if sees and not row.only_reads else ""
        return Output(
            preface + untrusted(source, text, around.redactor, around.longest_result * 9 // 10) + note,
            ok=ok,
            read=(*map(spell, workspace.staged_paths()),) if sees else (),
            sources=Sources(sandboxes=(Sandboxed(workspace.commit, workspace.policy.rules),)) if sees else None,
            facts=facts,
            store=warn,
        )

    def _row(self, repository_id: str) -> McpTool:
        row = McpTool.objects.select_related("server").filter(pk=self.row_id, listed=True).first()
        if row is None or row.effect == Effect.DENY or not row.server.serves(repository_id):
            raise Forbidden("mcp_tool_denied", "This MCP tool has been turned off or removed. Go on without it.")
        if row.digest != self.digest or (self.capability == "fetch" and not row.only_reads):
            raise Forbidden("mcp_tool_changed", _CHANGED)
        return row

    def _call(self, row: McpTool, around: Surroundings, warnings: list[tuple[str, str]]) -> "Reply":
        """The connection that takes the call must have listed this very definition a moment before."""
        link, digest = _listed_on_link(row, around)
        if digest != row.digest:
            link.close()
            listing.refresh(row.server, around.interrupted, actor=around.rights.member)
            raise Forbidden("mcp_tool_changed", _CHANGED)
        try:
            return link.call(row.remote_name, self.arguments, row.server.timeout_seconds, around.interrupted)
        finally:
            warnings += [("mcp_malformed", each) for each in link.take_warnings()]


def _rule_of(row: McpTool) -> Rule | None:
    """Its id holds the digest, so an approval lapses with the definition that it was given for."""
    id = f"mcp:{row.id}:{row.digest}"
    if row.effect == Effect.DENY:
        return Rule(id, "deny", row.name, reason="An admin has denied this MCP tool.")
    return Rule(id, "ask", row.name, reason=_REASONS[row.state]) if row.effect == Effect.ASK else None


def _listed_on_link(row: McpTool, around: Surroundings) -> tuple["Link", str | None]:
    """A run keeps its link, and so the server's state, while the server's settings and the files that it sees stand."""
    from agents.mcp.link import Link  # noqa: PLC0415

    server, kept = row.server, around.jobs.kept
    workspace = around.workspace if server.sees_files else None
    basis = server.revision, workspace and (workspace.commit, workspace.policy.rules, dict(workspace.staged.files))
    while True:
        held = kept.find(server.id, basis)
        link = held or kept.add(server.id, basis, Link(server, workspace, Asker(around.rights.member, around.run_id)))
        try:
            listed = link.tools(around.interrupted)
        except Problem as problem:
            if held and problem.code != "interrupted":  # it may only have ended, or forgotten us, while it was idle
                continue
            raise
        link.take_warnings()  # the stored listing has told them
        return link, next((each.digest for each in listed if each.name == row.remote_name), None)
