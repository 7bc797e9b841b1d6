"""A record only says where to look again. One that lies costs time, and changes no result."""

from dataclasses import dataclass, field, replace

import pytest

from bot.apps.cli.opening import open_project
from bot.model.case import Watcher
from bot.model.findings import Findings, Row
from bot.model.outcome import Outcome, Result
from bot.model.report import Thread
from bot.model.revision import Revision
from bot.triage import open_case
from bot.triage.resuming import resume_bisection
from tests.support.hosting import ASSERTING, FIXED, TITLE, report_text
from tests.support.projects import CONFIG
from tests.support.repos import Repo

CAUSE, REPORTED, FIX, NEWEST = 3, 5, 7, 9


@dataclass
class Steps(Watcher):
    seen: list = field(default_factory=list)

    def step(self, text):
        self.seen.append(text)


@pytest.fixture(scope="module")
def resume(tmp_path_factory):
    """Takes the places of the commits that a record calls clean and crashing; gives the result and the places run."""
    repo = Repo(tmp_path_factory.mktemp("git"))
    commits = [
        repo.commit(
            "Change", {"tally.c": ASSERTING if CAUSE <= n < FIX else FIXED, "N": f"{n}", ".github/crashbot.yml": CONFIG}
        )
        for n in range(NEWEST + 1)
    ]
    commits.append(repo.pull_request(1, {"N": "from a fork"}))

    def resumed(clean, crashing, ends=None):
        rows = {
            n: Row(Revision(commits[n], is_commit=True), Outcome(Result.PASSES if n in clean else Result.SAME_CRASH, 3))
            for n in sorted({*clean, *crashing, REPORTED})
        }
        case = open_case(Thread(TITLE, report_text(commits[REPORTED])), open_project(None, None, repo.path, None))
        case = replace(case, watcher=Steps())
        record = Findings(case.report.crash, reported=rows[REPORTED], newest=rows.get(NEWEST), probed=(*rows.values(),))
        found = resume_bisection(case, record, *([commits[n][:12] for n in ends] if ends else (None, None)))
        places = [boundary and commits.index(boundary.after.id) for boundary in (found.cause, found.fix)]
        return places, {n for n, commit in enumerate(commits) if any(commit[:10] in step for step in case.watcher.seen)}

    return resumed


@pytest.mark.soak
def test_both_directions_go_on_from_the_nearest_probes(resume):
    assert resume(clean=[0, 2, 7, NEWEST], crashing=[3, 4, 6]) == ([CAUSE, FIX], {2, 3, REPORTED, 6, 7, NEWEST})


def test_a_range_goes_on_from_the_probes_inside_it(resume):
    assert resume(clean=[0, 2], crashing=[3], ends=[0, REPORTED]) == ([CAUSE, None], {2, 3, REPORTED})


@pytest.mark.soak
@pytest.mark.parametrize("lie", [{"clean": [4], "crashing": []}, {"clean": [0, NEWEST + 1], "crashing": [1]}])
def test_a_false_record_changes_no_result_and_builds_no_fork(resume, lie):
    places, run = resume(**lie)
    assert places == [CAUSE, FIX] and NEWEST + 1 not in run
