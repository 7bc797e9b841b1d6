"""Fills the cache with what the next issue will need. It reads no issue, so no stranger's code runs."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice

from bot.builds.build_context import BuildContext
from bot.builds.catalog import Catalog
from bot.builds.daily import newest_of_the_day
from bot.builds.sources.builder import Builder
from bot.model.case import Project
from bot.model.problems import UnavailableError
from bot.model.revision import Revision
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import SandboxError

log = logging.getLogger(__name__)

_CANDIDATES = 20  # the newest release may not install, and CI's downloads lag behind the tip


def warm(project: Project) -> list[str]:
    """Make the newest revision of each of the config's builds, and return why any could not be made."""
    catalog = Catalog.of_project(project)
    problems = []
    with ExitStack() as holds:  # so that none is evicted for the next
        for builder in catalog.builders:
            try:
                sandbox = choose_sandbox(project.sandbox, project.config.image)
                context = BuildContext(project, sandbox, catalog.case.watcher, holds)
                log.info("cached %s", _install_newest(catalog, builder, context).short)
            except (SandboxError, UnavailableError) as error:
                problems.append(str(error))
    return problems


def _install_newest(catalog: Catalog, builder: Builder, context: BuildContext) -> Revision:
    candidates = [catalog.with_python(each, None) for each in islice(_newest_first(catalog, builder), _CANDIDATES)]
    if not candidates:
        raise UnavailableError(f"entry {builder.position + 1} of the config's `builds` offers no revision")
    for revision in candidates[:-1]:
        with suppress(UnavailableError):
            catalog.environment(revision, context)
            return revision
    catalog.environment(candidates[-1], context)
    return candidates[-1]


def _newest_first(catalog: Catalog, builder: Builder) -> Iterator[Revision]:
    if not builder.takes_commits:
        return filter(builder.installable, reversed(catalog.timeline(builder)))
    assert catalog.repository
    tip = catalog.repository.head()
    if builder.compiles:
        newest_of_the_day(catalog.project, tip)  # today's issues then take this build for the newest
    return catalog.back_from(builder, tip)
