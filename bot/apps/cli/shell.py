"""`crashbot shell`"""

import shlex
from contextlib import ExitStack
from typing import Annotated

from typer import Exit, Option

from bot.apps.cli import options
from config.errors import InputError


def shell(
    source: options.Source,
    at: Annotated[str | None, Option("--at", metavar="REV", help="By default, the reported revision.")] = None,
    gdb: Annotated[bool, Option("--gdb", help="Start the repro under gdb.")] = False,
    repo: options.Repo = None,
    config: options.ConfigFile = None,
    git: options.GitFolder = None,
    day: options.Day = None,
    sandbox: options.Sandbox = None,
) -> None:
    """Open the bot's own sandbox with a report's repro in place."""
    from bot.apps.cli.terminal import working_on
    from bot.builds.locate import locate, named
    from bot.model.findings import Findings
    from bot.triage.debugger import under_gdb
    from bot.triage.investigation import open_investigation

    with ExitStack() as stack:
        with working_on(source, repo, config, git, day, sandbox) as case:
            session = stack.enter_context(open_investigation(case, Findings(case.report.crash)))
            revision = named(session.catalog, at) if at else locate(session.catalog)[0].revision
            if not revision:
                raise InputError(
                    f"there is no build of `{at}`: it is no release, and no commit that the config can build"
                )
            revision = session.catalog.with_python(revision, case.report.python)
            box = stack.enter_context(session.bench.special_box(revision, gdb=gdb))
        command = session.repro.command or "echo 'The thread has no command.'"
        greeting = (
            f"Revision {revision.short}, offline. `./repro.sh` runs the repro; `exit` leaves, and nothing is kept."
        )
        prompt = f"echo {shlex.quote(greeting)}; ls; PS1='crashbot:\\w\\$ ' $(command -v bash || command -v sh) -i"
        script = under_gdb(command, interactive=True) if gdb else prompt
        launcher = {"repro.sh": f"#!/usr/bin/env bash\n{command}\n".encode(errors="replace")}
        raise Exit(box.interact(script, launcher | session.repro.contents))
