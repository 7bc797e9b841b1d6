from dataclasses import replace
from datetime import date

import pytest

from bot.git.repository import Repository
from bot.history import evidence
from bot.history.commit_range import commits_after
from bot.history.fixes import likely_fixes
from bot.model.crash import Crash, Frame
from bot.model.report import Report
from tests.history.store import AFTER, BEFORE, CRASH, NEIGHBOUR, REPORT


def shown(candidates):
    return [candidate.commit for candidate in candidates if candidate.confident]


def saying(text):
    return replace(REPORT, text=f"{REPORT.text}\n{text}")


def test_a_change_to_the_crashing_line_beats_nearer_fixes(repo, project):
    repo.commit("Fix the parser", {"src/parser.cc": "parse();\n"})
    repo.commit("Fix insertion", {"src/table.cc": NEIGHBOUR})
    fix = repo.commit("Allow a count of zero (#41)", {"src/table.cc": NEIGHBOUR.replace("  move", "  if (count) move")})
    candidates = likely_fixes(project, REPORT, since=repo.start)
    assert shown(candidates) == [fix]
    assert candidates[0].reasons[0] == "changes `Table::rehash`, the code at `table.cc:32`"
    assert candidates[0].pull_request == 41
    assert all(candidate.reasons for candidate in candidates)


def test_a_report_with_no_fix_yet_shows_none(repo, project):
    assert likely_fixes(project, REPORT, since=repo.start) == ()
    repo.commit("Fix a crash in the parser", {"src/parser.cc": "parse();\n"})
    repo.commit("Fix a crash in Table::insert", {"src/table.cc": NEIGHBOUR})
    repo.commit("Describe the table", {"docs/table.md": "Table::rehash at start-up\n"})
    repo.commit("Reformat", {f"src/f{n}.cc": "x\n" for n in range(40)} | {"src/table.cc": BEFORE.replace("  ", "\t")})
    assert shown(likely_fixes(project, REPORT, since=repo.start)) == []


def test_the_site_is_followed_through_a_rename_a_shift_and_a_merge(repo, project):
    notice = "// notice\n" * 30
    repo.commit("Rearrange", {"src/table.cc": None, "lib/hashing.cc": BEFORE})
    repo.commit("Add a notice", {"lib/hashing.cc": notice + BEFORE})
    repo.branch("topic")
    fix = repo.commit("Handle a count of zero", {"lib/hashing.cc": notice + AFTER})
    repo.switch("main")
    repo.commit("Other work", {"src/other.cc": "other();\n"})
    repo.merge("topic", "Merge pull request #7 from someone/topic")
    best = likely_fixes(project, REPORT, since=repo.start)[0]
    assert (best.commit, best.confident, best.pull_request) == (fix, True, 7)
    assert "the code at `hashing.cc:32`" in best.reasons[0]


def test_a_trace_without_files_and_our_own_run_both_point_to_the_function(repo, project):
    fix = repo.commit("Handle a count of zero", {"src/table.cc": AFTER})
    frame = Frame("store::Table::rehash")
    crash = Crash("segfault", frames=(frame,), top_frame=frame)
    (best,) = likely_fixes(project, replace(REPORT, crash=None), since=repo.start, crash=crash)
    assert (best.commit, best.reasons[0]) == (fix, "changes `Table::rehash` (in the backtrace)")


def test_another_class_s_method_of_the_same_name_is_not_the_crashing_function(repo, project):
    start = repo.commit("Add a queue", {"src/queue.cc": BEFORE.replace("Table", "Queue")})
    repo.commit("Handle a count of zero", {"src/queue.cc": AFTER.replace("Table", "Queue")})
    frame = Frame("store::Table::rehash")
    (only,) = likely_fixes(project, replace(REPORT, crash=Crash("segfault", top_frame=frame)), since=start)
    assert "Table::rehash" not in " ".join(only.reasons)


def test_names_meet_across_spellings_in_code_and_tests(repo, project):
    repo.commit("Fix the parser", {"src/parser.cc": "parse();\n"})
    files = {"src/ops.cc": "add<RollingMedianOp>();\n", "tests/ops.txt": "window_stride=0\n"}
    fix = repo.commit("Register a missing operator", files)
    report = Report("rolling_median dies", "rolling_median dies\nwith --window-stride 0", Crash("abort"))
    best = likely_fixes(project, report, since=repo.start)[0]
    assert best.commit == fix
    assert best.reasons == ("changes code that has `rolling_median`", "adds a test with `window-stride`")


@pytest.mark.parametrize(
    ("message", "is_shown"),
    [
        ("Fixes #12", True),
        ("Closes https://github.com/example/store/issues/12.", True),
        ("See #12", False),
        ("Fixes #123", False),
        ("Fixes other/thing#12", False),
    ],
)
def test_citing_the_issue(repo, project, message, is_shown):
    commit = repo.commit(f"Rework the pool\n\n{message}", {"src/pool.cc": "pool();\n"})
    assert shown(likely_fixes(project, REPORT, since=repo.start, number=12)) == [commit] * is_shown


@pytest.mark.parametrize(
    ("comment", "is_shown"),
    [("#55 should fix it.", True), ("#55 did not fix it.", False), ("It began with #55.", False)],
)
def test_a_fix_named_in_the_thread_needs_no_revision(repo, project, comment, is_shown):
    commit = repo.commit("Rework the pool (#55)", {"src/pool.cc": "pool();\n"})
    assert shown(likely_fixes(project, saying(comment), since=None)) == [commit] * is_shown


def test_the_start_comes_from_a_day_a_version_or_the_report(repo, project):
    repo.commit("Fix rehash", {"src/table.cc": BEFORE.replace("slots", "cells")}, day="2024-02-01", tag="v1.1")
    fix = repo.commit("Fix rehash again", {"src/table.cc": AFTER}, day="2024-03-01")
    for report, since in [(REPORT, date(2024, 3, 1)), (REPORT, "1.1"), (replace(REPORT, version="1.1"), None)]:
        assert [candidate.commit for candidate in likely_fixes(project, report, since=since)] == [fix]
    assert shown(likely_fixes(project, REPORT, since=None)) == []


@pytest.mark.parametrize("again", [None, "revert", "Reland #41 without the leak", "Fix rehash of an empty table (#60)"])
def test_a_reverted_fix_is_shown_with_what_became_of_it(repo, project, again):
    fix = repo.commit("Fix rehash of an empty table (#41)", {"src/table.cc": AFTER})
    revert = repo.revert(fix)
    reland = again and (repo.revert(revert) if again == "revert" else repo.commit(again, {"src/table.cc": AFTER}))
    candidates = likely_fixes(project, REPORT, since=repo.start)
    assert shown(candidates) == [fix]
    assert (candidates[0].reverted_by, candidates[0].relanded_by) == (revert, reland)


def test_a_fix_that_was_reverted_twice_has_not_landed(repo, project):
    fix = repo.commit("Fix rehash of an empty table", {"src/table.cc": AFTER})
    last = repo.revert(repo.revert(repo.revert(fix)))
    candidates = likely_fixes(project, REPORT, since=repo.start)
    assert shown(candidates) == [fix]
    assert (candidates[0].reverted_by, candidates[0].relanded_by) == (last, None)


def test_a_crash_in_a_submodule_points_to_its_moves(repo, project):
    start = repo.move_submodule("third_party/arena", "a" * 40, "Add the arena")
    repo.commit("Fix the parser", {"src/parser.cc": "parse();\n"})
    repo.move_submodule("third_party/other", "c" * 40, "Add another")
    move = repo.move_submodule("third_party/arena", "b" * 40, "Update dependencies")
    frame = Frame("grow", "/build/external/arena/lib/block.c", 9)
    best = likely_fixes(project, replace(REPORT, crash=replace(CRASH, frames=(frame,), top_frame=frame)), since=start)[
        0
    ]
    assert (best.commit, best.upstream) == (move, f"upstream/arena/compare/{'a' * 40}...{'b' * 40}")
    assert best.reasons[0] == "moves the submodule `third_party/arena`, in which the crash lies"


def test_a_range_from_bisection_holds_all_the_probability(repo, project):
    last_bad = repo.commit("Fix rehash", {"src/table.cc": NEIGHBOUR})
    inside = {repo.commit("One", {"src/one.cc": "1\n"}), repo.commit("Two", {"src/two.cc": "2\n"})}
    first_good = repo.head
    repo.commit("Fix rehash again", {"src/table.cc": AFTER})
    candidates = likely_fixes(project, REPORT, since=repo.start, within=(last_bad, first_good))
    assert {candidate.commit for candidate in candidates} == inside
    assert sum(candidate.probability for candidate in candidates) == pytest.approx(1)
    assert shown(candidates) == []


def test_a_far_fix_is_picked_by_its_paths(repo, project, monkeypatch):
    monkeypatch.setattr(evidence, "NEAR", 2)
    monkeypatch.setattr(evidence, "FAR", 1)
    for number in range(4):
        repo.commit("Other work", {"src/other.cc": f"{number}\n"})
    fix = repo.commit("Handle a count of zero", {"src/table.cc": AFTER})
    candidates = likely_fixes(project, REPORT, since=repo.start)
    assert (len(candidates), shown(candidates)) == (3, [fix])


def test_accents_count_the_same_however_they_are_composed(repo, project):
    repo.commit("Fix the cafe", {"src/cafe.cc": "cafe();\n"})
    composed, apart = (saying(word) for word in ("caf\u00e9", "cafe\u0301"))
    assert likely_fixes(project, composed, since=repo.start) == likely_fixes(project, apart, since=repo.start)


def test_a_commit_that_the_crashing_release_already_has_is_no_candidate(repo, project):
    repo.branch("release")
    release = repo.commit("[1.0] Fix rehash of a full table (#50)", {"src/table.cc": NEIGHBOUR})
    repo.switch("main")
    repo.commit("Fix rehash of a full table (#41)", {"src/table.cc": NEIGHBOUR})
    later = repo.commit("Other work", {"src/other.cc": "other();\n"})
    assert [candidate.commit for candidate in likely_fixes(project, REPORT, since=release)] == [later]


def test_a_merge_counts_towards_the_commit_that_it_brings_in(repo, project):
    repo.branch("topic")
    fix = repo.commit("Fix rehash of an empty table", {"src/table.cc": AFTER})
    repo.switch("main")
    repo.merge("topic", "Merge pull request #7 from someone/topic\n\nFix rehash of an empty table")
    candidates = likely_fixes(project, REPORT, since=repo.start)
    assert candidates[0].probability < 0.6
    assert shown(candidates) == [fix]


def test_a_tools_banner_is_not_the_reporters_words(repo, project):
    repo.commit("Fix the spelling of GitHub", {"src/banner.cc": "GitHub\n"})
    (only,) = likely_fixes(project, saying("Please open an issue on GitHub."), since=repo.start)
    assert "GitHub" not in " ".join(only.reasons)


def test_the_flags_of_a_pasted_command_are_not_the_reporters_words(repo, project):
    repo.commit("Fix the colour scheme", {"src/paint.cc": "colour_scheme();\n"})
    for pasted in ("```\nstore --colour-scheme=dark\n```", "$ store --colour-scheme", "Flags: --colour-scheme"):
        (only,) = likely_fixes(project, saying(pasted), since=repo.start)
        assert "colour" not in " ".join(only.reasons)


def test_a_backport_that_was_merged_back_counts_towards_the_original(repo, project):
    repo.branch("release")
    repo.commit("[1.x] Fix rehash of an empty table (#41) (#42)", {"src/table.cc": AFTER})
    repo.switch("main")
    fix = repo.commit("Fix rehash of an empty table (#41)", {"src/table.cc": AFTER})
    repo.merge("release", "Merge the release's branch")
    assert shown(likely_fixes(project, REPORT, since=repo.start)) == [fix]


def test_a_commit_that_changes_only_tests_is_not_shown(repo, project):
    repo.commit("Fix the rolling_median test", {"tests/rolling_median.txt": "rolling_median window_stride\n"})
    report = Report("rolling_median window_stride", "rolling_median with window_stride", Crash("abort"))
    assert shown(likely_fixes(project, report, since=repo.start)) == []


def test_a_trace_that_was_cut_short_still_names_its_lines(repo, project):
    repo.commit("Handle a count of zero", {"src/table.cc": AFTER})
    report = Report("It dies", '```\n  File "/build/src/table.cc", line 32, in\n```', Crash("abort"))
    (only,) = likely_fixes(project, report, since=repo.start)
    assert "the code at `table.cc:32`" in only.reasons[0]


def test_commits_are_as_far_from_the_report_as_their_landing(repo):
    repo.branch("library")
    old = repo.commit("Start a library", {"lib/a.c": "a\n"}, day="2024-01-02")
    repo.switch("main")
    reported = repo.commit("Release", day="2024-02-01")
    repo.branch("side")
    side = repo.commit("Work on the side", {"side.c": "b\n"}, day="2024-02-03")
    repo.switch("main")
    first, second = repo.commit("First", day="2024-02-02"), repo.commit("Second", day="2024-02-04")
    imported, merged = repo.merge("library"), repo.merge("side")
    listed = commits_after(Repository(repo.path), reported, None).commits
    assert listed == [first, side, second, old, imported, merged]


def test_many_common_words_of_the_title_are_a_reason(repo, project):
    words = ["export", "model", "return", "tensor", "tuple", "none"]
    for number in range(8):
        repo.commit("Tidy", {f"src/f{number}.cc": ";\n".join(words)})
    fix = repo.commit("Fix none, tuple, tensor, return, model, export", {"src/graph.cc": "y\n"})
    title = " ".join(words)
    best = likely_fixes(project, Report(title, title, Crash("abort")), since=repo.start)[0]
    assert best.commit == fix
    assert best.reasons == ("has many words of the report's title in its subject",)
