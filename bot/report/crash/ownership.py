"""Whether a crash in a log is the project's, or that of the reporter's program, of an example, or of a build tool."""

from bot.model.crash import Crash, Frame
from bot.report.crash.noise import is_noise, runtime_of
from bot.report.crash.symbols import exception_class, file_of
from bot.report.identity import Identity
from bot.report.repro.source_code import imported_modules
from bot.report.rules import Rules

RULES = Rules("crash/ownership")


def is_the_projects(crash: Crash, body: str, project: Identity) -> bool:
    """Tell whether a crash may be the project's, unlike a Python exception in a script or in another package."""
    is_plain_python = crash.kind == "exception" and crash.format == "python" and not crash.internal
    if not (is_plain_python and project.names):
        return True
    top = crash.top_frame
    if any(project.owns_path(frame.file or "") for frame in crash.frames):
        is_in_a_callback = top is not None and _is_in_the_script(top, crash)
        return not is_in_a_callback or project.owns_path(file_of(top))
    if ".py" in project.config.run:  # it takes Python as its input, so this is that program's
        return False
    # A package may be imported by another name than its repository's; then no path tells anything.
    is_imported_by_name = any(map(project.is_name, imported_modules(body)))
    return not (top is None or is_imported_by_name or _is_in_the_script(top, crash))


def _is_in_the_script(frame: Frame, crash: Crash) -> bool:
    outermost = frame
    if crash.frames:
        outermost = crash.frames[-1]
    is_in_the_main_file = frame.file == outermost.file and outermost.function == "<module>"
    return is_in_the_main_file or file_of(frame).startswith("<")


def is_its_way_to_fail(crash: Crash, project: Identity) -> bool:
    """Tell whether a runtime's library refused a misuse, or a Java library threw the exception that bears its name."""
    if project.is_name("node") or project.is_name("python"):
        return bool(RULES["refusal"].search(crash.text)) or not any(map(_is_a_runtimes, crash.frames[:1]))
    error = exception_class(crash.message or "") or ""
    return crash.format == "jvm" and project.is_name(error.removesuffix("Exception"))


def _is_a_runtimes(frame: Frame) -> bool:
    return bool(runtime_of(frame)) or is_noise(frame) or "/Lib/" in f"/{frame.file}"


def is_staged(body: str) -> bool:
    """Tell whether a post's code crashes on purpose."""
    return RULES.count("crashes_on_purpose", body, 1) > 0


def is_an_exhibit(crash: Crash, body: str, prose: str, project: Identity) -> bool:
    """Tell whether a small program dies to show off a compiler, a debugger or a sanitizer, or a test failed."""
    top = crash.top_frame or Frame()
    is_in_main = top.function in ("main", "main.main")
    if (is_in_main or top.module == "a.out") and RULES["as_meant"].search(prose):
        return True
    if not project.names:
        return False
    if is_staged(body) or RULES["failed_rust_test"].search(body):
        return True
    if project.owns_frame(top):
        return False
    if crash.kind != "panic" and "goroutines are asleep" not in crash.text:
        return top.module == "a.out" and not crash.internal
    is_in_their_program = is_in_main or RULES["playground_file"].match(top.file or "")
    return bool(is_in_their_program and RULES["defines_main"].search(body))


def is_in_a_build(crash: Crash, body: str, project: Identity, *, says_build_fails: bool) -> bool:
    """Tell whether a build script crashed, or the compiler that builds the project."""
    if crash.kind == "panic" and "failed to run custom build command" in body and "build.rs" in crash.text:
        return True
    if crash.kind == "exception" and not crash.internal:
        files = "\n".join(filter(None, (frame.file for frame in crash.frames)))
        return says_build_fails and bool(RULES["build_tool"].search(files))
    is_a_gcc = not project.names or any("gcc" in name for name in project.names)
    if is_a_gcc or "submit a full bug report" not in body:
        return False
    # A front end of GCC's prints the same words, but not from within a build.
    return says_build_fails or bool(RULES["build_log"].search(body))
