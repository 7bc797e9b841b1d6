"""`crashbot shell`"""

import shlex
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bot.apps.cli import options

if TYPE_CHECKING:
    from bot.model.revision import Revision
    from bot.triage.investigation import Investigation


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
    from bot.model.findings import Findings
    from bot.triage.debugger import GDB, under_gdb
    from bot.triage.investigation import open_investigation

    with ExitStack() as stack:
        with working_on(source, repo, config, git, day, sandbox) as case:
            investigation = stack.enter_context(open_investigation(case, Findings(case.report.crash)))
            revision = _find_repro_and_revision(investigation, at)
            repro, sessions = investigation.repro, investigation.probe.sessions
            session = stack.enter_context(
                sessions.separate(sessions.needs_of(revision, repro), tool=GDB if gdb else None)
            )
        command = repro.command or "echo 'The thread has no command.'"
        greeting = (
            f"Revision {revision.short}, offline. `./repro.sh` runs the repro; `exit` leaves, and nothing is kept."
        )
        prompt = f"echo {shlex.quote(greeting)}; ls; PS1='crashbot:\\w\\$ ' $(command -v bash || command -v sh) -i"
        script = under_gdb(command, interactive=True) if gdb else prompt
        launcher = {"repro.sh": f"#!/usr/bin/env bash\n{command}\n".encode(errors="replace")}
        raise Exit(session.interact(script, launcher | repro.contents))


def _find_repro_and_revision(investigation: "Investigation", at: str | None) -> "Revision":
    """Search as a triage does, so that the shell holds the very repro that the comment speaks of."""
    from bot.builds.locate import locate
    from bot.model.problems import UnavailableError
    from bot.triage.reported import run_reported
    from bot.triage.requests import revision_named

    catalog = investigation.catalog
    revision = revision_named(investigation, at) if at else locate(catalog)[0].revision
    with suppress(UnavailableError):
        run_reported(investigation)
    reported = investigation.findings.reported
    if reported is None:
        return catalog.with_python(revision, investigation.case.report.python)
    revision = investigation.alike(revision) if at else reported.revision
    if revision == reported.revision:
        investigation.repro = investigation.probe.as_it_ran(investigation.repro, reported.outcome)
    return revision
