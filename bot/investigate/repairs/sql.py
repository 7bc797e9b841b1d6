"""Runs SQL through a database's Python module, since a wheel has no shell."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from bot.investigate.repairs.editing import files_ending_in, with_command
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome
from bot.model.problems import ProblemKind
from bot.model.repro import Repair, Repro, ReproFile

_RUNNER_NAME = "run_sql.py"
# Like a shell, it goes on after an ordinary error and prints every result. It must run on Python 3.6.
_RUNNER = """\
import sqlite3, sys, traceback
import {module}

connection = {module}.connect(":memory:")
script = "".join(line for line in open(sys.argv[1], encoding="utf-8") if not line.startswith("."))
statement, status = "", 0
for piece in script.split(";"):
    statement += piece + ";"
    if not sqlite3.complete_statement(statement):
        continue
    try:
        if statement.strip("; \\n"):
            print(connection.execute(statement).fetchall())
    except Exception as error:
        if "internal" in (type(error).__name__ + str(error)[:20]).lower():
            raise
        traceback.print_exc()
        status = 1
    statement = ""
sys.exit(status)
"""


class RanSqlInPython(Repair):
    """The published package has no SQL shell."""

    wording = "ran the SQL through the `{0}` module"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro's SQL as a run of the project's module, if the shell that it calls is not there."""
    if outcome.problem and outcome.problem.kind is ProblemKind.COMMAND_NOT_STARTED:
        yield from through_module(repro, installation)


def through_module(repro: Repro, installation: Installation) -> Iterator[Repro]:
    """Yield a run of the repro's SQL file through the project's Python module, if it has both."""
    scripts = files_ending_in(repro, ".sql")
    if scripts and installation.modules and not files_ending_in(repro, _RUNNER_NAME):
        module = installation.modules[0]
        with_runner = replace(repro, files=(*repro.files, ReproFile(_RUNNER_NAME, _RUNNER.format(module=module))))
        yield with_command(with_runner, f"python {_RUNNER_NAME} {shlex.quote(scripts[0].name)}", RanSqlInPython(module))
