"""Repairs a Python script that lacks an import, or a package."""

import ast
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib.resources import files

from bot.investigate.repairs.editing import as_gamble, files_ending_in, with_content
from bot.investigate.repairs.installation import Installation
from bot.investigate.repairs.python_syntax import import_statements, modules_of
from bot.model.outcome import Outcome
from bot.model.problems import ProblemKind
from bot.model.repro import Repair, Repro, ReproFile

# NameError: name 'np' is not defined
_UNDEFINED_NAME = re.compile(r"NameError: name '(\w{1,80})' is not defined")
# ImportError: Missing optional dependency 'pyarrow'.
_IMPORT_ERROR = re.compile(r"(?:ImportError|ModuleNotFoundError)\b(.*)")
_WORD = re.compile(r"\w+")
_MAX_ALIAS_LENGTH = 4
_MODULES_TRIED = 2  # of the project's own, as the home of an unknown name


class AddedImport(Repair):
    """The script used a name that it never imported."""

    wording = "added `{0}`"


class InstalledPackage(Repair):
    """The script needs a package that the build lacks and the allow-list has."""

    wording = "installed `{0}`"


class DroppedImport(Repair):
    """The script imports a module that we may not install."""

    wording = "dropped the import of `{0}`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with the import, or the package, that its error calls for."""
    if outcome.problem and outcome.problem.kind is ProblemKind.MISSING_MODULE:
        yield from with_package(repro, [outcome.problem.subject], installation)
        yield from _without_import(repro, outcome.problem.subject)
    elif undefined := _UNDEFINED_NAME.search(outcome.detail):
        yield from _with_import(repro, undefined[1], installation)
    elif error := _IMPORT_ERROR.search(outcome.detail):
        # A library words the lack of an optional dependency in its own way, but it names the module.
        yield from with_package(repro, _WORD.findall(error[1]), installation)


def with_package(repro: Repro, modules: list[str], installation: Installation) -> Iterator[Repro]:
    """Yield the repro with each allowed package that provides one of these modules."""
    for module in modules:
        requirement = None if module in installation.modules else installation.requirement_for(module)
        if requirement and requirement not in repro.packages:
            yield replace(repro, packages=(*repro.packages, requirement)).with_repair(InstalledPackage(requirement))


def _without_import(repro: Repro, module: str) -> Iterator[Repro]:
    """Reporters often paste all the imports of a larger program."""
    for file in files_ending_in(repro, ".py"):
        lines = file.content.split("\n")
        statements = [each for each in import_statements(file.content) if modules_of(each) == {module}]
        for statement in reversed(statements):
            lines[statement.lineno - 1 : statement.end_lineno] = [" " * statement.col_offset + "pass"]
        if statements:
            yield as_gamble(with_content(repro, file, "\n".join(lines), DroppedImport(module)))


def _with_import(repro: Repro, name: str, installation: Installation) -> Iterator[Repro]:
    users = [file for file in files_ending_in(repro, ".py") if name in _WORD.findall(file.content)]
    if not users:
        return
    file = users[0]
    if any(repair.subjects[0].split()[-1] == name for repair in repro.repairs if isinstance(repair, AddedImport)):
        return  # we imported this name already, so a second import would fail in the same way
    for statement in _usual_imports(name, installation):
        yield _prefixed(repro, file, statement)
    for module in installation.modules[:_MODULES_TRIED]:
        if _lacked_a_name_from(module, repro):  # the reporter had imported them all, and each would cost a run
            yield as_gamble(_prefixed(repro, file, f"from {module} import *"))
        for statement in _imports_from(module, name, file.content):
            yield as_gamble(_prefixed(repro, file, statement))


def _imports_from(module: str, name: str, code: str) -> list[str]:
    """List the ways in which a module of the project may give a name, likeliest first."""
    member, alias = f"from {module} import {name}", f"import {module} as {name}"
    if len(name) > _MAX_ALIAS_LENGTH or f"{name}." not in code:
        return [member]
    if name.islower():
        return [alias, member]
    return [member, alias]


def _lacked_a_name_from(module: str, repro: Repro) -> bool:
    """Tell whether we have already imported single names from a module, and not yet all of them."""
    added = [repair.subjects[0] for repair in repro.repairs if isinstance(repair, AddedImport)]
    from_it = [statement for statement in added if statement.startswith(f"from {module} import ")]
    return bool(from_it) and f"from {module} import *" not in from_it


def _usual_imports(name: str, installation: Installation) -> list[str]:
    foreign = [module for module in customary()["own_modules"] if module.partition(".")[0] not in installation.modules]
    statements = [each for each in customary_imports().get(name, ()) if each.split()[1] not in foreign]
    if name in installation.modules or name in sys.stdlib_module_names:
        statements.insert(0, f"import {name}")
    return statements


def _prefixed(repro: Repro, file: ReproFile, statement: str) -> Repro:
    """Put an import at the top of a file, but after those from `__future__`, which must come first."""
    futures = [each for each in import_statements(file.content) if modules_of(each) == {"__future__"}]
    place = max((each.end_lineno or 0 for each in futures), default=0)
    lines = file.content.split("\n")
    lines.insert(place, statement)
    return with_content(repro, file, "\n".join(lines), AddedImport(statement))


@cache
def customary() -> dict[str, list[str]]:
    """Return the lists of what snippets use without importing it."""
    return tomllib.loads(files(__package__).joinpath("customary_imports.toml").read_text("utf-8"))


@cache
def customary_imports() -> dict[str, list[str]]:
    """Map each name that snippets take for granted to the statements that may define it."""
    statements = defaultdict(list)
    for node in import_statements("\n".join(customary()["statements"])):
        for alias in list(node.names):
            node.names = [alias]
            statements[alias.asname or alias.name].append(ast.unparse(node))
    return dict(statements)
