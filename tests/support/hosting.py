"""The `tally` project on the fake GitHub."""

from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

import psutil

from tests.support.fake_github.world import Repository
from tests.support.projects import CONFIG, SOUND, Tally, issue_body
from tests.support.repos import Repo

NO_BUILDS = "programs: [tally]\n"  # reports are read and nothing is built, which is quick
# An assertion, reported with its backtrace, needs no gdb, which is slow. The line `nap SECONDS` makes it wait.
FIXED = "#include <assert.h>\n#include <unistd.h>\n" + SOUND.replace(
    "atoi(line);", "line[0] == 'n' ? usleep(atof(line + 4) * 1e6) : atoi(line);"
)
ASSERTING = FIXED.replace("if (!colon) return 0;", "assert(colon != NULL);")
TITLE = "tally aborts on a weight without a value"
MESSAGE = """\
```
tally: tally.c:9: parse_weight: Assertion `colon != NULL' failed.

Program received signal SIGABRT, Aborted.
#0  0x00007ffff7e01472 in __GI_abort () at ./stdlib/abort.c:79
#1  0x00007ffff7e0fec2 in __GI___assert_fail (assertion=0x555555556020 "colon != NULL") at ./assert/assert.c:103
#2  0x00005555555551d5 in parse_weight (line=0x7fffffffdd00 "weight") at tally.c:9
#3  0x00005555555552a1 in main (argc=2, argv=0x7fffffffdef8) at tally.c:24
```
"""


def report_text(commit=None, lines="1\nweight\n2\n"):
    text = issue_body(commit, trace=False, lines=lines)
    return text.replace("Segmentation fault (core dumped)\n```\n", MESSAGE.removeprefix("```\n"))


@dataclass
class Hosted:
    tally: Tally
    repo: Repository

    def report(self, commit=None, by="reporter", **options):
        return self.repo.open_issue(TITLE, report_text(commit or self.tally.reported, **options), by)

    def report_without_repro(self, by="reporter"):
        return self.repo.open_issue(TITLE, f"I built commit {self.tally.reported} on Linux.\n\n{MESSAGE}", by)

    def report_slow(self, seconds):
        return self.report(lines=f"nap {seconds}\nweight\n")

    def commit(self, message, files, **options):
        commit = self.tally.repo.commit(message, files, **options)
        self.repo.announce_push()
        return commit

    def propose(self, files, body="", title="Propose a change"):
        """A pull request from a fork."""
        head = self.tally.repo.pull_request(len(self.repo.threads) + len(self.repo.removed) + 1, files)
        return self.repo.open_pull_request(title, body, head)

    def calls(self, verbs="GET POST PATCH DELETE"):
        calls = list(self.repo.github.calls)
        return [call for call in calls if call.installation == self.repo.installation.id and call.verb in verbs]

    def writes(self):
        return [call for call in self.calls("POST PATCH DELETE") if call.path.startswith("/repositories/")]


def host_tally(github, folder, config=CONFIG, *, fixed=False, private=False, owner=None, name="tally"):
    git = Repo(folder)
    good = git.commit(
        "Add tally", {"tally.c": FIXED, ".github/crashbot.yml": config.replace("seconds: 20", "seconds: 200")}
    )
    cause = git.commit("Tidy the colon check", {"tally.c": ASSERTING})
    reported = git.commit("Describe the format", {"README": "One number to a line.\n"})
    fix = (
        git.commit("Fix the assertion in parse_weight on a weight without a value", {"tally.c": FIXED})
        if fixed
        else None
    )
    tally = Tally(git, good, cause, reported, fix)
    return Hosted(tally, github.add_repository(f"{owner or 'org-' + uuid4().hex[:8]}/{name}", folder, private=private))


def sleeping(service, name):
    """The worker's descendants that run this program and wait."""
    found = []
    for process in service.descendants():
        with suppress(psutil.Error):
            if process.name() == name and process.status() == psutil.STATUS_SLEEPING:
                found.append(process)
    return found


def running_repros(service):
    return sleeping(service, "tally")


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
