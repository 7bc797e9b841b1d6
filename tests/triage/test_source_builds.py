"""Triage and bisection of a real C project, built in the sandbox."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from bot.builds.cache import USES
from bot.comment.labels import labels_for
from bot.comment.render import render
from bot.model.case import Watcher
from bot.model.findings import Findings
from bot.triage.requests import bisect_range, recheck, reduce_repro, run_at
from bot.triage.steps import triage
from config.errors import InputError
from tests.support import projects
from tests.support.projects import CONFIG, TITLE, issue_body, tally_project
from tests.support.repos import Repo


def labels(findings, case):
    return {label.name for label in labels_for(findings, case.project.config)}


def test_the_command_line_reproduces_and_names_cause_and_fix(crashbot, sandbox, tmp_path):
    tally = tally_project(tmp_path / "tally")
    (tmp_path / "issue.md").write_text(f"# {TITLE}\n\n{issue_body(tally.reported[:9])}")
    for name in ("config.py", "tasks.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")

    result = crashbot(
        "triage", "issue.md", "--git", "tally", "--sandbox", sandbox.name, "--bisect", "--json", cwd=tmp_path
    ).json

    assert result["verdict"] == "reproduced"
    assert (result["reported"]["revision"], result["reported"]["exact"]) == (tally.reported, True)
    assert result["cause"] == {"last_good": tally.good, "first_bad": tally.cause}
    assert result["fix"]["first_good"] == result["related"][0]["commit"] == tally.fix
    assert set(result["labels"]) == {"crash", "crash: reproduced", "crash: fixed", "crash: regression"}
    assert "Tidy the colon check (#7)" in result["comment"]


def test_a_thread_without_a_trace_gets_ours(case_for, sandbox, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False)
    case = case_for(issue_body(tally.reported, trace=False), tally.repo.path, sandbox=sandbox.name)
    comment = render(triage(case), case.project)
    assert "`parse_weight` (tally.c:7)" in comment.splitlines()[0]
    assert "can't confirm" in comment
    assert "#1  main  tally.c:22" in comment


def test_a_silent_segfault_elsewhere_is_another_crash(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally")
    other = tally.repo.commit("Read a header", {"tally.c": projects.CRASHING_ELSEWHERE})
    assert triage(case_for(issue_body(other), tally.repo.path)).verdict == "different-crash"

    findings = triage(case_for(issue_body(tally.reported, trace=False), tally.repo.path))
    assert (findings.newest.outcome.result, findings.fixed) == ("different-crash", False)


def test_bisection_steps_around_broken_builds_and_other_crashes_into_a_merged_branch(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False)
    repo = tally.repo
    for program in (projects.BROKEN, projects.CRASHING_ELSEWHERE, projects.CRASHING):
        repo.commit("Rework", {"tally.c": program})
    repo.branch("topic")
    repo.commit("Prepare", {"notes": "1"})
    fix = repo.commit("Guard", {"tally.c": projects.SOUND})
    repo.switch("main")
    repo.commit("Meanwhile", {"other": "1"})
    repo.merge("topic", "Merge pull request #31 from someone/topic")
    repo.commit("Release", {"other": "2"}, tag="v1.1")

    findings = triage(case_for(issue_body(tally.reported), repo.path), bisect="all")

    assert (findings.fix.after.id, findings.fix.pull_request, findings.fix_release) == (fix, 31, "1.1")


def test_a_broken_build_at_the_boundary_gives_a_range(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False)
    tally.repo.commit("Rework", {"tally.c": projects.BROKEN})
    mended = tally.repo.commit("Mend", {"tally.c": projects.SOUND})
    case = case_for(issue_body(tally.reported), tally.repo.path)
    assert triage(case).fix is None  # unasked, nothing is bisected by compiling

    fix = bisect_range(case, Findings(case.report.crash), mended, tally.reported).fix
    assert (fix.before.id, fix.after.id, fix.hidden) == (tally.reported, mended, 1)


def test_a_broken_build_is_quoted_and_gives_no_verdict_on_the_bug(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally")
    case = case_for(issue_body(tally.repo.commit("Rework", {"tally.c": projects.BROKEN})), tally.repo.path)
    findings = triage(case)
    assert (findings.verdict, labels(findings, case)) == ("could-not-run", {"crash"})
    assert "this does not compile" in render(findings, case.project)
    assert "this does not compile" in Path(findings.attempts[0].log).read_text()


def test_a_bug_that_only_a_side_branch_has_is_not_called_fixed(case_for, tmp_path):
    repo = Repo(tmp_path / "tally")
    repo.commit("Add", {"tally.c": projects.SOUND, ".github/crashbot.yml": CONFIG})
    repo.branch("experiment")
    reported = repo.commit("Try", {"tally.c": projects.CRASHING})
    repo.switch("main")
    for number in range(2):
        repo.commit("Meanwhile", {"notes": str(number)})
    case = case_for(issue_body(reported), repo.path)
    assert labels(triage(case), case) == {"crash", "crash: reproduced"}


def test_a_forks_commit_is_not_built_and_a_commit_of_its_day_stands_in(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False)
    fork = tally.repo.pull_request(5, {"tally.c": projects.CRASHING + "\n"})
    case = case_for(issue_body(fork), tally.repo.path)
    findings = triage(case)
    assert [row.revision.id for row in findings.probed] == [tally.reported]
    assert "No branch or tag" in render(findings, case.project)


def test_without_a_revision_the_day_of_the_report_stands_in(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally", fixed=False)
    tally.repo.commit("Guard", {"tally.c": projects.SOUND}, day="2024-07-01")
    case = case_for(issue_body(), tally.repo.path, day="2024-06-01")
    findings = triage(case)
    assert (findings.reported.revision.id, findings.reported.revision.exact) == (tally.reported, False)
    assert "stand-in" in render(findings, case.project).splitlines()[0]


def test_the_days_builds_are_capped(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally", config=CONFIG.replace("seconds: 20", "builds_per_day: 1"))
    findings = triage(case_for(issue_body(tally.reported), tally.repo.path))
    assert findings.verdict == "reproduced"
    assert "builds_per_day" in findings.newest.outcome.detail


def test_a_use_after_free_shows_under_the_debug_allocator(case_for, tmp_path):
    program = """#include <stdlib.h>
int main(void) {
    int one = 1, **cell = malloc(64);
    cell[4] = &one;
    free(cell);
    return *cell[4] - 1;
}"""
    repo = Repo(tmp_path / "tally")
    commit = repo.commit("Add", {"tally.c": program, ".github/crashbot.yml": CONFIG})
    case = case_for(issue_body(commit, trace=False), repo.path)
    findings = triage(case)
    assert findings.verdict == "reproduced"
    assert "debug allocator" in render(findings, case.project)


def test_a_job_that_is_run_again_resumes_from_its_probes(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally")
    case = case_for(issue_body(tally.reported), tally.repo.path)
    first = triage(case, bisect="all")
    used = USES.total()
    assert triage(replace(case, watcher=Watcher(case.watcher.probes)), bisect="all") == first
    assert USES.total() == used


def test_named_revisions_are_run_and_a_closing_commit_is_checked(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally")
    case = case_for(issue_body(tally.reported), tally.repo.path)
    findings = run_at(case, Findings(case.report.crash), ["main", tally.good[:8]])
    assert [row.outcome.result for row in findings.probed] == ["passes", "same-crash", "passes"]
    assert recheck(case, findings, holding=tally.fix).fixed
    with pytest.raises(InputError, match="no build of `--help`"):
        run_at(case, findings, ["--help"])


def test_two_hundred_lines_come_down_to_the_one_that_matters(case_for, tmp_path):
    tally = tally_project(tmp_path / "tally")
    lines = "".join("weight\n" if number == 137 else f"{number}\n" for number in range(200))
    case = case_for(issue_body(tally.reported, lines=lines), tally.repo.path)
    (file,) = reduce_repro(case, Findings(case.report.crash)).reduced.files
    assert file.content.strip() in ("w", "weight")


def test_the_projects_own_reducer_gets_a_test_that_tells_the_crash(case_for, tmp_path):
    reducer = (
        "reducer: echo 1 > sound; echo wanted-by-own-reducer > bad; ! {test} sound && {test} bad && cp bad {output}\n"
    )
    tally = tally_project(tmp_path / "tally", config=CONFIG + reducer)
    case = case_for(issue_body(tally.reported, lines="1\n" * 20 + "w0\n"), tally.repo.path)
    (file,) = reduce_repro(case, Findings(case.report.crash)).reduced.files
    assert file.content.startswith("wanted")


def test_the_shell_has_the_repro_and_the_build_in_place(crashbot, tmp_path):
    tally = tally_project(tmp_path / "tally")
    (tmp_path / "issue.md").write_text(f"{TITLE}\n\n{issue_body(tally.reported)}")
    options = ["shell", tmp_path / "issue.md", "--git", tally.repo.path]
    assert "status 139" in crashbot(*options, input="./repro.sh; echo status $?\n").stdout
    assert "3\nstatus 0" in crashbot(*options, "--at", "main", input="./repro.sh; echo status $?\n").stdout
    command = [Path(sys.executable).with_name("crashbot"), *options, "--gdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gdb:
        assert "parse_weight" in next(line for line in gdb.stdout if "#0 " in line)
        assert "= 0x0" in gdb.communicate("print colon\n")[0]
