"""A web site of the test's own. `pages` gives each path's status, headers and body, or a function that answers."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def page(body, kind="text/plain", status=200, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, {"Content-Type": kind, **headers}, body.encode() if isinstance(body, str) else body


def redirect(location):
    return page("", status=302, Location=location)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.asked.append(self)
        found = self.server.pages.get(self.path.partition("?")[0], page("Nothing here.", status=404))
        with suppress(ConnectionError):
            if callable(found):
                return found(self)
            self.send_response(found[0])
            for header in found[1].items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(found[2])

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as site:
        site.host, site.pages, site.asked = f"127.0.0.1:{site.server_port}", {}, []
        site.url = f"http{'s' * bool(tls)}://{site.host}"
        if tls:
            site.socket = tls.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()
