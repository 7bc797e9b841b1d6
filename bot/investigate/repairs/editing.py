"""Small edits that repairs share."""

from dataclasses import replace

from bot.model.repro import Repair, Repro, ReproFile
from bot.report.repro.python_files import echo_runner


class WrappedInMain(Repair):
    """The fragment has no `main`."""

    wording = "added a `main` to `{0}`"


class AddedFlag(Repair):
    """The command lacks a flag of the compiler's."""

    wording = "compiled it with `{0}`"


def files_ending_in(repro: Repro, *endings: str) -> list[ReproFile]:
    """List the repro's files that have one of these endings. A runner that the reader added is none of them."""
    return [file for file in repro.files if file.name.endswith(endings) and file != echo_runner()]


def with_content(repro: Repro, file: ReproFile, content: str, repair: Repair) -> Repro:
    """Return the repro with new content for one of its files, and the repair on record."""
    files = list(repro.files)
    files[files.index(file)] = ReproFile(file.name, content)
    return replace(repro, files=tuple(files)).with_repair(repair)


def with_command(repro: Repro, command: str, repair: Repair) -> Repro:
    """Return the repro with another command, and the repair on record."""
    return replace(repro, command=command).with_repair(repair)


def as_gamble(repro: Repro) -> Repro:
    """Mark a repair that may have changed what the repro does. A crash after it still counts, but a pass does not."""
    return replace(repro, partial=True)
