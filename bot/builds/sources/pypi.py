"""Releases from PyPI or a nightly index, installed from wheels with the dependencies of their day."""

import shlex
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from bot.builds.build_context import PREFIX, PYTHON, BuildContext, Environment, prefix
from bot.builds.sources.builder import DEPENDENCY_GRACE, Builder, in_order
from bot.builds.sources.pypi_index import Listed, default_index, list_releases
from bot.host.conda_forge import ARCH
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from config.schema import PypiBuild

MAKE_VENV = f"uv venv --quiet --allow-existing --python {PYTHON}/bin/python {PREFIX}"


def uv_variables() -> dict[str, str]:
    return {"VIRTUAL_ENV": PREFIX, "UV_DEFAULT_INDEX": default_index(), "UV_NO_PROGRESS": "1", "UV_HTTP_TIMEOUT": "180"}


@dataclass
class Pypi(Builder):
    config: PypiBuild

    @cached_property
    def releases(self) -> list[Revision]:
        return in_order(
            Revision(
                version,
                build=self.position,
                package=name,
                day=date.fromisoformat(listed["day"]) if listed["day"] else None,
                yanked=listed["yanked"],
            )
            for name, versions in self._listings.items()
            for version, listed in versions.items()
        )

    def pythons(self, revision: Revision) -> list[str]:
        return self._listings[revision.package or ""][revision.id]["pythons"]

    def installable(self, revision: Revision) -> bool:
        return bool(self.pythons(revision))

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        if not revision.python:
            raise UnavailableError(f"{revision.package} {revision.id} has no wheel for Linux on {ARCH}")
        python = context.python(revision.python)
        name = f"{revision.package} {revision.id}"

        def make(folder: Path) -> None:
            # With uv's cache in the same mount, files are linked into place and not copied.
            variables = uv_variables() | {"UV_CACHE_DIR": f"{PREFIX}/.uv"}
            tools = prefix(folder, writable=True) + python + context.program("uv")
            # An index can lack the dependencies of that day for this Python; the import below judges today's.
            script = f"{MAKE_VENV} && {{ {self._command(revision)} || {self._command(revision, dated=False)}; }}"
            context.build(
                f"{script} && rm -rf $UV_CACHE_DIR", tools, variables=variables, failure=f"{name} does not install"
            )
            # A signal on import may be the very crash that was reported, so only an error counts.
            check = f"python check.py {shlex.quote(revision.package or '')}; [ $? != 1 ]"
            files = {"check.py": Path(__file__).with_name("import_check.py").read_bytes()}
            context.build(check, tools, files=files, network=False, failure=f"{name} does not import")

        key = ["pypi", default_index(), self._command(revision), revision.python]
        return prefix(context.cached(f"Installing {name} for Python {revision.python}", key, make)) + python

    def manual_commands(self, revision: Revision) -> str:
        return f"uv venv --python {revision.python} && . .venv/bin/activate\n{self._command(revision)}"

    @cached_property
    def _listings(self) -> dict[str, dict[str, Listed]]:
        return {name: list_releases(self.project.cache, self.config, name) for name in self.config.pypi}

    def _command(self, revision: Revision, *, dated: bool = True) -> str:
        words = ["uv", "pip", "install", "--only-binary", ":all:"]
        if revision.day and dated:
            words += ["--exclude-newer", str(revision.day + DEPENDENCY_GRACE)]
            # uv passes over a wheel that has no upload time.
            words += ["--exclude-newer-package", f"{revision.package}=false"] if self.config.is_nightly else []
        words += ["--index", self.config.index] if self.config.index else []
        words += ["--find-links", self.config.find_links] if self.config.find_links else []
        return shlex.join([*words, f"{revision.package}=={revision.id}", *self.config.requirements, *self.wheels])
