"""Repairs a command whose program or flag this build does not know."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from bot.investigate.repairs.editing import as_gamble, with_command, with_content
from bot.investigate.repairs.installation import Installation
from bot.investigate.repairs.renames import Respelled
from bot.model.outcome import Outcome, Result
from bot.model.problems import ProblemKind
from bot.model.repro import Repair, Repro

_PROGRAMS_TRIED = 3
# What follows the program's name in clang++-19, lua5.4, qjs_asan, tally.exe and tallydebug-1a2b3c4
_BUILD_SUFFIX = re.compile(
    r"(?:[-_.]?(?:[0-9a-f]{7,40}+|\d[\d.]{0,10}+|exe|(?:a|ub|t|m)?san"
    r"|debug|dbg|dev|release|trunk|master|main|nightly|latest|new|old)){0,3}"
)
# error: unexpected argument '--fixes' found
# error: option '--fixes' is unknown
_REFUSAL = re.compile(
    r"(?:unknown|unrecogni[sz]ed|unexpected|invalid|unsupported|no such|illegal) "
    r"(?:command.line )?(?:argument|option|flag|subcommand|command)s?\b(.{0,200})"
    r"|(?:argument|option|flag) (\S{1,80}) (?:is |was )?(?:unknown|unrecogni[sz]ed|not recogni[sz]ed|not supported)",
    re.IGNORECASE,
)
# Did you mean '--fix'?
# tip: a similar argument exists: '--fix'
_SUGGESTION = re.compile(
    r"(?:did you mean|similar (?:argument|subcommand) exists|most similar command is):?\s{1,20}['\"`]?([\w=-]+)",
    re.IGNORECASE,
)
# error: unrecognized subcommand 'a.py'
# tally: error: argument command: invalid choice: 'a.py'
_WANTS_A_SUBCOMMAND = re.compile(
    r"(?:unknown|unrecogni[sz]ed|invalid|no such) (?:sub-?)?(?:command|choice)"
    r"|<(?:sub)?command>|COMMAND \[ARGS|use `\w+ \w+ ",
    re.IGNORECASE,
)
_USUAL_SUBCOMMANDS = ("check", "run", "lint", "format", "fmt", "compile", "build", "parse", "fix")
_TERM = re.compile(r"[\w=-]+")
_SHELL_SCRIPT_ENDINGS = (".sh", ".bash")


class DroppedFlag(Repair):
    """This build does not know a flag of the command."""

    wording = "dropped `{0}`, which this build does not know"


class AddedSubcommand(Repair):
    """The program takes a file only after a subcommand."""

    wording = "added the subcommand `{0}`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with the project's own program, or a flag that it knows, in place of the reporter's."""
    problem = outcome.problem
    if problem and problem.kind is ProblemKind.COMMAND_NOT_STARTED and problem.subject:
        yield from _with_own_program(repro, problem.subject, installation)
    elif outcome.result is Result.FAILS:
        yield from _with_known_flag(repro, outcome.detail)
        yield from _with_subcommand(repro, outcome.detail, installation)


def _with_own_program(repro: Repro, missing: str, installation: Installation) -> Iterator[Repro]:
    """A reporter starts the program by its path in a build tree, or by the name of one build of it."""
    name = PurePosixPath(missing).name
    for program in sorted([*installation.programs, "python"], key=len, reverse=True):
        is_a_build_of_it = name.startswith(program) and _BUILD_SUFFIX.fullmatch(name.removeprefix(program))
        if is_a_build_of_it and program != missing:
            yield from _respelled(repro, missing, program)
            return
    if (unprefixed := name.partition("-")[2]) in installation.programs:  # a distribution may have added the prefix
        yield from map(as_gamble, _respelled(repro, missing, unprefixed))
    for program in installation.programs[:_PROGRAMS_TRIED]:
        for respelled in _respelled(repro, missing, program):
            yield replace(respelled, guessed=True)


def _with_known_flag(repro: Repro, error: str) -> Iterator[Repro]:
    refusal = _REFUSAL.search(error)
    if refusal is None:
        return
    words = (repro.command or "").split()
    terms = {term.partition("=")[0].lstrip("-") for term in _TERM.findall(refusal[1] or refusal[2] or "")[:2]}
    refused = next((word for word in words[1:] if word.partition("=")[0].lstrip("-") in terms), None)
    if refused is None:
        return
    if suggestion := _SUGGESTION.search(error):
        old, _, _ = refused.partition("=")
        new, _, _ = suggestion[1].partition("=")
        yield from map(as_gamble, _respelled(repro, refused, refused.replace(old, new, 1)))
    if refused.startswith("-"):
        command = _replace_word(repro.command or "", refused, "")
        yield as_gamble(with_command(repro, command, DroppedFlag(refused)))


def _with_subcommand(repro: Repro, error: str, installation: Installation) -> Iterator[Repro]:
    """A program that was given a file where it wants a subcommand gets each of the usual ones."""
    program, _, arguments = (repro.command or "").partition(" ")
    starts_with_a_file = arguments.partition(" ")[0] in repro.contents or arguments.startswith("*")
    if program in installation.programs and starts_with_a_file and _WANTS_A_SUBCOMMAND.search(error):
        for subcommand in _USUAL_SUBCOMMANDS:
            yield as_gamble(with_command(repro, f"{program} {subcommand} {arguments}", AddedSubcommand(subcommand)))


def _respelled(repro: Repro, old: str, new: str) -> Iterator[Repro]:
    """Yield the repro with a word replaced in its command, or in the shell script that holds the word."""
    command = _replace_word(repro.command or "", old, new)
    if command != repro.command:
        yield with_command(repro, command, Respelled(old, new))
    for file in repro.files:
        content = _replace_word(file.content, old, new)
        if file.name.endswith(_SHELL_SCRIPT_ENDINGS) and content != file.content:
            yield with_content(repro, file, content, Respelled(old, new))


def _replace_word(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![^\s;&|(]){re.escape(old)}(?![^\s;&|)])", lambda _: new, text)
