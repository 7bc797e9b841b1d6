"""The search over a made-up probe, the gate for guesses, and each repair."""

import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.investigate.commands import commands_for
from bot.investigate.gates import shows_the_reported_crash
from bot.investigate.repairs import repairs_for
from bot.investigate.repairs.installation import Installation
from bot.investigate.repairs.python_imports import customary_imports
from bot.investigate.repairs.uncalled import has_uncalled_code
from bot.investigate.search import Budget, Search, most_telling
from bot.model.crash import Crash, Frame
from bot.model.outcome import Outcome, Result
from bot.model.problems import Problem, ProblemKind
from bot.model.repro import Repro, ReproFile
from bot.model.revision import Revision
from bot.report.repro.repairs import PassedFile, TookTypedLines
from config.loading import load_config

TRACED = Crash("segfault", top_frame=Frame("parse", "parse.c", 3))
OUTCOMES = {
    "same": Outcome(Result.SAME_CRASH, 1, 1, TRACED),
    "fits": Outcome(Result.SAME_CRASH, 1, 1, Crash("segfault"), compared=False),
    "other": Outcome(Result.DIFFERENT_CRASH, 1, 1, Crash("abort")),
    "passes": Outcome(Result.PASSES, 1),
    "fails": Outcome(Result.FAILS, 1),
}


def search(candidates, reported=TRACED, repairs=lambda repro, outcome: (), runs=10):
    """Each command is the name of its outcome, and perhaps a word more."""

    def probe(revision, repro, count):
        return OUTCOMES[repro.command.split()[0]]

    return Search(probe, reported, repairs, Budget(runs, 60)).run(Revision("1"), candidates)


@pytest.mark.parametrize(
    ("repro", "reported", "counts"),
    [
        (Repro(command="fits"), TRACED, True),
        (Repro(command="fits", guessed=True), TRACED, False),
        (Repro(command="same", guessed=True), TRACED, True),
        (Repro(command="fits", guessed=True), Crash("segfault", "Segmentation fault"), True),
        (Repro(command="fits", guessed=True), Crash("assertion", "size > 0"), False),
        (Repro(command="fits", guessed=True, origin="test"), Crash("segfault"), False),
        (Repro(command="fits", guessed=True, origin="model"), Crash("segfault"), False),
    ],
)
def test_a_crash_that_only_fits_is_enough_for_the_posted_repro_or_a_report_with_no_signature(repro, reported, counts):
    assert search([repro], reported)[-1].reproduces == counts


def test_a_guess_that_crashes_in_its_own_code_reproduces_nothing():
    guess = Repro((ReproFile("parse.c", ""),), "fits", guessed=True)
    unmatched = replace(OUTCOMES["same"], compared=False)
    assert not shows_the_reported_crash(guess, unmatched, Crash("segfault"))
    assert shows_the_reported_crash(replace(guess, files=()), unmatched, Crash("segfault"))


def test_a_candidates_repairs_come_before_the_next_candidate():
    def repairs(repro, outcome):
        return [Repro(command="same repaired")] if outcome.result == "fails" else []

    trials = search([Repro(command="fails"), Repro(command="same second")], repairs=repairs)
    assert [trial.repro.command for trial in trials] == ["fails", "same repaired"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(list(OUTCOMES)), max_size=30), st.integers(1, 12))
def test_a_search_keeps_to_its_budget_and_stops_at_the_first_crash_that_counts(names, runs):
    candidates = [Repro(command=f"{name} {place}", guessed=True) for place, name in enumerate(names)]
    trials = search(candidates, runs=runs)
    last = names.index("same") if "same" in names else len(names)
    assert [trial.repro for trial in trials] == candidates[: min(last, runs) + 1]


def test_endless_repairs_of_one_candidate_leave_runs_for_the_next():
    def repairs(repro, outcome):
        return [Repro(command=f"{repro.command} again")] if outcome.result == "fails" else []

    assert search([Repro(command="fails"), Repro(command="same")], repairs=repairs, runs=30)[-1].reproduces


def test_the_error_of_the_whole_repro_speaks_before_a_pass_of_a_part_or_a_guess():
    candidates = [Repro(command="other", guessed=True), Repro(command="passes", partial=True), Repro(command="fails")]
    assert most_telling(search(candidates))[0].repro.command == "fails"


LIBRARY = Installation(
    load_config(),
    ("shelf-config",),
    ("shelf",),
    requirement_for={"cv2": "opencv-python", "pyarrow": "shelf[arrow]"}.get,
)
TOOL = Installation(load_config("names: [quill]"), ("quill", "quill-doc"))
CRATE = replace(TOOL, crates=lambda: ["ring"])
RUSTC = "rustc a.rs --extern ring=libring.rlib --extern added_later=libadded_later.rlib"


def script(content, name="repro.py", command="python repro.py"):
    return Repro((ReproFile(name, content),), command)


def failing(detail):
    return Outcome(Result.FAILS, 1, detail=detail)


def lacking(kind, subject):
    return Outcome(Result.UNAVAILABLE, 1, problem=Problem(kind, subject))


@pytest.mark.parametrize(
    ("repro", "outcome", "installation", "first_repair"),
    [
        (script("np.zeros(1)"), failing("NameError: name 'np' is not defined"), LIBRARY, "added `import numpy as np`"),
        (script("shelf.go()"), failing("NameError: name 'shelf' is not defined"), LIBRARY, "added `import shelf`"),
        (script("Table()"), failing("NameError: name 'Table' is not defined"), LIBRARY, "added `from shelf import Table`"),
        (script("import cv2"), lacking(ProblemKind.MISSING_MODULE, "cv2"), LIBRARY, "installed `opencv-python`"),
        (script("import evil"), lacking(ProblemKind.MISSING_MODULE, "evil"), LIBRARY, "dropped the import of `evil`"),
        (script("go()"), failing("ImportError: to_arrow needs 'pyarrow'"), LIBRARY, "installed `shelf[arrow]`"),
        (script("def main():\n    go()"), OUTCOMES["passes"], LIBRARY, "added a call of `main`"),
        (script("class T(Case):\n    def test_a(self): go()"), OUTCOMES["passes"], LIBRARY, "ran `repro.py` with pytest"),
        (script("function poc() {}", "a.js", "quill a.js"), OUTCOMES["passes"], TOOL, "added a call of `poc`"),
        (script("", "a.q", "quill-3.1 a.q"), lacking(ProblemKind.COMMAND_NOT_STARTED, "quill-3.1"), TOOL, "changed `quill-3.1` to `quill`"),
        (script("", "a.q", "quill --optimise a.q"), failing("unknown option '--optimise'. Did you mean '--optimize'?"), TOOL, "changed `--optimise` to `--optimize`"),
        (script("", "a.q", "quill --gpu a.q"), failing("error: unrecognized argument: --gpu"), TOOL, "dropped `--gpu`, which this build does not know"),
        (script("", "a.q", "quill -g a.q"), failing("error: option '-g' is unknown."), TOOL, "dropped `-g`, which this build does not know"),
        (script("SELECT 1;", "a.sql", "shelf < a.sql"), lacking(ProblemKind.COMMAND_NOT_STARTED, "shelf"), LIBRARY, "ran the SQL through the `shelf` module"),
        (script("auto f(auto x);", "a.cpp", "c++ -c a.cpp"), failing("a.cpp:1:8: error: 'auto' not allowed"), TOOL, "compiled it with `-std=c++20`"),
        (script("std::string s;", "a.cpp", "c++ -c a.cpp"), failing("error: 'string' does not name a type"), TOOL, "added the missing includes to `a.cpp`"),
        (script('#include "../q.h"', "a.c", "cc a.c"), failing("a.c:1:10: fatal error: ../q.h: No such file"), replace(TOOL, headers=("q/q.h",)), "included `q/q.h` in place of `../q.h`"),
        (script("#include <gtest/gtest.h>\nTEST(A, B) { go(); }", "a.cpp", "c++ a.cpp"), failing("a.cpp:1:10: fatal error: gtest/gtest.h: No such file"), replace(TOOL, headers=("q.h",)), "added a `main` to `a.cpp`"),
        (script('#include "mine.h"', "a.c", "cc a.c"), failing("a.c:1:10: fatal error: mine.h: No such file"), replace(TOOL, headers=("q.h",)), "dropped the include of `mine.h`"),
        (script("zlib.inflate()", "a.js", "quill a.js"), failing("ReferenceError: zlib is not defined"), TOOL, 'added `const zlib = require("zlib");`'),
        (script("fn main() { Ring::new(); }", "a.rs", RUSTC), failing("use of undeclared type `Ring`"), CRATE, "imported the items of `ring`"),
        (script("use serde::de;\nfn main() {}", "a.rs", RUSTC), failing("error[E0432]: unresolved import `serde`"), CRATE, "compiled it with `--extern serde`"),
        (script("ring.Grow(3)\n", "a.go", "go run a.go"), failing("expected 'package'"), TOOL, "made a whole program of `a.go`"),
        (script("package main\nfunc TestA(t *T) {}\n", "a.go", "go run a.go"), failing("main is undeclared"), TOOL, "ran it with `go test`"),
        (script('use "lib/z80.q"', "a.q", "quill a.q"), failing("can't open lib/z80.q"), replace(TOOL, project_file={"lib/z80.q": "x"}.get), "took `lib/z80.q` from the repository"),
        (script("let x = 1;", "a.rs", "rustc a.rs"), failing("error: expected item"), TOOL, "added a `main` to `a.rs`"),
    ],
)  # fmt: skip
def test_each_error_suggests_its_repair(repro, outcome, installation, first_repair):
    repaired = next(repairs_for(repro, outcome, installation))
    assert repaired.repairs == (first_repair,)
    assert replace(repaired, repairs=(), partial=False) != repro


def test_a_file_that_the_thread_names_is_also_left_for_the_program_to_find():
    candidate = script("", "quill.build", "quill setup quill.build").with_repair(PassedFile("quill.build"))
    last = list(commands_for(candidate, TOOL))[-1]
    assert (last.command, last.repairs) == ("quill setup", ())


def test_a_package_is_never_taken_from_the_issue():
    outcome = lacking(ProblemKind.MISSING_MODULE, "evil")
    assert {repro.packages for repro in repairs_for(script("import evil"), outcome, LIBRARY)} == {()}


def test_an_added_import_follows_those_from_the_future():
    repro = script("from __future__ import annotations\nprint(Path('a').name)")
    repaired = next(repairs_for(repro, failing("NameError: name 'Path' is not defined"), LIBRARY))
    assert subprocess.check_output([sys.executable, "-c", repaired.files[0].content], text=True) == "a\n"


def test_each_customary_import_binds_its_name():
    assert customary_imports()["timedelta"] == ["from datetime import timedelta"]
    for name, statements in customary_imports().items():
        assert all(statement.endswith(f" {name}") for statement in statements)


def test_sql_runs_through_a_module_statement_by_statement(tmp_path):
    sql = script(".timer on\nSELECT 'a;b';\nSELECT nothing;\nSELECT 2", "a.sql", None)
    (repro,) = commands_for(sql, Installation(load_config(), modules=("sqlite3",)))
    for file in repro.files:
        (tmp_path / file.name).write_text(file.content)
    done = subprocess.run([sys.executable, *repro.command.split()[1:]], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "[('a;b',)]\n[(2,)]\n")


def test_a_linters_input_has_no_uncalled_code():
    assert has_uncalled_code(script("def f(x): pass"))
    assert not has_uncalled_code(script("def f(x): pass", command="quill repro.py"))


def test_the_projects_programs_come_before_the_hosts_and_only_its_main_one_can_pass():
    runs = list(commands_for(replace(script("f()", "a.js", "node a.js"), inferred=True), TOOL))
    assert [(run.command, run.partial) for run in runs] == [
        ("quill a.js", False),
        ("quill < a.js", False),
        ("quill-doc a.js", True),
        ("quill-doc < a.js", True),
        ("node a.js", False),
    ]


def test_a_script_that_imports_the_project_is_run_by_python_alone():
    assert [run.command for run in commands_for(script("import shelf", command=None), LIBRARY)] == ["python repro.py"]


def test_a_program_that_wants_a_subcommand_gets_the_usual_ones():
    outcome = failing("error: unrecognized subcommand 'a.q'")
    repaired = next(repairs_for(script("", "a.q", "quill a.q"), outcome, TOOL))
    assert (repaired.command, repaired.partial) == ("quill check a.q", True)


def test_a_call_in_no_known_language_is_run_as_a_python_librarys_script():
    runs = commands_for(script("shelf.go([])", "repro.txt", None), LIBRARY)
    assert next(runs) == replace(script("shelf.go([])"), inferred=True)


@pytest.mark.parametrize(
    ("code", "command"),
    [
        ("print('(' * 9)", "python repro.py > input.txt && quill input.txt"),
        ("open('deep.txt', 'w').write('(' * 9)", "python repro.py && quill deep.txt"),
    ],
)
def test_a_script_may_only_generate_the_input(code, command):
    *_, last = commands_for(script(code, command=None), TOOL)
    assert (last.command, last.guessed) == (command, True)


def test_a_file_that_we_gave_to_the_command_is_also_tried_as_its_input():
    given = script("", "a.q", "quill --strict a.q").with_repair(PassedFile("a.q"))
    assert "quill --strict < a.q" in [run.command for run in commands_for(given, TOOL)]


def test_a_session_that_an_error_ends_is_typed_at_the_prompt_once():
    session = script("oops()\nboom()", "a.q", "quill < a.q").with_repair(TookTypedLines())
    (typed,) = repairs_for(session, failing("oops is unknown"), TOOL)
    assert (typed.command, typed.partial) == ("quill -i < a.q", True)
    assert not list(repairs_for(typed, failing("oops is unknown"), TOOL))


def test_only_the_configs_way_to_run_a_file_can_pass():
    configured = replace(TOOL, config=load_config("names: [quill]\nrun: {.q: 'quill --strict {file}'}"))
    runs = commands_for(script("f()", "a.q", None), configured)
    assert [run.command for run in runs if not run.partial] == ["quill --strict a.q"]


def test_a_second_unknown_name_brings_in_all_of_the_projects():
    first = next(repairs_for(script("Table(Row())"), failing("NameError: name 'Table' is not defined"), LIBRARY))
    second = next(repairs_for(first, failing("NameError: name 'Row' is not defined"), LIBRARY))
    assert second.repairs[-1] == "added `from shelf import *`"


def test_a_name_that_we_imported_is_not_imported_again():
    error = failing("NameError: name 'Table' is not defined")
    first = next(repairs_for(script("Table()"), error, LIBRARY))
    assert not list(repairs_for(first, error, LIBRARY))


@pytest.mark.parametrize(("name", "statement"), [("sh", "import shelf as sh"), ("Row", "from shelf import Row")])
def test_a_short_name_in_lower_case_is_first_taken_for_the_projects_alias(name, statement):
    first = next(repairs_for(script(f"{name}.load()"), failing(f"NameError: name '{name}' is not defined"), LIBRARY))
    assert first.repairs == (f"added `{statement}`",)


def test_a_projects_one_letter_names_are_imported_only_in_its_own_reports():
    def first_repair(installation):
        return next(repairs_for(script("x + 1"), failing("NameError: name 'x' is not defined"), installation)).repairs

    assert first_repair(replace(LIBRARY, modules=("sympy",))) == ("added `from sympy.abc import x`",)
    assert first_repair(LIBRARY) == ("added `from shelf import x`",)


@pytest.mark.parametrize(
    ("name", "is_a_guess"),
    [("q2release", False), ("./q2debug-1a2b3c4", False), ("q2-5.1.exe", False), ("q2lint", True)],
)
def test_a_reporters_name_for_one_build_of_the_program_is_no_guess(name, is_a_guess):
    outcome = lacking(ProblemKind.COMMAND_NOT_STARTED, name)
    repaired = next(repairs_for(script("", "a.q", f"{name} a.q"), outcome, replace(TOOL, programs=("q2",))))
    assert (repaired.command, repaired.guessed) == ("q2 a.q", is_a_guess)


def test_a_file_from_the_repository_cannot_prove_a_pass_or_lie_outside_the_folder():
    tool = replace(TOOL, project_file=lambda path: "x")
    (supplied,) = repairs_for(script("", "a.q", "quill a.q b.q"), failing("b.q: No such file"), tool)
    assert supplied.partial
    for path in ("../b.q", "/etc/b.q", "lib/../../b.q", "a.q/b.q"):
        assert not list(repairs_for(script("", "a.q", f"quill {path}"), failing(f"{path}: No such file"), tool))


def test_statements_of_go_below_its_functions_go_into_main():
    fragment = "type Row struct{}\nfunc row() *shop.Row {\n\treturn nil\n}\n...\nGrow(row())\n"
    repaired = next(repairs_for(script(fragment, "a.go", "go run a.go"), failing("undefined: shop"), TOOL))
    whole = "package main type Row struct{} func row() *Row { return nil } func main() { Grow(row()) }"
    assert repaired.files[0].content.split() == whole.split()


def test_libraries_are_added_to_the_compilers_call_and_not_to_a_find_inside_it():
    repro = script("int main() {}", "a.c", "cc a.c $(find . -name a -o -name b) -o repro")
    repaired = next(repairs_for(repro, failing("undefined reference to `sqrt'"), TOOL))
    assert repaired.command.endswith("-name b) -lm -lpthread -ldl -o repro")


def test_of_two_imports_for_one_name_each_is_tried_alone():
    error = failing("cannot find function `run`\nhelp: use ring::a::run;\nhelp: use ring::b::run;")
    tried = [each.repairs for each in repairs_for(script("fn main() { run(); }", "a.rs", RUSTC), error, CRATE)]
    assert tried == [("added `use ring::a::run;`",), ("added `use ring::b::run;`",)]


def test_the_crates_own_type_goes_before_its_namesake_in_the_standard_library():
    crate = replace(CRATE, files_defining=lambda name, ending: {"src/lib.rs": "pub struct Range;"})
    error = failing("cannot find type `Range` in this scope\nhelp: use std::ops::Range;")
    repaired = next(repairs_for(script("fn main() { Range::new(); }", "a.rs", RUSTC), error, crate))
    assert repaired.repairs == ("imported the items of `ring`",)


def test_a_missing_program_is_first_tried_without_its_prefix():
    tools = replace(TOOL, programs=("a", "b", "c", "quill2html"))
    missing = lacking(ProblemKind.COMMAND_NOT_STARTED, "my-quill2html")
    assert next(repairs_for(Repro(command="my-quill2html -h"), missing, tools)).command == "quill2html -h"
