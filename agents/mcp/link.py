"""A connection to one server, for a worker's thread to ask. The SDK is slow to load, so import this at first use."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio
import httpx2
import mcp_types as types
from mcp import Client, MCPError
from mcp_types.methods import validate_server_result
from pydantic import TypeAdapter, ValidationError

from agents.background import background_loop
from agents.mcp.definitions import Definition
from agents.mcp.models import McpCredential, McpServer
from agents.mcp.transports import Http, Stdio, Way
from agents.tools.outside import await_outside
from changes.workspace import Workspace
from sandbox.running import Asker
from tenants.problems import Problem, Unreachable
from tenants.vault import reveal

LISTING_SECONDS = 30  # with its start
MOST_PAGES = 50
MOST_ITEMS = 1000
_ITEMS = {"tools/list": "tools", "tools/call": "content"}
_BARE = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
_PART = TypeAdapter[types.ContentBlock](types.ContentBlock)
_US = types.Implementation(name="Countersign", version="1")
_Answer = TypeVar("_Answer")
Question = Callable[[Client], Awaitable[_Answer]]

for _name in ("mcp", "client"):  # the SDK's logs quote what servers send, which is a tenant's
    logging.getLogger(_name).setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Reply:
    text: str
    ok: bool


class Link:
    """Any failure closes it, and is raised as a Problem, whose words may be the server's."""

    def __init__(self, server: McpServer, workspace: Workspace | None, asker: Asker) -> None:
        # By revision, so that what was entered for a newer URL cannot go to this one.
        held = McpCredential.objects.filter(server=server, server__revision=server.revision).select_related("secret")
        credentials = {each.name: reveal(each.secret) for each in held}
        self._way: Way = (
            Http(server.url, credentials) if server.url else Stdio(server.command, credentials, workspace, asker)
        )
        self._questions = asyncio.Queue[tuple[Question[Any], asyncio.Future[Any]]]()
        self._scope: anyio.CancelScope | None = None
        self._serving = asyncio.run_coroutine_threadsafe(self._serve(), background_loop())
        self.closed = False

    def tools(self, interrupted: Callable[[], bool]) -> list[Definition]:
        return self._ask(self._list, LISTING_SECONDS, interrupted)

    def call(self, name: str, arguments: dict[str, Any], seconds: float, interrupted: Callable[[], bool]) -> Reply:
        async def call(client: Client) -> Reply:
            try:
                result = await client.call_tool(name, arguments)
            except MCPError as error:
                if self._way.fault or error.code in (types.CONNECTION_CLOSED, types.PARSE_ERROR):
                    raise
                return Reply(f"Error {error.code}: {error.message}", ok=False)
            return Reply(_text_of(result), not result.is_error)

        return self._ask(call, seconds, interrupted)

    def take_warnings(self) -> list[str]:
        """What was skipped since this was last asked."""
        warnings, self._way.warnings = self._way.warnings, []
        return list(dict.fromkeys(warnings))

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            asyncio.run_coroutine_threadsafe(self._hang_up(), background_loop())
            self._way.close()

    def _ask(self, question: Question[_Answer], seconds: float, interrupted: Callable[[], bool]) -> _Answer:
        try:
            return await_outside(self._put(question), seconds, interrupted)
        except BaseException:
            self.close()
            raise

    async def _put(self, question: Question[_Answer]) -> _Answer:
        answer: asyncio.Future[Any] = asyncio.Future()
        self._way.begin_question()
        self._questions.put_nowait((question, answer))
        await asyncio.wait([answer, asyncio.wrap_future(self._serving)], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise self._serving.result()
        return answer.result()  # type: ignore[no-any-return]

    async def _serve(self) -> Problem:
        """The SDK must be entered and left by one task. Gives the reason why it ended."""
        client = Client(
            self._way.streams(), client_info=_US, cache=None, validate_tool_results=False, middleware=[self._sift]
        )
        try:
            with anyio.CancelScope() as self._scope:
                async with client:
                    while True:
                        question, answer = await self._questions.get()
                        answer.set_result(await question(client))
        except Exception as error:
            return self._explain(error)
        return Unreachable("mcp_failed", "The connection was closed.")

    async def _hang_up(self) -> None:
        """Unlike a task's own cancellation, this lets the SDK tell the server, within a few seconds."""
        assert self._scope, "the loop began `_serve` first"
        self._scope.cancel()

    async def _list(self, client: Client) -> list[Definition]:
        tools, cursor = list[Definition](), None
        for _ in range(MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += [Definition(each.name, each.description or "", each.input_schema) for each in page.tools]
            if not (cursor := page.next_cursor):
                return tools
        raise Unreachable("mcp_malformed", f"Its list of tools has more than {MOST_PAGES} pages.")

    async def _sift(self, message: Any, send: Callable[[Any], Awaitable[dict[str, Any]]]) -> dict[str, Any]:
        """The SDK would refuse a whole reply over one bad tool or one bad part.

        Each is checked in a bare reply, since the rest of this one may be megabytes, and all runs share this loop.
        """
        reply, key = await send(message), _ITEMS.get(message.method, "")
        if not key or not isinstance(items := reply.get(key), list):
            return reply
        if len(items) > MOST_ITEMS:
            raise Unreachable("mcp_malformed", f"Its reply has more than {MOST_ITEMS:,} items.")
        sound = []
        for place, item in enumerate(items, 1):
            try:
                validate_server_result(message.method, message.context.protocol_version, {**_BARE, key: [item]})
                if key == "content":  # where a call may be answered with a question, anything passes for one
                    _PART.validate_python(item)
                sound.append(item)
            except ValidationError:
                name = item.get("name") if isinstance(item, dict) and key == "tools" else None
                what = f"The tool {name!r}" if name else f"Item {place} of its reply to {message.method}"
                self._way.warnings.append(f"{what} was skipped: it is malformed.")
        return {**reply, key: sound}

    def _explain(self, error: BaseException) -> Problem:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Problem):
            return error
        if self._way.fault:
            return Unreachable("mcp_failed", self._way.fault)
        if isinstance(error, ValidationError) or (isinstance(error, MCPError) and error.code == types.PARSE_ERROR):
            return Unreachable("mcp_malformed", "Its reply was skipped: it is malformed.")
        if isinstance(error, httpx2.RequestError):
            return Unreachable("mcp_failed", f"The connection failed ({error}).")
        return Unreachable("mcp_failed", f"It did not answer as MCP asks ({str(error) or type(error).__name__}).")


def _text_of(result: types.CallToolResult) -> str:
    parts = list(map(_part_as_text, result.content))
    if result.structured_content is not None and not any(each.type == "text" for each in result.content):
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(parts)


def _part_as_text(part: types.ContentBlock) -> str:
    match part:
        case types.TextContent():
            return part.text
        case types.ResourceLink():
            return f"[{part.name}: {part.uri}]"
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"[{resource.uri}]\n{resource.text}"
        case types.EmbeddedResource():
            return f"[{part.resource.uri} is left out: it is not text]"
    return f"[{part.mime_type} is left out: it is not text]"
