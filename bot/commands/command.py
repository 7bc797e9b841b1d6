"""What a command is, and what it may ask of the thread in which it was given."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from bot.commands.parsing import CommandCall
from bot.github.model import CheckRun, Comment, Issue
from bot.github.reader import Reader
from bot.model.case import Case
from bot.model.findings import Findings
from bot.model.repro import ReproFile
from config.errors import InputError
from config.schema import RepoConfig

# A version, tag, branch or hash: it can't pass for an option or a range.
REVISION = r"\w(?:[\w+!/-]|\.(?!\.)){0,199}"
# `#12`, or a link to an issue or a pull request.
NUMBER = r"(?:#|https?://\S+/(?:issues|pull)/)[1-9][0-9]{0,8}"


@dataclass(frozen=True)
class Corrections:
    """What the thread's authorised commands have changed in how it is read, taken in order."""

    is_crash: bool | None = None  # None leaves it to the reader
    duplicate_of: int | None = None
    replacement: str | None = None  # a comment whose code blocks are the repro
    wheels: tuple[str, ...] = ()
    report_in: Comment | None = None  # the review comment that holds the report, or answers it


@dataclass(frozen=True)
class Answer:
    """What a command or another long job has to show."""

    text: str | None = None  # the reply
    findings: Findings | None = None  # what is known now, if that changed
    repeats_comment: bool = False  # the reply is left out if the main comment is new, and so sends its own e-mail
    check_run: CheckRun | None = None
    close_as_duplicate_of: int | None = None  # the original's id, not its number


class Request(Protocol):
    """The thread in which a command was given."""

    @property
    def issue(self) -> Issue:
        """Return the issue or pull request."""

    @property
    def github(self) -> Reader:
        """Return the reader of its repository."""

    @property
    def config(self) -> RepoConfig:
        """Return the repository's config."""

    def case(self) -> Case:
        """Open this thread's case. Raise InputError if it reports no crash."""

    def case_of(self, source: int | ReproFile) -> Case:
        """Open another issue's case, or one whose repro is a test file."""

    def findings(self) -> Findings:
        """Return what is known, after a triage if there has been none of the thread as it now stands."""

    def known(self) -> Findings | None:
        """Return what is known of the thread as it now stands, without running anything."""

    def triage(self) -> Findings:
        """Read the whole thread and run it again."""

    def with_related_threads(self, findings: Findings) -> Findings:
        """Add duplicates and open pull requests."""

    def fetch_pull_request(self, number: int) -> None:
        """Bring a pull request's commits into the mirror."""

    def cancel(self) -> None:
        """Stop the work that was asked for in this thread until now."""


def _correct_nothing(call: CommandCall, corrections: Corrections) -> Corrections:
    return corrections


def _accept_as_given(call: CommandCall, request: Request) -> str:
    return call.arguments


@dataclass(frozen=True)
class Command:
    """One slash command."""

    name: str
    usage: str  # of its arguments
    summary: str
    run: Callable[[CommandCall, Request], Answer]
    grammar: str = ""  # a pattern for all of its arguments
    effort: Literal["none", "reads", "runs"] = "runs"  # "none" is done at once; "runs" may have to compile
    amend: Callable[[CommandCall, Corrections], Corrections] = _correct_nothing
    # Runs as soon as the call arrives, and raises InputError to refuse it. What it returns replaces the arguments.
    accept: Callable[[CommandCall, Request], str] = _accept_as_given
    open_to_author: Callable[[CommandCall], bool] | None = None  # None: the author gets not even a refusal

    @property
    def synopsis(self) -> str:
        """Show how the command is written."""
        return f"/{self.name} {self.usage}".rstrip()

    def understands(self, call: CommandCall) -> bool:
        """Tell whether a call's arguments fit the grammar."""
        return re.fullmatch(self.grammar, call.arguments) is not None

    def misuse(self) -> InputError:
        """Make the error for a call that it does not understand."""
        return InputError(f"Usage: `{self.synopsis}`")


def number_in(argument: str) -> int:
    """Take the number from `#12`, or from a link."""
    return int(re.split(r"[#/]", argument)[-1])


def local_number(argument: str, request: Request) -> int:
    """Take the number as `number_in` does, and refuse a link to another repository."""
    if "://" in argument and not argument.lower().startswith(f"{request.github.repository.html_url.lower()}/"):
        raise InputError("That link leads to another repository.")
    return number_in(argument)
