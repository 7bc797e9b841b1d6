"""The few lines that stand for one issue in a list."""

from enum import StrEnum
from pathlib import PureWindowsPath

from pydantic import BaseModel, ConfigDict

from bot.comment.phrases import commit_link, crash_phrase, sentence, short_name, site_link
from bot.comment.quoting import plain
from bot.comment.render import headline
from bot.model.case import Project
from bot.model.findings import Findings, Row, Verdict
from bot.model.outcome import Result
from bot.pages.causes import Cause, cause_of
from bot.signature.signatures import signature_of

MAX_NAME_CHARACTERS = 120


class Group(StrEnum):
    """What a maintainer would do with an issue, in the page's order. The names are stored."""

    FIXED = "Fixed"
    GONE = "No longer crashes"
    CRASHES = "Still crashes"
    REPRODUCED = "Reproduced"
    DIFFERENT = "Crashes another way"
    NOT_REPRODUCED = "Not reproduced"
    UNSETTLED = "Passes, but unsettled"
    NEEDS_INFO = "Needs information"
    WAITING = "Waiting"
    NOT_RUN = "Could not run"
    NO_CRASH = "Not a crash"


_GROUPS = {
    Verdict.DIFFERENT_CRASH: Group.DIFFERENT,
    Verdict.NOT_REPRODUCED: Group.UNSETTLED,
    Verdict.NEEDS_INFO: Group.NEEDS_INFO,
    Verdict.COULD_NOT_RUN: Group.NOT_RUN,
    Verdict.NOT_A_CRASH: Group.NO_CRASH,
}


class StripCell(BaseModel):
    """One revision in the strip of results."""

    revision: str
    outcome: str  # a `Result`; "unavailable" for any run that proves nothing
    runs: int = 0
    crashes: int = 0
    is_reported: bool = False


class Summary(BaseModel):
    """One issue. A sweep stores these fields in each line of its results, so a new one needs a default."""

    model_config = ConfigDict(frozen=True)

    name: str
    title: str
    url: str | None = None
    group: str  # the name of a `Group`
    headline: str = ""  # Markdown, as is `lead`
    wanted: tuple[str, ...] = ()
    lead: str | None = None
    signature: str | None = None
    file: str | None = None
    function: str | None = None
    strip: tuple[StripCell, ...] = ()
    cause: Cause | None = None  # why it has no verdict
    is_regression: bool = False
    is_open: bool = True


def summarise(findings: Findings, project: Project, title: str, name: str, number: int | None = None) -> Summary:
    """Sum up an issue's findings."""
    group = group_of(findings)
    file, function = _place(findings)
    return Summary(
        name=name,
        title=_encodable(title),
        url=f"{project.url}/issues/{number}" if number else None,
        group=group.name,
        headline=_encodable(_headline(findings, project)),
        wanted=tuple(map(_encodable, findings.wanted)),
        lead=_lead(findings, project),
        signature=_signature(findings),
        file=file,
        function=function,
        strip=tuple(_cell(row, findings) for row in findings.probed),
        cause=cause_of(findings) if group in (Group.NOT_RUN, Group.UNSETTLED) else None,
        is_regression=findings.regression and not findings.gone,
    )


def group_of(findings: Findings) -> Group:
    """Sort an issue by the claims that its findings allow."""
    if findings.fixed:
        return Group.FIXED
    if findings.no_longer_crashes:
        return Group.GONE
    if findings.not_reproduced:
        return Group.NOT_REPRODUCED
    if findings.verdict is Verdict.REPRODUCED:
        still_crashes = findings.newest is not None and findings.newest.outcome.result is Result.SAME_CRASH
        if still_crashes:
            return Group.CRASHES
        return Group.REPRODUCED
    if findings.progress:
        return Group.WAITING
    return _GROUPS[findings.verdict]


def _headline(findings: Findings, project: Project) -> str:
    if findings.reported:
        return headline(findings, project)
    if findings.located:
        return sentence(crash_phrase(findings.located, site_link(findings, project)))
    return ""


def _lead(findings: Findings, project: Project) -> str | None:
    likely = next((ranked for ranked in findings.related if ranked.confident), None)
    if likely is None:
        return None
    return f"Likely fix: {commit_link(likely.commit, project)} {plain(likely.subject, MAX_NAME_CHARACTERS)}"


def _signature(findings: Findings) -> str | None:
    for crash in filter(None, (findings.observed, findings.crash)):
        if signature := signature_of(crash):
            return signature.dumps()
    return None


def _place(findings: Findings) -> tuple[str | None, str | None]:
    """Return the crashing file and function."""
    frame = findings.located.top_frame if findings.located else None
    file, function = findings.site, None
    if frame and frame.file and not file:
        file = _encodable(PureWindowsPath(frame.file).name)  # it splits at either kind of slash
    if frame and frame.function and frame.function != "<module>":
        function = _encodable(short_name(frame.function)[:MAX_NAME_CHARACTERS])
    return file, function


def _cell(row: Row, findings: Findings) -> StripCell:
    outcome = row.outcome
    is_judged = outcome.runs > 0 and not outcome.inconclusive
    return StripCell(
        revision=row.revision.short,
        outcome=outcome.result if is_judged else Result.UNAVAILABLE,
        runs=outcome.runs,
        crashes=outcome.crashes,
        is_reported=findings.reported is not None and findings.reported.revision == row.revision,
    )


def _encodable(text: str) -> str:
    """Replace the stray bytes of a binary file, which JSON can't hold."""
    return text.encode("utf-8", "replace").decode()
