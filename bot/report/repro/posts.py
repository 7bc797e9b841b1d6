"""Goes through one post, and collects its blocks, its commands and its prose."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import dedent

from bot.report.identity import Identity
from bot.report.repro import diffs, repairs, scraps
from bot.report.repro.contents import Block, PostContents
from bot.report.repro.encoded import decoded, listed_bytes
from bot.report.repro.file_names import is_only_a_name, name_in_lead, name_in_tail, names_in_comments, safe_name
from bot.report.repro.languages import (
    PLAIN_TAGS,
    SCRIPTS,
    SHELL_TAGS,
    ending_of,
    language_of,
    looks_like,
    starts_code,
    tagged_language,
)
from bot.report.repro.lines import (
    after_prompt,
    after_root_prompt,
    is_command,
    is_fed_input,
    is_output,
    is_own_command,
    is_shell_statement,
    without_numbers,
)
from bot.report.repro.mentioned_commands import commands_in_code, commands_in_log, commands_in_sentence
from bot.report.repro.sessions import Session, find_session
from bot.report.repro.shell import MAX_SHELL
from bot.report.repro.source_code import toggles_long_string
from bot.report.repro.transcripts import read_transcript
from bot.report.repro.unfenced import split_unfenced
from bot.report.rules import Rules
from bot.report.text.markdown import Part, parts

RULES = Rules("repro/blocks")

MAX_BLOCKS = 200  # of one post
MAX_SCRAPS = 10  # of one post
MAX_PROSE_LINE = 2_000  # characters
MAX_LEAD = 400  # characters above a block that introduce it
SHORT_BLOCK = 3  # lines; in so few, any program's name begins a command


def read_post(text: str, log_lines: Sequence[str], crash_lines: set[int], project: Identity) -> PostContents:
    """Return what a post holds. `log_lines` are its lines without log prefixes; `crash_lines` show a crash."""
    reader = _PostReader(crash_lines, project)
    for part in parts(text)[: 2 * MAX_BLOCKS]:
        if part.fenced:
            reader.read_block(part)
            continue
        for piece, is_code in split_unfenced(part, crash_lines, project):
            if is_code:
                reader.read_block(piece)
            else:
                reader.read_prose(piece)
    reader.found.commands += commands_in_log(log_lines)
    reader.found.scraps[:0] = listed_bytes(text)
    return reader.found


def read_script(name: str, text: str, project: Identity) -> PostContents:
    """Return a shell script as a block, after the files that it writes, with its commands."""
    found = read_transcript(text[:MAX_SHELL].split("\n"), 0, (), project)
    blocks = [replace(block, script=name) for block in found.blocks]
    commands = [replace(command, script=name) for command in found.commands]
    return PostContents([*blocks, Block(text, ".sh", name, is_file=True)], commands, source_lines=found.source_lines)


class _PostReader:
    """Keeps the heading and the words that stand above the next block."""

    def __init__(self, crash_lines: set[int], project: Identity) -> None:
        self.crash_lines, self.project = crash_lines, project
        self.found = PostContents()
        self.lead = self.heading = ""
        self.blocks_read = 0
        self.follows_a_block = False

    def read_prose(self, part: Part) -> None:
        """Take in the text between two blocks."""
        paragraph: list[str] = []
        for number, line in enumerate((*part.lines, ""), part.start):
            if line and not RULES["layout_tag"].fullmatch(line):
                paragraph.append(line[:MAX_PROSE_LINE])
                self._read_sentence(paragraph[-1], number)
            elif paragraph:
                self._add_scraps(paragraph, number - len(paragraph))
                if file := scraps.file_in_paragraph(paragraph, self.lead, number - len(paragraph), self.crash_lines):
                    self.found.blocks.append(file)
                self.lead = "\n".join(paragraph[-2:])[-MAX_LEAD:].strip()
                paragraph = []
        for start, text in scraps.introduced_lines(part, self.crash_lines):
            if len(self.found.scraps) < MAX_SCRAPS and not is_command(text.partition("\n")[0], self.project):
                self.found.scraps.append(Block(text + "\n", None, line=start))

    def _read_sentence(self, line: str, number: int) -> None:
        self.found.prose.append(line)
        if self.follows_a_block and (tail := RULES["tail"].match(line)):
            last = self.found.blocks[-1]
            self.found.blocks[-1] = replace(last, tail=tail[0], name=last.name or name_in_tail(tail[0]))
        self.follows_a_block = False
        if heading := RULES["heading"].match(line):
            self.heading = heading[heading.lastindex or 0]
        if number not in self.crash_lines:
            self.found.commands += commands_in_sentence(line, number, self.project)
            if file := scraps.file_in_sentence(line, number):
                self.found.blocks.append(file)

    def _add_scraps(self, paragraph: Sequence[str], start: int) -> None:
        """Keep the lines and the code spans of a paragraph that may be code in a language that we don't know."""
        if len(self.found.scraps) < MAX_SCRAPS and start not in self.crash_lines:
            for text in scraps.code_in_paragraph(paragraph, self.project):
                scrap = Block(text + "\n", None, line=start, lead=self.lead, heading=self.heading)
                self.found.scraps.append(decoded(text, paragraph[0], start) or scrap)

    def read_block(self, part: Part) -> None:
        """Take in a fenced block, or a run of unfenced code."""
        self.blocks_read += 1
        self.follows_a_block = False
        if part.fenced and part.start - 1 in self.crash_lines and starts_code(part.lines[0]):
            # A crash's message stands above this code and a stack below it, and all between was taken for the trace.
            self.crash_lines = self.crash_lines.difference(range(part.start, part.start + len(part.lines)))
        lines = dedent("\n".join(part.lines)).split("\n")
        if lines[0].strip() in ("python", "python3"):  # a tag that slipped into the block, or the interpreter's start
            lines[0], part = "", replace(part, tag="python")
        if not any(lines) or self.blocks_read > MAX_BLOCKS:
            return
        if diffs.is_diff(lines):
            for block in diffs.added_tests(lines, part.start):
                self._add(block)
            self.found.source_lines.update(range(part.start, part.start + len(lines)))
        elif part.tag != "diff":
            self._read_code_or_shell(lines, part)
        self.lead = ""

    def _read_code_or_shell(self, lines: list[str], part: Part) -> None:
        if binary := decoded("\n".join(lines), self.lead, part.start):
            name = name_in_lead(self.lead, None, is_tagged=False)
            self._add(replace(binary, name=name, ending=ending_of(name or "") or self.project.only_ending))
        elif name := self._script_name(lines, part.tag):
            self._read_script(lines, part.start, name)
        elif (end := _end_of_a_transcript_in_a_comment(lines)) and looks_like("\n".join(lines[end + 1 :])):
            self._read_shell(lines[1:end], part.start + 1)
            self._read_code(lines[end + 1 :], replace(part, start=part.start + end + 1))
        elif session := find_session(lines, self.project, is_tagged=bool(tagged_language(part.tag))):
            self._read_session(session, lines, part)
        elif self._is_shell(lines, part.tag) or self._is_roots_shell(lines, part):
            self._read_shell(lines, part.start)
        else:
            end = self._read_code(lines, part)
            self._read_shell(lines[end:], part.start + end)

    def _script_name(self, lines: Sequence[str], tag: str) -> str | None:
        """Return the name of a block that is a shell script as a whole: one with a shebang, or called `NAME.sh`."""
        if tagged_language(tag) or any(line.startswith("$ ") for line in lines):
            return None
        commented = RULES["script_name_comment"].search("\n".join(lines[:2]))
        name = commented[1] if commented else name_in_lead(self.lead, None, is_tagged=False)
        shows_a_crash = any(map(is_output, lines))
        if name and ending_of(name) in SCRIPTS and not shows_a_crash:
            return safe_name(name)
        if RULES["shebang"].match(lines[0]):
            return safe_name(name_in_lead(self.lead, ".sh", is_tagged=True) or "repro.sh")
        return None

    def _read_script(self, lines: Sequence[str], start: int, name: str) -> None:
        script = read_script(name, "\n".join(lines).strip("\n") + "\n", self.project)
        for block in script.blocks:
            self._add(replace(block, line=start + block.line))
        self.found.commands += [replace(command, line=start + command.line, block=start) for command in script.commands]
        self.found.source_lines.update(start + line for line in script.source_lines)

    def _read_session(self, session: Session, lines: Sequence[str], part: Part) -> None:
        known = len(self.found.commands)
        self._read_shell(lines[: session.start], part.start)
        if len(self.found.commands) > known:
            self.found.commands[-1] = replace(self.found.commands[-1], starts_session=True)
        ending = session.ending
        if not session.is_known:
            ending = tagged_language(part.tag) or self.project.only_ending or ending
        made = (repairs.TookTypedLines(),)
        self._add(Block(session.typed, ending, line=part.start, is_tagged=True, is_session=True, repairs=made))

    def _is_shell(self, lines: Sequence[str], tag: str) -> bool:
        filled = [line.rstrip() for line in lines if line.strip()]
        first = next((line for line in filled if not line.startswith("#")), "")
        if after_prompt(first, self.project) is not None or RULES["begins_shell"].match(first):
            return True
        if (tag in SHELL_TAGS and is_shell_statement(first)) or is_fed_input(first.removeprefix("> ")):
            return True
        if starts_code(first):
            return False
        if any(" cat " in line and after_prompt(line, self.project) for line in filled):
            return True
        may_be_any = len(filled) <= SHORT_BLOCK and not is_only_a_name(self.lead)
        return is_command(first, self.project, any_program=tag in SHELL_TAGS or may_be_any)

    def _is_roots_shell(self, lines: Sequence[str], part: Part) -> bool:
        """Tell a command after root's prompt from a comment in code, by the block's tag or by the output below it."""
        if not lines[0].startswith("# ") or after_root_prompt(lines, self.project)[0] is None:
            return False
        return part.tag in SHELL_TAGS or any(self._is_output(line, part.start + 1) for line in lines[1:2])

    def _read_shell(self, lines: Sequence[str], start: int) -> None:
        transcript = read_transcript(lines, start, self.crash_lines, self.project)
        self.found.blocks += transcript.blocks
        self.found.scraps += transcript.scraps[: max(MAX_SCRAPS - len(self.found.scraps), 0)]
        self.found.commands += [replace(command, lead=command.lead or self.lead) for command in transcript.commands]
        self.found.shell_blocks |= transcript.shell_blocks
        self.found.source_lines |= transcript.source_lines

    def _read_code(self, lines: list[str], part: Part) -> int:
        """Take the code at the start of a block. Return the number of lines that can't be shell or output."""
        block = Block("", None, line=part.start)
        listing = without_numbers(lines)
        if listing and looks_like("\n".join(listing)):  # in data, the numbers are a column
            lines = dedent("\n".join(listing)).split("\n")
            block = replace(block, repairs=(repairs.RemovedLineNumbers(),))
        end = self._end_of_code(lines, part)
        content = "\n".join(lines[:end]).strip("\n") + "\n"
        if not content.strip():
            self._keep_a_log_as_input(lines, part.start)
            return 0
        block = self._with_language(replace(block, content=content), part.tag)
        if end < len(lines):
            block = replace(block, uncut="\n".join(lines) + "\n", repairs=(*block.repairs, repairs.CutOutput()))
        if _is_only_output(block, lines[end:], part.tag):
            self._keep_as_scrap(block, lines[end:])
            return 0
        self._add_files(block, lines[:end])
        if not block.ending:
            return 0
        self.found.source_lines.update(range(part.start, part.start + end))
        return end

    def _end_of_code(self, lines: Sequence[str], part: Part) -> int:
        """Return where the output begins that was pasted below the code, or the number of lines if there is none."""
        is_python = tagged_language(part.tag) == ".py"
        in_a_string = False
        for end, line in enumerate(lines):
            is_quoted = in_a_string or (is_python and line.startswith("#"))
            if not is_quoted and self._is_output(line, part.start + end):
                while end and RULES["ruler"].fullmatch(lines[end - 1]):
                    end -= 1
                return end
            if end and not lines[end - 1] and not part.tag and is_own_command(line, self.project):
                return end
            in_a_string ^= toggles_long_string(line)
        return len(lines)

    def _is_output(self, line: str, number: int) -> bool:
        return number in self.crash_lines or is_output(line) or line.startswith(("$ ", "\u276f "))

    def _with_language(self, block: Block, tag: str) -> Block:
        own_tag = f".{tag}" in self.project.config.run or self.project.is_program(tag)
        if tagged_language(tag) or not RULES["language_tag"].fullmatch(tag) or tag in PLAIN_TAGS | SHELL_TAGS:
            return replace(block, ending=language_of(block.content, tag), is_tagged=bool(tagged_language(tag)))
        if f".{tag}" in self.project.config.run:
            return replace(block, ending=f".{tag}", is_tagged=True)
        guess = None if own_tag else looks_like(block.content)
        return replace(block, ending=self.project.only_ending or guess or f".{tag}")

    def _keep_as_scrap(self, block: Block, below: Sequence[str]) -> None:
        if below and RULES["caret"].fullmatch(below[0]):  # a diagnostic quotes a line, and points into it
            return
        is_above_a_command = bool(below) and not is_output(below[0]) and self._is_a_command(below[0])
        is_introduced = not below and RULES["introduces_lines"].search(self.lead)
        # Any text may be a program in the project's own language.
        is_above_output = bool(below and self.project.config.input_endings)
        looks_like_code = RULES["code_like"].match(block.content.partition("\n")[0])
        may_be_code = is_above_a_command or is_introduced or is_above_output or looks_like_code
        if may_be_code and len(self.found.scraps) < MAX_SCRAPS:
            self.found.scraps.append(replace(block, lead=self.lead, heading=self.heading))

    def _is_a_command(self, line: str) -> bool:
        return after_prompt(line, self.project) is not None or is_command(line, self.project)

    def _keep_a_log_as_input(self, lines: Sequence[str], start: int) -> None:
        """Keep a block of output that shows no crash, if the words above it call it the input."""
        if not self.crash_lines.isdisjoint(range(start, start + len(lines))):
            return
        block = Block("\n".join(lines) + "\n", None, line=start, lead=self.lead, heading=self.heading)
        name = name_in_lead(self.lead, None, is_tagged=False)
        if (name or RULES["introduces_lines"].search(self.lead)) and len(self.found.scraps) < MAX_SCRAPS:
            self.found.scraps.append(replace(block, name=name, ending=ending_of(name or "") or None))

    def _add_files(self, block: Block, lines: Sequence[str]) -> None:
        """Add a block, or the files that it consists of."""
        names = names_in_comments(lines, self.project.config.run)
        if not names:
            name = name_in_lead(self.lead, block.ending, is_tagged=block.is_tagged)
            self._add(replace(block, name=name, ending=ending_of(name or "") or block.ending))
        for (start, name), end in zip(names.items(), [*names, len(lines)][1:], strict=True):
            content = "\n".join(lines[start + 1 : end]).strip("\n") + "\n"
            self._add(Block(content, ending_of(name), name, block.line + start, repairs=block.repairs))

    def _add(self, block: Block) -> None:
        self.found.blocks.append(replace(block, lead=self.lead, heading=self.heading))
        self.follows_a_block = True
        if block.ending not in SCRIPTS:
            self.found.commands += commands_in_code(block, self.project)


def _end_of_a_transcript_in_a_comment(lines: Sequence[str]) -> int | None:
    """Return the line that closes a block's opening comment, if that comment shows a command at a prompt."""
    if lines[0].strip() != "/*":
        return None
    end = next((number for number, line in enumerate(lines) if line.strip() == "*/"), 0)
    return end if any(line.startswith("$ ") for line in lines[:end]) else None


def _is_only_output(block: Block, below: Sequence[str], tag: str) -> bool:
    """Tell whether the text above a block's first line of output is likely to be output too."""
    if not below:
        return tag in SHELL_TAGS and not block.ending
    is_excerpt = RULES["caret"].fullmatch(below[0])  # a diagnostic quotes a line, and points into it
    return bool(is_excerpt) or not looks_like(block.content)
