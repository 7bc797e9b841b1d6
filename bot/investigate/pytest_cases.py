"""Cuts a test function out of its module, with only the imports, helpers and fixtures that it uses.

The rest of the module may import names that the reported revision does not have yet.
"""

import ast
from collections.abc import Callable, Iterator

from bot.investigate.repairs.python_syntax import parse
from bot.investigate.repairs.uncalled import PYTEST
from bot.model.repro import Repro, ReproFile

SCRIPT = "test_repro.py"

IsNew = Callable[[int, int], bool]  # whether any line from the first number to the second is new

_TEST_PACKAGES = ("test", "tests", "testing")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def pytest_cases(test: ReproFile, is_new: IsNew) -> Iterator[Repro]:
    """Yield each new test function, and then each old one that uses a new definition, such as a table of inputs."""
    tree = parse(test.content)
    if tree is None:
        return
    tests = list(_tests_in(tree))
    for function, statement in tests:
        if _has_new_lines(function, is_new):
            yield _case(tree, statement)
    definitions = [node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom)]
    new_names = set().union(*(_names_bound_by(node) for node in definitions if _has_new_lines(node, is_new)))
    for function, statement in tests:
        if not _has_new_lines(function, is_new) and new_names & _names_used_by(function):
            yield _case(tree, statement)


def fixtures_for(script: str, conftest: str) -> ReproFile | None:
    """Return the part of a `conftest.py` that defines the fixtures which a script asks for, if it has any."""
    asking, offering = parse(script), parse(conftest)
    if asking is None or offering is None:
        return None
    parameters = {part.arg for part in ast.walk(asking) if isinstance(part, ast.arg)}
    fixtures = parameters & {node.name for node in offering.body if isinstance(node, _Function)}
    if not fixtures:
        return None
    return ReproFile("conftest.py", _source_of(_definitions_of(fixtures, offering)))


def _tests_in(tree: ast.Module) -> Iterator[tuple[ast.stmt, ast.stmt]]:
    """Yield each test function with the statement that defines it alone: itself, or its class without other tests."""
    for node in tree.body:
        if _is_test_function(node):
            yield node, node
        elif isinstance(node, ast.ClassDef):
            tests = list(filter(_is_test_function, node.body))
            for test in tests:
                body = [member for member in node.body if member is test or member not in tests]
                yield test, ast.ClassDef(**{**vars(node), "body": body})


def _is_test_function(node: ast.stmt) -> bool:
    return isinstance(node, _Function) and node.name.startswith("test")


def _has_new_lines(node: ast.stmt, is_new: IsNew) -> bool:
    first_line = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
    return is_new(first_line, node.end_lineno or first_line)


def _case(tree: ast.Module, test: ast.stmt) -> Repro:
    script = _source_of([*_definitions_of(_names_used_by(test), tree), test])
    return Repro((ReproFile(SCRIPT, script),), f"{PYTEST} {SCRIPT}", packages=("pytest",))


def _source_of(statements: list[ast.stmt]) -> str:
    return ast.unparse(ast.Module(statements, [])) + "\n"


def _definitions_of(names: set[str], tree: ast.Module) -> list[ast.stmt]:
    """List the statements that bind these names, and the names that those use in turn."""
    needed = set(names)
    kept: list[ast.stmt] = []
    for node in [*reversed(tree.body), *reversed(tree.body)]:  # twice, for a helper that uses a later one
        if node not in kept and not _is_test_function(node) and _names_bound_by(node) & needed:
            kept.append(node)
            needed |= _names_used_by(node)
    kept.sort(key=lambda node: node.lineno)
    return [_trimmed(node, needed) for node in kept]


def _trimmed(node: ast.stmt, needed: set[str]) -> ast.stmt:
    """Drop the unused names of an import. A module of the test suite is imported from beside the script."""
    if not isinstance(node, ast.ImportFrom):
        return node
    names = [alias for alias in node.names if (alias.asname or alias.name) in needed]
    packages = (node.module or "").split(".")
    if not node.level and packages[0] not in _TEST_PACKAGES:
        return ast.ImportFrom(node.module, names, 0)
    if packages[-1] in ("", *_TEST_PACKAGES):
        return ast.Import(names)
    return ast.ImportFrom(packages[-1], names, 0)


def _names_used_by(node: ast.stmt) -> set[str]:
    parts = list(ast.walk(node))
    variables = {part.id for part in parts if isinstance(part, ast.Name)}
    fixtures = {part.arg for part in parts if isinstance(part, ast.arg)}
    return variables | fixtures | {"annotations", "*"}


def _names_bound_by(node: ast.stmt) -> set[str]:
    if isinstance(node, _Function | ast.ClassDef):
        return {node.name}
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.alias):
            names.add(part.asname or part.name.partition(".")[0])
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.add(part.id)
    return names
