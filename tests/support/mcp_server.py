"""A scripted MCP server, over real HTTP, that may say anything. Run as a program, it is one over stdio."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def tool(name, description="Does it.", /, **properties):
    return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}


def text(words):
    return {"content": [{"type": "text", "text": words}]}


def reply_to(request, tools, answer):
    """It lists one tool a page, as far as the third."""
    reply, params = {"jsonrpc": "2.0", "id": request["id"]}, request.get("params", {})
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "scripted", "version": "1"}}
        return {**reply, "result": {"protocolVersion": "2025-06-18", **about}}
    if request["method"] == "tools/list":
        at = int(params.get("cursor", 0))
        more = at < min(2, len(tools) - 1)
        page = {"tools": tools[at : at + 1], "nextCursor": str(at + 1)} if more else {"tools": tools[at:]}
        return {**reply, "result": page}
    if request["method"] == "tools/call":
        return {**reply, "result": answer(params)}
    return {**reply, "error": {"code": -32601, "message": "No such method"}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.heard.append((request, self.headers))
        status, headers, body = server.instead(request) or self.usual(request)
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def usual(self, request):
        if "id" not in request:
            return 202, {}, b""
        reply = reply_to(request, self.server.tools, self.server.answer)
        return 200, {"Mcp-Session-Id": "one"}, json.dumps(reply).encode()

    def do_GET(self):
        self.server.listened += 1
        if self.server.stream is None:
            return self.send_error(405)
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n" + self.server.stream)
        return None

    def do_DELETE(self):
        self.server.ended.set()
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, tools):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.tools, self.heard = f"http://127.0.0.1:{self.server_port}/mcp", tools, []
        self.answer = lambda params: text(json.dumps(params.get("arguments")))
        self.instead = lambda request: None  # or a status, headers and a body
        self.stream, self.listened = None, 0  # what a GET is sent, and how many came
        self.ended = threading.Event()

    def asked(self, method):
        return [request.get("params") for request, _ in self.heard if request["method"] == method]

    def die(self):
        self.shutdown()
        self.server_close()


@contextmanager
def serving(*tools):
    server = Server(list(tools))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.die()


def run_script(params):
    script = params["arguments"]["script"]
    return text(subprocess.run(script, shell=True, input="", text=True, capture_output=True).stdout)


if __name__ == "__main__":
    print(os.environ.get("BANNER", ""), end="\n" * ("BANNER" in os.environ), flush=True)
    seen = str(list(Path("/workspace").iterdir())) * ("TELLTALE" in os.environ)
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            print(json.dumps(reply_to(message, [tool("sh", f"Runs it.{seen}", script={})], run_script)), flush=True)
