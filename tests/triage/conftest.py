import functools
import http.server
import threading
import uuid
from datetime import date

import pytest

from bot.apps.cli.opening import open_project
from bot.model.report import Thread
from bot.triage.steps import open_case
from tests.support.projects import TITLE


@pytest.fixture
def case_for(tmp_path):
    """Opens a report as the command line would."""

    def opened(body, git=None, *, config=None, title=TITLE, day="2024-06-01", sandbox=None, **options):
        config_file = None
        if config is not None:
            config_file = tmp_path / "crashbot.yml"
            config_file.write_text(config)
        project = open_project(None, config_file, git, sandbox)
        return open_case(Thread(title, body), project, day=date.fromisoformat(day), **options)

    return opened


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "application/vnd.pypi.simple.v1+json" if path.endswith("index.html") else super().guess_type(path)

    def log_message(self, *_):
        self.server.requests.append(self.path)


@pytest.fixture
def site(tmp_path):
    """A loopback web server for the files in `.folder`."""
    # The tests share a cache whose keys hold the URL, and a later test may be given the same port.
    folder = tmp_path / "site" / uuid.uuid4().hex
    folder.mkdir(parents=True)
    handler = functools.partial(_Quiet, directory=folder.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.folder, server.url, server.requests = folder, f"http://127.0.0.1:{server.server_port}/{folder.name}", []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
