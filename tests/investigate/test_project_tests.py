"""Each format of test file gives the cases that a commit added."""

from bot.investigate.project_tests import cases_in, is_test_input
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
