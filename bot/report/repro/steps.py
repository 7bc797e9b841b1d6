"""Adapts one of the reporter's shell statements to the sandbox, where all files are in one folder."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import IntEnum

from bot.model.repro import Repair
from bot.report.crash.symbols import base_name
from bot.report.identity import Identity
from bot.report.repro import repairs
from bot.report.repro.languages import DATA, INTERPRETERS, SCRIPTS, ending_of, is_known_file
from bot.report.repro.lines import is_known_program, program_of
from bot.report.repro.shell import Statement, Word, parse_statements
from bot.report.rules import Rules

RULES = Rules("repro/steps")

PLACEHOLDER = "poc"  # the name for an input that the command only hints at
MAX_STATEMENTS = 50  # of one command
MAX_LAUNCHER_WORDS = 60  # variables, launchers and their options before a program


class Purpose(IntEnum):
    """What a statement is for. One that holds several commands has the highest of their purposes."""

    SET_UP = 0  # it fetches, builds or looks around, which the sandbox's own build replaces
    ENVIRONMENT = 1  # it sets a variable or a limit for all that follows
    FILES = 2  # it makes or moves files
    RUN = 3


@dataclass(frozen=True)
class Step:
    """A statement as it runs in the sandbox."""

    statement: Statement
    text: str
    purpose: Purpose
    programs: tuple[str, ...]
    arguments: tuple[str, ...]  # of all its programs, with their quotes
    inputs: tuple[str, ...]  # the base names, or globs, of the files that it reads
    outputs: tuple[str, ...]
    repairs: tuple[Repair, ...]

    @property
    def program(self) -> str:
        """Return the program that runs last."""
        return self.programs[-1]

    @property
    def feature_options(self) -> list[str]:
        """List the options by which this step, if it builds the project, switches a part of it on."""
        if self.purpose != Purpose.SET_UP:
            return []
        options = filter(RULES["feature_option"].match, self.arguments)
        return [option for option in options if not RULES["side_option"].search(option)]


def steps_of(command: str, project: Identity) -> list[Step]:
    """Split a command into its statements, and adapt each."""
    text = RULES["input_hint"].sub(PLACEHOLDER, RULES["which"].sub(r"\1", command))
    return [adapt(statement, project) for statement in parse_statements(text)[:MAX_STATEMENTS]]


def adapt(statement: Statement, project: Identity, paths: Collection[str] = ()) -> Step:
    """Adapt a statement. `paths` are the files and the subfolders that the sandbox's folder is known to have."""
    commands = [_AdaptedCommand(words, project, paths) for words in statement.commands]
    end, made = None, []
    while not statement.is_compound and _ends_in_a_filter(commands):
        commands.pop()
        end, made = commands[-1].words[-1].end, [repairs.KeptOutput()]
    edits = {word: text for command in commands for word, text in command.edits.items()}
    purpose = max(command.purpose for command in commands)
    in_order = sorted(commands, key=lambda command: command.purpose == purpose)
    return Step(
        statement=statement,
        text=statement.edited(edits, end),
        purpose=purpose,
        programs=tuple(command.program for command in in_order),
        arguments=tuple(argument for command in in_order for argument in command.arguments),
        inputs=tuple(name for command in commands for name in command.inputs),
        outputs=tuple(name for command in commands for name in command.outputs),
        repairs=(*(repair for command in commands for repair in command.repairs), *made),
    )


def _ends_in_a_filter(commands: list["_AdaptedCommand"]) -> bool:
    """Tell whether a pipeline's last command only sifts a run's output, and so hides its status."""
    *earlier, last = commands
    is_filter = last.purpose < Purpose.RUN and RULES["filter"].match(last.program)
    return bool(is_filter) and any(command.purpose == Purpose.RUN for command in earlier)


@dataclass
class _AdaptedCommand:
    """One program's call: the edits that its words need, and the files that it reads and writes."""

    words: list[Word]
    project: Identity
    paths: Collection[str]
    program: str = ""
    purpose: Purpose = Purpose.SET_UP
    arguments: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    edits: dict[Word, str] = field(default_factory=dict)
    repairs: list[Repair] = field(default_factory=list)

    def __post_init__(self) -> None:
        words = self._after_launchers(self.words)
        if not words:
            return
        self._adapt_program(words[0])
        if len(words) > 1 and self._repeats_the_program(words[1].text):
            self._edit(words.pop(1), "", repairs.ShortenedPaths())
        if self.program == "python" and len(words) > 1:
            self._run_as_module(words)
        self._adapt_arguments(words[1:])
        self._add_implied_files()
        self.purpose = self._purpose()

    def _edit(self, word: Word, text: str, repair: Repair) -> None:
        if text != word.text:
            self.edits[word] = text
            self.repairs.append(repair)

    def _after_launchers(self, words: list[Word]) -> list[Word]:
        """Adapt the variables, and remove the launchers, that stand before the program. Return the rest."""
        position = 0
        if words[0].text in ("export", "set"):  # `set` is Windows' spelling
            self.edits[words[0]], position = "export", 1
        while position < min(len(words), MAX_LAUNCHER_WORDS):
            if RULES["assignment"].match(words[position].text):
                self._adapt_variable(words[position])
                position += 1
            elif length := self._remove_launcher(words[position : position + MAX_LAUNCHER_WORDS]):
                position += length
            else:
                break
        if words[0].text in ("export", "set"):
            return []
        return words[position:]

    def _adapt_variable(self, word: Word) -> None:
        if RULES["local_variable"].match(word.text):
            self._edit(word, "", repairs.ShortenedPaths())
        else:
            self.purpose = Purpose.ENVIRONMENT

    def _remove_launcher(self, words: list[Word]) -> int:
        """Remove a launcher and its options from the start of the words. Return how many words those were."""
        if self.project.is_program(program_of(words[0].text)):
            return 0
        line = "".join("_".join(word.text.split()) + " " for word in words)
        builder = RULES["builds_and_runs"].match(line)
        launcher = builder or RULES["launcher"].match(line)
        if not launcher:
            return 0
        length = launcher[0].count(" ")
        name = RULES["odd_character"].sub("", base_name(words[0].text))
        for word in words[:length]:
            self._edit(word, "", repairs.DroppedLauncher(name))
        if not builder:
            return length
        self.program = self._built_program(builder[0])
        return length - 1  # the program takes the place of the launcher's last word

    def _built_program(self, launcher: str) -> str:
        if target := RULES["built_program"].search(launcher):
            return target[1] or target[2]
        return next(iter(self.project.names), "cargo")

    def _adapt_program(self, word: Word) -> None:
        if self.program:
            self.edits[word] = self.program
            return
        self.program = program_of(RULES["pinned_version"].sub("", word.text))
        if base_name(word.text) in self.project.config.programs:  # a number at its end is then no version
            self.program = base_name(word.text)
        text = self.program
        if ending_of(text) in (".py", *SCRIPTS):
            self.inputs.append(text)
            self.program = INTERPRETERS.get(ending_of(text), "bash")
            text = f"{self.program} {self._local(word.text)}"
        elif RULES["in_this_folder"].match(word.text) and not is_known_program(text, self.project):
            text = f"./{text}"
        if word.text == "python3":  # the same program, which is not worth a word in the comment
            self.edits[word] = text
        else:
            self._edit(word, text, repairs.ShortenedPaths())

    def _run_as_module(self, words: list[Word]) -> None:
        """Turn the project's entry point in the reporter's checkout, `src/NAME/__main__.py`, into `-m NAME`."""
        entry = RULES["entry_point"].search(words[1].text)
        if entry and self.project.is_program(name := entry[1] or entry[2]):
            self._edit(words.pop(1), f"-m {name}", repairs.ShortenedPaths())
            self.arguments += ["-m", name]

    def _repeats_the_program(self, argument: str) -> bool:
        """Tell whether a launcher logged the program's name, and then its path."""
        return base_name(argument) != argument and program_of(argument) == self.program

    def _adapt_arguments(self, words: list[Word]) -> None:
        previous = ""
        for word in words:
            hides_errors = RULES["error_redirection"].match(word.text)
            if hides_errors or previous in ("2>", "2>>", "&>", "&>>"):
                self._edit(word, "", repairs.KeptOutput())
            else:
                self._edit(word, self._adapted_argument(word.text, previous), repairs.ShortenedPaths())
                self.arguments.append(self.edits.get(word, word.text))
            previous = word.text

    def _adapted_argument(self, argument: str, previous: str) -> str:
        flag, value = "", argument
        if argument.startswith("-"):
            flag, _, value = argument.partition("=")
        path = value.strip("\"'").rpartition("=")[2].lstrip("@").partition("::")[0]  # as in `--input=2xf32=@a.bin`
        if not path or path.startswith("/dev/"):
            return argument
        if flag and RULES["reporters_program"].search(argument):
            return ""
        if RULES["output_flag"].fullmatch(flag or previous):
            self.outputs.append(base_name(path) or "out")
        elif self._is_input(path, flag, previous):
            self.inputs.append(base_name(path))
        else:
            return argument
        return argument.removesuffix(value) + value.replace(path, self._local(path))

    def _is_input(self, path: str, flag: str, previous: str) -> bool:
        if self.program in ("echo", "printf") or RULES["takes_no_file"].match(previous):
            return False
        is_shown = self.program == "cat" and not flag and bool(RULES["plain_path"].fullmatch(path))
        if previous == "<" or is_shown or (not flag and RULES["fuzzer_input"].fullmatch(path)):
            return "$" not in base_name(path)
        if not RULES["file"].fullmatch(path) or RULES["no_file"].search(path):
            return False
        if previous == "-m":  # a model, or else a module
            return ending_of(path) in DATA
        may_be_a_name = flag or previous == "-c" or self.program == "java"
        return is_known_file(path) or not may_be_a_name

    def _local(self, path: str) -> str:
        """Return what a file of the reporter's is called in the sandbox."""
        relative = path.removeprefix("./")
        if relative in self.paths or relative.partition("/")[0] in self.paths:
            return path
        name = base_name(path) or "out"
        held = next((other for other in self.paths if base_name(other) == name), name)
        if held == relative:
            return path
        return held

    def _add_implied_files(self) -> None:
        operands = [base_name(argument.rstrip("/")) for argument in self.arguments if not argument.startswith("-")]
        if self.program in ("cp", "mv", "ln"):
            self.outputs += operands[-1:]
        elif self.program in ("touch", "mkdir", "mkfifo", "truncate", "tee"):
            self.outputs += operands
        elif not self.outputs and RULES["compiler"].match(self.program):
            stems = [name.rpartition(".")[0] for name in self.inputs]
            self.outputs += ["a.out", *stems, *(f"{stem}.o" for stem in stems)]

    def _purpose(self) -> Purpose:
        line = " ".join([self.program, *self.arguments])
        if RULES["no_run"].search(line) or RULES["odd_character"].search(self.program):
            return Purpose.SET_UP
        if self.project.is_program(self.program):
            return Purpose.RUN
        if RULES["set_up"].match(self.program) or any(map(RULES["set_up_script"].match, self.inputs[:1])):
            return Purpose.SET_UP
        if any(RULES["build_script_path"].search(word.text) for word in self.words[:2]):
            return Purpose.SET_UP
        if self.program in ("ulimit", "unset", "umask"):
            return Purpose.ENVIRONMENT
        if not (RULES["utility"].match(self.program) or RULES["filter"].match(self.program)):
            return Purpose.RUN
        if self.outputs:
            return Purpose.FILES
        return Purpose.SET_UP
