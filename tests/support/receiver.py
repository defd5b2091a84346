"""A server that takes webhooks. Its `answer` turns a body into a status and a text."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((body, dict(self.headers)))
        status, text = self.server.answer(json.loads(body))
        self.send_response(status)
        self.send_header("Location", self.server.url)
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def receiving(answer):
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.url, server.received, server.answer = f"http://127.0.0.1:{server.server_port}/", [], answer
        server.headers = {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
