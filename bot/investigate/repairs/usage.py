"""Completes the call of a program that refuses to be given only a file."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bot.investigate.repairs.editing import as_gamble, with_command
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro, ReproFile

_USAGES_TRIED = 4
# A program may read its second operand, or write to it.
_SECOND_OPERAND = ReproFile("other.txt", "some text\n")
_OPTION = r"-[\w=+-]{1,30}(?: \w[\w.-]{0,30})?"
# What follows the program's name in `tally -c --format csv rows.txt`, or in `tally check rows.txt`
_ARGUMENTS = re.compile(
    rf"([a-z]{{1,12}}|(?:[a-z]{{1,12}} )?{_OPTION}(?: {_OPTION}){{0,3}}) [\w./-]{{1,80}}\.\w{{1,9}}`?"
)
# error: no output file specified
_WANTS_AN_OUTPUT = re.compile(r"(?i)\boutput|(?<![\w-])-o\b")


class AddedOperand(Repair):
    """The program takes two files, and the thread shows only the first."""

    wording = "gave `{0}` a second file"


class AddedOutput(Repair):
    """The program has to be told where to write."""

    wording = "added `-o output`"


class CalledAsDocumented(Repair):
    """The program needs options or a subcommand that the thread takes for granted."""

    wording = "added `{0}`, as the project's docs do"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the call with what it may lack, if its error is not about the file."""
    program, _, file = (repro.command or "").partition(" ")
    is_given_only_a_file = program in installation.programs and file in repro.contents
    if outcome.result is not Result.FAILS or not is_given_only_a_file or file in outcome.detail:
        return
    if _SECOND_OPERAND.name not in repro.contents:
        with_two = replace(repro, files=(*repro.files, _SECOND_OPERAND))
        yield as_gamble(with_command(with_two, f"{repro.command} {_SECOND_OPERAND.name}", AddedOperand(program)))
    if _WANTS_AN_OUTPUT.search(outcome.detail):
        yield as_gamble(with_command(repro, f"{program} -o output {file}", AddedOutput()))
    calls = filter(None, map(_ARGUMENTS.fullmatch, installation.documented_calls(program)))
    for arguments, _ in Counter(call[1] for call in calls).most_common(_USAGES_TRIED):
        command = f"{program} {shlex.join(arguments.split())} {file}"
        yield as_gamble(with_command(repro, command, CalledAsDocumented(arguments)))
