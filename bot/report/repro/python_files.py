"""What Python code from a prompt, a notebook or a web page needs before it runs as a file."""

import ast
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from bot.model.repro import ReproFile
from bot.report.identity import Identity
from bot.report.repro import repairs
from bot.report.repro.contents import Block
from bot.report.repro.indentation import restore_indentation
from bot.report.repro.source_code import imported_modules, parse_python
from bot.report.rules import Rules

RULES = Rules("repro/python_files")

Display = Literal["session", "cell"]

DISPLAYED_BY: dict[Display, str] = {"session": "the prompt", "cell": "a notebook"}


@cache
def echo_runner() -> ReproFile:
    """Return the program that runs a file and displays its values."""
    path = Path(__file__).with_name("echo_values.py")
    return ReproFile(path.name, path.read_text("utf-8"))


def without_echo_runner(command: str) -> str:
    """Return a command as it was before the runner was put into it."""
    for display in DISPLAYED_BY:
        command = command.replace(f"{echo_runner().name} {display} ", "")
    return command


def as_script(name: str, block: Block) -> Block:
    """Return Python code without a notebook's commands, and with its indentation if it had lost that."""
    content = RULES["timing_magic"].sub("", RULES["notebook_command"].sub("", block.content))
    if content != block.content:
        block = replace(block, content=content, repairs=(*block.repairs, repairs.DroppedNotebookCommands(name)))
    if restored := restore_indentation(block.content):
        block = replace(block, content=restored, repairs=(*block.repairs, repairs.RestoredIndentation(name)))
    return block


def is_python(block: Block) -> bool:
    """Tell whether a block is tagged as Python, or has no tag and parses as Python that does something."""
    if block.ending == ".py" and block.is_tagged:
        return True
    does_something = any(sign in block.content for sign in ("(", "=", "[", "import "))
    return not block.is_tagged and does_something and parse_python(block.content) is not None


def has_values(code: str, display: Display) -> bool:
    """Tell whether the prompt, or a notebook, would display anything that the code does not print itself."""
    tree = parse_python(code)
    if not isinstance(tree, ast.Module):
        return False
    statements = tree.body if display == "session" else tree.body[-1:]
    return any(map(_is_a_value, statements))


def _is_a_value(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return False
        case _:
            return isinstance(statement, ast.Expr)


def mentions_a_notebook(text: str) -> bool:
    """Tell whether a thread shows or says that its code ran in a notebook."""
    in_lower_case = text.lower()
    return any(sign in in_lower_case for sign in RULES.table["signs_of_a_notebook"])


def imports_the_project(block: Block, project: Identity) -> bool:
    """Tell whether a block is Python code that imports the project."""
    return block.ending == ".py" and any(map(project.is_name, imported_modules(block.content)))


def is_a_tools_input(block: Block, project: Identity) -> bool:
    """Tell whether Python code can't reach the project, and so is meant for it to check or to format."""
    if not project.names or project.is_name("python") or block.is_session:
        return False
    imports_a_package = set(imported_modules(block.content)) - sys.stdlib_module_names
    names_the_project = any(name in block.content.lower() for name in project.names)
    return not (imports_a_package or names_the_project or _uses_an_unbound_module(block.content))


def _uses_an_unbound_module(code: str) -> bool:
    """Tell whether code calls something like `np.zeros(3)` without ever saying what `np` is."""
    owners = Counter(RULES["call_on_a_name"].findall(code))
    uses = Counter(RULES["name"].findall(code))
    return any(uses[owner] == calls for owner, calls in owners.items())


def is_only_tests(code: str) -> bool:
    """Tell whether Python code defines tests for pytest, and runs nothing itself."""
    return bool(RULES["test_function"].search(code)) and not RULES["runs_itself"].search(code)
