import pytest

from bot.investigate.judge import Judge
from bot.investigate.repairs.prompt import RanAtThePrompt
from bot.model.crash import Crash
from bot.model.repro import Repro, ReproFile
from bot.report.output import read_output
from config.schema import RepoConfig

REPRO = Repro((ReproFile("repro.py", "import shelf\n"),), "python repro.py")


def traceback(function, source, error, file="/opt/env/lib/python3.11/site-packages/shelf/core.py"):
    return (
        'Traceback (most recent call last):\n  File "/work/repro.py", line 2, in <module>\n    shelf.load()\n'
        f'  File "{file}", line 40, in {function}\n    {source}\n{error}\n'
    )


INDEX_ERROR = traceback("load", "return rows[0]", "IndexError: list index out of range")
SEGFAULT = Crash("segfault")
EXCEPTION = read_output(INDEX_ERROR, RepoConfig())


@pytest.mark.parametrize(
    ("reported", "status", "output", "result"),
    [
        (SEGFAULT, 139, "", "same-crash"),
        (SEGFAULT, 245, "", "same-crash"),
        (SEGFAULT, 0, "no segmentation fault here\n", "passes"),
        (SEGFAULT, 0, "USAGE: tool [options]\n", "fails"),
        (SEGFAULT, 1, INDEX_ERROR, "fails"),
        (SEGFAULT, 127, "/input/script: line 1: tool: command not found\n", "unavailable"),
        (SEGFAULT, 1, traceback("load", "import torch", "ModuleNotFoundError: No module named 'torch'"), "unavailable"),
        (SEGFAULT, 1, traceback("load", "import a.b", "ModuleNotFoundError: No module named 'shelf.old'"), "fails"),
        (EXCEPTION, 1, INDEX_ERROR, "same-crash"),
        (EXCEPTION, 0, INDEX_ERROR, "passes"),
        (EXCEPTION, 1, traceback("load", 'raise ValueError("no rows")', "ValueError: no rows"), "fails"),
        (EXCEPTION, 1, traceback("go", "shelf.old()", "AttributeError: no old", file="/work/repro.py"), "fails"),
        (EXCEPTION, 1, traceback("sort", "return keys[name]", "KeyError: 'a'"), "different-crash"),
        (EXCEPTION, 1, traceback("load", "import yaml", "ModuleNotFoundError: No module named 'yaml'"), "unavailable"),
        (EXCEPTION, 139, "", "different-crash"),
    ],
)
def test_a_run_is_judged_by_its_output_and_its_status(reported, status, output, result):
    assert Judge(reported, RepoConfig()).outcome(REPRO, status, output, None).result == result


@pytest.mark.parametrize(("limit", "result"), [("time", "timeout"), ("memory", "out-of-memory")])
def test_a_limit_is_no_crash(limit, result):
    assert Judge(SEGFAULT, RepoConfig()).outcome(REPRO, 137, "Killed", limit).result == result


@pytest.mark.parametrize(
    ("between", "quoted"),
    [("", "NameError: name 'sh' is not defined"), ("During handling, another exception occurred:\n", "KeyError: 'a'")],
)
def test_of_several_tracebacks_the_first_chain_is_quoted(between, quoted):
    first = traceback("go", "sh.load()", "NameError: name 'sh' is not defined", file="/work/repro.py")
    second = traceback("go", "rows['a']", "KeyError: 'a'", file="/work/repro.py")
    assert Judge(SEGFAULT, RepoConfig()).outcome(REPRO, 1, first + between + second, None).detail == quoted


def test_a_status_that_the_program_returned_itself_is_no_signal():
    outcome = Judge(SEGFAULT, RepoConfig()).outcome(REPRO, 139, "error: code -117\n", None, may_be_signal=False)
    assert (outcome.result, outcome.detail) == ("fails", "error: code -117")


@pytest.mark.parametrize(
    ("status", "output", "kind", "subject"),
    [
        (1, "ModuleNotFoundError: No module named 'torch'\n", "missing-module", "torch"),
        (1, "/opt/env/bin/python: No module named pytest\n", "missing-module", "pytest"),
        (127, "/input/script: line 1: tool-19: command not found\n", "command-not-started", "tool-19"),
        (127, "run.sh: line 3: ./build/tool: No such file or directory\n", "command-not-started", "./build/tool"),
    ],
)
def test_what_kept_a_repro_from_starting_is_a_typed_problem(status, output, kind, subject):
    problem = Judge(SEGFAULT, RepoConfig()).outcome(REPRO, status, output, None).problem
    assert (problem.kind, problem.subject) == (kind, subject)


def test_a_scripts_error_is_quoted_rather_than_the_end_of_its_stack():
    output = "a.js:1\nzlib.go()\n^\n\nReferenceError: zlib is not defined\n" + "    at load (loader.js:1:1)\n" * 9
    assert Judge(SEGFAULT, RepoConfig()).outcome(REPRO, 1, output, None).detail.startswith("ReferenceError: zlib")


@pytest.mark.parametrize(("output", "result"), [("> Uncaught TypeError: no rows\n> ", "fails"), ("> 3\n> ", "passes")])
def test_an_error_at_a_prompt_is_no_pass(output, result):
    session = REPRO.with_repair(RanAtThePrompt())
    assert Judge(SEGFAULT, RepoConfig()).outcome(session, 0, output, None).result == result


def test_the_repros_own_line_is_not_blamed_for_an_internal_error():
    output = traceback("<module>", "shelf.load()", "shelf.InternalError: no plan for the join", file="/work/repro.py")
    assert read_output(output, RepoConfig(), ["repro.py"]).top_frame is None


TOOLS_TRACEBACK = INDEX_ERROR.replace("/work/repro.py", "/opt/env/bin/shelf")


@pytest.mark.parametrize(
    ("reported", "output", "result"),
    [
        (Crash("signal", format="prose"), TOOLS_TRACEBACK, "same-crash"),
        (Crash("signal", format="prose"), TOOLS_TRACEBACK.replace("return rows[0]", "raise IndexError(why)"), "fails"),
        (Crash("signal", format="prose"), INDEX_ERROR, "fails"),
        (Crash("segfault", "Segmentation fault", format="prose"), TOOLS_TRACEBACK, "fails"),
    ],
    ids=["a tool's accident", "raised on purpose", "a script's call", "a signal was named"],
)
def test_the_bare_word_crash_may_mean_a_tools_traceback(reported, output, result):
    assert Judge(reported, RepoConfig()).outcome(REPRO, 1, output, None).result == result


def test_a_quoted_error_has_no_colour_codes():
    outcome = Judge(SEGFAULT, RepoConfig()).outcome(REPRO, 1, "\x1b[1m\x1b[91merror: no rows\x1b[0m\n", None)
    assert outcome.detail == "error: no rows"
