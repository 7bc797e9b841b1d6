"""The comment: the verdict first, then the evidence, on one screen."""

import re
from pathlib import PurePosixPath

from bot.comment.evidence import caveats, errors, table
from bot.comment.leads import leads
from bot.comment.phrases import listed
from bot.comment.quoting import code, fence, plain, prose
from bot.comment.verdict import headline, verification_line
from bot.model.case import Project
from bot.model.crash import Crash, Frame
from bot.model.findings import Findings, Verdict
from bot.model.repro import Repro
from bot.report.crash.noise import runtime_of

__all__ = ["headline", "render", "repro_blocks", "unfolded", "verification_line", "worth_saying"]

MAX_CHARACTERS = 40_000
_FRAMES = 15
_COMMANDS = """- `/repro [REV…]` runs it again; a code block in the same comment replaces the repro
- `/bisect [GOOD..BAD]` finds the cause or the fix
- `/reduce` shrinks the repro
- `/verify #PR` checks a fix
- `/crashbot help` lists the rest"""


def worth_saying(findings: Findings) -> bool:
    """False where a comment could only repeat the issue or report our own set-up."""
    if not findings.crash:
        return False
    guesses = any(candidate.confident for candidate in (*findings.related, *findings.suspects))
    others = findings.duplicates or findings.duplicate_of or findings.open_pull_requests
    ran = findings.reported and not findings.obstacles
    return bool(ran or findings.wanted or findings.verifications or guesses or others)


def render(findings: Findings, project: Project, number: int | None = None, page_url: str | None = None) -> str:
    if not findings.crash:
        return headline(findings, project)
    found = leads(findings, project)
    blocks = [
        headline(findings, project),
        f"Please add {listed([prose(item) for item in findings.wanted])}, and I will run it."
        if findings.wanted
        else "",
        *(prose(obstacle) for obstacle in findings.obstacles),
        table(findings, project),
        *errors(findings, project),
        "\n".join(f"- {line}" for line in found) if len(found) > 1 else "".join(found),
        *(verification_line(each, project) for each in findings.verifications[-3:]),
        caveats(findings, project),
        f"⏳ {plain(findings.progress)}…" if findings.progress else "",
        _details("Reduced repro", repro_blocks(findings.reduced) if findings.reduced else []),
        _backtrace(findings),
        _details("Run it yourself", _by_hand(findings, project, number)),
        _details("Commands", [_COMMANDS]),
    ]
    kept: list[str] = []
    for block in filter(None, blocks):  # whole blocks only, so that no fence is left open
        if sum(map(len, kept)) + len(block) + 2 * len(kept) <= MAX_CHARACTERS:
            kept.append(block)
    return "\n\n".join(kept)


def unfolded(comment: str) -> str:
    """For a terminal or a page: each folded part gets a heading, and the slash commands, of no use there, go."""
    text = comment.removesuffix(_details("Commands", [_COMMANDS]))
    text = re.sub(r"^<details><summary>(.*)</summary>$", r"**\1**", text, flags=re.MULTILINE)
    return re.sub(r"^</details>$", "", text, flags=re.MULTILINE).strip()


def repro_blocks(repro: Repro) -> list[str]:
    blocks = []
    for file in repro.files[:4]:
        if file.data.decode(errors="ignore") != file.content or "\0" in file.content:
            blocks.append(f"{code(file.name)} is binary, {len(file.data):,} bytes.")
        else:
            blocks += [code(file.name), fence(file.content, PurePosixPath(file.name).suffix, 4000)]
    blocks += [f"And {len(repro.files) - 4} more files."] if len(repro.files) > 4 else []
    return [*blocks, fence(repro.command or "", "sh", 2000)]


def _details(title: str, blocks: list[str]) -> str:
    return "\n\n".join([f"<details><summary>{title}</summary>", *blocks, "</details>"]) if blocks else ""


def _backtrace(findings: Findings) -> str:
    """Ours, which the thread lacks or which differs from its own."""
    crash = findings.reported.outcome.crash if findings.reported else None
    if not crash or not crash.top_frame:
        return ""
    return _details("Backtrace from my run", [fence(_trace(crash))])


def _trace(crash: Crash) -> str:
    """From the blamed frame outwards, less an interpreter's own; those inside it only raise or report the crash."""
    start = crash.frames.index(crash.top_frame) if crash.top_frame in crash.frames else 0
    frames = crash.frames[start:] or tuple(filter(None, [crash.top_frame]))
    blamed_in = runtime_of(frames[0])
    numbered = [(index, frame) for index, frame in enumerate(frames, start) if runtime_of(frame) in (None, blamed_in)]
    lines = [f"#{index:<2} {_frame(frame)}" for index, frame in numbered[:_FRAMES]]
    return "\n".join(filter(None, [(crash.message or "")[:500], *lines, "..." if len(numbered) > _FRAMES else ""]))


def _frame(frame: Frame) -> str:
    place = f"{frame.file}:{frame.line}" if frame.file and frame.line else frame.file
    where = (place or (frame.module or "").rpartition("/")[2]).removeprefix("/src/").rpartition("site-packages/")[2]
    return f"{(frame.function or '??')[:140]}  {where[-100:]}".rstrip()


def _by_hand(findings: Findings, project: Project, number: int | None) -> list[str]:
    reported = findings.reported
    if not reported or not reported.outcome.command or findings.verdict is Verdict.NEEDS_INFO:
        return []
    thread = f"{project.name}#{number}" if project.name and number else "FILE"
    names = listed([code(file.name) for file in findings.repro.files[:5]])
    return [
        "In the same sandbox:",
        fence(f"crashbot shell {thread} --at {reported.revision.id}", "sh", 300),
        f"Or without Crashbot{f', with the repro saved as {names}' if names else ''}:",
        fence("\n".join(filter(None, [findings.install, reported.outcome.command])), "sh", 3000),
    ]
