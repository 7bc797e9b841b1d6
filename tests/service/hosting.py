"""The `tally` project on the fake GitHub."""

from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

import psutil

from tests.support.fake_github.world import Repository
from tests.support.projects import CONFIG, CRASHING, TITLE, TRACE, Tally, issue_body, tally_project

NO_BUILDS = "programs: [tally]\n"  # reports are read and nothing is built, which is quick
# The line `nap SECONDS` makes this one wait, under a name that the test can find.
NAPPING = CRASHING.replace("#include <stdio.h>", "#include <stdio.h>\n#include <unistd.h>").replace(
    "atoi(line);", "line[0] == 'n' ? usleep(atof(line + 4) * 1e6) : atoi(line);"
)


@dataclass
class Hosted:
    tally: Tally
    repo: Repository

    def report(self, commit=None, by="reporter", **options):
        return self.repo.open_issue(TITLE, issue_body(commit or self.tally.reported, **options), by)

    def report_without_repro(self, by="reporter"):
        return self.repo.open_issue(TITLE, f"I built commit {self.tally.reported} on Linux.\n\n{TRACE}", by)

    def report_slow(self, seconds):
        commit = self.commit("Learn to nap", {"tally.c": NAPPING})
        return self.report(commit, lines=f"nap {seconds}\nweight\n")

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


def host_tally(github, folder, config=CONFIG, *, fixed=False, private=False, owner=None):
    tally = tally_project(folder, fixed=fixed, config=config.replace("seconds: 20", "seconds: 200"))
    return Hosted(tally, github.add_repository(f"{owner or 'org-' + uuid4().hex[:8]}/tally", folder, private=private))


def running_repros(service, worker="worker"):
    found = []
    for process in service.descendants(worker):
        with suppress(psutil.Error):
            if process.name() == "tally" and process.status() == psutil.STATUS_SLEEPING:
                found.append(process)
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
