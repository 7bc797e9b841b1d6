"""`crashbot build`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bot.apps.cli import options
from config.errors import InputError

if TYPE_CHECKING:
    from bot.builds.build_log import BuildError
    from bot.builds.catalog import Catalog
    from bot.model.revision import Revision
    from bot.sandbox.interface import SandboxSession

Name = Annotated[str | None, Argument(metavar="[REV]", help="A commit, tag or version. By default, the newest.")]


def build(
    name: Name = None,
    variant: Annotated[str | None, Option("--variant", help="One of the config's `variants`.")] = None,
    shell: Annotated[bool, Option("--shell", help="If it fails, open a shell in its tree.")] = False,
    repo: options.Repo = None,
    config: options.ConfigFile = None,
    git: options.GitFolder = None,
    sandbox: options.Sandbox = None,
) -> None:
    """Build one revision as the bot would, even one that failed before."""
    from dataclasses import replace

    from bot.apps.cli.build_progress import showing_progress
    from bot.apps.cli.opening import open_project
    from bot.builds.build_context import BuildContext
    from bot.builds.build_log import BuildError
    from bot.builds.catalog import Catalog
    from bot.sandbox.choose import choose_sandbox

    if not git and not repo and Path(".git").exists():
        git = Path()
    project = open_project(repo, config, git, sandbox)
    if variant and variant not in project.config.variants:
        raise InputError(f"the config has no variant `{variant}`")
    catalog = Catalog.of_project(project)
    revision = replace(catalog.with_python(_find(catalog, name), None), variant=variant)
    with showing_progress() as watcher:

        def open_shell(error: "BuildError", session: "SandboxSession") -> None:
            watcher.stop()
            _open_shell(error, session)

        context = BuildContext(project, choose_sandbox(sandbox, project.config.image), watcher, is_manual=True)
        if shell:
            context.on_failure = open_shell
        with context.holds:
            try:
                environment = catalog.environment(revision, context)
            except BuildError as error:
                print(f"The whole log is in {error.log}", file=sys.stderr)
                raise
            names = catalog.programs(revision, environment) + catalog.modules(revision, environment)
    print(f"{revision.short} is built in {environment.mounts[0].source}")
    if names:
        print(f"Programs and modules: {', '.join(dict.fromkeys(names))}")
    if context.last_log:
        print(f"Log: {context.last_log}")


def _find(catalog: "Catalog", name: str | None) -> "Revision":
    """Return the named revision. Where a commit can be compiled, that is what was asked for."""
    if not catalog.builders:
        raise InputError("the config lists no builds; `crashbot init --build` writes one")
    for builder in sorted(catalog.builders, key=lambda builder: not builder.compiles):
        if name and (release := catalog.release(builder, name)):
            return release
        if builder.takes_commits and catalog.repository:
            if commit := catalog.repository.resolve(name or catalog.repository.head()):
                return catalog.commit(builder, commit)
        elif not name and (releases := catalog.timeline(builder)):
            return releases[-1]
    raise InputError(f"there is no build of `{name or 'the newest revision'}`; a commit needs `--git DIR`")


def _open_shell(error: "BuildError", session: "SandboxSession") -> None:
    from bot.builds.sources.source import ENTER_CHECKOUT

    print(f"{error}\n\nThis is the build's own sandbox. `exit` leaves it.", file=sys.stderr)
    session.interact(f"{ENTER_CHECKOUT}\nPS1='build:\\w\\$ ' $(command -v bash || command -v sh) -i", {})
