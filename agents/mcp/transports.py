"""The two ways to a server, as the SDK takes them. Each limits what the server may send, and can say why it failed."""

import asyncio
import logging
import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from contextvars import copy_context
from http import HTTPStatus
from typing import Any

import anyio
import httpx2
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from django.db import connection
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from changes.workspace import Workspace
from sandbox.running import Asker
from sandbox.serving import run_server
from tenants import outbound
from tenants.problems import Problem

MOST_BYTES = 4 * 2**20  # from one question to the next
MOST_REQUESTS = 500  # likewise. The SDK dials again, and answers pings, as fast as a server tells it to.
MOST_STRAY_LINES = 1000
ENDING_SECONDS = 5
_TOO_MUCH = f"It sent more than {MOST_BYTES >> 20} MiB."
logger = logging.getLogger(__name__)


class Way(ABC):
    def __init__(self) -> None:
        self.fault = ""  # what the SDK's own error would not say
        self.warnings: list[str] = []
        self._received = self._requests = 0

    def begin_question(self) -> None:
        self._received = self._requests = 0

    def overflows(self, data: bytes) -> bool:
        self._received += len(data)
        if self._received > MOST_BYTES:
            self.fault = _TOO_MUCH
        return self._received > MOST_BYTES

    @abstractmethod
    def streams(self) -> Any: ...

    @abstractmethod
    def close(self) -> None:
        """Ends what outlasts the streams."""


class Http(Way, httpx2.AsyncBaseTransport):
    """Each address is put to the egress rule as it is dialled. The SDK follows a redirect only within its origin."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        super().__init__()
        self._url, self._headers, self._guarded = url, headers, outbound.streaming_transport()

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        headers = {"User-Agent": "Countersign", **self._headers, "Accept-Encoding": "identity"}
        async with (
            httpx2.AsyncClient(transport=self, headers=headers, trust_env=False, max_redirects=3) as client,
            streamable_http_client(self._url, http_client=client, max_sse_event_size=MOST_BYTES) as streams,
        ):
            yield streams

    def close(self) -> None:
        """Its connections are a shared pool's."""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self._requests += 1
        if self._requests > MOST_REQUESTS and request.method != "DELETE":  # which takes leave, once
            self.fault = f"It took more than {MOST_REQUESTS} requests to answer one."
            raise httpx2.ConnectError(self.fault)
        response = await self._guarded.handle_async_request(request)
        if request.method == "POST":
            self.fault = _explain_status(response.status_code)
        if response.headers.get("Content-Encoding", "identity") != "identity":  # it could unpack to any size
            await response.aclose()
            raise httpx2.DecodingError("its answer is compressed, which was not asked for")
        return httpx2.Response(response.status_code, headers=response.headers, stream=_Counted(response, self))


def _explain_status(status: int) -> str:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"It answered {status}. Check its credentials."
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
        return f"It answered {status}. Check that its URL is of streamable HTTP, which often ends in /mcp."
    return f"It answered {status}." if status > HTTPStatus.BAD_REQUEST else ""


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, way: Way) -> None:
        self._response, self._way = response, way

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._response.aiter_raw():
            if self._way.overflows(chunk):
                raise httpx2.ReadError(_TOO_MUCH)
            yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


class Stdio(Way):
    """The SDK's own stdio transport would start the program outside the sandbox."""

    def __init__(
        self, command: Sequence[str], variables: Mapping[str, str], workspace: Workspace | None, asker: Asker
    ) -> None:
        super().__init__()
        self._ours, self._theirs = socket.socketpair()
        self._ending, self._stray = threading.Event(), 0

        def serve() -> str:
            files = workspace and workspace.for_another_thread()
            return run_server(files, command, variables, self._theirs.fileno(), self._ending.is_set, asker)

        # bubblewrap dies with the thread that spawned it, so it has one of its own.
        self._thread = threading.Thread(target=copy_context().run, args=(self._keep, serve), name="mcp", daemon=True)
        self._thread.start()

    def _keep(self, serve: Callable[[], str]) -> None:
        """The cause of its end is known before its stream ends."""
        try:
            ending = serve()
        except Problem as problem:
            ending = problem.detail
        except Exception:
            logger.exception("An MCP server's sandbox failed")
            ending = "The sandbox hit a fault, which is in the log."
        self.fault = self.fault or ending
        self._theirs.close()
        connection.close()

    def close(self) -> None:
        self._ending.set()
        self._thread.join(ENDING_SECONDS)

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        reader, writer = await asyncio.open_unix_connection(sock=self._ours, limit=MOST_BYTES)
        heard, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, said = anyio.create_memory_object_stream[SessionMessage]()
        try:
            async with incoming, outgoing, anyio.create_task_group() as tasks:
                tasks.start_soon(self._read, reader, heard)
                tasks.start_soon(self._write, writer, said)
                yield incoming, outgoing
                tasks.cancel_scope.cancel()
        finally:
            writer.transport.abort()

    async def _read(self, reader: asyncio.StreamReader, heard: MemoryObjectSendStream[Any]) -> None:
        with heard, suppress(OSError, anyio.BrokenResourceError):
            try:
                while (line := await reader.readline()) and not self.overflows(line):
                    if message := self._parse(line):
                        await heard.send(message)
                    elif self._stray > MOST_STRAY_LINES:
                        self.fault = f"It wrote more than {MOST_STRAY_LINES:,} lines that are not MCP messages."
                        return
            except ValueError:  # one line passed the limit
                self.fault = _TOO_MUCH

    def _parse(self, line: bytes) -> SessionMessage | None:
        try:
            return SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False))
        except ValueError:
            self._stray += 1
            self.warnings.append("A line of its output was skipped: it is not an MCP message.")
            return None

    async def _write(self, writer: asyncio.StreamWriter, said: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with said, suppress(OSError, RuntimeError):  # it has ended, as the reader will find
            async for each in said:
                writer.write(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
                await writer.drain()
