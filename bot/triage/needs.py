"""What a repro needs before it can run: a command that works here, files, and packages."""

import re
import shlex
import sys
from dataclasses import replace
from fnmatch import fnmatch

from bot.model.case import Case
from bot.model.report import Report
from bot.model.repro import Repro
from config.loading import CONFIG_PATH
from config.schema import PypiBuild, RepoConfig, SourceBuild

# A command that builds the repro names the reporter's include and library paths, which aren't here.
_BUILD_TOOL = re.compile(r"(?:^|[\s;&(])((?:g?cc|[gc]\+\+|clang(?:\+\+)?|cl|cmake|make|cargo|rustc|go)(?:-[\d.]+)?)\s")
_IMPORT = re.compile(r"^[ \t]*(?:from|import) +(\w+)", re.MULTILINE)


def runnable(repro: Repro, config: RepoConfig) -> Repro:
    """The config's `run` replaces a command that can't work here."""
    file = next((file for ending in config.run for file in repro.files if file.name.endswith(ending)), None)
    if not file or (repro.command and not _builds_by_hand(repro, config)):
        return repro
    ending = next(ending for ending in config.run if file.name.endswith(ending))
    own_command = repro.command and not repro.inferred
    repairs = (*repro.repairs, "built it with the config's `run` command") if own_command else repro.repairs
    command = config.run[ending].replace("{file}", shlex.quote(file.name))
    return replace(repro, command=command, inferred=True, repairs=repairs)


def wanted_from_reporter(report: Report, repro: Repro) -> tuple[str, ...]:
    """Each completes "Please add ..."."""
    wanted = [f"the file `{name}`" for name in report.missing[:10]]
    if not repro.command and repro.files:
        wanted.append(f"the command that runs `{repro.files[0].name}`")
    elif not repro.command:
        wanted.append(
            "the command that crashes" if wanted else "a script or input that crashes, and the command to run it"
        )
    return tuple(wanted)


def unlisted_modules(case: Case, repro: Repro) -> list[str]:
    """Imports that neither Python, the repro nor the config's names account for."""
    config = case.project.config
    requirements = [name for build in config.builds for name in getattr(build, "requirements", ())]
    names = " ".join([case.project.name or "", *config.names, *config.packages, *requirements, *case.wheels]).lower()
    known = {*re.findall(r"\w+", names.replace("-", "_")), *re.findall(r"[a-z0-9]+", names), *sys.stdlib_module_names}
    known |= {re.split(r"[/.]", file.name)[0].lower() for file in repro.files}
    scripts = [file.content for file in repro.files if file.name.endswith(".py")]
    return [name for name in dict.fromkeys(_IMPORT.findall("\n".join(scripts))) if name.lower() not in known][:10]


def requirements_advice(modules: list[str], config: RepoConfig) -> str | None:
    if not modules or not any(isinstance(build, PypiBuild | SourceBuild) for build in config.builds):
        return None
    names = " and ".join(f"`{name}`" for name in modules)
    command = " ".join(f"--with {name}" for name in modules)
    return (
        f"The repro imports {names}, which `{CONFIG_PATH}` does not list. A maintainer can add "
        f"`requirements: [{', '.join(modules)}]` to the build, or say `/repro {command}`."
    )


def check_advice(*, compiled: bool) -> str:
    """For a build that lacks the assertion or the sanitizer that fired."""
    line = "variants: {checked: {CFLAGS: FLAGS}}" if compiled else "builds: [{source: COMMAND}]"
    return f"It takes a build that has that check: add `{line}` to `{CONFIG_PATH}`."


def compiles(command: str, config: RepoConfig) -> bool:
    """It calls a compiler other than the project under test."""
    own = (*config.programs, *config.names)
    return any(not any(fnmatch(tool, name) for name in own) for tool in _BUILD_TOOL.findall(command))


def _builds_by_hand(repro: Repro, config: RepoConfig) -> bool:
    command = repro.command or ""
    local = re.match(r"(?:\w+=\S* +)*\./(\S+)", command)  # a binary that the thread never says how to build
    return compiles(command, config) or bool(local and local[1] not in [file.name for file in repro.files])
