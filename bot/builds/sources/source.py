"""Commits, built by the config's recipe."""

import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from bot.builds.build_context import BuildContext, Environment, prefix
from bot.builds.daily import count_build
from bot.builds.sources.builder import DEPENDENCY_GRACE, Builder
from bot.builds.sources.pypi import MAKE_VENV, uv_variables
from bot.git.checkout import check_out
from bot.git.repository import Repository
from bot.host.scratch import scratch_folder
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from bot.sandbox.interface import Mount
from config.schema import SourceBuild

SOURCE = "/src"
DOWNLOADS = "/downloads"
_COMPILER_CACHE = "/ccache"
_OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "UV_OFFLINE": "1", "CCACHE_READONLY": "1"}
_THROUGH_CCACHE = """mkdir /tmp/ccache
for name in cc c++ gcc g++ clang clang++; do
  if command -v $name > /dev/null; then ln -s "$(command -v ccache)" /tmp/ccache/$name; fi
done
PATH=/tmp/ccache:$PATH"""


@dataclass
class Source(Builder):
    config: SourceBuild
    python: str  # for a recipe that needs one and names none

    compiles = True
    takes_commits = True

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        python = context.python(self._python) if self._python else Environment()
        if revision.base:
            # Nothing that a pull request builds is kept: it lies in a folder that ends with the job.
            folder = context.holds.enter_context(scratch_folder(self.project.cache)) / "prefix"
            context.watcher.step(self._step(revision))
            self._build(revision, context, python, folder)
        else:
            key = ["source", revision.id, self._recipe(revision), self._variant(revision), self._python]
            folder = context.cached(
                self._step(revision), key, lambda made: self._build(revision, context, python, made)
            )
        return prefix(folder) + python

    def manual_commands(self, revision: Revision) -> str:
        variables = "".join(f" {name}={shlex.quote(value)}" for name, value in self._variant(revision).items())
        return (
            f"git checkout {revision.id} && git submodule update --init --recursive\n"
            f"export PREFIX=$PWD/prefix PATH=$PWD/prefix/bin:$PATH{variables}\n{self.config.source.strip()}"
        )

    @property
    def _python(self) -> str | None:
        needed = self.config.requirements or self.wheels or re.search(r"\b(python3?|pip3?|uv)\s", self.config.source)
        return self.config.python or (self.python if needed else None)

    def _variant(self, revision: Revision) -> dict[str, str]:
        return self.project.config.variants.get(revision.variant or "", {})

    def _step(self, revision: Revision) -> str:
        return f"Building {revision.short}" + (f" ({revision.variant})" if revision.variant else "")

    def _recipe(self, revision: Revision) -> str:
        steps = ["set -e", _THROUGH_CCACHE, f"cd {SOURCE}"]
        if self._python:
            wheels = shlex.join(["pip", *self.config.requirements, *self.wheels])
            steps += [MAKE_VENV, f"uv pip install --quiet --only-binary :all: {wheels}"]
        return "\n".join([*steps, self.config.source])

    def _build(self, revision: Revision, context: BuildContext, python: Environment, folder: Path) -> None:
        assert self.project.git
        repository = Repository(self.project.git)
        trusted = revision.base or revision.id
        if not repository.is_reachable(trusted):
            raise UnavailableError(f"no branch or tag holds {trusted[:10]}, so it is not built")
        count_build(self.project)
        tools = prefix(folder, writable=True) + python + context.tools(compiler=True) + context.program("ccache")
        tools += context.program("git") + (context.program("uv") if self._python else Environment())
        variables = {"HOME": DOWNLOADS, "DOWNLOADS": DOWNLOADS, "CCACHE_DIR": _COMPILER_CACHE, "CCACHE_TEMPDIR": "/tmp"}
        variables |= uv_variables() | {"UV_LINK_MODE": "copy"}
        variables["UV_EXCLUDE_NEWER"] = str(repository.day_of(trusted) + DEPENDENCY_GRACE)
        with scratch_folder(self.project.cache) as scratch:
            downloads = context.shared("downloads")
            if revision.base:
                downloads = shutil.copytree(downloads, scratch / "downloads", symlinks=True)
                variables |= _OFFLINE
            mounts = [
                *check_out(self.project, revision.id, scratch / "src", trusted),
                Mount(scratch / "src", SOURCE, writable=True),
                Mount(downloads, DOWNLOADS, writable=True),
                Mount(context.shared("compiler"), _COMPILER_CACHE, writable=not revision.base),
            ]
            context.build(
                self._recipe(revision),
                tools,
                failure=f"{revision.short} does not build",
                mounts=mounts,
                variables=variables | self._variant(revision),
                network=not revision.base,
            )
