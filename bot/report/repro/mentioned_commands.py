"""Commands that stand outside a block of shell: in a sentence, in a log, or in a comment of the code."""

import shlex
from collections.abc import Iterator, Sequence

from bot.report.identity import Identity
from bot.report.repro.contents import Block, Command
from bot.report.repro.languages import SOURCES, ending_of
from bot.report.repro.lines import is_command, is_fed_input, is_own_command, is_shell_statement, program_of
from bot.report.revision.mentions import clause, worked
from bot.report.rules import Rules

RULES = Rules("repro/mentioned_commands")

WORDS_BEFORE, WORDS_AFTER = 60, 30  # characters around a command in a sentence that speak of it
HEADER_LINES = 4  # at a file's start, where a comment may say how to run it
MAX_SEARCHED = 20_000  # characters of a file in which a `RUN:` line is looked for
MAX_PROSE_LINES = 200  # in which flags and variables are looked for


def commands_in_sentence(line: str, number: int, project: Identity) -> list[Command]:
    """Return the commands in a line of prose, whether they stand in one piece or are spread over it."""
    line = _with_code_spans(line, project)
    if not set(line) & set("`$:-"):
        return []
    commands = []
    for span in RULES["inline_code"].finditer(line):
        text = (span["span"] or span["labelled"]).strip().removeprefix("$ ")
        stands_out = span[0] == line.strip() or _is_surely_run(text)
        if is_command(text, project, any_program=stands_out) or _is_a_subcommand(text, project) or is_fed_input(text):
            before = line[max(span.start() - WORDS_BEFORE, 0) : span.start()]
            commands.append(Command(text, number, lead=f"{before}`{line[span.end() : span.end() + WORDS_AFTER]}"))
    return commands or _spread_command(line, number, project)


def commands_in_title(title: str, project: Identity) -> list[Command]:
    """Return the calls of the project's programs that stand in a title's code spans."""
    return [Command(span, typed=False) for span in title.split("`")[1:-1:2] if is_own_command(span, project)]


def _is_a_subcommand(text: str, project: Identity) -> bool:
    program, _, subcommand = text.partition(" ")
    return project.is_program(program) and subcommand.isalpha() and subcommand.islower()


def _is_surely_run(text: str) -> bool:
    takes_a_source = any(ending_of(word) in SOURCES for word in text.split()[1:])
    return takes_a_source or bool(RULES["surely_run"].match(text))


def _with_code_spans(line: str, project: Identity) -> str:
    """Put backticks around a command that stands in a sentence, a list or a quotation without them."""
    line = line.replace("<code>", "`").replace("</code>", "`")
    if "`" not in line and (item := RULES["list_item"].match(line)) and _calls_the_project(item[1], project):
        return f"`{item[1]}`"
    if "`" in line or " -" not in line:
        return line
    for bare in RULES["bare_command"].finditer(line):
        if project.is_program(program_of(bare[1])):
            return f"{line[: bare.start()]}`{bare[0]}`{line[bare.end() :]}"
    return line


def _calls_the_project(text: str, project: Identity) -> bool:
    """Tell whether text is a call of one of the project's programs, alone or after an everyday utility."""
    *before, last = RULES["between_commands"].split(text)
    is_own = is_own_command(last, project, any_program=True)
    is_plain = all(word.isalpha() for word in last.split())  # as a sentence about the program is
    return is_own and (is_shell_statement(text) if before else not is_plain)


def _spread_command(line: str, number: int, project: Identity) -> list[Command]:
    """Put together a command as in "run it through `opt` with `-O2` and `-g`"."""
    if "`-" not in line and " -" not in line:
        return []
    flags = _affirmed(line, "flags_in_a_sentence")
    named = (found[found.lastindex or 0] for found in RULES["program_in_a_sentence"].finditer(line))
    program = next(filter(project.is_program, map(program_of, named)), None)
    if not (program and flags):
        return []
    return [Command(" ".join([program, *flags]), number, lead=line[:WORDS_BEFORE], typed=False)]


def _affirmed(line: str, rule: str) -> list[str]:
    """Return what a rule finds in a line, except where the words around it say that the crash goes away."""
    affirmed = []
    for found in RULES[rule].finditer(line):
        before, after = clause(line, found.start(), found.end())
        if not (worked(before, after) or RULES["avoids_it"].search(f"{before} {after}")):
            affirmed.append(found[found.lastindex or 0])
    return affirmed


def flags_in_prose(title: str, block: Block, prose: Sequence[str]) -> list[str]:
    """Return the flags that a form's field, the title or a sentence names for a block that has no command."""
    if field := RULES["flags_field"].search("\n".join([*prose[:MAX_PROSE_LINES], block.content[:MAX_SEARCHED]])):
        return field[1].split()
    if flags := RULES["flag"].findall(f"{title}\n{block.lead}"):
        return flags
    for line in prose[:MAX_PROSE_LINES]:
        if spans := _affirmed(line, "with_flags"):
            return spans[0].split()
    return []


def variables_in_prose(prose: Sequence[str]) -> list[str]:
    """Return the assignments, as in "with `THREADS=1` set", that the words don't call a way around the crash."""
    lines = [
        RULES["variable_in_words"].sub(r"\1=\2", line) if "_" in line else line for line in prose[:MAX_PROSE_LINES]
    ]
    lines = [line for line in lines if "=" in line]
    return list(dict.fromkeys(assignment for line in lines for assignment in _affirmed(line, "variable")))


def flag_spans(prose: Sequence[str]) -> list[str]:
    """Return the code spans that hold only flags, unless the words call them a way around the crash."""
    lines = [line for line in prose[:MAX_PROSE_LINES] if "`-" in line]
    return list(dict.fromkeys(span for line in lines for span in _affirmed(line, "flag_span")))


def tells_of_repeats(prose: Sequence[str]) -> bool:
    """Tell whether the words say that the crash comes only now and then, or after many calls."""
    return bool(RULES["repeats"].search("\n".join(prose[:MAX_PROSE_LINES]).lower()))


def tells_of_an_empty_file(prose: Sequence[str]) -> bool:
    """Tell whether the words say that an input is empty."""
    return any(RULES["empty_file"].search(line) for line in prose[:MAX_PROSE_LINES])


def files_called_empty(prose: Sequence[str]) -> list[str]:
    """Return the names of the files that the words say are empty."""
    lines = [line for line in prose[:MAX_PROSE_LINES] if "empty" in line]
    return [found[found.lastindex or 0] for line in lines for found in RULES["named_empty_file"].finditer(line)]


def commands_in_log(lines: Sequence[str]) -> Iterator[Command]:
    """Yield the commands that a crash handler, a debugger or a test runner says it ran."""
    for number, line in enumerate(lines):
        logged = ": " in line and RULES["logged_command"].search(line)
        if not logged:
            continue
        text = logged[1].removesuffix(" <source>")  # Compiler Explorer's name for the input
        if "RUN" not in logged[0]:  # the arguments are shown as the program got them
            text = RULES["needs_quotes"].sub(lambda argument: argument["quoted"] or shlex.quote(argument[0]), text)
        is_from_a_core_dump = logged[0].lstrip().startswith("Command Line")
        yield Command(text, number, typed=False, crashed=is_from_a_core_dump)


def commands_in_code(block: Block, project: Identity) -> Iterator[Command]:
    """Yield a lit test's `RUN:` line, a command in a comment at the top, and a Dockerfile's or a workflow's steps."""
    if "RUN:" in block.content and (run := RULES["run_line"].search(block.content[:MAX_SEARCHED])):
        text = RULES["run_line_break"].sub("", run[1])
        substitutions = {**RULES.table["lit_substitutions"], "%s": block.name or f"repro{block.ending or '.txt'}"}
        for placeholder, value in substitutions.items():
            text = text.replace(placeholder, value)
        yield Command(text, block.line)
    for line in block.content.split("\n", HEADER_LINES)[:HEADER_LINES]:
        comment = RULES["command_in_a_comment"].match(line)
        if comment and "RUN:" not in line and is_command(comment[1], project):
            yield Command(comment[1], block.line)
    if "RUN " in block.content or "run: " in block.content:
        steps = RULES["step_of_a_recipe"].findall(block.content[:MAX_SEARCHED])
        yield from (Command(step, block.line, block.line) for step in steps if is_command(step, project))
