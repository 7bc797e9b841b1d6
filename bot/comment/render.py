"""The comment: the verdict, the table and the fix on one screen, and the rest folded."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from bot.comment.caveats import caveats
from bot.comment.folded import backtrace_blocks, do_it_yourself_blocks, repro_blocks
from bot.comment.leads import leads
from bot.comment.phrases import bullets, listed, sentence
from bot.comment.quoting import plain, prose
from bot.comment.table import error_blocks, table_rows
from bot.comment.verdict import headline
from bot.comment.verification_reply import verification_line
from bot.model.case import Project
from bot.model.findings import Findings

__all__ = ["headline", "render", "repro_blocks", "unfolded", "verification_line", "worth_saying"]

MAX_CHARACTERS = 40_000

_VERIFICATIONS_SHOWN = 3
_OBSTACLES_SHOWN = 3
_WANTED_SHOWN = 11
_COMMANDS = """- `/repro [REV…]` runs it again; a code block in the same comment replaces the repro
- `/bisect [GOOD..BAD]` finds the cause or the fix
- `/reduce` shrinks the repro
- `/verify #PR` checks a fix
- `/crashbot help` lists the rest"""
_COMMANDS_OPENING = "<details><summary>Commands</summary>"
_FOLD_OPENING = re.compile(r"^<details><summary>([^<\n]*)</summary>$", re.MULTILINE)
_FOLD_CLOSING = re.compile(r"^</details>$", re.MULTILINE)


def worth_saying(findings: Findings) -> bool:
    """Tell whether a comment would do more than repeat the issue or report our own set-up."""
    if not findings.crash:
        return False
    has_run = findings.reported is not None and not findings.obstacles
    has_likely_fix = any(commit.confident for commit in findings.related)
    other_threads = (findings.duplicates, findings.duplicate_of, findings.open_pull_requests)
    return any((has_run, findings.wanted, findings.verifications, has_likely_fix, *other_threads))


def render(findings: Findings, project: Project, number: int | None = None, page_url: str | None = None) -> str:
    """Write the comment in Markdown. `page_url` is the issue's page on the dashboard, if there is one."""
    if not findings.crash:
        return headline(findings, project)
    all_caveats = caveats(findings, project)
    folded = _folded_parts(findings, project, number, all_caveats[1:])
    visible = {
        "headline": headline(findings, project),
        "wanted": listed([prose(item) for item in findings.wanted[:_WANTED_SHOWN]]),
        "obstacles": [prose(obstacle) for obstacle in findings.obstacles[:_OBSTACLES_SHOWN]],
        "rows": table_rows(findings, project),
        "error": error_blocks(findings, project),
        "leads": leads(findings, project),
        "verifications": [verification_line(each, project) for each in findings.verifications[-_VERIFICATIONS_SHOWN:]],
        "caveat": "".join(all_caveats[:1]),
        "progress": plain(findings.progress or ""),
        "page_url": page_url,
    }
    comment = _template().render(visible, folded=folded)
    while len(comment) > MAX_CHARACTERS and folded:  # whole parts only, so that no fence is left open
        folded.remove(max(folded, key=lambda part: sum(map(len, part[1]))))
        comment = _template().render(visible, folded=folded)
    return comment.rstrip("\n")


def unfolded(comment: str) -> str:
    """Rewrite a comment for a terminal or a page. Each folded part gets a heading, and the slash commands go."""
    text = comment.removesuffix(f"{_COMMANDS_OPENING}\n\n{_COMMANDS}\n\n</details>")
    return _FOLD_CLOSING.sub("", _FOLD_OPENING.sub(r"**\1**", text)).strip()


def _folded_parts(
    findings: Findings, project: Project, number: int | None, notes: list[str]
) -> list[tuple[str, list[str]]]:
    parts = {
        "Notes": bullets(notes),
        "What else I tried": bullets([sentence(prose(line)) for line in findings.tried]),
        "Reduced repro": repro_blocks(findings.reduced) if findings.reduced else [],
        "The repro that I ran": repro_blocks(findings.repro) if _differs_from_the_thread(findings) else [],
        "Backtrace from my run": backtrace_blocks(findings),
        "Run it yourself": do_it_yourself_blocks(findings, project, number),
        "Commands": [_COMMANDS],
    }
    return [(title, blocks) for title, blocks in parts.items() if blocks]


def _differs_from_the_thread(findings: Findings) -> bool:
    repro = findings.repro
    is_changed = repro.guessed or bool(repro.repairs)
    return is_changed and findings.observed is not None and findings.reduced is None


@cache
def _template() -> Template:
    # Markdown is escaped by `bot.comment.quoting`, so Jinja's escaping, which is for HTML, stays off.
    environment = Environment(loader=PackageLoader("bot.comment", "."), trim_blocks=True, undefined=StrictUndefined)
    return environment.get_template("comment.md.jinja")
