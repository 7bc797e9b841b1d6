from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date

import pytest

from bot.builds.build_context import BuildContext
from bot.builds.catalog import Catalog
from bot.model.case import Case, Project, Watcher
from bot.model.report import Report
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import SandboxSpec
from config.loading import load_config


@dataclass
class Steps(Watcher):
    seen: list = field(default_factory=list)

    def step(self, text):
        self.seen.append(text)

    progress = step


@dataclass
class Opened:
    """A catalog and the means to build from it."""

    catalog: Catalog
    context: BuildContext

    def revision(self, name):
        builder = self.catalog.builders[0]
        found = self.catalog.release(builder, name) or self.catalog.commit(builder, name)
        return self.catalog.with_python(found, "3.11")

    def environment(self, name, packages=(), **flags):
        return self.catalog.environment(self.revision(name), self.context, packages, **flags)

    def run(self, name, script, packages=(), **flags):
        environment = self.environment(name, packages, **flags)
        with self.context.sandbox.open(SandboxSpec(environment.mounts, environment.variables)) as session:
            return session.run(script).output.strip()

    @property
    def steps(self):
        return self.context.watcher.seen

    @property
    def compilations(self):
        return sum(step.startswith("Built") for step in self.steps)


@pytest.fixture
def open_catalog(shared_cache, tmp_path):
    with ExitStack() as holds:

        def opened(config, git=None, cache=shared_cache, sandbox=None):
            project = Project(f"{tmp_path.name}/gadget", load_config(config), cache, git)
            case = Case(Report("", ""), project, date(2024, 6, 1))
            return Opened(Catalog(case), BuildContext(project, sandbox or choose_sandbox(), Steps(), holds))

        yield opened
