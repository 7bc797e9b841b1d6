"""A repro's packages, and what an installed build says of itself."""

import functools
import http.server
import json
import threading

import pytest

from bot.builds.allow_list import provider_of
from bot.builds.packages import split_by_source
from bot.builds.sources.download import allowed_hosts
from bot.model.problems import ProblemKind, UnavailableError
from tests.support.distributions import distribution, tarred
from tests.support.repos import Repo


class Index(http.server.SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "application/vnd.pypi.simple.v1+json" if path.endswith("index.html") else super().guess_type(path)

    def send_head(self):
        return self.send_error(self.server.status) if self.server.status else super().send_head()

    def log_message(self, *_):
        pass


@pytest.fixture
def index(tmp_path, monkeypatch):
    root, listed = tmp_path / "index", {}

    def publish(name, version="1.0", day="2024-01-01", *, code="", needs=(), script=None, sdist=False):
        file, data = distribution(name, version, code or f"version = '{version}'", needs, script, sdist=sdist)
        (root / name).mkdir(parents=True, exist_ok=True)
        (root / name / file).write_bytes(data)
        entry = {"filename": file, "url": file, "hashes": {}, "upload-time": f"{day}T10:00:00Z"}
        listed.setdefault(name, []).append(entry)
        page = {"meta": {"api-version": "1.0"}, "name": name, "files": listed[name]}
        (root / name / "index.html").write_text(json.dumps(page))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Index, directory=root)) as server:
        server.publish, server.status, server.root = publish, None, root
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("CRASHBOT_PYPI_URL", server.url)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_an_import_gets_an_allowed_package_of_the_releases_day_beside_the_build(index, open_catalog):
    needs = ["core", "pyextra; extra == 'more'", "winonly; sys_platform == 'win32'", "gadget[more]; extra == 'all'"]
    index.publish("gadget", day="2024-03-01", needs=needs, script="gadget-run")
    index.publish("core", script="not-the-projects")
    index.publish("pyextra", needs=["gadget", "core"])
    index.publish("pyextra", "2.0", "2024-09-01")
    opened = open_catalog("builds: [{pypi: gadget}]\nenv: {MODE: strict}")
    revision, environment = opened.revision("1.0"), opened.environment("1.0")

    modules = ["extra.sub", "cv2", "winonly", "stranger", "gadget"]
    found = [opened.catalog.requirement_for(module, revision, environment) for module in modules]
    assert found == ["pyextra", "opencv-python-headless", None, None, None]
    assert opened.catalog.programs(revision, environment) == ["gadget-run"]
    assert opened.catalog.modules(revision, environment) == ["gadget"]
    script = "python -c 'import pyextra; print(pyextra.version)'; echo $MODE /opt/packages/*.py /opt/packages/*/*.pyc"
    said = opened.run("1.0", script, ["gadget[all]"])
    assert said == "1.0\nstrict /opt/packages/pyextra.py /opt/packages/__pycache__/pyextra.cpython-311.pyc"
    assert sum(step.startswith("Installing gadget 1.0 for") and ":" not in step for step in opened.steps) == 1


def test_a_package_for_a_repro_recompiles_nothing(index, open_catalog, tmp_path):
    index.publish("pip", day="2020-01-01")
    index.publish("helper", day="2020-01-01")
    repo = Repo(tmp_path / "git")
    commit = repo.commit("Start", {"a.c": ""})
    recipe = "touch $PREFIX/bin/zeta $PREFIX/bin/gadget $PREFIX/lib/python3.11/site-packages/mine.py"
    first = open_catalog(f"builds: [{{source: {recipe}, python: 3.11}}]", repo.path)
    assert first.run(commit, "python -c 'import helper; print(helper.version)'", ["helper"]) == "1.0"
    second = open_catalog(f"builds: [{{source: {recipe}, python: 3.11, requirements: helper}}]", repo.path)
    assert second.run(commit, "python -c 'import helper; print(helper.version)'") == "1.0"
    assert (first.compilations, second.compilations) == (1, 0)
    built = second.revision(commit), second.environment(commit)
    assert (second.catalog.programs(*built), second.catalog.modules(*built)) == (["gadget", "zeta"], ["mine"])


def test_a_download_gets_packages_too(index, open_catalog):
    index.publish("helper")
    (index.root / "1.0.tar.gz").write_bytes(tarred({"bin/gadget": b"#!/bin/sh\n"}))
    opened = open_catalog(f"builds: [{{download: '{index.url}/{{version}}.tar.gz'}}]")
    assert opened.run("1.0", "gadget && python -c 'import helper; print(helper.version)'", ["helper"]) == "1.0"


def test_a_wheel_that_does_not_import_still_serves_its_program(index, open_catalog):
    index.publish("gadget", code="import absent", script="gadget")
    opened = open_catalog("builds: [{pypi: gadget}]")
    assert opened.run("1.0", "gadget") == "started"
    with pytest.raises(UnavailableError, match=r"(?s)does not import.*absent"):
        opened.environment("1.0", python=True)


def test_a_dependency_without_a_wheel_is_built(index, open_catalog):
    index.publish("gadget", code="from ancient import version", needs=["ancient"])
    index.publish("ancient", "0.9", sdist=True)
    assert (
        open_catalog("builds: [{pypi: gadget}]").run("1.0", "python -c 'import gadget; print(gadget.version)'") == "0.9"
    )


@pytest.mark.parametrize(("status", "kind"), [(503, ProblemKind.NETWORK), (403, ProblemKind.NO_BUILD)])
@pytest.mark.parametrize("entry", ["pypi: gadget", "download: 'URL/{version}.tar.gz'"])
def test_an_outage_is_told_from_a_refusal(index, open_catalog, status, kind, entry):
    index.status = status
    with pytest.raises(UnavailableError) as raised:
        open_catalog(f"builds: [{{{entry.replace('URL', index.url)}}}]").environment("1.0")
    assert raised.value.problem.kind is kind


def test_modules_are_mapped_to_distributions_and_those_to_cpu_builds():
    allowed = ["Pillow>=9", "scikit_learn", "PyYAML", "python-dateutil"]
    assert [provider_of(module, allowed) for module in ("PIL.Image", "sklearn", "yaml", "dateutil")] == allowed
    assert split_by_source(["torch>=2", "numpy"]) == (["numpy"], ["pytorch-cpu>=2"])


def test_githubs_release_assets_may_redirect_to_their_own_host():
    assets = "release-assets.githubusercontent.com"
    assert assets in allowed_hosts("https://github.com/a/b/releases/download/v1/b.tgz", ())
    assert assets not in allowed_hosts("https://example.org/b.tgz", ())
