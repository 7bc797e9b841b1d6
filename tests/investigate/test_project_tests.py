"""Each format of test file gives the cases that a commit added."""

from bot.investigate.project_tests import cases_in, is_test_input
from bot.investigate.pytest_cases import fixtures_for
from bot.model.repro import ReproFile
from config.loading import load_config


def added_cases(name, text, config=""):
    """The lines that start with `+` are the added ones."""
    lines = text.split("\n")
    added = {number for number, line in enumerate(lines, 1) if line.startswith("+")}
    file = ReproFile(name, "\n".join(line.removeprefix("+") for line in lines))
    return [
        ({each.name: each.content for each in case.files}, case.command)
        for case in cases_in(file, added, load_config(config))
    ]


def test_a_stand_alone_input_is_tried_whole_and_then_by_its_new_lines():
    assert added_cases("a.q", "(harness)\n+(boom)\n") == [
        ({"a.q": "(harness)\n(boom)\n"}, None),
        ({"a.q": "(boom)\n"}, None),
    ]
    assert not is_test_input("tests/a.expected", load_config())


def test_a_lit_file_gives_its_new_part_under_its_run_line_without_the_check():
    text = "// RUN: not quill-opt %s \\\n// RUN:   --fold | FileCheck %s\nold\n// -----\n+new\n"
    ((files, command),) = added_cases("fold.mlir", text)
    assert (files, command.split()) == ({"fold.mlir": "new\n"}, ["quill-opt", "fold.mlir", "--fold"])


def test_a_sectioned_case_keeps_its_files_and_flags_and_drops_its_expectations():
    text = "[case old]\nx\n+[case new]\n+# flags: --strict\n+import lib\n+[file lib.py]\n+y\n+[file ../up.py]\n+z\n+[out]\n+error\n"
    assert added_cases("check.test", text, "run: {.py: 'checker {file}'}") == [
        ({"main.py": "# flags: --strict\nimport lib\n", "lib.py": "y\n"}, "checker --strict main.py")
    ]


def test_an_sql_logic_test_gives_its_statements_up_to_the_new_one():
    text = "# name: a\n\nstatement ok\nCREATE TABLE t(a INT)\n\n+query I\n+SELECT a FROM t;\n+----\n+1\n\nstatement ok\nDROP TABLE t\n"
    assert added_cases("a.test", text) == [({"a.sql": "CREATE TABLE t(a INT);\nSELECT a FROM t;\n"}, None)]


def test_a_new_pytest_function_comes_with_only_what_it_uses():
    text = "from shelf import new_api, load\nimport os\nROWS = [1]\ndef test_old():\n    new_api(os)\n+def test_new():\n+    load(ROWS)\n"
    ((files, command),) = added_cases("test_load.py", text)
    assert files == {"test_repro.py": "from shelf import load\nROWS = [1]\n\ndef test_new():\n    load(ROWS)\n"}
    assert "pytest" in command


def test_a_config_can_say_where_cases_start():
    config = "run: {.q: 'quill {file}'}\ntests: {split: '^=== '}"
    assert added_cases("all.cases", "=== one\na\n+=== two\n+b\n", config) == [({"all.q": "b\n"}, None)]


def test_a_new_run_line_is_tried_first_with_its_tool_and_its_shell_syntax():
    old = "".join(f"// RUN: %{{quill}} %s -O{level} | FileCheck %s\n" for level in range(3))
    text = old + "+// RUN: not --crash %{quill} %s --wide || true\nbody\n"
    assert added_cases("wide.q", text)[0][1] == "quill wide.q --wide || true"


def test_a_case_is_new_when_only_its_mark_was_taken_away():
    text = "[case one]\nx\n+[case two]\ny\n"
    assert added_cases("check.test", text) == [({"main.py": "y\n"}, None)]


def test_a_markdown_test_gives_its_new_blocks():
    text = "# Old\n\n```q\n(old)\n```\n\n+# New\n+\n+```q\n+(boom)\n+```\n"
    assert added_cases("calls.md", text, "run: {.q: 'quill {file}'}") == [({"calls.q": "(boom)\n"}, None)]


def test_a_new_row_of_inputs_selects_the_old_function_that_reads_it():
    text = "ROWS = [\n    1,\n+    0,\n]\ndef test_other():\n    pass\ndef test_rows():\n    load(ROWS)\n"
    ((files, _),) = added_cases("test_load.py", text)
    assert files == {"test_repro.py": "ROWS = [1, 0]\n\ndef test_rows():\n    load(ROWS)\n"}


def test_test_functions_go_to_pytest_unless_python_is_the_projects_input():
    text = "+def test_new():\n+    load()\n"
    assert "pytest" in added_cases("load.py", text, "run: {.py: 'python {file}'}")[0][1]
    assert "pytest" in added_cases("test_load.py", text, "run: {.py: 'checker {file}'}")[0][1]
    assert added_cases("load.py", text, "run: {.py: 'checker {file}'}")[0][1] is None


def test_the_suites_own_modules_are_imported_from_beside_the_script():
    text = "from tests.unit.shapes import ring\nfrom . import sizes\n+def test_new():\n+    ring(sizes)\n"
    ((files, _),) = added_cases("test_load.py", text)
    assert files["test_repro.py"].startswith("from shapes import ring\nimport sizes\n")


def test_only_the_fixtures_that_a_test_asks_for_are_kept():
    conftest = "import pytest\nfrom shelf import Shelf, Later\n@pytest.fixture\ndef shelf():\n    return Shelf()\ndef other():\n    Later()\n"
    kept = fixtures_for("def test_new(shelf): pass", conftest).content
    assert ("def shelf" in kept, "Later" in kept) == (True, False)
    assert fixtures_for("def test_new(tmp_path): pass", conftest) is None
