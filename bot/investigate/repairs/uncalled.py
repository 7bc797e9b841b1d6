"""Finds the functions and tests that a repro defines and never calls, and calls them."""

import ast
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from bot.investigate.repairs.editing import files_ending_in, unused_functions, with_command, with_content
from bot.investigate.repairs.installation import Installation
from bot.investigate.repairs.python_syntax import is_run_by_python, parse
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro, ReproFile

PYTEST = "python -m pytest -x -q -s --tb=native -p no:cacheprovider -p no:faulthandler"

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_WORD = re.compile(r"\w+")
# For each scripting language, how a top-level function without parameters begins. All of them call one as `NAME()`.
_FUNCTION_STARTS = {
    ".js": re.compile(r"^(?:async )?function (\w+) ?\(\)", re.MULTILINE),  # function main() {
    ".lua": re.compile(r"^(?:local )?function (\w+) ?\(\)", re.MULTILINE),  # local function main()
    ".rb": re.compile(r"^def (\w+)(?:\(\))?$", re.MULTILINE),  # def main
}


class AddedCall(Repair):
    """The repro defines a function that nothing calls."""

    wording = "added a call of `{0}`"


class RanAsTest(Repair):
    """The repro is a test that nothing runs."""

    wording = "ran `{0}` with pytest"


def has_uncalled_code(repro: Repro) -> bool:
    """Tell whether the repro defines a function or a test that its run leaves out."""
    scripts = files_ending_in(repro, ".py", *_FUNCTION_STARTS)
    return any(_uncalled_in_python(repro, file) or _uncalled_in_script(file) for file in scripts)


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with its functions called, or its tests run, if it passed without them."""
    if outcome.result is not Result.PASSES:
        return
    for file in files_ending_in(repro, *_FUNCTION_STARTS):
        if names := _uncalled_in_script(file):
            yield _with_calls(repro, file, [f"{name}()" for name in names], names)
    for file in files_ending_in(repro, ".py"):
        definitions = _uncalled_in_python(repro, file)
        plain = [each for each in definitions if _is_plain_function(each)]
        if any(_is_test(each) and each not in plain for each in definitions):
            with_pytest = replace(repro, packages=(*repro.packages, "pytest"))
            yield with_command(with_pytest, f"{PYTEST} {shlex.quote(file.name)}", RanAsTest(file.name))
        if plain:
            yield _with_calls(repro, file, [_call_of(each) for each in plain], [each.name for each in plain])


def _with_calls(repro: Repro, file: ReproFile, calls: list[str], names: list[str]) -> Repro:
    content = "\n".join([file.content.rstrip("\n"), "", *calls, ""])
    return with_content(repro, file, content, AddedCall(", ".join(names)))


def _uncalled_in_script(file: ReproFile) -> list[str]:
    pattern = _FUNCTION_STARTS.get(PurePosixPath(file.name).suffix)
    if pattern is None:
        return []
    return unused_functions(file.content, pattern)


def _uncalled_in_python(repro: Repro, file: ReproFile) -> list[_Definition]:
    if not file.name.endswith(".py") or not is_run_by_python(repro):
        return []
    tree = parse(file.content)
    if tree is None:
        return []
    everything = "\n".join([repro.command or "", *(each.content for each in files_ending_in(repro, ""))])
    uses = Counter(_WORD.findall(everything))
    runs_its_tests = any(runner in everything for runner in ("-m pytest", "-m unittest", "test.main(", "testing.main("))
    uncalled = []
    for node in tree.body:
        if not isinstance(node, _Definition) or uses[node.name] > 1:
            continue
        if _is_test(node):
            if not runs_its_tests:
                uncalled.append(node)
        elif not isinstance(node, ast.ClassDef) and not node.decorator_list:  # a decorator may do the work itself
            uncalled.append(node)
    return uncalled


def _is_test(definition: _Definition) -> bool:
    if isinstance(definition, ast.ClassDef):
        return any(isinstance(member, _Definition) and _is_test(member) for member in definition.body)
    return definition.name.startswith("test")


def _is_plain_function(definition: _Definition) -> bool:
    """Tell whether it can be called with no argument."""
    if isinstance(definition, ast.ClassDef):
        return False
    parameters = definition.args
    return len(parameters.posonlyargs) + len(parameters.args) == len(parameters.defaults)


def _call_of(definition: _Definition) -> str:
    if isinstance(definition, ast.AsyncFunctionDef):
        return f"import asyncio; asyncio.run({definition.name}())"
    return f"{definition.name}()"
