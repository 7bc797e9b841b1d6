"""What one line of a post is: a command, a program's output, or prose."""

from collections.abc import Sequence

from bot.report.crash.symbols import base_name
from bot.report.identity import Identity
from bot.report.repro.languages import is_known_file
from bot.report.repro.source_code import without_strings
from bot.report.rules import Rules

RULES = Rules("repro/lines")

MIN_WORDS = 6  # of a line that is prose by its length alone
MAX_LOOKED_AT = 2_000  # characters at a line's start that tell what it is


def program_of(word: str) -> str:
    """Return the program that a command's first word names: `C:\\bin\\clang-17.exe` gives `clang`."""
    name = base_name(word.strip("\"'")).removesuffix(".exe").removesuffix(".EXE")
    if RULES["python"].match(name):
        return "python"
    return RULES["version_suffix"].sub("", name)


def is_known_program(program: str, project: Identity) -> bool:
    """Tell whether a program is the project's own, or a well-known compiler, interpreter or debugger."""
    return project.is_program(program) or bool(RULES["tool"].match(program))


def after_prompt(line: str, project: Identity) -> str | None:
    """Return what was typed after a shell's prompt, or None if the line has no prompt."""
    start = line[:MAX_LOOKED_AT]
    if prompt := RULES["prompt"].match(start):
        return line[prompt.end() :]
    # People style their prompts freely, so anything counts as one if a known program follows it.
    prompt = RULES["end_of_a_prompt"].search(start) and RULES["any_prompt"].match(start)
    if prompt and is_command(start[prompt.end() :], project):
        return line[prompt.end() :]
    return None


def after_root_prompt(lines: Sequence[str], project: Identity) -> list[str | None]:
    """Return what was typed on each line after a bare `#`. Beside any other command, that begins a comment."""
    if any(is_shell_statement(line) or is_command(line, project) for line in lines):
        return [None] * len(lines)
    typed = [line.removeprefix("# ") for line in lines]
    return [text if is_command(text, project) else None for text in typed]


def is_output(line: str) -> bool:
    """Tell whether a line is a diagnostic, or another that only a program would print."""
    return bool(RULES["output"].match(line[:MAX_LOOKED_AT].rstrip()))


def quotes_a_crash(line: str) -> bool:
    """Tell whether a crash's words in this line stand in a comment or a string of source code."""
    return bool(RULES["comment_or_string"].match(line))


def is_shell_statement(line: str) -> bool:
    """Tell whether a line begins with the shell's own syntax or an everyday utility, as a script's lines do."""
    return bool(RULES["shell_statement"].match(line[:MAX_LOOKED_AT]))


def is_fed_input(text: str) -> bool:
    """Tell whether text pipes an everyday utility's output into another program, as in `echo 1 | tally`."""
    return is_shell_statement(text) and " | " in text


def is_command(line: str, project: Identity, *, any_program: bool = False) -> bool:
    """Tell whether a line without a prompt is a command. Pass `any_program` where it stands in a code block."""
    line = line[:MAX_LOOKED_AT]
    found = RULES["command"].match(RULES["preparation"].sub("", line.strip()))
    if not found or found["path"] == found["path"].upper():
        return False
    program, arguments = program_of(found["path"]), found["arguments"] or ""
    if RULES["no_arguments"].match(arguments):
        return False
    is_local = found["path"].startswith(("./", "../"))
    if not arguments:
        return any_program and (is_local or project.is_program(program))
    is_known = is_known_program(program, project)
    if not RULES["typical_argument"].search(arguments):
        may_be_one = is_local or (any_program and is_known)
        return may_be_one and not is_prose(line)
    if is_known or is_local:
        return True
    return any_program and _is_unknown_programs_command(program, arguments)


def is_own_command(line: str, project: Identity, *, any_program: bool = False) -> bool:
    """Tell whether a line without a prompt is a command that calls one of the project's programs."""
    is_own = project.is_program(program_of(line.partition(" ")[0]))
    return is_own and is_command(line, project, any_program=any_program)


def _is_unknown_programs_command(program: str, arguments: str) -> bool:
    is_statement = RULES["keyword"].fullmatch(program) or arguments.endswith((";", "{"))
    if is_statement or not program.islower():
        return False
    has_an_option = any(word.startswith("-") and word.strip("-") for word in arguments.split())
    return has_an_option or is_known_file(arguments)


def without_numbers(lines: Sequence[str]) -> list[str] | None:
    """Return a listing without the number that an editor or `cat -n` put before each line, or None if it has none."""
    bare = []
    for number, line in enumerate(lines, 1):
        numbered = RULES["line_number"].match(line)
        if not numbered or int(numbered[1]) != number:
            return None
        bare.append(line[numbered.end() :])
    if len(bare) > 1:
        return bare
    return None


def is_prose(line: str) -> bool:
    """Tell whether a line is a person's words rather than code."""
    text = line[:MAX_LOOKED_AT].strip()
    if text.endswith((";", "{", "}", "(")) or text.startswith(("//", "# ", ";", "/*")):
        return False
    if RULES["keyword"].match(text) and _is_terse_or_punctuated(text):
        return False
    return bool(RULES["sentence"].match(text)) or len(RULES["word"].findall(without_strings(text))) >= MIN_WORDS


def _is_terse_or_punctuated(text: str) -> bool:
    return len(text.split()) <= MIN_WORDS or any(sign in text for sign in "([=%@")
