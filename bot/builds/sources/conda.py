"""Releases from conda-forge."""

import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot.builds import installed
from bot.builds.build_context import BuildContext
from bot.builds.environment import PREFIX, Environment, prefix
from bot.builds.sources.builder import Builder, dependency_day, in_order, parse_day
from bot.host import conda_forge
from bot.model.revision import Revision
from config.schema import CONDA_PREFIX, CondaBuild


@dataclass
class Conda(Builder):
    """Installs a package with the dependencies of its day."""

    config: CondaBuild
    python: str | None  # the reporter's; it binds only a package that needs Python

    @cached_property
    def releases(self) -> list[Revision]:
        """List the versions of each of the package's names."""
        return in_order(
            Revision(version, build=self.position, package=name, day=parse_day(day))
            for name in self.config.conda
            for version, day in conda_forge.list_releases(self.project.cache, name).items()
        )

    def own_files(self, revision: Revision, root: Path) -> list[str]:
        """List the files that conda's records give the package."""
        return installed.conda_files(root, revision.package or "")

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        """Return the release with the entry's requirements."""
        specs = self._specs(revision)
        constraints = []
        if self.python and revision.package != "python":
            constraints.append(f"python={self.python}")

        def make(folder: Path) -> None:
            conda_forge.install_as_of(self.project.cache, specs, folder, PREFIX, dependency_day(revision), constraints)

        step = f"Installing {revision.package} {revision.id}"
        return prefix(context.cached(step, ["conda", specs, constraints], make))

    def manual_commands(self, revision: Revision) -> str:
        """Return the commands for conda."""
        return f"conda create -y -n repro -c conda-forge {shlex.join(self._specs(revision))} && conda activate repro"

    def _specs(self, revision: Revision) -> list[str]:
        requirements = [spec.removeprefix(CONDA_PREFIX) for spec in self.config.requirements]
        return [f"{revision.package}=={revision.id}", *requirements]
