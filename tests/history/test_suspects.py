from dataclasses import replace

from bot.history.suspects import suspects
from tests.history.store import AFTER, BEFORE, CRASH, NEIGHBOUR, SITE, source


def shown(candidates):
    return [candidate.commit for candidate in candidates if candidate.confident]


def test_the_crashing_line_is_followed_back_through_a_shift_and_a_rename(repo, project):
    repo.commit("Guard", {"src/table.cc": AFTER}, tag="good")
    cause = repo.commit("Simplify (#8)", {"src/table.cc": BEFORE})
    neighbour = repo.commit("Tune", {"src/table.cc": NEIGHBOUR})
    repo.commit("Rearrange", {"src/table.cc": None, "lib/hashing.cc": NEIGHBOUR})
    notice = repo.commit("Add a notice", {"lib/hashing.cc": "// notice\n" * 30 + NEIGHBOUR})
    repo.commit("Other work", {"src/other.cc": "other();\n"})
    site = replace(SITE, file="lib/hashing.cc", line=62)
    found = suspects(project, replace(CRASH, frames=(site,), top_frame=site), at=repo.head, after="good")
    assert [candidate.commit for candidate in found] == [cause, neighbour, notice]
    assert shown(found) == [cause]
    assert "the code at" in found[0].reasons[0]
    assert found[0].pull_request == 8
    assert 0.5 < found[0].probability < sum(candidate.probability for candidate in found) < 1


def test_a_commit_that_only_deleted_a_check_is_a_suspect(repo, project):
    checked = source(insert="put(count);", rehash="if (!count) return;\n  move(slots[count]);", erase="drop(count);")
    good = repo.commit("Guard", {"src/table.cc": checked})
    cause = repo.commit("Simplify", {"src/table.cc": BEFORE})
    assert shown(suspects(project, CRASH, at=cause, after=good)) == [cause]


def test_with_no_good_revision_only_recent_commits_are_suspects(repo, project):
    assert suspects(project, CRASH, at=repo.start) == ()
    change = repo.commit("Rework", {"src/table.cc": AFTER}, day="2024-02-01")
    assert shown(suspects(project, CRASH, at=repo.commit("Soon after", day="2024-02-10"))) == [change]
    assert suspects(project, CRASH, at=repo.commit("Much later", day="2024-06-01")) == ()
