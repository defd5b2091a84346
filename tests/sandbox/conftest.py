import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import mkdtemp

import pytest

from sandbox import isolation
from sandbox.limits import Limits


@pytest.fixture
def shell(tmp_path):
    def run(script, limits=Limits(seconds=60, memory=2**30), **options):
        return isolation.run(["sh", "-c", script], Path(mkdtemp(dir=tmp_path)), limits, **options)

    return run


class _Packages(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.named.add(self.headers["Host"])
        self.send_response(302 if "redirect" in self.path else 200)
        self.send_header("Location", self.server.moved_to)
        self.end_headers()
        self.wfile.write(f"package {self.path[1:]}".encode())


@pytest.fixture
def make_registry():
    """Gives a package registry, which has `host`, the paths that it was `asked` for, and the hosts they `named`."""
    made = []

    def make(tls=None):
        made.append(registry := ThreadingHTTPServer(("127.0.0.1", 0), _Packages))
        registry.host, registry.asked, registry.moved_to = f"127.0.0.1:{registry.server_port}", [], ""
        registry.named = set()
        if tls:
            registry.socket = tls.wrap_socket(registry.socket, server_side=True)
        threading.Thread(target=registry.serve_forever, args=(0.01,), daemon=True).start()
        return registry

    yield make
    for registry in made:
        registry.shutdown()
        registry.server_close()
