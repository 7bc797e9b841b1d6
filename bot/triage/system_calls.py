"""Watches a run with strace, to see what it reads and whether a signal ends one of its processes."""

import re
import shlex

from bot.builds.environment import PREFIX
from bot.investigate.gates import Activity
from bot.investigate.repairs.installation import Installation
from bot.model.repro import Repro
from bot.sandbox.interface import WORK

STRACE = "strace"

_READS = "read|readv|pread64|mmap|copy_file_range|sendfile|splice"
_MAX_LINES = 2000
# One trace file for each process, so that no two calls share a line. Only what `activity_in` reads is printed.
_SUMMARY = rf"""
distinct() {{ sort -u | head -{_MAX_LINES}; }}
cat /tmp/calls.* > /tmp/calls
grep -aE '^\+\+\+ killed' /tmp/calls | sort -u
grep -aE '^({_READS})\(' /tmp/calls | grep -aoE '<{WORK}/[^>]+>' | distinct | sed 's/^/read /'
grep -aE '^read\(0<' /tmp/calls | sed -E 's/.*= 0$/no input/; s/^read.*/input/' | sort -u
grep -a ENOENT /tmp/calls | grep -aoE '"({WORK}/|[^/"])[^"]*"' | distinct | sed 's/^/absent /'
grep -aE '^(execve|open)' /tmp/calls | grep -av '= -1' | sed 's|/__pycache__||' > /tmp/opened
grep -aoE '^execve\("{PREFIX}/[^"]+|site-packages/[^/."<>]+|<{PREFIX}/[^/>]+/' /tmp/opened | distinct
grep -aoE '<{WORK}/[^>]+>$' /tmp/opened | distinct | sed 's/^/opened /'
echo watched
"""
# +++ killed by SIGSEGV +++
_KILLED = re.compile(r"^\+\+\+ killed by SIG(?:SEGV|ABRT|BUS|FPE|ILL|TRAP|SYS)", re.MULTILINE)
_FILE_NAME = re.compile(r"[\w./-]+")


def under_strace(command: str, *, only_signals: bool = False) -> str:
    """Wrap a command so that it prints a summary of its system calls in place of its own output."""
    calls = "none" if only_signals else "%file,%desc"
    return (
        f"printf '%s\\n' {shlex.quote(command)} > /tmp/crashbot.sh\n"
        "export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0\n"  # LeakSanitizer refuses a traced process
        f'strace -ff -q -y -s 0 -e trace={calls} -o /tmp/calls "$(command -v bash || command -v sh)" /tmp/crashbot.sh'
        f' > /dev/null 2>&1\n[ -n "$(ls /tmp/calls.*)" ] || exit\n{_SUMMARY}'
    )


def saw_a_fatal_signal(summary: str) -> bool:
    """Tell whether a signal that means a crash ended any process of the run."""
    return _KILLED.search(summary) is not None


def activity_in(summary: str, repro: Repro, installation: Installation, thread_text: str) -> Activity | None:
    """Read the summary of a watched run. Return None if the run could not be watched to its end."""
    lines = set(summary.splitlines())
    if "watched" not in lines:
        return None
    read_files = {file.name for file in repro.files if f"read <{WORK}/{file.name}>" in lines}
    return Activity(
        project_ran=_project_ran(lines, installation),
        read_files=frozenset(read_files),
        sought_missing_file=any(_was_sought_in_vain(word, lines) for word in (repro.command or "").split()),
        found_no_input="no input" in lines and "input" not in lines and not read_files,
        sought_mentioned_file=any(_was_sought_in_vain(word, lines) for word in _file_names_in(thread_text)),
    )


def _project_ran(lines: set[str], installation: Installation) -> bool:
    if any(f'execve("{PREFIX}/bin/{program}' in lines for program in installation.programs):
        return True
    if installation.modules:  # the prefix also holds Python's own files, so only the project's modules count
        return any(f"site-packages/{module.partition('.')[0]}" in lines for module in installation.modules)
    return any(line.startswith((f"<{PREFIX}/", f'execve("{PREFIX}/')) for line in lines)


def _file_names_in(text: str) -> set[str]:
    """List the words that may name a file, without the full stop of a sentence that one ends."""
    return {word.rstrip(".") for word in _FILE_NAME.findall(text)}


def _was_sought_in_vain(word: str, lines: set[str]) -> bool:
    """Tell whether a word of the command is a file that was looked for, and neither found nor made."""
    name = word.strip("'\"").removeprefix("./")
    if "." not in name and "*" not in name:
        return False
    was_absent = any(f'absent "{spelling}"' in lines for spelling in (name, f"./{name}", f"{WORK}/{name}"))
    return was_absent and f"opened <{WORK}/{name}>" not in lines
