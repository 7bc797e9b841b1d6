"""Prebuilt revisions: wheels from an index on loopback, and archives kept for each commit."""

import io
import json
import tarfile
from collections import defaultdict

import pytest

from bot.comment.render import render, worth_saying
from bot.triage.steps import triage
from tests.support.distributions import distribution
from tests.support.projects import CONFIG, issue_body, tally_project
from tests.support.repos import Repo

CRASHES = "import os\ndef poke(): os.kill(os.getpid(), 11)\n"
PASSES = "def poke(): pass\n"
BODY = "```python\nimport gadget\ngadget.poke()\n```\n\nSegmentation fault (core dumped)\n\n{} on Python 3.11"


@pytest.fixture
def index(site, monkeypatch):
    monkeypatch.setenv("CRASHBOT_PYPI_URL", site.url)
    listed = defaultdict(list)

    def publish(version, code, day, *, name="gadget", needs="", python=">=3.8", yanked=False, sdist=False):
        file, data = distribution(name, version, code, needs.splitlines(), sdist=sdist)
        folder = site.folder / name
        folder.mkdir(exist_ok=True)
        (folder / file).write_bytes(data)
        entry = {"filename": file, "url": file, "hashes": {}, "requires-python": python, "yanked": yanked}
        listed[name].append(entry | {"upload-time": f"{day}T10:00:00Z"})
        (folder / "index.html").write_text(
            json.dumps({"meta": {"api-version": "1.0"}, "name": name, "files": listed[name]})
        )

    return publish


@pytest.fixture
def gadget(case_for):
    def triaged(version="gadget 1.2", body=BODY, last_step="cause", **options):
        case = case_for(body.format(version), config="builds: [{pypi: gadget}]", title="poke segfaults", **options)
        findings = triage(case, last_step=last_step)
        return findings, render(findings, case.project)

    return triaged


def test_releases_are_bisected_both_ways_with_yanked_ones_and_the_dependencies_of_their_day(index, gadget):
    index("1.0", "", "2024-01-01", name="helper")
    index("2.0", "raise ImportError('drifted')", "2024-09-01", name="helper")
    index("1.0", PASSES, "2024-01-01")
    index("1.1", CRASHES, "2024-02-01", yanked=True)
    index("1.2", "import helper\n" + CRASHES, "2024-03-01", needs="helper")
    index("1.3", PASSES, "2024-04-01", yanked=True)
    index("1.10", PASSES, "2024-05-01")
    index("1.11", "import absent", "2024-06-01")
    index("2.0rc1", CRASHES, "2024-07-01")

    findings, comment = gadget()

    assert [(each.before.id, each.after.id) for each in (findings.cause, findings.fix)] == [
        ("1.0", "1.1"),
        ("1.2", "1.3"),
    ]
    assert findings.newest.revision.id == "1.10"  # the newest that imports
    assert comment.startswith("**Reproduced, and already fixed in 1.3 (yanked).**")


def test_only_the_named_release_is_compiled_from_its_sdist(index, gadget):
    index("1.0", PASSES, "2024-01-01")
    index("1.2", CRASHES, "2024-03-01", sdist=True)
    index("1.3", PASSES, "2024-04-01", sdist=True)
    index("1.4", PASSES, "2024-05-01")
    findings, _ = gadget()
    assert [(each.before.id, each.after.id) for each in (findings.cause, findings.fix)] == [
        ("1.0", "1.2"),
        ("1.2", "1.4"),
    ]
    assert "1.3" not in [row.revision.id for row in findings.probed]


def test_a_pass_on_a_compiled_sdist_proves_nothing(index, gadget):
    index("1.2", PASSES, "2024-03-01", sdist=True)
    findings, comment = gadget(last_step="reported")
    assert not findings.reported.outcome.shows_no_crash
    assert not comment.startswith("**Not reproduced")
    assert "compiled from its sdist" in comment


def test_a_pass_on_another_python_is_no_fix(index, gadget):
    only_on_311 = "import os, sys\ndef poke():\n    if sys.version_info < (3, 12): os.kill(os.getpid(), 11)\n"
    index("1.2", only_on_311, "2024-03-01")
    index("2.0", only_on_311, "2024-05-01", python=">=3.12")
    findings, comment = gadget()
    assert (findings.verdict, findings.gone) == ("reproduced", False)
    assert "not seen on Python 3.12" in comment


def test_another_python_counts_once_the_crash_was_seen_under_it(index, gadget):
    index("1.2", CRASHES, "2024-03-01")
    index("2.0", PASSES, "2024-05-01", python=">=3.12")
    findings, comment = gadget()
    assert findings.fixed
    assert "Python 3.12" in comment


def test_a_flaky_crash_is_caught_and_its_rate_given(index, gadget):
    index("1.2", "import os\ndef poke():\n    if os.urandom(1)[0] < 110: os.kill(os.getpid(), 11)\n", "2024-03-01")
    findings, comment = gadget()
    assert findings.verdict == "reproduced"
    assert f"{findings.reported.outcome.crashes} of {findings.reported.outcome.runs} runs" in comment


@pytest.mark.parametrize(
    ("named", "stand_in"),
    [("gadget 1.2.1", "1.2.2"), ("gadget 1.4", "1.3"), ("gadget 7.7", "2.0")],
    ids=["the nearer neighbour passes", "mistyped", "nothing like it"],
)
def test_a_version_that_the_index_lacks_has_neighbours(index, gadget, named, stand_in):
    for version, code in {"1.2": PASSES, "1.2.2": CRASHES, "1.3": CRASHES, "2.0": CRASHES}.items():
        index(version, code, "2024-03-01")
    findings, comment = gadget(named, last_step="reported")
    assert (findings.verdict, findings.reported.revision.id) == ("reproduced", stand_in)
    assert "stand-in" in comment.splitlines()[0]


def test_a_stand_in_is_older_than_the_report_and_one_that_will_not_install_has_a_predecessor(index, gadget):
    index("1.1", CRASHES, "2024-02-01")
    index("1.2", "import absent", "2024-03-01")
    index("1.3", PASSES, "2024-06-01")
    findings, _ = gadget("It runs", day="2024-06-01")
    assert (findings.reported.revision.id, findings.fixed) == ("1.1", True)


def test_a_bug_of_a_development_build_is_looked_for_in_the_next_release_too(index, gadget):
    index("1.1", PASSES, "2024-02-01")
    index("1.2", CRASHES, "2024-03-01")
    findings, comment = gadget("gadget 1.2.dev7", day="2024-02-20", last_step="reported")
    assert (findings.verdict, findings.reported.revision.id) == ("reproduced", "1.2")
    assert "stand-in" in comment.splitlines()[0]


def test_a_later_releases_pass_does_not_hide_that_the_earlier_one_is_broken(index, gadget):
    index("1.1", "import absent", "2024-02-01")
    index("1.2", PASSES, "2024-03-01")
    findings, _ = gadget("gadget 1.2.dev7", day="2024-02-20", last_step="reported")
    assert (findings.verdict, findings.reported.revision.id) == ("could-not-run", "1.1")


def test_a_report_older_than_all_that_installs_is_tried_on_the_first_release_since(index, gadget):
    index("2.0", CRASHES, "2024-03-01")
    index("2.1", PASSES, "2024-04-01")
    findings, comment = gadget("gadget 1.2", day="2020-01-01", last_step="reported")
    assert (findings.verdict, findings.reported.revision.id) == ("reproduced", "2.0")
    assert "stand-in" in comment.splitlines()[0]


def test_a_package_that_a_later_release_no_longer_brings_along_is_installed_for_it(index, case_for):
    index("1.0", "", "2024-01-01", name="helper")
    index("1.2", CRASHES, "2024-03-01", needs="helper")
    index("1.3", PASSES, "2024-04-01")
    body = BODY.format("gadget 1.2").replace("import gadget", "import gadget, helper")
    case = case_for(body, config="builds: [{pypi: gadget}]\nallow_packages: [helper]", title="poke segfaults")
    findings = triage(case)
    assert findings.fixed
    assert "For 1.3 I also installed `helper`." in render(findings, case.project)


def test_runs_settle_which_of_two_versions_crashes(index, gadget):
    index("1.1", CRASHES, "2024-02-01")
    index("1.2", PASSES, "2024-03-01")
    findings, _ = gadget("We have gadget 1.2 on one machine and gadget 1.1 on another,")
    assert (findings.verdict, findings.reported.revision.id) == ("reproduced", "1.1")


def test_a_missing_import_an_allowed_package_and_an_uncalled_function_are_repaired_in_turn(index, case_for):
    index("1.2", CRASHES, "2024-03-01")
    index("1.0", "", "2024-01-01", name="helper")
    body = "gadget 1.2 on Python 3.11 segfaults:\n```python\nimport helper\n\ndef main():\n    gadget.poke()\n```"
    case = case_for(body, config="builds: [{pypi: gadget}]\nallow_packages: [helper]", title="poke segfaults")
    findings = triage(case)
    assert findings.verdict == "reproduced"
    assert "I installed `helper`, added a call of `main` and added `import gadget`." in render(findings, case.project)


def test_a_script_that_never_imports_the_project_proves_nothing(index, gadget):
    index("1.2", PASSES, "2024-03-01")
    assert gadget()[0].not_reproduced
    findings, comment = gadget(body=BODY.replace("import gadget\ngadget.poke()", "import os\nprint(os.getcwd())"))
    assert not findings.not_reproduced
    assert "the project's code never ran" in comment


def test_a_pass_without_the_settings_that_the_thread_mentions_proves_nothing(index, gadget):
    index("1.2", "import os\ndef poke(): os.path.exists('gadget.ini')\n", "2024-03-01")
    findings, comment = gadget(body=f"{BODY}\n\nFast mode is on in my gadget.ini.", last_step="reported")
    assert not findings.not_reproduced
    assert "a file that the thread names and does not show" in comment


def test_an_unpublished_release_candidate_stands_for_its_final_only_once_that_is_out(index, gadget):
    index("1.1", CRASHES, "2024-02-01")
    index("1.2", CRASHES, "2024-03-01")
    after, _ = gadget("gadget 1.2rc20240225")
    before, comment = gadget("gadget 1.2rc20240225", day="2024-02-26")
    assert (after.reported.revision.id, before.reported.revision.id) == ("1.2", "1.1")
    assert "stand-in" in comment


def test_a_package_that_the_config_lacks_is_named_and_never_installed(index, gadget, site):
    index("1.2", CRASHES, "2024-03-01")
    index("1.0", "", "2024-01-01", name="heavy")
    body = BODY.replace("gadget.poke()", "import heavy\nheavy and gadget.poke()")
    findings, comment = gadget(body=body)
    assert (findings.verdict, worth_saying(findings)) == ("could-not-run", False)
    assert "`allow_packages`" in comment
    assert not [path for path in site.requests if "heavy" in path]
    assert gadget(body=body, wheels=["heavy"])[0].verdict == "reproduced"


@pytest.mark.parametrize("key", ["index", "find_links"])
def test_nightlies_on_a_page_without_dates_are_dated_by_their_numbers(index, case_for, site, key):
    index("1.0", "", "2024-01-01", name="helper")
    index("2.0", "raise ImportError('drifted')", "2024-09-01", name="helper")
    nightlies = {"1.0rc20240301": PASSES, "1.0rc20240302": CRASHES, "1.0rc20240303": CRASHES, "1.0rc20240304": PASSES}
    for version, code in nightlies.items():
        index(version, "import helper\n" + code, "2024-01-01", needs="helper")
    page = site.folder / "nightly" / "gadget"
    page.parent.mkdir()
    (site.folder / "gadget").rename(page)
    (page / "index.html").unlink()  # which leaves the server's own list of the folder
    url = f"{site.url}/nightly/" + ("gadget/" if key == "find_links" else "")
    config = f"builds: [{{pypi: gadget, {key}: '{url}'}}]"

    findings = triage(case_for(BODY.format("It runs"), config=config, title="poke segfaults", day="2024-03-04"))

    assert (findings.reported.revision.id, findings.verdict) == ("1.0rc20240303", "reproduced")
    assert (findings.cause.after.id, findings.fix.after.id) == ("1.0rc20240302", "1.0rc20240304")


def keep_build(site, name, script):
    with tarfile.open(site.folder / f"{name}.tar.gz", "w:gz") as archive:
        entry = tarfile.TarInfo("tally-build/bin/tally")
        entry.size, entry.mode = len(script), 0o755
        archive.addfile(entry, io.BytesIO(script.encode()))


def test_kept_builds_are_bisected_unasked_and_gaps_are_closed_by_compiling_only_on_request(case_for, site, tmp_path):
    config = CONFIG.replace("builds:\n", f"builds:\n  - download: {site.url}/{{commit}}.tar.gz\n")
    tally = tally_project(tmp_path / "tally", config=config)
    for commit, ending in {tally.good: "exit 0", tally.reported: "kill -SEGV $$", tally.fix: "exit 0"}.items():
        keep_build(site, commit, f"#!/bin/sh\n{ending}\n")
    case = case_for(issue_body(tally.reported), tally.repo.path)

    unasked = triage(case)
    assert (unasked.newest.revision.id, unasked.fix.hidden, unasked.cause.hidden) == (tally.fix, 1, 1)
    asked = triage(case, bisect="all")
    assert (asked.fix.after.id, asked.fix.hidden, asked.cause.after.id) == (tally.fix, 0, tally.cause)


def test_an_old_spelling_is_repaired_and_a_usage_text_is_no_pass(case_for, site, tmp_path):
    keep_build(site, "1.0", '#!/bin/sh\n[ "$1" = --new-flag ] && kill -SEGV $$\necho "usage: tally [--new-flag]"\n')
    config = f"builds: [{{download: '{site.url}/{{version}}.tar.gz'}}]\nnames: [tally]\nprograms: [tally]\n"
    body = "tally 1.0\n\n" + issue_body(trace=False).replace("$ tally", "$ tally --old-flag")
    assert triage(case_for(body, config=config)).reported.outcome.result == "fails"

    case = case_for(body, config=config + "renames: [{old: --old-flag, new: --new-flag}]")
    assert "I changed `--old-flag` to `--new-flag`." in render(triage(case), case.project)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("tally other.txt", "Reproduced"),
        ("cat other.txt | LANG=C tally", "Reproduced"),
        ("tally-lint tally", "No build in `.github/crashbot.yml` lists the repro's program"),
    ],
)
def test_a_project_published_in_parts_runs_the_part_that_has_the_program(case_for, site, command, said):
    keep_build(site, "tally-1.0", "#!/bin/sh\nkill -SEGV $$\n")
    parts = [f"{{download: '{site.url}/{name}-{{version}}.tar.gz', programs: {name}}}" for name in ("other", "tally")]
    config = f"builds: [{', '.join(parts)}]\nnames: [tally]\nprograms: [tally*]"
    body = issue_body(trace=False).replace("tally numbers.txt", command).replace("numbers.txt", "other.txt")
    case = case_for(f"tally 1.0\n\n{body}", config=config)
    assert said in render(triage(case), case.project)
    assert not [path for path in site.requests if "other" in path]


def test_a_modules_own_number_gives_way_to_the_one_that_was_published(index, gadget):
    index("1.2", CRASHES, "2024-03-01")
    findings, _ = gadget("`gadget.__version__` says 0.4.77 (pip lists it as gadget 1.2)")
    assert (findings.reported.revision.id, findings.reported.revision.exact) == ("1.2", True)


def test_a_fix_behind_an_error_on_the_newest_is_found_without_asking_for_a_bisection(index, case_for):
    for version, code in {"1.2": CRASHES, "1.3": PASSES, "2.0": "def renamed(): pass\n"}.items():
        index(version, code, "2024-03-01")
    case = case_for(BODY.format("gadget 1.2"), config="builds: [{pypi: gadget}]", title="poke segfaults")
    findings = triage(case, bisect="none")
    assert (findings.newest.outcome.result, findings.fixed, findings.fix.after.id) == ("fails", True, "1.3")


DIVIDES = "def share(count): return 6 // count\n"
SHARES = "def share(count): return count and 6 // count\n"
NO_REPRO = """gadget 1.0 on Python 3.11, with private data:
```
Traceback (most recent call last):
  File "/app/job.py", line 3, in <module>
  File "/src/gadget/gadget.py", line 1, in share
    def share(count): return 6 // count
ZeroDivisionError: integer division or modulo by zero
```"""
OLD_TEST = "import gadget\ngadget.share(2)\n"
NEW_TEST = OLD_TEST + "gadget.share(0)\n"


@pytest.fixture
def shares(index, case_for, tmp_path):
    """A repository at the crashing release. Its `proven()` publishes a sound one, and lists the proven commits."""
    repo = Repo(tmp_path / "gadget")
    repo.commit("Start", {"gadget.py": DIVIDES, "tests/shares.py": OLD_TEST}, tag="v1.0")
    index("1.0", DIVIDES, "2024-01-01")
    index("1.1", SHARES, "2024-07-01")

    def proven():
        config = "builds: [{pypi: gadget}]\nrun: {.py: 'python {file}'}"
        findings = triage(case_for(NO_REPRO, repo.path, config=config, title="share crashes"), last_step="fix")
        assert findings.fix.after.id == "1.1"
        return [commit.commit for commit in findings.related if commit.proven]

    repo.proven = proven
    return repo


def test_a_fix_is_proven_by_a_release_that_holds_only_its_backport(shares):
    files = {"gadget.py": SHARES, "tests/shares.py": NEW_TEST}
    shares.branch("release")
    shares.commit("[1.x] Allow a count of zero (#9)", files, tag="v1.1")
    shares.switch("main")
    fix = shares.commit("Allow a count of zero (#8)", files)
    assert shares.proven() == [fix]


def test_a_commit_is_not_proven_by_a_case_that_an_earlier_one_added(shares):
    shares.commit("Rework", {"arithmetic.py": "\n", "tests/shares.py": NEW_TEST})
    files = {"gadget.py": SHARES, "tests/shares.py": NEW_TEST + "gadget.share(3)\n"}
    shares.commit("Fix a crash in share, a division by zero", files, tag="v1.1")
    assert shares.proven() == []


def test_a_commit_with_only_a_test_and_a_release_note_is_not_proven(shares):
    shares.commit("Rework", {"gadget.py": SHARES})
    shares.commit("Test share", {"tests/shares.py": NEW_TEST, "changelog.d/8.bugfix": "share\n"}, tag="v1.1")
    assert shares.proven() == []
