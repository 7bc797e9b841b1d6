"""Makes a whole Go program, or a test file, of a fragment."""

import re
from collections.abc import Iterator, Mapping

from bot.investigate.repairs.editing import (
    files_ending_in,
    split_after_functions,
    unused_functions,
    with_command,
    with_content,
    without_elisions,
)
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro

# package ring_test
_PACKAGE = re.compile(r"^package \w+.*\n?", re.MULTILINE)
# import "fmt"
_IMPORT = re.compile(r"^import (?:\([^()]{0,5000}\)|.*)\n?", re.MULTILINE)
# yaml "example.org/go-yaml/v2"
_IMPORTED_NAME = re.compile(r'(?:^|[ \t(])(?!import )(\w{1,80}) "|\b(\w{1,80})(?:[/.]v\d{1,4})?"', re.MULTILINE)
# func main() {
_FUNCTION = re.compile(r"^func ", re.MULTILINE)
_MAIN = re.compile(r"^func main\(", re.MULTILINE)
# func grow() {
_PLAIN_FUNCTION = re.compile(r"^func (?!init\()(\w{1,80})\(\) ", re.MULTILINE)
# type Ring struct {
_DEFINED_NAME = re.compile(r"^(?:type|func) ([A-Z]\w{0,80})", re.MULTILINE)
_MAX_DEFINED_NAMES = 50
# func TestGrow(t *testing.T) {
_TEST = re.compile(r"^func Test\w*\(", re.MULTILINE)
# fmt.Println(
_QUALIFIER = re.compile(r"(?<![\w.\"/])([a-z]\w{0,40})\.[A-Z]")
# repro/main.go:5:2: undefined: Grow
_UNDEFINED_EXPORT = re.compile(r"undefined: [A-Z]")
# repro/main.go:5:2: undefined: models
_UNDEFINED_PACKAGE = re.compile(r"undefined: ([a-z]\w{0,80})")
# repro/main.go:5:2: declared and not used: size
_UNUSED = re.compile(r"declared and not used: (\w+)")
_THE_PROJECT = "."  # the name under which `Installation.go_packages` lists the module's top package


class CompletedTheProgram(Repair):
    """The fragment lacks its package clause, some imports or a `main`."""

    wording = "made a whole program of `{0}`"


class RanAsTest(Repair):
    """The file has tests and no `main`."""

    wording = "ran it with `go test`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro as a file that `go` accepts."""
    files, command = files_ending_in(repro, ".go"), repro.command or ""
    if outcome.result is not Result.FAILS or not files:
        return
    file = files[0]
    whole = _whole_program(file.content, outcome.detail, installation.go_packages())
    repaired = repro
    if whole.split() != file.content.split():
        repaired = with_content(repro, file, whole, CompletedTheProgram(file.name))
    if _TEST.search(whole) and not _MAIN.search(whole) and "go run" in command:
        as_test = command.replace("/main.go", "/main_test.go").replace("go run", "go test -vet=off")
        repaired = with_command(repaired, as_test, RanAsTest())
    if repaired != repro:
        yield repaired


def _whole_program(source: str, error: str, packages: Mapping[str, str]) -> str:
    imports = _IMPORT.findall(source)
    code = without_elisions(_IMPORT.sub("", _PACKAGE.sub("", source)))
    if not _MAIN.search(code) and not _TEST.search(code):
        functions, statements = split_after_functions(code, _FUNCTION)
        calls = [f"{name}()\n" for name in unused_functions(code, _PLAIN_FUNCTION)]
        code = f"{functions}\nfunc main() {{\n{statements}\n{''.join(calls)}}}\n"
    for package in _UNDEFINED_PACKAGE.findall(error):
        # The reporter has copied the definitions out of a package of their own.
        code = _without_qualifier(package, code)
    if unused := _UNUSED.findall(error):
        # The compiler refuses a variable that is only assigned, and a fragment's last line often leaves one.
        body, brace, rest = code.rpartition("}")
        code = body + "".join(f"_ = {name}\n" for name in unused) + brace + rest
    imported = {alias or name for alias, name in _IMPORTED_NAME.findall("".join(imports))}
    for name in dict.fromkeys(_QUALIFIER.findall(code)):
        if name in packages and name not in imported and not _is_a_variable(name, code):
            imports.append(f'import {name} "{packages[name]}"\n')
    if _UNDEFINED_EXPORT.search(error) and _THE_PROJECT in packages:  # it was written inside the project's package
        imports.append(f'import . "{packages[_THE_PROJECT]}"\n')
    return "".join(["package main\n", *dict.fromkeys(imports), code])


def _without_qualifier(package: str, code: str) -> str:
    for name in _DEFINED_NAME.findall(code)[:_MAX_DEFINED_NAMES]:
        code = code.replace(f"{package}.{name}", name)
    return code


def _is_a_variable(name: str, code: str) -> bool:
    """Tell whether code assigns to a name or takes it as a parameter, which hides any package of that name."""
    return bool(re.search(rf"\b{name}(?:, \w{{1,80}})? :?= |[(,] ?{name} \*?\w", code))
