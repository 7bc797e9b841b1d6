"""Runs a candidate under the conditions that the thread's sentences name: variables, flags, or many repeats."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.model.repro import Repro
from bot.report.identity import Identity
from bot.report.repro import repairs
from bot.report.repro.languages import ending_of
from bot.report.repro.mentioned_commands import flag_spans, tells_of_repeats, variables_in_prose

MAX_FLAG_SPANS = 3
REPEATS = 200


def with_some_command(repro: Repro, project: Identity) -> Repro:
    """Give a file that has no command to the program of the project's name, so that there is a command to vary."""
    if repro.command or not (repro.files and project.names):
        return repro
    return replace(repro, command=f"{project.names[0]} {shlex.quote(repro.files[0].name)}")


def with_variables(repro: Repro, prose: Sequence[str]) -> Iterator[Repro]:
    """Yield the repro with the environment variables that the prose names."""
    variables = [assignment for assignment in variables_in_prose(prose) if assignment not in (repro.command or "")]
    if repro.command and variables:
        command = f"export {' '.join(variables)} && {repro.command}"
        yield replace(repro, command=command).with_repair(repairs.SetVariables())


def with_flags(repro: Repro, prose: Sequence[str], project: Identity) -> Iterator[Repro]:
    """Yield the project's program with each run of flags that the prose names, and then with all of them."""
    if not (repro.command and repro.files and project.is_program(repro.command.partition(" ")[0])):
        return
    file = f" {shlex.quote(repro.files[0].name)}"
    before, found, after = repro.command.replace(f" <{file}", file, 1).partition(file)
    if f" <{file}" in repro.command:
        found = f" <{file}"
    spans = [span for span in flag_spans(prose) if span not in repro.command][:MAX_FLAG_SPANS]
    for flags in filter(None, dict.fromkeys([*spans, " ".join(spans)])):
        command = f"{before} {shlex.join(flags.split())}{found}{after}"
        yield replace(repro, command=command).with_repair(repairs.AddedFlags(flags))


def repeated(repro: Repro, prose: Sequence[str]) -> Iterator[Repro]:
    """Yield the repro as many runs in one process, if the prose says that the crash takes several."""
    if not (repro.files and tells_of_repeats(prose)):
        return
    main, *others = repro.files
    repair = repairs.Repeated(main.name, str(REPEATS))
    if repro.command == f"python {main.name}":
        loop = f'import runpy; [runpy.run_path("{main.name}", run_name="__main__") and 0 for _ in range({REPEATS})]'
        yield replace(repro, command=f"python -c {shlex.quote(loop)}", inferred=False).with_repair(repair)
    elif ending_of(main.name) == ".sql":
        statements = main.content.rstrip().removesuffix(";") + "\n;\n"
        yield replace(repro, files=(replace(main, content=statements * REPEATS), *others)).with_repair(repair)
