"""Threads that don't run as first read, and reports with no repro, on real builds."""

import http.server
import json
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from bot.comment.render import render
from bot.model.findings import Findings
from bot.triage.requests import reduce_repro, verify_head
from bot.triage.steps import triage
from tests.support import projects
from tests.support.projects import CONFIG, TRACE, tally_project
from tests.support.repos import Repo

RUNS_TEXT = CONFIG + "run: {.txt: 'tally {file}'}\n"


@pytest.fixture
def unfixed(tmp_path):
    return tally_project(tmp_path / "tally", fixed=False, config=RUNS_TEXT)


def test_a_block_with_no_command_goes_to_the_projects_own_program(crashbot, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False)
    (tmp_path / "issue.md").write_text(f"# Segfault\n\nAt commit {tally.reported}:\n\n```js\nweight\n```\n\n{TRACE}")
    result = crashbot("triage", tmp_path / "issue.md", "--git", tally.repo.path, "--json").json
    assert (result["verdict"], result["repro"]["origin"]) == ("reproduced", "thread")
    assert result["repro"]["command"].startswith("tally ")
    assert "Segmentation fault" in Path(result["attempts"][-1]["log"]).read_text()


def test_the_reporters_own_name_for_the_program_is_replaced(case_for, unfixed):
    body = projects.issue_body(unfixed.reported).replace("$ tally", "$ ./out/harness_asan")
    assert triage(case_for(body, unfixed.repo.path, config=CONFIG)).verdict == "reproduced"


def test_a_fragment_of_c_gets_a_main_and_the_librarys_header(case_for, tmp_path):
    repo = Repo(tmp_path / "cell")
    header = "typedef struct { int *value; } cell;\nint cell_get(cell *from);\n"
    source = '#include "cell.h"\nint cell_get(cell *from) { return *from->value; }\n'
    commit = repo.commit("Add", {"cell.h": header, "cell.c": source})
    config = """
builds:
  - source: mkdir -p $PREFIX/lib $PREFIX/include && cp cell.h $PREFIX/include && cc -g -shared -fPIC cell.c -o $PREFIX/lib/libcell.so
run: {.c: "cc {file} -I$PREFIX/include -L$PREFIX/lib -lcell -o repro && ./repro"}
"""
    body = f"At commit {commit} this segfaults:\n```c\ncell empty = {{NULL}};\ncell_get(&empty);\n```"
    case = case_for(body, repo.path, config=config)
    findings = triage(case)
    assert findings.observed.top_frame.function == "cell_get"
    assert "added a `main`" in render(findings, case.project)


def with_tests(tally):
    """A likelier-sounding commit adds a test that passes everywhere; the fix adds one that shows the crash."""
    tally.repo.commit("Fix a typo near parse_weight", {"tally.c": projects.CRASHING + "\n", "tests/sum.txt": "1\n2\n"})
    files = {"tally.c": projects.SOUND, "tests/bare.txt": "1\n2\nweight\n", "tests/bare.expected": "3\n"}
    return tally.repo.commit("Count a bare word as nothing", files)


def test_a_fix_is_proven_by_its_own_test_and_the_commands_work_from_it(case_for, unfixed):
    fix = with_tests(unfixed)
    case = case_for(f"At commit {unfixed.reported}, on private data:\n{TRACE}", unfixed.repo.path)
    assert triage(case).verdict == "needs-info", "unasked, nothing is compiled for a guess"

    findings = triage(case, bisect="all", last_step="fix")
    assert (findings.repro.origin, findings.fixed) == ("test", True)
    assert [commit.commit for commit in findings.related if commit.proven] == [fix]
    comment = render(findings, case.project)
    assert "**The repro** is the test `tests/bare.txt`" in comment
    assert "**Proven fix:**" in comment
    assert reduce_repro(case, Findings(case.report.crash)).reduced.files[0].content.strip() in ("w", "weight")
    assert verify_head(case, fix).fixes


def test_a_test_that_is_added_after_the_fix_proves_nothing_of_its_own_commit(case_for, unfixed):
    fix = unfixed.repo.commit("Rework", {"tally.c": projects.SOUND})
    unfixed.repo.commit("Test parse_weight", {"tally.c": projects.SOUND + "\n", "tests/bare.txt": "weight\n"})
    findings = triage(
        case_for(f"At commit {unfixed.reported}:\n{TRACE}", unfixed.repo.path), bisect="all", last_step="fix"
    )
    assert (findings.fix.after.id, [commit for commit in findings.related if commit.proven]) == (fix, [])


def test_a_test_that_gives_another_crash_reproduces_nothing(case_for, unfixed):
    with_tests(unfixed)
    other_trace = TRACE.replace("parse_weight", "read_header").replace("tally.c:7", "tally.c:12")
    case = case_for(f"At commit {unfixed.reported}:\n{other_trace}", unfixed.repo.path)
    findings = triage(case, bisect="all")
    assert findings.verdict == "needs-info"
    assert "tests/bare.txt" in render(findings, case.project).partition("What else I tried")[2]


def test_an_open_pull_requests_test_is_run_but_its_code_is_not_built(case_for, unfixed):
    head = unfixed.repo.pull_request(7, {"tally.c": projects.BROKEN, "tests/bare.txt": "weight\n"})
    case = case_for(f"At commit {unfixed.reported}:\n{TRACE}", unfixed.repo.path)
    findings = triage(replace(case, fetch_pull_requests=lambda path: {7: head}), bisect="all", last_step="fix")
    assert (findings.verdict, findings.repro.source.pull_request) == ("reproduced", 7)
    assert head not in [row.revision.id for row in findings.probed]


@pytest.fixture
def model(monkeypatch):
    """An OpenAI-compatible endpoint that gives the `answers` in turn, and keeps the `prompts`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.server.prompts.append(request["messages"][-1]["content"])
            body = json.dumps({"choices": [{"message": {"role": "assistant", "content": self.server.answers.pop(0)}}]})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.prompts = [], []
        monkeypatch.setenv("CRASHBOT_MODEL_URL", f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def proposal(content, command="tally in.txt", name="in.txt"):
    proposals = [{"files": [{"name": name, "content": content}], "command": command, "packages": ["anything"]}]
    return json.dumps({"proposals": proposals, "explanation": "the model's own prose"})


def test_a_models_proposal_counts_only_with_the_reported_signature(case_for, unfixed, model):
    model.answers += [proposal("x", name="../x"), proposal("1\n", "kill -SEGV $$"), proposal("weight\n")]
    case = case_for(f"At commit {unfixed.reported}:\n{TRACE}", unfixed.repo.path)

    findings = triage(case, bisect="all", last_step="reported")

    assert (findings.verdict, findings.repro.origin, findings.repro.packages) == ("reproduced", "model", ())
    assert findings.repro.files[0].content == "weight\n"
    assert "strchr(line, ':')" in model.prompts[0]
    assert "kill -SEGV" in model.prompts[2]
    comment = render(findings, case.project)
    assert "one that a language model wrote" in comment
    assert "own prose" not in comment


def test_no_text_goes_to_the_model_if_the_thread_reproduces_or_the_config_refuses_it(case_for, unfixed, model):
    assert triage(case_for(projects.issue_body(unfixed.reported), unfixed.repo.path)).verdict == "reproduced"
    refused = case_for(f"At commit {unfixed.reported}:\n{TRACE}", unfixed.repo.path, config=CONFIG + "use_model: false")
    assert triage(refused, bisect="all").verdict == "needs-info"
    assert model.prompts == []


@pytest.mark.parametrize("version", ["1.0", "2.0"], ids=["the last release", "a later one, which refuses the input"])
def test_the_commit_of_the_reports_day_is_tried_where_the_named_version_may_not_be_the_reporters(
    case_for, tmp_path, version
):
    repo = Repo(tmp_path / "tally")
    repo.commit("Add tally", {"tally.c": projects.SOUND}, day="2024-01-01", tag="v1.0")
    later = repo.commit("Tidy the colon check", {"tally.c": projects.CRASHING}, day="2024-05-01")
    repo.commit("Refuse a bare word", {"tally.c": projects.REFUSING}, day="2024-09-01", tag="v2.0")
    case = case_for(f"With tally {version}:\n\n" + projects.issue_body(), repo.path, config=CONFIG + "names: [tally]")
    findings = triage(case, last_step="reported")
    assert (findings.verdict, findings.reported.revision.id) == ("reproduced", later)
    assert "did not show the crash" in render(findings, case.project)


def test_the_last_release_is_tried_where_a_report_names_nothing_and_the_commit_of_its_day_passes(case_for, tmp_path):
    repo = Repo(tmp_path / "tally")
    released = repo.commit("Add tally", {"tally.c": projects.CRASHING}, day="2024-01-01", tag="v1.0")
    repo.commit("Check for the colon", {"tally.c": projects.SOUND}, day="2024-05-01")
    findings = triage(case_for(projects.issue_body(), repo.path, config=CONFIG))
    assert (findings.reported.revision.id, findings.fixed) == (released, True)


def test_a_program_that_wants_a_terminal_gets_one(case_for, tmp_path):
    source = projects.CRASHING.replace('fopen(argv[argc - 1], "r");', "stdin;").replace(
        "    read_header(argv[argc - 1]);", '    if (!isatty(0)) { puts("error: not a terminal"); return 1; }'
    )
    repo = Repo(tmp_path / "tally")
    commit = repo.commit("Add tally", {"tally.c": source.replace("stdlib.h", "unistd.h")})
    body = f"At commit {commit}:\n```\n$ tally\n> weight\nSegmentation fault\n```\n{TRACE}"
    findings = triage(case_for(body, repo.path, config=CONFIG), last_step="reported")
    assert (findings.verdict, findings.repro.command.split()[0]) == ("reproduced", "script")
    assert findings.observed.top_frame.function == "parse_weight"


def test_no_variant_is_built_for_a_repro_that_does_not_compile(case_for, unfixed):
    config = "builds: [{source: mkdir -p $PREFIX/lib}]\nrun: {.c: 'cc {file} -L$PREFIX/lib && ./a.out'}\n"
    config += "variants: {asan: {CFLAGS: -fsanitize=address}}"
    body = f"At commit {unfixed.reported} this segfaults:\n```c\nint main(void) {{ 1 1; }}\n```"
    findings = triage(case_for(body, unfixed.repo.path, config=config), last_step="reported")
    assert findings.verdict == "could-not-run"
    assert {attempt.revision.variant for attempt in findings.attempts} == {None}


def test_an_input_for_a_library_goes_to_the_harness_that_calls_the_traces_function(case_for, tmp_path):
    def harness(call):
        return f'#include "../cell.h"\nint LLVMFuzzerTestOneInput(const char *data, long size) {{ return {call}; }}\n'

    repo = Repo(tmp_path / "cell")
    header = "static int cell_parse(const char *text) {\n    return text[0] == '[' ? *(volatile int *)0 : 0;\n}\n"
    others = {f"fuzz/a{number}.c": harness("0") for number in range(4)}
    commit = repo.commit("Add", {"cell.h": header, "fuzz/parse.c": harness("cell_parse(data)"), **others})
    config = "builds: [{source: mkdir $PREFIX/include && cp cell.h $PREFIX/include}]\n"
    config += "run: {.c: 'cc -g {file} -I$PREFIX/include -o repro && ./repro'}"
    trace = "Program received signal SIGSEGV, Segmentation fault.\n#0  0x0000555555555149 in cell_parse () at cell.h:2"
    body = f"At commit {commit}, with this input:\n```json\n[1,\n```\n\n```\n{trace}\n```"
    case = case_for(body, repo.path, config=config)
    findings = triage(case, last_step="reported")
    assert findings.verdict == "reproduced"
    assert "gave the input to the project's `fuzz/parse.c`" in render(findings, case.project)


CELL = "static int cell_parse(const char *text, size_t size, int flags) {\n    return text[0] == '[' ? *(volatile int *)0 : 0;\n}\n"
CELL_CONFIG = "builds: [{source: mkdir $PREFIX/include && cp cell.h $PREFIX/include}]\n"
CELL_CONFIG += "run: {.c: 'cc -g $COMPILER_FLAGS {file} -I$PREFIX/include -o repro && ./repro'}\n"


@pytest.mark.parametrize(
    ("output", "is_reproduced"),
    [
        ("Program received signal SIGSEGV, Segmentation fault.\n#0  0x0000555555555149 in cell_parse () at cell.h:2", True),
        ("Segmentation fault", False),
    ],
    ids=["with a trace", "with nothing that tells the crash from a wrong call"],
)  # fmt: skip
def test_an_input_for_a_library_without_a_harness_gets_a_driver(case_for, tmp_path, output, is_reproduced):
    repo = Repo(tmp_path / "cell")
    commit = repo.commit("Add", {"cell.h": CELL})
    body = f"At commit {commit}, with this input:\n```json\n[1,\n```\n\n```\n{output}\n```"
    case = case_for(body, repo.path, config=CELL_CONFIG)
    findings = triage(case, last_step="reported")
    assert (findings.verdict == "reproduced") == is_reproduced
    assert ("wrote a program that gives the input to `cell_parse`" in render(findings, case.project)) == is_reproduced


@pytest.mark.parametrize(("words", "variants"), [("in a release build", {None, "release"}), ("always", {None})])
def test_a_release_variant_is_built_only_if_the_thread_speaks_of_one(case_for, tmp_path, words, variants):
    repo = Repo(tmp_path / "cell")
    header = "static void cell_grow(void) {\n#ifdef NDEBUG\n    *(volatile int *)0 = 1;\n#endif\n}\n"
    commit = repo.commit("Add", {"cell.h": header})
    body = f"At commit {commit} this segfaults {words}:\n```c\n#include <cell.h>\nint main() {{ cell_grow(); }}\n```"
    config = CELL_CONFIG + "variants: {release: {COMPILER_FLAGS: -O2 -DNDEBUG}}"
    findings = triage(case_for(body, repo.path, config=config), last_step="reported")
    assert {attempt.revision.variant for attempt in findings.attempts} == variants
    assert (findings.verdict == "reproduced") == ("release" in variants)


def test_a_finding_of_addresssanitizer_that_crashes_no_program_is_not_the_reported_segfault(case_for, tmp_path):
    repo = Repo(tmp_path / "cell")
    commit = repo.commit("Add", {"cell.h": "static void cell_grow() { delete new int[3]; }\n"})
    body = f"At commit {commit} this segfaults:\n```cpp\n#include <cell.h>\nint main() {{ cell_grow(); }}\n```"
    config = CELL_CONFIG.replace(".c: 'cc", ".cpp: 'c++") + "variants: {asan: {COMPILER_FLAGS: -fsanitize=address}}"
    assert triage(case_for(body, repo.path, config=config), last_step="reported").verdict == "not-reproduced"
    named = (
        f"{body}\n```\n==7==ERROR: AddressSanitizer: alloc-dealloc-mismatch (operator new [] vs operator delete)\n```"
    )
    assert triage(case_for(named, repo.path, config=config), last_step="reported").verdict == "reproduced"


@pytest.mark.parametrize(
    ("condition", "command"),
    [('count == 3 && !strcmp(words[1], "-lines")', "tally -lines repro.txt"), ("count == 3", "tally repro.txt other.txt"),
     ('count == 4 && !strcmp(words[1], "-o")', "tally -o output repro.txt"), ('count == 4 && !strcmp(words[2], "csv")', "tally -as csv repro.txt")],
    ids=["an option that the docs show", "a second file", "an output", "an option with its value"],
)  # fmt: skip
def test_a_program_that_wants_more_than_a_file_gets_it(case_for, tmp_path, condition, command):
    source = "#include <stdio.h>\n#include <string.h>\nint main(int count, char **words) {\n"
    source += (
        f'    if ({condition}) return *(volatile int *)0;\n    return puts("usage: tally MORE [-o FILE]") > 0;\n}}\n'
    )
    repo = Repo(tmp_path / "tally")
    manual = "Count them:\n\n    $ tally -lines rows.txt\n    $ tally -as csv rows.txt\n"
    commit = repo.commit("Add", {"tally.c": source, "docs/manual.md": manual})
    body = f"At commit {commit} this input segfaults:\n```\nweight\n```"
    findings = triage(case_for(body, repo.path, config=RUNS_TEXT), last_step="reported")
    assert (findings.verdict, findings.repro.command) == ("reproduced", command)


def test_a_short_input_is_also_tried_without_the_line_end_that_its_block_adds(case_for, tmp_path):
    source = '#include <stdio.h>\nint main(int count, char **words) {\n    FILE *input = fopen(words[1], "r");\n'
    source += "    fseek(input, -1, SEEK_END);\n    return fgetc(input) == '(' ? *(volatile int *)0 : 0;\n}\n"
    repo = Repo(tmp_path / "tally")
    body = f"At commit {repo.commit('Add', {'tally.c': source})} this input segfaults:\n```\nweight(\n```"
    findings = triage(case_for(body, repo.path, config=RUNS_TEXT), last_step="reported")
    assert (findings.verdict, findings.repro.contents) == ("reproduced", {"repro.txt": b"weight("})


def test_a_fix_is_verified_through_a_driver(case_for, tmp_path):
    repo = Repo(tmp_path / "cell")
    commit = repo.commit("Add", {"cell.h": CELL})
    trace = "Program received signal SIGSEGV, Segmentation fault.\n#0  0x0000555555555149 in cell_parse () at cell.h:2"
    body = f"At commit {commit}, with this input:\n```json\n[1,\n```\n\n```\n{trace}\n```"
    head = repo.pull_request(1, {"cell.h": CELL.replace("*(volatile int *)0", "1")})
    assert verify_head(case_for(body, repo.path, config=CELL_CONFIG), head).fixes


CRASHES_ON_A_BRACKET = """\
#include <stdio.h>
int main(int count, char **words) {
    FILE *input = count > 1 ? fopen(words[1], "r") : stdin;
    return input && fgetc(input) == 'w' && fgetc(input) == '[' ? *(volatile int *)0 : 0;
}
"""


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Segfault in the parser", "Unlike `x]`, the text `w[` segfaults."),
        ("Segfault on w[", "That is all."),
        ("Segfault in the parser", "It segfaults on one of these two lines\n\nx[\nw["),
    ],
    ids=["a short code span", "the title", "a bare line"],
)
def test_an_input_that_nothing_marks_as_one_is_found(case_for, tmp_path, title, body):
    repo = Repo(tmp_path / "tally")
    repo.commit("Add", {"tally.c": CRASHES_ON_A_BRACKET}, day="2024-01-01")
    findings = triage(case_for(body, repo.path, config=RUNS_TEXT, title=title), last_step="reported")
    assert (findings.verdict, findings.repro.contents) == ("reproduced", {"input.txt": b"w[\n"})


def test_without_a_signature_a_loose_input_does_not_outweigh_the_posted_repro(case_for, tmp_path):
    repo = Repo(tmp_path / "tally")
    repo.commit("Add", {"tally.c": CRASHES_ON_A_BRACKET}, day="2024-01-01")
    body = "This input segfaults:\n```\nweight\n```\nIt has nothing like `w[` in it."
    assert triage(case_for(body, repo.path, config=RUNS_TEXT), last_step="reported").verdict == "not-reproduced"


def test_an_input_that_takes_two_calls_to_crash_goes_through_the_readmes_example(case_for, tmp_path):
    header = "typedef struct { const char *text; } cell;\nstatic void cell_set(cell *to, const char *text) { to->text = text; }\n"
    header += "static int cell_sum(cell *of) {\n    return of->text[0] == '[' ? *(volatile int *)0 : 0;\n}\n"
    readme = '```c\n#include "cell.h"\ncell one;\ncell_set(&one, "1 2");\ncell_sum(&one);\n```\n'
    repo = Repo(tmp_path / "cell")
    commit = repo.commit("Add", {"cell.h": header, "README.md": readme})
    trace = "Program received signal SIGSEGV, Segmentation fault.\n#0  0x0000555555555149 in cell_sum () at cell.h:4"
    body = f"At commit {commit}, `1]` is fine and `[1` is not:\n```\n{trace}\n```"
    case = case_for(body, repo.path, config=CELL_CONFIG)
    findings = triage(case, last_step="reported")
    assert (findings.verdict, findings.repro.contents["input"]) == ("reproduced", b"[1")
    assert "put the input into an example from `README.md`" in render(findings, case.project)


def test_no_variant_is_built_of_a_commit_that_does_not_build(case_for, unfixed):
    config = "builds: [{source: 'false'}]\nvariants: {asan: {CFLAGS: -fsanitize=address}}"
    findings = triage(case_for(projects.issue_body(unfixed.reported), unfixed.repo.path, config=config))
    assert {attempt.revision.variant for attempt in findings.attempts} == {None}


def test_a_reporter_is_not_asked_for_a_repro_where_no_build_could_try_the_threads_guesses(case_for, unfixed):
    body = f"At commit {unfixed.reported}, `weight = (` segfaults."
    case = case_for(body, unfixed.repo.path, config="builds: [{source: 'false'}]")
    findings = triage(case)
    assert findings.verdict == "could-not-run"
    assert "does not build" in render(findings, case.project)
