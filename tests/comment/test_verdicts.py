"""What each state of the findings says, and which labels it earns."""

from dataclasses import replace

import pytest

from bot.comment.labels import labels_for
from bot.comment.render import render, worth_saying
from bot.model.case import Project
from bot.model.commits import RankedCommit
from bot.model.crash import Crash, Frame
from bot.model.findings import Duplicate, Findings, Row
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro, ReproFile
from bot.model.revision import Boundary, Revision
from config.loading import load_config

PROJECT = Project("example/store", load_config(), None)
TOP = Frame("store::Table<int>::rehash(unsigned long)", "/home/me/store/src/table.cc", 212)
CRASH = Crash("segfault", "Segmentation fault", (TOP, Frame("store::Table<int>::insert", "src/table.cc", 88)), TOP)
OTHER = Crash("assertion", "size > 0", top_frame=Frame("Reader::next", "reader.cc", 40))
REPORT = Findings(
    CRASH,
    site="src/table.cc",
    site_commit="a" * 40,
    repro=Repro((ReproFile("repro.py", "import store"),), "python repro.py"),
    install="pip install store==2.3.1",
)
FIX = RankedCommit(
    "4be91c07d2" + "0" * 30, "Keep iterators valid across rehash (#431)", ("changes `Table::rehash`",), True, 0.9, 431
)
SAME = Outcome(Result.SAME_CRASH, 3, 3, CRASH, command="python repro.py")
PASSES = Outcome(Result.PASSES, 4, command="python repro.py")
FAILS = Outcome(Result.FAILS, 4, detail="ValueError: the table is frozen")


def ran(reported, newest=None, *, older=None, between=None, **more):
    outcomes = {"2.2.0": older, "2.3.1": reported, "2.4.0": between, "2.6.2": newest}
    rows = {id_: Row(Revision(id_, exact=id_ == "2.3.1"), outcome) for id_, outcome in outcomes.items() if outcome}
    cause = Boundary(rows["2.2.0"].revision, rows["2.3.1"].revision) if older else None
    fix = Boundary(rows["2.3.1"].revision, rows["2.4.0"].revision) if between else None
    return replace(
        REPORT,
        reported=rows["2.3.1"],
        newest=rows.get("2.6.2"),
        probed=tuple(rows.values()),
        cause=cause,
        fix=fix,
        **more,
    )


STATES = {
    "Reproduced, and already fixed in 2.4.0.": (
        ran(SAME, PASSES, older=PASSES, between=PASSES, related=(FIX,), duplicates=(Duplicate(412),)),
        "reproduced, fixed, regression",
    ),
    "Reproduced, and fixed since: it passes on 2.6.2.": (ran(SAME, PASSES, between=FAILS), "reproduced, fixed"),
    "Reproduced; it no longer crashes on 2.6.2.": (ran(SAME, FAILS), "reproduced, no longer crashes"),
    "Reproduced, and it still crashes on 2.6.2.": (
        ran(replace(SAME, runs=20, crashes=9), SAME, suspects=(FIX,)),
        "reproduced, flaky",
    ),
    "Reproduced on 2.3.1.": (ran(SAME, Outcome(Result.DIFFERENT_CRASH, 1, 1, OTHER), between=PASSES), "reproduced"),
    "The repro crashes on 2.3.1, but not as reported.": (ran(Outcome(Result.DIFFERENT_CRASH, 3, 3, OTHER), PASSES), ""),
    "It crashes on 2.6.2, though I didn't see that on 2.3.1.": (ran(PASSES, SAME), ""),
    "Not reproduced on 2.3.1.": (ran(replace(PASSES, runs=20), PASSES), "not reproduced"),
    "Could not run this on 2.3.1.": (
        ran(Outcome(Result.UNAVAILABLE, detail="2.3.1 does not build\ntable.cc:3: error: no")),
        "",
    ),
    "I need more to run this.": (replace(REPORT, wanted=("the file `model.onnx`",), related=(FIX,)), "needs info"),
    "Working on it.": (replace(REPORT, progress="Building 4be91c07d2", related=(FIX,)), ""),
}


@pytest.mark.parametrize("said", STATES)
def test_the_verdict_comes_first_and_the_labels_follow_it(said):
    findings, labels = STATES[said]
    assert render(findings, PROJECT, 440).startswith(f"**{said}** ")
    assert ", ".join(label.name.removeprefix("crash: ") for label in labels_for(findings, PROJECT.config)[1:]) == labels


def test_the_crash_site_is_short_and_linked():
    site = (
        f"`store::Table::rehash` ([table.cc:212](https://github.com/example/store/blob/{'a' * 40}/src/table.cc#L212))"
    )
    assert site in render(ran(SAME), PROJECT).splitlines()[0]


def test_a_weak_guess_is_left_out_and_a_reverted_fix_is_shown_as_reverted():
    assert not worth_saying(replace(REPORT, related=(replace(FIX, confident=False),), obstacles=("No builds.",)))
    reverted = replace(FIX, reverted_by="b" * 40, relanded_by="c" * 40)
    comment = render(replace(REPORT, related=(reverted,)), PROJECT)
    assert "reverted by [`bbbbbbbbbb`]" in comment
    assert "landed again as [`cccccccccc`]" in comment


def test_a_crash_in_a_submodule_points_to_its_move_and_upstream():
    move = replace(FIX, confident=False, submodule="third_party/hash", upstream="example/hash/compare/a1...b2")
    comment = render(replace(REPORT, related=(move,)), PROJECT)
    assert "submodule** `third_party/hash`" in comment
    assert "(https://github.com/example/hash/compare/a1...b2)" in comment


def test_labels_can_be_renamed_switched_off_and_follow_the_path():
    config = load_config(
        "labels: {crash: false, reproduced: confirmed}\ncomponents: {tables: src/table*, io: [src/io/*]}"
    )
    assert [label.name for label in labels_for(ran(SAME), config)] == ["confirmed", "tables"]


def test_a_guess_at_the_cause_is_not_shown():
    findings = replace(REPORT, suspects=(FIX,))
    assert "4be91c07d2" not in render(findings, PROJECT)
    assert not worth_saying(findings)


def test_one_caveat_is_shown_and_the_others_are_folded_into_a_list():
    unconfirmed = replace(SAME, compared=False, repairs=("changed `a` to `b`",))
    visible, _, folded = render(ran(unconfirmed, notes=("It is a stand-in.",)), PROJECT).partition("<details>")
    assert "can't confirm that it is the same crash" in visible
    assert "stand-in" not in visible
    assert "- It is a stand-in.\n- I changed `a` to `b`." in folded


@pytest.mark.parametrize("name", ["fc2bdfe6be", "deadbeefca", "v1.2"])
def test_a_hash_or_a_version_is_not_capitalised(name):
    unbuilt = Outcome(Result.UNAVAILABLE, detail=f"{name} does not build")
    assert f"{name} does not build." in render(ran(unbuilt), PROJECT)
