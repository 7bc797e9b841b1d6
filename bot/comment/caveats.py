"""What a reader should know before trusting the verdict: doubts, stand-ins, and what was changed to get there."""

from bot.comment.phrases import kind_name, listed, revision_name, sentence
from bot.comment.quoting import prose
from bot.model.case import Project
from bot.model.crash import Crash
from bot.model.findings import Findings

_MAX_NOTES = 8
_MAX_REPAIRS = 8


def caveats(findings: Findings, project: Project) -> list[str]:
    """List the caveats as sentences. The first is the one that most changes what a maintainer should do."""
    notes = [sentence(prose(note)) for note in findings.notes[:_MAX_NOTES]]
    return [*_doubt_about_the_match(findings), *notes, *_repairs(findings, project)]


def _doubt_about_the_match(findings: Findings) -> list[str]:
    reported, seen = findings.crash, findings.observed
    if reported is None or seen is None:
        return []
    if findings.reported is None or findings.reported.outcome.compared:
        return []
    lack = "The traces can't be compared" if reported.top_frame else "The report has no usable trace"
    doubt = f"{lack}, so I can't confirm that it is the same crash."
    if seen.kind == reported.kind:
        return [doubt]
    return [f"My run ends in {_with_article(seen)}, where the report has {_with_article(reported)}. {doubt}"]


def _repairs(findings: Findings, project: Project) -> list[str]:
    if findings.reported is None or not findings.reported.outcome.runs:
        return []
    named = list(findings.reported.outcome.repairs[:_MAX_REPAIRS])
    sentences = [f"I {listed(list(map(prose, named)))}."] if named else []
    for row in filter(None, [findings.first_pass, findings.newest]):
        further = [repair for repair in row.outcome.repairs[:_MAX_REPAIRS] if repair not in named]
        if further:
            sentences.append(f"For {revision_name(row.revision, project)} I also {listed(list(map(prose, further)))}.")
            named += further
    return sentences


def _with_article(crash: Crash) -> str:
    name = kind_name(crash)
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"
