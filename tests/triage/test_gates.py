"""Each claim needs its evidence: real builds of small C programs, each with one way to mislead."""

from datetime import UTC, datetime

import pytest

from bot.comment.labels import labels_for
from bot.comment.render import render
from bot.comment.verification_reply import verification_line
from bot.triage.requests import recheck, verify_head
from bot.triage.steps import triage
from tests.support import projects
from tests.support.projects import CONFIG, issue_body, tally_project
from tests.support.repos import Repo

ASAN = "variants: {asan: {CFLAGS: -fsanitize=address}}\n"
ASSERTING = """#include <assert.h>
#include <stdio.h>
int main(int count, char **words) {
    assert(words[0] != NULL);
    assert(count > 5);
    return fgetc(fopen(words[count - 1], "r")) == EOF;
}
"""
FAILED_ASSERTION = "tally: tally.c:5: main: Assertion `count > 5' failed.\nAborted"
# The name overflows into the record that lies after it, unless something else is allocated in between.
OVERFLOWING = """#include <stdlib.h>
#include <string.h>
static int total(int **record) { return **record; }
int main(void) {
    int zero = 0;
    char *name = malloc(%(size)d);
    %(between)s
    int **record = malloc(8);
    *record = &zero;
    for (int place = 0; place < 40; place++) name[place] = 'x';
    return total(record);
}
"""


def labels(findings, case):
    return {label.name.removeprefix("crash: ") for label in labels_for(findings, case.project.config)} - {"crash"}


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "tally")


def assertion_report(commit):
    return issue_body(commit, trace=False).replace("Segmentation fault", FAILED_ASSERTION)


def test_a_commit_that_compiles_assertions_out_is_no_fix_for_triage_recheck_or_verify(case_for, repo):
    reported = repo.commit("Add", {"tally.c": ASSERTING})
    silenced = repo.commit("Stop aborting", {"tally.c": "#define NDEBUG\n" + ASSERTING})
    case = case_for(assertion_report(reported), repo.path, config=CONFIG)

    findings = triage(case, bisect="all")
    assert (findings.fix, labels(findings, case)) == (None, {"reproduced"})
    assert "its assertions are compiled out" in render(findings, case.project)
    assert not recheck(case, findings, holding=silenced).gone
    verification = verify_head(case, silenced)
    assert not verification.fixes
    assert "its assertions are compiled out" in verification_line(verification, case.project)


@pytest.mark.parametrize("kept", ["    assert(words[0] != NULL);\n", ""], ids=["another one stays", "none stays"])
def test_a_commit_that_removes_the_wrong_assertion_is_a_fix(case_for, repo, kept):
    program = ASSERTING.replace("    assert(words[0] != NULL);\n", kept or "\n")
    reported = repo.commit("Add", {"tally.c": program})
    fix = repo.commit("Allow few words", {"tally.c": program.replace("assert(count > 5);", "if (count > 5) return 0;")})
    findings = triage(case_for(assertion_report(reported), repo.path, config=CONFIG), bisect="all")
    assert (findings.fixed, findings.fix.after.id) == (True, fix)


def test_a_pass_without_the_reporters_assertion_proves_nothing(case_for, repo):
    body = assertion_report(repo.commit("Add", {"tally.c": ASSERTING}))
    case = case_for(body, repo.path, config=CONFIG.replace("-O0", "-DNDEBUG"))
    findings = triage(case)
    assert labels(findings, case) == set()
    assert "lacks the assertion" in render(findings, case.project).splitlines()[0]
    assert "add `variants:" in render(findings, case.project)

    holds = repo.commit("Relax", {"tally.c": ASSERTING.replace("count > 5", "count > 0")})
    satisfied = case_for(assertion_report(holds).replace("count > 5", "count > 0"), repo.path, config=CONFIG)
    assert labels(triage(satisfied), satisfied) == {"not reproduced"}


def test_a_pass_of_a_build_without_the_reporters_feature_proves_nothing(case_for, repo):
    commit = repo.commit("Add", {"tally.c": projects.SOUND})
    body = f"```sh\n./configure --enable-ranges && make\n```\n\n{issue_body(commit, trace=False)}"
    case = case_for(body, repo.path, config=CONFIG)
    findings = triage(case)
    assert labels(findings, case) == set()
    assert "without some of the reporter's options" in render(findings, case.project).splitlines()[0]


def test_a_moved_heap_is_no_fix_and_the_sanitizer_finds_the_true_one(case_for, repo):
    reported = repo.commit("Add", {"tally.c": OVERFLOWING % {"size": 16, "between": ""}})
    moved = "char *spare = malloc(256); (void)spare;"
    repo.commit("Reserve a buffer", {"tally.c": OVERFLOWING % {"size": 16, "between": moved}})
    case = case_for(issue_body(reported, trace=False), repo.path, config=CONFIG + ASAN)
    findings = triage(case, bisect="all")
    assert (findings.fix, labels(findings, case)) == (None, {"reproduced"})
    assert "under asan" in render(findings, case.project).splitlines()[0]

    fix = repo.commit("Make room", {"tally.c": OVERFLOWING % {"size": 48, "between": moved}})
    findings = triage(case, bisect="all")
    assert (findings.fixed, findings.fix.after.id) == (True, fix)


def test_a_pass_under_the_reporters_sanitizer_is_shown_and_stands(case_for, repo):
    commit = repo.commit("Add", {"tally.c": projects.SOUND})
    trace = "==8==ERROR: AddressSanitizer: heap-use-after-free on address 0x60\n    #0 0x55 in parse_weight tally.c:7"
    case = case_for(
        f"{issue_body(commit, trace=False).replace('Segmentation fault (core dumped)', trace)}",
        repo.path,
        config=CONFIG + ASAN,
    )
    findings = triage(case)
    assert (findings.reported.revision.variant, labels(findings, case)) == ("asan", {"not reproduced"})
    assert "variants:" not in render(findings, case.project)


@pytest.mark.parametrize(
    ("command", "program", "doubt"),
    [
        ("tally --sum", "int main(void) { while (getchar() != EOF); }", "the program got no input"),
        ("tally *.csv", 'int main(int count, char **words) { fopen(words[1], "r"); }', "the program got no input"),
        ("echo 1 > a.txt; tally -q; wc -c a.txt > /tmp/n", "int main(void) { getchar(); }", "the program got no input"),
    ],
    ids=["empty standard input", "a glob that matches nothing", "input that goes elsewhere"],
)
def test_a_program_that_got_no_input_is_not_said_to_pass(case_for, repo, command, program, doubt):
    commit = repo.commit("Add", {"tally.c": f"#include <stdio.h>\n{program}\n"})
    body = f"At commit {commit}:\n```console\n$ {command}\nSegmentation fault (core dumped)\n```"
    case = case_for(body, repo.path, config=CONFIG)
    findings = triage(case)
    assert not findings.not_reproduced
    assert doubt in render(findings, case.project) or findings.verdict == "needs-info"


def test_a_file_that_the_program_never_reads_is_not_said_to_pass(case_for, repo):
    commit = repo.commit("Add", {"tally.c": "int main(void) { return 0; }\n"})
    findings = triage(case_for(issue_body(commit), repo.path, config=CONFIG))
    assert (findings.not_reproduced, findings.reported.outcome.inconclusive) == (
        False,
        "the repro's input was never read",
    )


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ("return -11;", "fails"),
        ("return 139;", "fails"),
        ("if (!fork()) raise(SIGSEGV); int status; wait(&status); return -WTERMSIG(status);", "same-crash"),
    ],
    ids=["negative error code", "a shell's number", "a launcher that passes the signal on"],
)
def test_a_status_is_a_signal_only_if_the_sandbox_saw_one(case_for, repo, sandbox, ending, result):
    program = f"#include <signal.h>\n#include <sys/wait.h>\n#include <unistd.h>\nint main(void) {{ {ending} }}\n"
    commit = repo.commit("Add", {"tally.c": program})
    case = case_for(issue_body(commit, trace=False), repo.path, config=CONFIG, sandbox=sandbox.name)
    assert triage(case).reported.outcome.result == result


def test_the_stand_in_is_the_last_commit_before_the_issues_time(case_for, repo):
    before = repo.commit("Add", {"tally.c": projects.CRASHING}, day="2024-06-01")
    repo.commit("Guard", {"tally.c": projects.SOUND})
    case = case_for(issue_body(), repo.path, config=CONFIG, time=datetime(2024, 6, 1, 12, 30, tzinfo=UTC))
    findings = triage(case)
    assert (findings.reported.revision.id, findings.fixed) == (before, True)


def test_a_stand_in_that_passes_earns_no_label(case_for, repo):
    repo.commit("Add", {"tally.c": projects.SOUND})
    case = case_for(issue_body(), repo.path, config=CONFIG)
    findings = triage(case)
    assert (findings.verdict, labels(findings, case)) == ("not-reproduced", set())


def test_an_error_message_is_a_fix_once_its_commit_is_shown_to_change_the_crashing_code(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False)
    fix = tally.repo.commit("Refuse bare weights", {"tally.c": projects.REFUSING})
    case = case_for(issue_body(tally.reported), tally.repo.path)

    unbisected = triage(case)
    assert labels(unbisected, case) == {"reproduced", "no longer crashes"}
    assert "error: a weight needs a colon" in render(unbisected, case.project)
    bisected = triage(case, bisect="all", last_step="fix")
    assert (labels(bisected, case), bisected.mended_by.id) == ({"reproduced", "fixed"}, fix)


@pytest.mark.parametrize(("message", "label"), [("Ask for a header", "no longer crashes"), ("Close #12", "fixed")])
def test_an_error_from_elsewhere_is_a_fix_only_if_its_commit_names_the_issue(case_for, tmp_path, message, label):
    tally = tally_project(tmp_path / "tally", fixed=False)
    refusing = projects.CRASHING.replace("line) {\n    \n}", 'line) {\n    puts("error: no header"); exit(1);\n}')
    head = tally.repo.commit(message, {"tally.c": refusing})
    case = case_for(issue_body(tally.reported), tally.repo.path, number=12)
    assert labels(triage(case, bisect="all", last_step="fix"), case) == {"reproduced", label}
    assert verify_head(case, head).fixes == (label == "fixed")


def test_a_crash_that_came_with_its_feature_is_no_regression(case_for, repo):
    refusing = '#include <stdio.h>\nint main(void) { puts("error: weights are unknown"); return 1; }\n'
    repo.commit("Start", {"tally.c": refusing})
    feature = repo.commit("Add weights", {"tally.c": projects.CRASHING})
    reported = repo.commit("Tidy", {"tally.c": projects.CRASHING + "\n"})
    case = case_for(issue_body(reported), repo.path, config=CONFIG)
    findings = triage(case, bisect="all")
    assert (findings.since.after.id, labels(findings, case)) == (feature, {"reproduced"})
    assert "Add weights. Before that, the repro is refused: `error: weights are unknown`" in render(
        findings, case.project
    )
