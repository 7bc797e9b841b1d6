"""The long parts of a comment, which it folds: a repro, our backtrace, and how to run it all by hand."""

from pathlib import PurePosixPath

from bot.comment.phrases import listed
from bot.comment.quoting import code, fence
from bot.model.case import Project
from bot.model.crash import Crash, Frame
from bot.model.findings import Findings
from bot.model.repro import Repro, ReproFile
from bot.report.crash.noise import runtime_of
from bot.report.repro.python_files import echo_runner

_FILES_SHOWN = 4
_MAX_FILE_CHARACTERS = 4000
_MAX_COMMAND_CHARACTERS = 2000
_MAX_RECIPE_CHARACTERS = 20_000  # one that is cut would not work when it is pasted
_FRAMES_SHOWN = 15
_MAX_MESSAGE_CHARACTERS = 500
_MAX_FUNCTION_CHARACTERS = 140
_MAX_PLACE_CHARACTERS = 100


def repro_blocks(repro: Repro) -> list[str]:
    """Show a repro's files and its command."""
    blocks = [block for file in repro.files[:_FILES_SHOWN] for block in _file_blocks(file)]
    if len(repro.files) > _FILES_SHOWN:
        blocks.append(f"And {len(repro.files) - _FILES_SHOWN} more files.")
    return [*blocks, fence(repro.command or "", "sh", _MAX_COMMAND_CHARACTERS)]


def backtrace_blocks(findings: Findings) -> list[str]:
    """Show the trace of our own run, which the thread may lack."""
    crash = findings.reported.outcome.crash if findings.reported else None
    if crash is None or crash.top_frame is None:
        return []
    lines = [(crash.message or "")[:_MAX_MESSAGE_CHARACTERS], *_frame_lines(crash, crash.top_frame)]
    return [fence("\n".join(filter(None, lines)))]


def do_it_yourself_blocks(findings: Findings, project: Project, number: int | None) -> list[str]:
    """Show how to run the repro on the reported revision, with Crashbot and without it."""
    reported = findings.reported
    if reported is None or not reported.outcome.command:
        return []
    thread = f"{project.name}#{number}" if project.name and number else "FILE"
    names = listed([code(file.name) for file in findings.repro.files[:_FILES_SHOWN]])
    script = "\n".join(filter(None, [findings.install, reported.outcome.command]))
    return [
        "In the same sandbox:",
        fence(f"crashbot shell {thread} --at {reported.revision.id}", "sh", _MAX_COMMAND_CHARACTERS),
        f"Or without Crashbot, with the repro saved as {names}:" if names else "Or without Crashbot:",
        fence(script, "sh", _MAX_RECIPE_CHARACTERS),
    ]


def _file_blocks(file: ReproFile) -> list[str]:
    if file == echo_runner():
        return [f"{code(file.name)} runs it and displays its values, as a prompt or a notebook does."]
    is_binary = "\0" in file.content or file.data.decode(errors="ignore") != file.content
    if is_binary:
        return [f"{code(file.name)} is binary, {len(file.data):,} bytes."]
    return [code(file.name), fence(file.content, PurePosixPath(file.name).suffix, _MAX_FILE_CHARACTERS)]


def _frame_lines(crash: Crash, blamed: Frame) -> list[str]:
    """List the frames from the blamed one outwards, less an interpreter's own. Inner ones only report the crash."""
    start = crash.frames.index(blamed) if blamed in crash.frames else 0
    frames = crash.frames[start:] or (blamed,)
    shown_runtimes = (None, runtime_of(frames[0]))
    lines = [
        _frame_line(number, frame) for number, frame in enumerate(frames, start) if runtime_of(frame) in shown_runtimes
    ]
    if len(lines) > _FRAMES_SHOWN:
        return [*lines[:_FRAMES_SHOWN], "..."]
    return lines


def _frame_line(number: int, frame: Frame) -> str:
    place = frame.file or (frame.module or "").rpartition("/")[2]
    if frame.file and frame.line:
        place += f":{frame.line}"
    place = place.removeprefix("/src/").rpartition("site-packages/")[2]
    function = (frame.function or "??")[:_MAX_FUNCTION_CHARACTERS]
    return f"#{number:<2} {function}  {place[-_MAX_PLACE_CHARACTERS:]}".rstrip()
