"""Gets a backtrace from a crash that printed none."""

import shlex

from bot.model.crash import Crash, Frame

GDB = "gdb>=16"  # always conda-forge's, since the script needs a gdb with Python

# The command is a shell script, and any of its descendants may be the one that crashes, so gdb holds on to them all.
# It must be in non-stop mode: stopping them all whenever one exits can deadlock on a vfork.
_GDB_SCRIPT = """set pagination off
set width 0
set confirm off
set debuginfod enabled off
set auto-load python-scripts off
set auto-solib-add off
set startup-with-shell off
set non-stop on
set detach-on-fork off
set print thread-events off
set print inferior-events off
set print frame-arguments none
handle all nostop noprint pass
handle SIGSEGV SIGABRT SIGBUS SIGFPE SIGILL stop print
python
def show(thread):
    thread.switch()
    gdb.execute("sharedlibrary", to_string=True)
    gdb.execute("backtrace 60")
    finish()

def finish():
    if not INTERACTIVE:
        gdb.execute("quit")

def on_stop(event):
    if isinstance(event, gdb.SignalEvent):
        gdb.post_event(lambda: show(event.inferior_thread))

gdb.events.stop.connect(on_stop)
gdb.events.exited.connect(lambda event: event.inferior.num == 1 and gdb.post_event(finish))
end
run &
"""


def under_gdb(command: str, *, interactive: bool = False) -> str:
    """Wrap a command so that gdb prints a backtrace when any of its processes crashes."""
    script = _GDB_SCRIPT.replace("INTERACTIVE", str(interactive))
    # gdb ends at the end of its input, so it gets a pipe that stays open and empty.
    waiting = "" if interactive else " -ex 'set prompt' <> /tmp/crashbot.pipe"
    return (
        f"printf %s {shlex.quote(script)} > /tmp/crashbot.gdb; mkfifo /tmp/crashbot.pipe\n"
        f"printf 'exec < /dev/null\\n%s\\n' {shlex.quote(command)} > /tmp/crashbot.sh\n"
        # LeakSanitizer refuses to work under a debugger, and faulthandler's frames would only be in the way.
        "export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0; unset PYTHONFAULTHANDLER\n"
        f'gdb -q -nx -x /tmp/crashbot.gdb{waiting} --args "$(command -v bash || command -v sh)" /tmp/crashbot.sh'
    )


def has_native_backtrace(crash: Crash) -> bool:
    """Tell whether a crash has a frame to blame, and more than one named frame of compiled code."""
    native = [frame for frame in crash.frames if _is_named_native(frame)]
    return crash.top_frame is not None and len(native) > 1


def _is_named_native(frame: Frame) -> bool:
    is_python = (frame.file or "").endswith((".py", ">"))  # as `<string>` does
    return bool(frame.function) and not is_python
