"""The changes that the reader makes to what was posted. Each wording completes "I ..."."""

from bot.model.repro import Repair


class CutOutput(Repair):
    """A block went on with what its code printed."""

    wording = "left out the output that was pasted below the code"


class RemovedLineNumbers(Repair):
    """A block was copied from an editor or from `cat -n`."""

    wording = "removed the line numbers"


class TookTypedLines(Repair):
    """A block was a session at a prompt."""

    wording = "took the lines that were typed at the prompt"


class JoinedBlocks(Repair):
    """Several blocks were made one file."""

    wording = "joined {0} blocks into one file"


class RenamedFile(Repair):
    """A block that the thread names was saved under another name."""

    wording = "saved `{0}` as `{1}`"


class DroppedNotebookCommands(Repair):
    """A cell had lines such as `!pip install`, which are not Python."""

    wording = "dropped the notebook commands in `{0}`"


class RestoredIndentation(Repair):
    """Python code had lost all its indentation."""

    wording = "restored the indentation of `{0}`"


class PointedAtLocalFile(Repair):
    """A script read a file from a folder on the reporter's machine."""

    wording = "made `{0}` read `{1}` from its own folder"


class DisplayedValues(Repair):
    """Python code runs as it would at a prompt or in a notebook."""

    wording = "displayed the values in `{0}`, as {1} does"


class ShortenedPaths(Repair):
    """A command named programs, files or folders on the reporter's machine."""

    wording = "replaced the reporter's paths in the command"


class DroppedLauncher(Repair):
    """A command ran under a debugger, or through a tool such as `uv run`."""

    wording = "ran the command without `{0}`"


class KeptOutput(Repair):
    """A command sent its output to a file or a filter, which would hide the crash."""

    wording = "removed what redirects or filters the command's output"


class SkippedSetUp(Repair):
    """Commands were left out whose work the sandbox's build has done."""

    wording = "left out the commands that only fetch, build or look around"


class SkippedCommands(Repair):
    """Shell lines were left out that may be a part of the repro."""

    wording = "left out some of the other shell lines"


class UnpackedScript(Repair):
    """A script's commands run one by one, adapted to the sandbox."""

    wording = "ran the commands in `{0}` rather than the script"


class PassedFile(Repair):
    """The thread's command named no input."""

    wording = "gave `{0}` to the command"


class SetVariables(Repair):
    """The thread names environment variables in a sentence, apart from its command."""

    wording = "set the environment variables that the text names"


class AskedForTrace(Repair):
    """The project's program prints a trace only with an option that the config names."""

    wording = "added `{0}` to get a trace"


class DecodedInput(Repair):
    """A binary file was pasted as text."""

    wording = "decoded the input from {0}"


class AddedFlags(Repair):
    """The thread names flags in a sentence, apart from its command."""

    wording = "added `{0}`, which the text names"


class Repeated(Repair):
    """The thread says that the crash comes only after some runs."""

    wording = "ran `{0}` {1} times in one process"


class MadeEmptyFile(Repair):
    """The thread says that a file is empty, rather than showing it."""

    wording = "made an empty `{0}`"
