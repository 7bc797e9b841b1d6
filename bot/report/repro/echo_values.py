"""Runs a Python file as it ran for the reporter. The crash is often in the display of a value.

python echo_values.py session FILE    echoes the value of each statement, as the prompt does
python echo_values.py cell FILE       displays the last value, as a notebook does
"""

import ast
import sys
import traceback
import types


def display(value: object) -> None:
    """Show a value in both of the forms that a notebook asks for."""
    if value is not None:
        print(repr(value))
        if not isinstance(value, type) and hasattr(value, "_repr_html_"):
            value._repr_html_()


def run(mode: str, path: str) -> bool:
    """Run the file as the main module, and tell whether no statement raised an exception."""
    with open(path, "rb") as file:  # noqa: PTH123
        tree = ast.parse(file.read(), path)
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.argv = [path]
    statements = tree.body
    if mode == "cell":
        sys.displayhook = display
        tree.body, statements = statements[:-1], statements[-1:]
        exec(compile(tree, path, "exec"), vars(module))
    is_clean = True
    for statement in statements:
        try:
            exec(compile(ast.Interactive([statement]), path, "single"), vars(module))
        except Exception:  # the prompt goes on after an error
            traceback.print_exc()
            is_clean = False
    return is_clean


if __name__ == "__main__":
    sys.exit(0 if run(*sys.argv[1:]) else 1)
