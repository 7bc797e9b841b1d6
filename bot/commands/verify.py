"""`/verify [#PR or REV]`"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from bot.commands.command import NUMBER, REVISION, Answer, Command, Request, local_number
from bot.commands.parsing import CommandCall
from bot.comment.quoting import code, prose
from bot.comment.render import verification_line
from bot.github.errors import GitHubError, GoneError
from bot.github.model import CheckRun, PullRequest
from bot.model.case import Case
from bot.model.findings import Verification
from bot.model.outcome import Result
from bot.model.problems import UnavailableError
from bot.model.repro import ReproFile
from bot.model.revision import SHORT_HASH_LENGTH
from bot.triage import has_something_to_run
from bot.triage.requests import verify_head
from config.errors import InputError

log = logging.getLogger(__name__)

MAX_SUBJECTS = 5  # issues or tests that one command runs

_TEST_PATH = re.compile(r"(?:^|[/_.-])(?:tests?|testsuite|testdata|regress\w*|spec)[/_.-]", re.IGNORECASE)
_CLOSING_KEYWORD = r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"


class _Change(NamedTuple):
    """What is to be verified."""

    head: str
    pull: PullRequest | None = None


def closed_numbers(text: str, repo: str) -> list[int]:
    """List the issues that a text closes by GitHub's keywords, such as "Fixes #12"."""
    place = rf"(?:#|{re.escape(repo)}#|https?://[^/\s]+/{re.escape(repo)}/issues/)"
    found = re.findall(rf"{_CLOSING_KEYWORD}{place}([0-9]{{1,9}})\b", text, re.IGNORECASE)
    return list(dict.fromkeys(map(int, found)))


def _pin(call: CommandCall, request: Request) -> str:
    """Turn a pull request into `#N HASH` now, so that a later push is not what gets built."""
    if re.fullmatch(NUMBER, call.arguments):
        number = local_number(call.arguments, request)
    elif call.arguments:
        return call.arguments
    elif request.issue.is_pull_request:
        number = request.issue.number
    else:
        raise InputError("Usage on an issue: `/verify #PR` or `/verify REV`")
    try:
        return f"#{number} {request.github.pull_request(number).head}"
    except GoneError:
        raise InputError(f"This repository has no pull request {number}.") from None


def _run(call: CommandCall, request: Request) -> Answer:
    number, _, head = call.arguments.rpartition(" ")
    change = _Change(head)
    if number:
        pull = request.github.pull_request(int(number.removeprefix("#")))
        request.fetch_pull_request(pull.number)
        change = _Change(head, pull)
    if request.issue.is_pull_request:
        return _answer_on_pull_request(change, request)
    return _answer_on_issue(change, request)


def _answer_on_issue(change: _Change, request: Request) -> Answer:
    case, findings = request.case(), request.findings()
    new = _verify(case, change)
    others = [old for old in findings.verifications if _what_was_checked(old) != _what_was_checked(new)]
    findings = replace(findings, verifications=(*others, new)[-MAX_SUBJECTS:])
    text = verification_line(new, case.project)
    return Answer(text, findings, check_run=_check_run(change, [new], f"#{request.issue.number}: {text}"))


def _answer_on_pull_request(change: _Change, request: Request) -> Answer:
    if change.pull and change.pull.number == request.issue.number:
        subjects = _subjects(change.pull, change.head, request)
    else:
        here = request.github.pull_request(request.issue.number)
        request.fetch_pull_request(here.number)  # REV may be one of its commits
        subjects = _subjects(here, here.head, request)
    lines: list[str] = []
    results: list[Verification | None] = []
    for name, case in subjects:
        try:
            verification = _verify(case, change)
        except InputError as error:
            lines.append(f"{name}: not checked at {code(change.head[:SHORT_HASH_LENGTH])}: {prose(str(error))}")
            results.append(None)
        else:
            lines.append(f"{name}: {verification_line(verification, case.project)}")
            results.append(verification)
    text = "\n\n".join(lines)
    return Answer(text, check_run=_check_run(change, results, text))


def _verify(case: Case, change: _Change) -> Verification:
    if change.pull:
        verification = verify_head(case, change.head, target=change.pull.target, pull_request=change.pull.number)
    else:
        verification = verify_head(case, change.head)
    for check in verification.results:
        for outcome in (check.base, check.head):
            if outcome.problem and outcome.problem.is_ours:  # no answer: the job waits and runs again
                raise UnavailableError(outcome.detail, outcome.problem.kind, outcome.problem.subject)
    return verification


def _what_was_checked(verification: Verification) -> int | str:
    return verification.pull_request or verification.head


def _check_run(change: _Change, results: list[Verification | None], summary: str) -> CheckRun | None:
    """Sum up a pull request's results. None among them stands for a subject that could not be checked."""
    if not change.pull:
        return None
    checked = list(filter(None, results))
    if len(checked) == len(results) and all(each.fixes for each in checked):
        return CheckRun(head=change.head, conclusion="success", title="Fixes the crash", summary=summary)
    on_head = [check.head.result for each in checked for check in each.results]
    if Result.SAME_CRASH in on_head:
        return CheckRun(head=change.head, conclusion="failure", title="Still crashes", summary=summary)
    return CheckRun(head=change.head, conclusion="neutral", title="No fix was shown", summary=summary)


def _subjects(pull: PullRequest, head: str, request: Request) -> list[tuple[str, Case]]:
    """Choose the issues that it closes; or else the report in its own thread; or else the tests that it adds."""
    if issues := list(_closed_issues(pull, request)):
        return issues
    if request.known():
        return [("The crash reported here", request.case())]
    if tests := list(_added_tests(pull, head, request)):
        return tests
    raise InputError(
        f"Nothing to check {code(head[:SHORT_HASH_LENGTH])} against: this pull request closes no crash issue that "
        "has a repro, and adds no test that I can run. `/verify #PR` on the issue works too."
    )


def _closed_issues(pull: PullRequest, request: Request) -> Iterator[tuple[str, Case]]:
    # GitHub's own list leaves out the title's keywords, and all of them unless the target is the default branch.
    numbers = closed_numbers(f"{pull.title}\n{pull.body}", request.github.repository.full_name)
    try:
        numbers += request.github.linked_issues(pull.number)
    except GitHubError as error:  # as when one lies in a repository that we may not see
        log.warning("can't list the linked issues: %s", error)
    for number in list(dict.fromkeys(numbers))[:MAX_SUBJECTS]:
        try:
            case = request.case_of(number)
        except InputError:
            continue
        if has_something_to_run(case):
            yield f"#{number}", case


def _added_tests(pull: PullRequest, head: str, request: Request) -> Iterator[tuple[str, Case]]:
    tests = [path for path in request.github.added_files(pull.number) if _TEST_PATH.search(path)]
    for path in tests[:MAX_SUBJECTS]:
        try:
            content = request.github.file(path, head) or ""
        except InputError:
            continue
        case = request.case_of(ReproFile(PurePosixPath(path).name, content))
        if has_something_to_run(case):
            yield code(path), case


COMMAND = Command(
    "verify",
    "[#PR or REV]",
    "Checks a fix. On a pull request: against the issues it closes, or the test it adds.",
    _run,
    grammar=rf"(?:{NUMBER}|{REVISION})?",
    accept=_pin,
)
