"""Adds the threads that bear on a crash: its duplicates, and the open pull requests that change its file."""

import json
import logging
from dataclasses import replace

from bot.github.errors import OutageError
from bot.github.reader import ChangedFiles
from bot.model.case import Project
from bot.model.findings import Findings, OpenPullRequest
from bot.service.context import JobContext
from bot.service.repository.duplicates import IssueIndex
from config.errors import InputError

log = logging.getLogger(__name__)

MAX_PULL_REQUESTS = 3


def with_related_threads(context: JobContext, project: Project, findings: Findings) -> Findings:
    """Return the findings with their duplicates and open pull requests."""
    duplicates = IssueIndex(context).duplicates(context.job.number, findings, project)
    pulls = []
    if findings.site and not findings.gone:
        for pull in _pull_requests_changing(context, findings.site):
            pulls.append(OpenPullRequest(pull.number, pull.title, f"changes `{findings.site}`"))
    return replace(findings, duplicates=duplicates, open_pull_requests=tuple(pulls))


def fetch_pull_requests_changing(context: JobContext, path: str) -> dict[int, str]:
    """Fetch the open pull requests that change a file, so that their tests can be read. Return each one's head."""
    heads = {}
    for pull in _pull_requests_changing(context, path):
        try:
            heads[pull.number] = context.mirror.fetch_pull_request(pull.number)
        except (InputError, OutageError) as error:
            log.warning("can't fetch pull request %d: %s", pull.number, error)
    return heads


def _pull_requests_changing(context: JobContext, path: str) -> list[ChangedFiles]:
    """Choose the few that change the fewest other files."""
    listed = context.storage.remember("pull-requests", lambda: json.dumps(context.reader.open_pull_requests()))
    pulls = [ChangedFiles(*fields) for fields in json.loads(listed)]
    others = [pull for pull in pulls if pull.number != context.job.number]
    changing = [pull for pull in others if path in pull.paths]
    return sorted(changing, key=lambda pull: len(pull.paths))[:MAX_PULL_REQUESTS]
