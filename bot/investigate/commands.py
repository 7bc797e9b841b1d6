"""Finds the commands that might run a candidate's files: the config's, the project's own programs, and the host's."""

import fnmatch
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from bot.investigate.repairs import sql
from bot.investigate.repairs.editing import as_gamble, files_ending_in
from bot.investigate.repairs.installation import Installation
from bot.investigate.repairs.python_syntax import parse
from bot.model.outcome import Outcome
from bot.model.repro import Repair, Repro, ReproFile
from bot.report.repro.data_files import files_made, reads_its_argument
from bot.report.repro.languages import SOURCES, are_kin, ending_of, looks_like
from bot.report.repro.python_files import echo_runner
from bot.report.repro.repairs import PassedFile
from bot.report.repro.source_code import imported_modules
from config.schema import RepoConfig

_PROGRAMS_TRIED = 3
_OTHER_ENDINGS_TRIED = 3
_C_ENDINGS = (".c", ".cc", ".cpp", ".cxx")
# -DRING_HEADER_ONLY
_PORTABLE_FLAG = re.compile(
    r"-D\w{1,80}(?:=\w{1,80})?|-std=[\w+]{1,12}|-O[0-3s]|-fno-(?:exceptions|rtti)|-m(?:avx2?|ss?se[\d.]{1,3})"
)
# gcc-12 -I../include repro.c
_BUILD_TOOL = re.compile(r"(?<![^\s;&(])((?:g?cc|[gc]\+\+|clang(?:\+\+)?|cl|cmake|make|cargo|rustc|go)(?:-[\d.]+)?)\s")
# repro.c:3:5: error: expected ';'
_COMPILE_ERROR = re.compile(
    r":\d{1,9}:\d{1,9}: (?:fatal )?error: |undefined reference to |\berror\[E\d{4}\]"
    r"|\Aerror: .*\n {0,9}--> |\.go:\d{1,9}:\d{1,9}: "
)


class UsedRunEntry(Repair):
    """The reporter's own way to build the repro names folders that are not here."""

    wording = "built it with the config's `run` command"


class RanAsGenerator(Repair):
    """A script makes the input, and the thread doesn't say how the project is given that."""

    wording = "gave the project what `{0}` generates"


def commands_for(candidate: Repro, installation: Installation) -> Iterator[Repro]:
    """Yield the candidate with each command that might run it, likeliest first."""
    if "pytest" in (candidate.command or "").split() and "pytest" not in (*candidate.packages, *installation.modules):
        candidate = replace(candidate, packages=(*candidate.packages, "pytest"))  # our choice, not the thread's
    configured = runnable(candidate, installation.config)
    if candidate.command and not candidate.inferred:
        yield configured
        yield candidate
        yield from _with_the_file_passed_otherwise(candidate)
    elif _run_entry(candidate, installation.config):
        yield configured
        if not candidate.guessed and not _is_linked_to_the_project(candidate, installation.config):
            # The config says how such a file is run. Any other way may hide an error, as a prompt does.
            yield from map(as_gamble, _by_project(candidate, installation))
    elif _imports_the_project(candidate, installation):
        yield replace(candidate, command=candidate.command or f"python {_main_file(candidate)}", inferred=True)
    else:
        yield from _by_project(candidate, installation)
    if not candidate.guessed:
        yield from _as_generator(candidate, installation)


def runnable(repro: Repro, config: RepoConfig) -> Repro:
    """Return the repro with the config's `run` command, if it has none of its own or one that can't work here."""
    entry = _run_entry(repro, config)
    if entry is None or (repro.command and not _builds_by_hand(repro, config)):
        return repro
    file, template = entry
    arguments = [file.name]
    if repro.command and not repro.inferred:
        if ending_of(file.name) in _C_ENDINGS:
            arguments = _own_arguments(repro, file)
        repro = repro.with_repair(UsedRunEntry())
    command = template.replace("{file}", shlex.join(arguments))
    others = [other for other in repro.files if other != file]
    if template.endswith("./repro") and len(others) == 1 and reads_its_argument(file.content):
        command = f'input="$PWD"/{shlex.quote(others[0].name)}; {command} "$input"'  # it may change its folder
    return replace(repro, command=command, inferred=True)


def _own_arguments(repro: Repro, main: ReproFile) -> list[str]:
    """List what counts here too of the reporter's call of a C or C++ compiler: its flags and its source files."""
    words = (repro.command or "").split()
    sources = [word for word in words if word in repro.contents and ending_of(word) in _C_ENDINGS]
    return list(dict.fromkeys([*filter(_PORTABLE_FLAG.fullmatch, words), main.name, *sources]))


def calls_a_compiler(command: str, config: RepoConfig) -> bool:
    """Tell whether a command calls a compiler or a build tool other than the project under test."""
    own_names = (*config.programs, *config.names)
    tools = set(_BUILD_TOOL.findall(command))
    own_tools = {tool for name in own_names for tool in fnmatch.filter(tools, name)}
    return tools != own_tools


def failed_to_compile(repro: Repro, outcome: Outcome, config: RepoConfig) -> bool:
    """Tell whether a repro that is compiled against the project never got as far as to run."""
    return calls_a_compiler(repro.command or "", config) and bool(_COMPILE_ERROR.search(outcome.detail))


def _by_project(candidate: Repro, installation: Installation) -> Iterator[Repro]:
    """Yield the runs of a file for which the thread gives no command. The project's programs precede the host's."""
    if not candidate.files:
        return
    host_runs = [candidate] if candidate.command else list(_as_python(candidate, installation))
    if installation.modules and not _main_program(installation):
        yield from host_runs  # the project is a library, and its programs are only helpers
    yield from sql.through_module(replace(candidate, inferred=True), installation)
    yield from _under_other_endings(candidate, installation.config)
    files = tuple(file for file in candidate.files if file != echo_runner())
    for program in installation.programs[:_PROGRAMS_TRIED]:
        for command in (f"{program} {_main_file(candidate)}", f"{program} < {_main_file(candidate)}"):
            run = replace(candidate, files=files, command=command, inferred=True)
            yield run if program == _main_program(installation) else as_gamble(run)
    yield from host_runs


def _as_python(candidate: Repro, installation: Installation) -> Iterator[Repro]:
    """Yield the main file as a script for a Python library. Text in no known language must parse as Python."""
    main, *others = candidate.files
    if installation.modules and main.name.endswith(".py") and not _main_program(installation):
        yield replace(candidate, command=f"python {_main_file(candidate)}", inferred=True)
    elif installation.modules and main.name.endswith(".txt") and "(" in main.content and parse(main.content):
        script = ReproFile("repro.py", main.content)
        yield replace(candidate, files=(script, *others), command="python repro.py", inferred=True)


def _with_the_file_passed_otherwise(candidate: Repro) -> Iterator[Repro]:
    """Yield a command to which we added the file with that file as its input instead, and then as it was posted."""
    if not any(isinstance(repair, PassedFile) for repair in candidate.repairs):
        return
    file = f" {_main_file(candidate)}"
    command = candidate.command or ""
    if command.endswith(file) and not command.endswith(f"<{file}"):
        yield replace(candidate, command=f"{command.removesuffix(file)} <{file}")
        if not candidate.files[0].name.startswith("repro."):  # the program may look for a file of that name by itself
            others = tuple(repair for repair in candidate.repairs if not isinstance(repair, PassedFile))
            yield replace(candidate, command=command.removesuffix(file), repairs=others)


def _as_generator(candidate: Repro, installation: Installation) -> Iterator[Repro]:
    """Yield runs of the project's program on what a Python script prints or writes, if the thread gives no command."""
    program = _main_program(installation)
    scripts = files_ending_in(candidate, ".py")
    has_a_command = candidate.command and not candidate.inferred
    if not (program and scripts) or has_a_command or _imports_the_project(candidate, installation):
        return
    script = scripts[0]
    generate = f"python {shlex.quote(script.name)}"
    if made := sorted(files_made(script.content)):
        name = made[0]
    elif "print(" in script.content or "stdout" in script.content:
        name = f"input{next(iter(installation.config.run), '.txt')}"
        generate += f" > {name}"
    else:
        return
    template = installation.config.run.get(PurePosixPath(name).suffix, f"{program} {{file}}")
    command = f"{generate} && {template.replace('{file}', shlex.quote(name))}"
    yield replace(candidate, command=command, inferred=True, guessed=True).with_repair(RanAsGenerator(script.name))


def _under_other_endings(candidate: Repro, config: RepoConfig) -> Iterator[Repro]:
    """Yield the main file as each kind of input that the config can run, since its language was only a guess."""
    if _run_entry(candidate, config):
        return
    main, *others = candidate.files
    endings = config.input_endings
    if not endings and ending_of(main.name) not in SOURCES and "(" in main.content:  # code for a library calls it
        endings = config.compiled_endings
    for ending in endings[:_OTHER_ENDINGS_TRIED]:
        renamed = ReproFile(str(PurePosixPath(main.name).with_suffix("")) + ending, main.content)
        run = runnable(replace(candidate, files=(renamed, *others), command=None), config)
        yield run if len(config.run) == 1 else as_gamble(run)


def _imports_the_project(repro: Repro, installation: Installation) -> bool:
    source = "\n".join(file.content for file in files_ending_in(repro, ".py"))
    return not set(imported_modules(source)).isdisjoint(installation.modules)


def _is_linked_to_the_project(repro: Repro, config: RepoConfig) -> bool:
    """Tell whether the main file is code of the kind that the config compiles, and so no input for a program."""
    language = looks_like(repro.files[0].content)
    return any(are_kin(language, ending) for ending in config.compiled_endings)


def _main_program(installation: Installation) -> str | None:
    """Name the program that is the project, if one is. Only its passes can be taken for the project's."""
    if not installation.programs:
        return None
    first = installation.programs[0]
    names = {*installation.config.names, *installation.config.packages, *installation.modules}
    is_the_only_part = len(installation.programs) == 1 and not installation.modules
    return first if is_the_only_part or first.lower() in map(str.lower, names) else None


def _main_file(repro: Repro) -> str:
    return shlex.quote(repro.files[0].name)


def _run_entry(repro: Repro, config: RepoConfig) -> tuple[ReproFile, str] | None:
    """Find the first file that the config has a `run` command for, and that command."""
    for ending, template in config.run.items():
        for file in repro.files:
            if file.name.endswith(ending):
                return file, template
    in_cpp = files_ending_in(repro, ".cc", ".cxx")
    if in_cpp and ".cpp" in config.run:
        return in_cpp[0], config.run[".cpp"]
    return None


def _builds_by_hand(repro: Repro, config: RepoConfig) -> bool:
    """Tell whether the command compiles the repro, or starts a binary that the thread never says how to build."""
    command = repro.command or ""
    program = next((word for word in command.split() if "=" not in word), "")
    is_unknown_binary = program.startswith("./") and program.removeprefix("./") not in repro.contents
    return is_unknown_binary or calls_a_compiler(command, config)
