from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.bisection import generate, run_one
from bot.investigate.bisect import Found, bisect, find_last_good
from bot.investigate.flakiness import MAX_RUNS, chance_of_luck, runs_needed
from bot.investigate.graph import Graph
from bot.model.outcome import Outcome, Result

OUTCOMES = {
    "C": Outcome(Result.SAME_CRASH, runs=1, crashes=1),
    "P": Outcome(Result.PASSES),
    "F": Outcome(Result.FAILS, detail="unknown flag"),
    "G": Outcome(Result.FAILS, detail="bad input"),
    "D": Outcome(Result.DIFFERENT_CRASH),
    "U": Outcome(Result.UNAVAILABLE),
    "N": Outcome(Result.PASSES, inconclusive="no assertions"),
}


class Line:
    """Revisions named by their place, each behaving as its letter says."""

    def __init__(self, letters):
        self.letters, self.runs = letters, Counter()
        self.names = [str(place) for place in range(len(letters))]

    def test(self, name, runs):
        self.runs[name] += runs
        return OUTCOMES[self.letters[int(name)]]

    def bisect(self, seeking, **options):
        parents = {name: (parent,) for parent, name in pairwise(self.names)}
        found = bisect(parents, "0", self.names[-1], self.test, seeking=seeking, **{"crashes": 3, "runs": 3} | options)
        return found and (int(found.before), int(found.after), found.hidden)


@pytest.mark.parametrize(
    ("letters", "seeking", "expected"),
    [
        ("CP", "fix", (0, 1, 0)),
        ("CPPPFFFFFF", "fix", (0, 1, 0)),
        ("CFFF", "fix", (0, 1, 0)),
        ("CCFPP", "fix", (1, 2, 0)),
        ("CCCFFFFFFFFFFCPP", "fix", (13, 14, 0)),
        ("CCCFFFFFFFFFFCGG", "fix", (13, 14, 0)),
        ("CFFFFGGGGGGGGCPP", "fix", (13, 14, 0)),
        ("CCFFFFFCCCFF", "fix", (9, 10, 0)),
        ("CCDDUNPP", "fix", (1, 6, 4)),
        ("CUUUCUUPU" + "P", "fix", (4, 7, 2)),
        ("PPFFCC", "cause", (1, 4, 2)),
        ("PFFFPDCDDC", "cause", (4, 6, 1)),
        ("CCCC", "fix", None),
        ("PPPP", "fix", None),
        ("CCCN", "fix", None),
        ("FCCC", "cause", None),
        ("C", "fix", None),
    ],
)
def test_boundaries(letters, seeking, expected):
    assert Line(letters).bisect(seeking) == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("CPFGDUN", min_size=1, max_size=14), st.sampled_from(["cause", "fix"]))
def test_any_answer_was_run_on_both_sides_and_hides_only_what_cannot_be_judged(middle, seeking):
    letters = f"C{middle}P" if seeking == "fix" else f"P{middle}C"
    line = Line(letters)
    before, after, hidden = line.bisect(seeking)
    assert line.runs[str(before)] and line.runs[str(after)]
    assert letters[before] + letters[after] in (("CP", "CF", "CG") if seeking == "fix" else ("PC",))
    assert hidden == after - before - 1
    assert set(letters[before + 1 : after]) <= set("DUN" if seeking == "fix" else "DUNFG")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.data(), st.text("CCPPFGU", min_size=2, max_size=10), st.sampled_from(["cause", "fix"]))
def test_any_graph_ends_with_an_answer_that_its_runs_support_or_with_none(data, letters, seeking):
    line = Line(letters)
    parents = {
        name: data.draw(st.lists(st.sampled_from(line.names[:place]), max_size=3, unique=True))
        for place, name in enumerate(line.names)
        if place
    }
    old = data.draw(st.sampled_from(line.names))
    if found := bisect(parents, old, line.names[-1], line.test, seeking=seeking, crashes=3, runs=3):
        assert line.runs[found.before] and line.runs[found.after] and found.hidden >= 0
        sides = letters[int(found.before)] + letters[int(found.after)]
        assert sides in (("CP", "CF", "CG") if seeking == "fix" else ("PC",))


def test_two_hundred_hard_histories():
    endings = Counter(run_one(seed)[0] for seed in range(200))
    assert endings["exact"] + endings["range"] >= 190
    assert endings["exact"] >= 140
    assert endings["wrong"] <= 2


def test_a_lucky_pass_is_overturned():
    line = Line("C" * 13 + "PPP")
    honest = line.test

    def lucky_at_first(name, runs):
        first = not line.runs[name]
        outcome = honest(name, runs)
        return OUTCOMES["P"] if first and name in ("7", "8") else outcome

    line.test = lucky_at_first
    assert line.bisect("fix", crashes=4, runs=20) == (12, 13, 0)


def test_a_branch_that_never_had_the_bug_is_not_taken_for_the_fix():
    side = {f"s{number}": (f"s{number - 1}" if number else "root",) for number in range(9)}
    parents = side | {"merge": ("old", "s8"), "fix": ("merge",), "new": ("fix",)}

    def test(name, _):
        return OUTCOMES["C" if name in ("old", "merge") else "P"]

    assert bisect(parents, "old", "new", test, seeking="fix", crashes=3, runs=3) == Found("merge", "fix")


def test_a_long_broken_stretch_is_fenced_in_and_not_built_throughout():
    line = Line("C" * 100 + "U" * 700 + "P" * 200)
    assert line.bisect("fix") == (99, 800, 700)
    assert len(line.runs) < 50


def test_a_good_prior_saves_builds_and_a_wrong_one_costs_few():
    builds = {}
    for guess in ("700", "30", "not in the range"):
        line = Line("C" * 700 + "P" * 324)
        assert line.bisect("fix", prior={guess: 0.9}) == (699, 700, 0)
        builds[guess] = len(line.runs)
    assert builds["700"] == 2
    assert builds["not in the range"] == 10
    assert builds["30"] <= 13


@pytest.mark.parametrize(
    ("older", "passing"),
    [("", ""), ("P", "0"), ("CCCCCPPPPP", "7"), ("CCCCCCCCCPFFFFFFFFFF", "9"), ("UUPU", "2"), ("CCFU", ""), ("NN", "")],
)
def test_galloping_back_finds_a_revision_that_passes(older, passing):
    line = Line(older)
    assert find_last_good(line.names, line.test, crashes=3, runs=3) == (passing or None)


def test_a_crash_as_old_as_the_project_costs_few_builds():
    line = Line("C" * 500)
    assert find_last_good(line.names, line.test, crashes=3, runs=3) is None
    assert len(line.runs) == 10


@pytest.mark.parametrize("seed", range(5))
def test_a_commit_weighs_what_its_ancestors_do(seed):
    history, _ = generate(seed)
    graph = Graph(history.parents, history.main[0], history.main[-1])
    held = graph.weight_held(dict.fromkeys(history.parents, 1.0))
    assert held == {commit: len(ancestors) for commit, ancestors in history.holds.items()}


@pytest.mark.parametrize(("crashes", "runs"), [(3, 3), (10, 10), (9, 20), (4, 20), (1, 5)])
def test_enough_runs_to_rule_out_luck_and_no_more(crashes, runs):
    needed = runs_needed(crashes, runs)
    assert chance_of_luck(needed, crashes, runs) < 0.01 <= chance_of_luck(needed - 1, crashes, runs)
    assert (1 - crashes / runs) ** needed < 0.01


def test_runs_are_capped():
    assert runs_needed(1, 1000) == MAX_RUNS


def test_the_start_of_a_crash_that_was_refused_before_is_found():
    assert Line("FFFFFCCC").bisect("since") == (4, 5, 0)


def test_a_revision_that_is_already_built_is_run_in_place_of_the_middle_one():
    line = Line("C" * 12 + "P" * 21)
    assert line.bisect("fix", cost=lambda name: 0.05 if name in ("11", "12") else 1) == (11, 12, 0)
    assert set(line.runs) == {"11", "12"}
