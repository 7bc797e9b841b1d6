"""`/verify [#PR or REV]`"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from bot.commands.command import NUMBER, REVISION, Answer, Command, Request, local_number
from bot.commands.parsing import Order
from bot.comment.quoting import code, prose
from bot.comment.render import verification_line
from bot.github.errors import GitHubError, GoneError
from bot.github.model import PullRequest
from bot.model.case import Case
from bot.model.findings import Verification
from bot.model.report import Thread
from bot.triage.needs import runnable
from bot.triage.requests import verify_head
from config.errors import InputError

log = logging.getLogger(__name__)

MAX_SUBJECTS = 5  # issues or tests that one command runs

_TEST_PATH = re.compile(r"(?:^|[/_.-])(?:tests?|testsuite|testdata|regress\w*|spec)[/_.-]", re.IGNORECASE)


def _pin(order: Order, request: Request) -> str:
    """A pull request becomes `#N HASH` now, so that a later push is not what gets built."""
    if re.fullmatch(NUMBER, order.arguments):
        number = local_number(order.arguments, request)
    elif order.arguments:
        return order.arguments
    elif request.issue.is_pull_request:
        number = request.issue.number
    else:
        raise InputError("Usage on an issue: `/verify #PR` or `/verify REV`")
    try:
        return f"#{number} {request.github.pull_request(number).head}"
    except GoneError:
        raise InputError(f"This repository has no pull request {number}.") from None


def _run(order: Order, request: Request) -> Answer:
    number, _, head = order.arguments.rpartition(" ")
    pull = request.github.pull_request(int(number[1:])) if number else None
    if pull:
        request.fetch_pull_request(pull.number)

    def check(case: Case) -> Verification:
        return verify_head(case, head, target=pull.target if pull else None, pull_request=pull.number if pull else None)

    if not request.issue.is_pull_request:
        case, findings = request.case(), request.findings()
        new = check(case)
        older = (
            old for old in findings.verifications if (old.pull_request or old.head) != (new.pull_request or new.head)
        )
        return Answer(
            verification_line(new, case.project), replace(findings, verifications=(*older, new)[-MAX_SUBJECTS:])
        )

    if pull and pull.number == request.issue.number:
        subjects = _subjects(pull, head, request)
    else:
        here = request.github.pull_request(request.issue.number)
        request.fetch_pull_request(here.number)  # REV may be one of its commits
        subjects = _subjects(here, here.head, request)
    lines = []
    for name, case in subjects:
        try:
            lines.append(f"{name}: {verification_line(check(case), case.project)}")
        except InputError as error:
            lines.append(f"{name}: not checked at {code(head[:10])}: {prose(str(error))}")
    return Answer("\n\n".join(lines))


def _subjects(pull: PullRequest, head: str, request: Request) -> list[tuple[str, Case]]:
    """The issues that it closes; or else the report in its own thread; or else the tests that it adds."""
    subjects = [(f"#{number}", case) for number, case in _closed_issues(pull, request) if _can_run(case)]
    if not subjects and request.known():
        subjects = [("The crash reported here", request.case())]
    subjects = subjects or [(code(path), case) for path, case in _added_tests(pull, head, request) if _can_run(case)]
    if not subjects:
        raise InputError(
            f"Nothing to check {code(head[:10])} against: this pull request closes no crash issue that has a repro, "
            "and adds no test that I can run. `/verify #PR` on the issue works too."
        )
    return subjects


def _can_run(case: Case) -> bool:
    return runnable(case.report.repro, case.project.config).command is not None


def closed_numbers(text: str, repo: str) -> list[int]:
    """By GitHub's closing keywords."""
    place = rf"(?:#|{re.escape(repo)}#|https?://[^/\s]+/{re.escape(repo)}/issues/)"
    found = re.findall(rf"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+{place}([0-9]{{1,9}})\b", text, re.IGNORECASE)
    return list(dict.fromkeys(map(int, found)))


def _closed_issues(pull: PullRequest, request: Request) -> Iterator[tuple[int, Case]]:
    # GitHub's own list leaves out the title's keywords, and all of them unless the target is the default branch.
    numbers = closed_numbers(f"{pull.title}\n{pull.body}", request.github.repository.full_name)
    try:
        numbers += request.github.linked_issues(pull.number)
    except GitHubError as error:  # as when one lies in a repository that we may not see
        log.warning("can't list the linked issues: %s", error)
    for number in list(dict.fromkeys(numbers))[:MAX_SUBJECTS]:
        try:
            yield number, request.case_of(number)
        except InputError:
            continue


def _added_tests(pull: PullRequest, head: str, request: Request) -> Iterator[tuple[str, Case]]:
    for path in list(filter(_TEST_PATH.search, request.github.added_files(pull.number)))[:MAX_SUBJECTS]:
        try:
            content = request.github.file(path, head) or ""
        except InputError:
            continue
        file = PurePosixPath(path)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
        body = f"`{file.name}`:\n{fence}{file.suffix[1:]}\n{content.rstrip()}\n{fence}\n"
        yield path, request.case_of(Thread(f"Test {file.name}", body))


COMMAND = Command(
    "verify",
    "[#PR or REV]",
    "Checks a fix. On a pull request: against the issues it closes, or the test it adds.",
    _run,
    grammar=rf"(?:{NUMBER}|{REVISION})?",
    accept=_pin,
)
