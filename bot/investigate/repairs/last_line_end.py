"""Takes off the line end that a code block puts after every input. Many a parser crashes only where that is missing."""

from collections.abc import Iterator

from bot.investigate.repairs.editing import as_gamble, with_content
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro
from bot.report.repro.data_files import reads_its_argument

_MAX_INPUT_LENGTH = 500  # an input that is cut short on purpose has been reduced


class RemovedLastLineEnd(Repair):
    """The thread can't show whether the reporter's file ended with a line end."""

    wording = "removed the last line end of `{0}`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield a repro that ran without a crash, with its short input ending at its last character."""
    if not (outcome.result.is_clean and repro.files) or repro.origin != "thread":
        return
    file = repro.files[-1]
    is_for_a_program = (repro.command or "").partition(" ")[0] in installation.programs and not repro.partial
    has_compiled = outcome.result is Result.PASSES
    is_for_a_reader = len(repro.files) > 1 and reads_its_argument(repro.files[0].content) and has_compiled
    if (is_for_a_program or is_for_a_reader) and file.content.endswith("\n") and len(file.content) <= _MAX_INPUT_LENGTH:
        yield as_gamble(with_content(repro, file, file.content.rstrip("\n"), RemovedLastLineEnd(file.name)))
