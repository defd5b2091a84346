"""A model and a crowd of watchers on one event loop, light enough to share two cores with what they measure."""

import asyncio
import json
import time
from contextlib import suppress
from datetime import datetime

from tests.support.model import call, say

REPLY_SECONDS = 2


class PacedModel:
    """Takes two seconds a reply. It reads another file in each, until the run has had `turns` of them."""

    def __init__(self, paths):
        self.paths, self.turns = paths, 0

    async def start(self):
        server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"

    async def _serve(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                done = body.count(b'"tool_call_id"')
                reply = (
                    call("read_file", path=self.paths[done % len(self.paths)]) if done < self.turns else say("Done.")
                )
                data = b"".join(
                    p if isinstance(p, bytes) else f"data: {json.dumps(p)}\n\n".encode() for p in reply.parts
                )
                await asyncio.sleep(REPLY_SECONDS)
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: %d\r\n\r\n%b"
                    % (len(data), data)
                )
        writer.close()


class Crowd:
    """Starts runs, each with a watcher on its own stream."""

    def __init__(self, port):
        self.port, self.delays, self.endings, self.going, self.most_going = port, [], [], 0, 0
        self.steps = []

    async def run(self, session, after=0):
        await asyncio.sleep(after)
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        body, seq, begun, stepped = json.dumps({"prompt": "Read every file."}), 0, False, None
        headers = f"Host: bench\r\nAuthorization: Bearer {session.client.token}\r\nAccept: text/event-stream"
        writer.write(f"POST {session.path}/run HTTP/1.0\r\n{headers}\r\nContent-Type: application/json\r\n".encode())
        writer.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        ending = (await reader.readline()).decode().strip()
        async for line in reader:
            if line.startswith(b"data: ") and "seq" in (event := json.loads(line[6:])):
                assert event["seq"] == (seq := seq + 1), "an event was missed"
                self.delays.append(
                    (self.going, (time.time() - datetime.fromisoformat(event["time"]).timestamp()) * 1000)
                )
                if event["type"] == "turn_end":
                    before, stepped = stepped, time.monotonic()
                    if before:
                        self.steps.append((self.going, (stepped - before - REPLY_SECONDS) * 1000))
                if event["type"] == "context":
                    begun, self.going = True, self.going + 1
                    self.most_going = max(self.most_going, self.going)
                if event["type"] == "resumed":
                    self.endings.append("resumed")
                if event["type"] == "session_end":
                    ending = event["data"]["status"]
                    break
        self.going -= begun
        self.endings.append(ending)
        writer.close()
