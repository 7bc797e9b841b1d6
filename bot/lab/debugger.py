"""Gets a backtrace from a crash that printed none."""

import shlex

from bot.report.model import Crash

# The command is a shell script, and the process that crashes may be any of its descendants. So gdb holds on to
# them all, and goes back to the shell whenever one of them ends.
_GDB_SCRIPT = """set pagination off
set width 0
set confirm off
set auto-load off
set auto-solib-add off
set startup-with-shell off
set detach-on-fork off
set schedule-multiple on
set print thread-events off
set print inferior-events off
set print frame-arguments none
handle all nostop noprint pass
handle SIGSEGV SIGABRT SIGBUS SIGFPE SIGILL stop print
run
while $_thread == 0 || $_isvoid($_siginfo)
  inferior 1
  continue
end
sharedlibrary
backtrace 60
"""
_MARK = "CRASHBOT_END"


def under_gdb(command: str, *, interactive: bool = False) -> str:
    options = "-q -nx -x /tmp/crashbot.gdb" + ("" if interactive else " -batch")
    return (
        f"cat > /tmp/crashbot.gdb <<'{_MARK}'\n{_GDB_SCRIPT}{_MARK}\n"
        # LeakSanitizer refuses to work under a debugger, and faulthandler's frames would only be in the way.
        "export ASAN_OPTIONS=detect_leaks=0; unset PYTHONFAULTHANDLER\n"
        f'gdb {options} --args "$(command -v bash || command -v sh)" -c {shlex.quote(command)}'
    )


def has_native_backtrace(crash: Crash) -> bool:
    named = [frame for frame in crash.frames if frame.function and not (frame.file or "").endswith((".py", ">"))]
    return crash.top_frame is not None and len(named) > 1
