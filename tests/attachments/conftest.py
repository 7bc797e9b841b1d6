import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest


class Site(ThreadingHTTPServer):
    """Serves `pages` on loopback: bytes as they are, a string as a redirect, a list as chunks with pauses."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.headers, self.asked = {}, {}, []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"

    def handle_error(self, *_):
        """A client that hangs up is what several tests are about."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path)
        self.send_response(404 if page is None else 302 if isinstance(page, str) else 200)
        for name, value in ({"Location": page} if isinstance(page, str) else self.server.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in page if isinstance(page, list) else [page] if isinstance(page, bytes) else []:
            self.wfile.write(chunk)
            time.sleep(0.02 * isinstance(page, list))

    def log_message(self, *_):
        pass


def _serve():
    with Site() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


site = pytest.fixture(_serve, name="site")
other_site = pytest.fixture(_serve, name="other_site")
