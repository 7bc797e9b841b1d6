"""Whether a thread reports a crash, whatever words it uses."""

import re
from dataclasses import dataclass, replace

from bot.model.crash import Crash, Frame
from bot.report.crash import wording
from bot.report.crash.noise import is_noise, runtime_of
from bot.report.crash.occurrences import Sighting
from bot.report.crash.symbols import exception_class
from bot.report.crash.wording import UNMISTAKABLE, says_crash, spoken_crash
from bot.report.identity import Identity
from bot.report.traces.clue import Weight

_ORDINARY_ERROR = re.compile(
    r"(?:^|: )(?:fatal )?error(?:\[\w+\])?: |^[\w.]*(?:Error|Exception): "
    r"|\b(?:INVALID_ARGUMENT|NOT_FOUND|UNIMPLEMENTED|FAILED_PRECONDITION|RESOURCE_EXHAUSTED|OUT_OF_RANGE)[:;] ",
    re.MULTILINE,
)
_STOPPED_BY_HAND = re.compile(r"signal SIG(?:INT|STOP|TSTP)|Breakpoint \d+, |stop reason = breakpoint")
_FAILED_COMPARISON = re.compile(r"Expected equality of|Not equal to tolerance|Mismatched elements|:\d+: Failure$", re.M)
_TRACKED_ISSUE = re.compile(r"[-*] \[[ xX]\] (?:#|https://github\.com/[\w./-]{1,150}/issues/)\d")
_IMPORTED = re.compile(r"^(?:>>> )?(?:import|from) (\w+)", re.MULTILINE)
_REFUSAL = re.compile(r"Error \[ERR_(?!INTERNAL)|^ +raise .*\n(?:.*\n){0,3}.*\Z", re.MULTILINE)
_PLAYGROUND = re.compile(r"(?:\./|/app/|/tmp/\S*)?(?:src[/\\]main|\w+)\.(?:rs|go)$")
_CRASHES_ON_PURPOSE = re.compile(
    r"\b(?:faulthandler\._sig\w+|os\.abort|process\.abort)\(\)|string_at\(0\)|\braise\(SIG(?:SEGV|ABRT)\)|__debug crash"
)
_DEFINES_MAIN = re.compile(r"\b(?:fn|func) main\(\)")
_FAILED_RUST_TEST = re.compile(r"thread '[\w:]*\btests?::[^\n]*\nassertion `left [=!]= right` failed")
_FORM_OR_FILE = re.compile(r"^(?:#{1,6} |\*\*)|/files/\d|gist\.github|godbolt\.org", re.MULTILINE)
_TALK = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Oo]ur|[Mm]y|[Tt]he|[Aa]n?) [a-z]")
_BUILD_TOOL = re.compile(r"setup\.py|setuptools|distutils|/pip/|_in_process|scikit_build")


@dataclass(frozen=True)
class Words:
    title: str
    prose: str  # the first post without its code
    body: str  # all of the first post
    replies: str  # the comments' prose
    replies_with_code: str  # of those that hold code
    has_code: bool  # the first post holds code or a command


def reported_crash(words: Words, found: Sighting | None, project: Identity) -> Crash | None:
    """`found` is the best crash in all the thread's logs."""
    opening = words.prose[:1500]  # a thread says what it is for before its logs and tables
    happens = wording.HAPPENS.search(words.title)
    if wording.LABELLED.search(words.title) and not (found and happens):
        return None
    if wording.WISH_FORM.search(opening) or wording.STAGED.search(opening):
        return None
    if any(name == "compiler" or project.is_name(name) for name in wording.UNHARMED.findall(words.prose[:20_000])):
        return None
    wish = bool(wording.WISH.match(words.title) and not happens)
    is_accident = found and found.weight > Weight.STACK and not found.deliberate
    if found and is_accident and _is_the_projects(found.crash, words.body, project):
        return None if _is_beside_the_point(found, words, wish, project) else found.crash
    other_matter = wording.QUESTION.match(words.title) or wording.BUILD_FAILURE.search(words.title)
    if wish or other_matter or wording.WRONG_RESULT.search(f"{words.title}\n{words.prose[:20_000]}"):
        return None
    return _from_words(words, found)


def _is_beside_the_point(found: Sighting, words: Words, wish: bool, project: Identity) -> bool:
    """A trace may be an example, the reporter's own doing, or what a wrong result leads to."""
    crash, title = found.crash, words.title
    wrong_result = bool(wording.WRONG_RESULT.search(title)) and not crash.internal
    asks = bool(wording.QUESTION.match(title)) and not wording.HAPPENS.search(words.prose)
    if found.weight < Weight.EXCEPTION:  # no more than a signal
        if wording.SENT_BY_HAND.search(words.body) and wording.HANG.search(f"{title}\n{words.prose}"):
            return True
        if not crash.frames:
            in_its_output = ".c" in project.config.run and "./a.out" in words.body and not crash.internal
            staged = _CRASHES_ON_PURPOSE.search(words.body) and not spoken_crash(title)
            in_passing = not words.has_code and (wish or (asks and found.weight != Weight.BANNER))
            return bool(wrong_result or in_its_output or staged or in_passing) or _is_only_talked_of(crash, words)
    only_quoted = not (crash.frames or crash.top_frame or words.has_code or wording.HAPPENS.search(title))
    about_reporting = (wish or wording.SHOULD_TELL.search(title)) and wording.ABOUT_REPORTING.search(title)
    if about_reporting or (only_quoted and (wish or wording.CHORE.match(title))):
        return True
    was_thrown = crash.kind == "exception" or (crash.kind == "assertion" and "Traceback" in crash.text)
    error = exception_class(crash.message or "")
    blames_the_user = bool(project.names) and error in (
        "CompileError",
        "UserError",
        "UsageError",
    )
    if was_thrown and (blames_the_user or wording.DISMISSED.search(words.replies)):
        return True  # a failed check, or an exception left uncaught, is also how some projects refuse a misuse
    if not (says_crash(title) or spoken_crash(title)) and (wrong_result or _is_an_exhibit(crash, words, project)):
        return True
    if crash.kind == "panic" and "failed to run custom build command" in words.body and "build.rs" in crash.text:
        return True
    if crash.kind == "exception" and not crash.internal:
        in_build_tool = wording.BUILD_FAILURE.search(title) and any(
            _BUILD_TOOL.search(frame.file or "") for frame in crash.frames
        )
        return bool(wish or in_build_tool or wording.INTENDED.search(words.replies)) or _is_its_way_to_fail(
            crash, project
        )
    # The compiler that builds the project crashed, not the project.
    return bool("submit a full bug report" in words.body and project.names and not project.is_name("gcc"))


def _is_only_talked_of(crash: Crash, words: Words) -> bool:
    """An exit status or a signal inside a sentence is held to what goes for any other words."""
    if says_crash(words.title) or spoken_crash(words.title):
        return False
    in_a_sentence = bool(_TALK.search(crash.text)) and crash.text in f"{words.prose}\n{words.replies}"
    return in_a_sentence and (
        _only_the_title_counts(words) or crash.text not in wording.testimony(crash.text, any_line=True)
    )


def _is_its_way_to_fail(crash: Crash, project: Identity) -> bool:
    """A Java library reports errors with an exception that bears its name, and a runtime's library refuses misuse."""
    if project.is_name("node") or project.is_name("python"):
        return bool(_REFUSAL.search(crash.text)) or not any(map(_is_runtimes, crash.frames[:1]))
    return crash.format == "jvm" and project.is_name(
        (exception_class(crash.message or "") or "").removesuffix("Exception")
    )


def _is_runtimes(frame: Frame) -> bool:
    return bool(runtime_of(frame)) or is_noise(frame) or "/Lib/" in f"/{frame.file}"


def _is_an_exhibit(crash: Crash, words: Words, project: Identity) -> bool:
    """A compiler, a debugger or a sanitizer is discussed with a small program that dies, or a test compares values."""
    top = crash.top_frame or Frame()
    in_main = top.function in ("main", "main.main")
    if (in_main or top.module == "a.out") and wording.AS_MEANT.search(words.prose):
        return True
    if project.names and (_CRASHES_ON_PURPOSE.search(words.body) or _FAILED_RUST_TEST.search(words.body)):
        return True
    if not project.names or project.owns_frame(top):
        return False
    if crash.kind != "panic" and "goroutines are asleep" not in crash.text:
        return top.module == "a.out" and not crash.internal
    in_their_program = _PLAYGROUND.match(top.file or "") or in_main
    return bool(in_their_program and _DEFINES_MAIN.search(words.body))


def _from_words(words: Words, found: Sighting | None) -> Crash | None:
    title = words.title
    is_other_error = found.weight > Weight.STACK if found else _FAILED_COMPARISON.search(words.body)
    if is_other_error or (wording.HANG.search(title) and not (spoken_crash(title) or says_crash(title))):
        return spoken_crash(title, UNMISTAKABLE)  # other words describe that error or hang, which is no crash
    if wording.SENT_BY_HAND.search(words.body) or len(_TRACKED_ISSUE.findall(words.body)) > 1:
        return None
    if not found and wording.DISMISSED.search(words.replies):
        return None
    shown = words.has_code or found is not None
    if not wording.HAPPENS.search(title):
        if not shown and (wording.ABOUT_TOOLING.search(title) or wording.SUSPECTED.search(title)):
            return None
        if wording.CHORE.match(title) and not (shown and wording.HAPPENS.search(words.prose)):
            return None
    told = wording.testimony(words.prose, any_line=found is not None)
    if not (found or says_crash(title)) and _only_the_title_counts(words):
        return spoken_crash(title, UNMISTAKABLE) if _ORDINARY_ERROR.search(words.body) else spoken_crash(title)
    spoken = spoken_crash(title) or spoken_crash(told, UNMISTAKABLE)
    if not spoken and not _ORDINARY_ERROR.search(words.body):
        spoken = _in_loose_words(words, told, has_stack=found is not None and not _STOPPED_BY_HAND.search(words.body))
    spoken = spoken or spoken_crash(wording.testimony(words.replies_with_code), UNMISTAKABLE)
    if spoken and found:  # a backtrace without its signal
        return replace(found.crash, kind=spoken.kind) if found.guessed else found.crash
    return spoken


def _only_the_title_counts(words: Words) -> bool:
    """The thread is about something else, or bears no mark of a bug report."""
    if wording.OTHER_COMPLAINT.search(words.title):
        return True
    if words.has_code or words.replies_with_code:
        return False
    looks_like_a_report = wording.TROUBLE.search(words.title) or _FORM_OR_FILE.search(words.body)
    return not looks_like_a_report or bool(wording.ASKS_FOR_WORK.search(words.prose[:20_000]))


def _in_loose_words(words: Words, told: str, *, has_stack: bool) -> Crash | None:
    """People say "crashes" and "aborts" of any error, so these count only where none is shown."""
    if wording.says_it_aborts(words.title, words.prose):
        return Crash("abort", "aborts", format="prose")
    in_body = says_crash(told) if has_stack else words.has_code and wording.says_it_dies(told)
    if in_body or says_crash(words.title):
        return spoken_crash(told, ("assertion", "panic", "fatal-error", "abort")) or Crash("signal", format="prose")
    return None


def _is_the_projects(crash: Crash, body: str, project: Identity) -> bool:
    """False for a Python exception in the reporter's own script, or in another package that the script called."""
    if crash.kind != "exception" or crash.internal or crash.format != "python" or not project.names:
        return True
    top = crash.top_frame
    in_script = top is None or _is_in_script(top, crash.frames[-1] if crash.frames else top)
    if any(project.owns_path(frame.file or "") for frame in crash.frames):
        return top is None or not in_script or project.owns_path(top.file or "")
    if ".py" in project.config.run:  # it takes Python as its input, so this is that program's
        return False
    # A package may be imported by another name than its repository's; then no path tells anything.
    return not in_script and not any(map(project.is_name, _IMPORTED.findall(body)))


def _is_in_script(frame: Frame, outermost: Frame) -> bool:
    return (frame.file or "").startswith("<") or (frame.file == outermost.file and outermost.function == "<module>")
