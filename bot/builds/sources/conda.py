"""Releases from conda-forge."""

import shlex
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from bot.builds.build_context import PREFIX, BuildContext, Environment, prefix
from bot.builds.sources.builder import DEPENDENCY_GRACE, Builder, in_order
from bot.host import conda_forge
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from config.schema import CondaBuild


@dataclass
class Conda(Builder):
    config: CondaBuild
    python: str | None  # the reporter's; it binds only a package that needs Python

    @cached_property
    def releases(self) -> list[Revision]:
        return in_order(
            Revision(version, build=self.position, package=name, day=date.fromisoformat(day) if day else None)
            for name in self.config.conda
            for version, day in conda_forge.list_releases(self.project.cache, name).items()
        )

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        specs, cache = self._specs(revision), self.project.cache
        constraints = [f"python={self.python}"] if self.python else []

        def make(folder: Path) -> None:
            if revision.day:
                with suppress(UnavailableError):  # packages are rebuilt, and the first builds are withdrawn
                    before = revision.day + DEPENDENCY_GRACE
                    return conda_forge.install(cache, specs, folder, PREFIX, before=before, constraints=constraints)
            return conda_forge.install(cache, specs, folder, PREFIX, constraints=constraints)

        return prefix(
            context.cached(f"Installing {revision.package} {revision.id}", ["conda", specs, constraints], make)
        )

    def manual_commands(self, revision: Revision) -> str:
        return f"conda create -n repro -c conda-forge {shlex.join(self._specs(revision))} && conda activate repro"

    def _specs(self, revision: Revision) -> list[str]:
        return [f"{revision.package}=={revision.id}", *self.config.requirements, *self.wheels]
