import base64
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from bot.git.mirror import fetch_pull_request, sync_mirror
from bot.git.process import GitError
from bot.git.repository import Repository
from config.errors import InputError
from tests.support.repos import Repo

TOKEN = "ghs_madeUpForThisTest"
SECRET = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()


@pytest.fixture
def origin(tmp_path):
    origin = Repo(tmp_path / "origin")
    origin.commit("Start", {"a.c": "1"}, tag="v1")
    return origin


@pytest.fixture
def server(origin):
    """Serves the origin on loopback to those who bring the token; /moved redirects to it."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.directory = str(origin.path)
            if self.path.startswith("/moved"):
                self.send_response(302)
                self.send_header("Location", self.path.replace("/moved", "/.git"))
                self.end_headers()
            elif self.headers["Authorization"] == f"Basic {SECRET}":
                super().do_GET()
            else:
                self.send_error(403)

    origin.git("update-server-info")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_mirror_follows_branches_tags_and_the_default_branch(origin, tmp_path):
    sync_mirror(str(origin.path), tmp_path, "o/n")
    origin.git("branch", "--move", "trunk")
    origin.git("tag", "--delete", "v1")
    tip = origin.commit("More", tag="v2")
    mirror = Repository(sync_mirror(str(origin.path), tmp_path, "o/n"))
    assert (mirror.head(), mirror.tags(), mirror.resolve("main")) == (tip, {"v2": tip}, None)


def test_a_pull_request_comes_only_when_asked_and_is_never_reachable(origin, tmp_path):
    head = origin.pull_request(5, {"b.c": "2"})
    url = origin.path.as_uri()
    mirror = sync_mirror(url, tmp_path, "o/n")
    assert Repository(mirror).resolve(head) is None
    assert fetch_pull_request(mirror, url, 5, None) == head
    assert not Repository(mirror).is_reachable(head)
    with pytest.raises(InputError, match="no pull request #6"):
        fetch_pull_request(mirror, url, 6, None)


def test_jobs_share_one_mirror_and_mend_a_damaged_one(origin, tmp_path):
    with ThreadPoolExecutor() as pool:
        (mirror,) = set(pool.map(lambda _: sync_mirror(str(origin.path), tmp_path, "../o/n"), range(2)))
    assert mirror.parent == tmp_path / "mirrors"
    (mirror / "refs/heads/main.lock").touch()
    tip = origin.commit("More")
    assert Repository(sync_mirror(str(origin.path), tmp_path, "../o/n")).head() == tip
    shutil.rmtree(mirror / "objects")
    assert Repository(sync_mirror(str(origin.path), tmp_path, "../o/n")).head() == tip


def test_the_token_is_sent_and_stored_nowhere(origin, server, tmp_path):
    mirror = sync_mirror(f"{server}/.git", tmp_path, "o/n", TOKEN)
    assert Repository(mirror).head() == origin.head
    stored = b"".join(file.read_bytes() for file in mirror.rglob("*") if file.is_file())
    assert TOKEN.encode() not in stored and SECRET.encode() not in stored


@pytest.mark.parametrize(("path", "token"), [(".git", None), ("moved", TOKEN)])
def test_a_refused_or_redirected_fetch_leaves_no_mirror(server, tmp_path, path, token):
    with pytest.raises(GitError, match="could not fetch"):
        sync_mirror(f"{server}/{path}", tmp_path, "o/n", token)
    assert [entry for entry in (tmp_path / "mirrors").iterdir() if entry.suffix != ".lock"] == []
