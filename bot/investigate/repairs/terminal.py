"""Gives a terminal to a program that refuses to run without one."""

import re
import shlex
from collections.abc import Iterator

from bot.investigate.repairs.editing import as_gamble, with_command
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro

# tcgetattr: Inappropriate ioctl for device
_WANTS_A_TERMINAL = re.compile(
    r"not (?:a|to a|from a) (?:terminal|tty)|inappropriate ioctl|/dev/tty|stdin: operation not permitted", re.IGNORECASE
)


class RanInTerminal(Repair):
    """The reporter ran the program at a terminal, and the sandbox has none."""

    wording = "ran it in a terminal, with `script`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the command under a pseudo-terminal. A file on its standard input is typed there."""
    is_refused = outcome.result is Result.FAILS and _WANTS_A_TERMINAL.search(outcome.detail)
    if not is_refused or RanInTerminal() in repro.repairs:
        return
    command, redirection = repro.command or "", ""
    start, _, file = command.rpartition(" < ")
    if file in repro.contents:
        command, redirection = start, f" < {file}"
    # The `exit` keeps the inner shell alive, so that it reports a signal.
    inner = shlex.quote(f"{command}; exit $?")
    yield as_gamble(with_command(repro, f"script -qec {inner} /dev/null{redirection}", RanInTerminal()))
