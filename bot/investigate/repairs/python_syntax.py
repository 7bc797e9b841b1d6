"""Reads a stranger's Python without running it."""

import ast
import re

from bot.model.repro import Repro
from bot.report.repro.source_code import parse_python

# PYTHONMALLOC=debug python3.11 repro.py
_CALLS_PYTHON = re.compile(r"(?<![\w.-])python[\d.]*\s")


def parse(source: str) -> ast.Module | None:
    """Parse a script. Return None if it is too long, too deeply nested, or no Python."""
    tree = parse_python(source)
    return tree if isinstance(tree, ast.Module) else None


def import_statements(source: str) -> list[ast.Import | ast.ImportFrom]:
    """List a script's imports in the order of their lines."""
    tree = parse(source)
    if tree is None:
        return []
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    return sorted(statements, key=lambda node: node.lineno)


def modules_of(statement: ast.Import | ast.ImportFrom) -> set[str]:
    """Name the top-level modules that one statement imports."""
    if isinstance(statement, ast.ImportFrom):
        return {(statement.module or "").partition(".")[0]}
    return {alias.name.partition(".")[0] for alias in statement.names}


def is_run_by_python(repro: Repro) -> bool:
    """Tell whether the command starts Python. If not, a Python file is only some tool's input."""
    return _CALLS_PYTHON.search(repro.command or "") is not None
