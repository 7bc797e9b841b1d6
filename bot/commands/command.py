"""What a command is, and what it may ask of the conversation in which it was given."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from bot.commands.parsing import Order
from bot.github.model import Comment, Issue
from bot.github.reader import Reader
from bot.model.case import Case
from bot.model.findings import Findings
from bot.model.report import Thread
from config.errors import InputError

# A version, tag, branch or hash: it can't pass for an option or a range.
REVISION = r"\w(?:[\w+!/-]|\.(?!\.)){0,199}"
NUMBER = r"(?:#|https?://\S+/(?:issues|pull)/)[1-9][0-9]{0,8}"


@dataclass(frozen=True)
class Standing:
    """What the thread's authorised commands say, taken in order."""

    asked: bool = False  # somebody asked for work here
    is_crash: bool | None = None  # None leaves it to the reader
    duplicate_of: int | None = None
    replacement: str | None = None  # a comment whose code blocks are the repro
    wheels: tuple[str, ...] = ()
    report_in: Comment | None = None  # the review comment that holds the report, or answers it


@dataclass(frozen=True)
class Answer:
    text: str | None = None  # the reply
    findings: Findings | None = None  # what is known now, if that changed
    repeats_comment: bool = False  # the reply is left out if the main comment is new, and so sends its own e-mail


class Request(Protocol):
    @property
    def issue(self) -> Issue: ...

    @property
    def github(self) -> Reader: ...

    def case(self) -> Case:
        """This thread's; raises InputError if it reports no crash."""

    def case_of(self, source: int | Thread) -> Case:
        """Another issue's, or that of a thread made up for the purpose."""

    def findings(self) -> Findings:
        """What is known, after a triage if there has been none of the thread as it now stands."""

    def known(self) -> Findings | None:
        """What is known of the thread as it now stands, without running anything."""

    def triage(self) -> Findings: ...

    def with_neighbours(self, findings: Findings) -> Findings:
        """Adds duplicates and open pull requests."""

    def fetch_pull_request(self, number: int) -> None: ...

    def cancel(self) -> None: ...


@dataclass(frozen=True)
class Command:
    name: str
    usage: str  # of its arguments
    summary: str
    run: Callable[[Order, Request], Answer]
    grammar: str = ""  # a pattern for all of its arguments
    effort: Literal["none", "reads", "runs"] = "runs"  # "none" is done at once; "runs" may have to compile
    amend: Callable[[Order, Standing], Standing] = lambda order, standing: standing
    # Runs as soon as the order arrives, and raises InputError to refuse it. What it returns replaces the arguments.
    accept: Callable[[Order, Request], str] = lambda order, request: order.arguments
    open_to_author: Callable[[Order], bool] | None = None  # None: not even a refusal

    @property
    def synopsis(self) -> str:
        return f"/{self.name} {self.usage}".rstrip()

    def understands(self, order: Order) -> bool:
        return re.fullmatch(self.grammar, order.arguments) is not None

    def misuse(self) -> InputError:
        return InputError(f"Usage: `{self.synopsis}`")


def number_in(argument: str) -> int:
    """Of `#12`, or of a link."""
    return int(re.split(r"[#/]", argument)[-1])


def local_number(argument: str, request: Request) -> int:
    if "://" in argument and not argument.lower().startswith(f"{request.github.repository.html_url.lower()}/"):
        raise InputError("That link leads to another repository.")
    return number_in(argument)
