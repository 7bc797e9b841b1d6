"""Reads a block of shell, with or without prompts: its commands, and the files that they write or show."""

from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import islice

from bot.report.identity import Identity
from bot.report.repro import repairs
from bot.report.repro.contents import Block, Command, PostContents
from bot.report.repro.encoded import decoded
from bot.report.repro.languages import ending_of, looks_like
from bot.report.repro.lines import (
    after_prompt,
    after_root_prompt,
    is_command,
    is_output,
    is_shell_statement,
    program_of,
    without_numbers,
)
from bot.report.repro.sessions import typed_at_any_prompt
from bot.report.repro.shell import MAX_SHELL, is_complete
from bot.report.rules import Rules

RULES = Rules("repro/transcripts")

MAX_COMMANDS = 60  # of one block
MAX_COMMAND_LINES = 200
MAX_CLOSING_TRIES = 20  # lines that might end an open quotation or loop


def read_transcript(lines: Sequence[str], start: int, crash_lines: Container[int], project: Identity) -> PostContents:
    """Return what a block of shell holds. `start` and `crash_lines` are line numbers in the post."""
    return _TranscriptReader(lines, start, crash_lines, project).read()


class _TranscriptReader:
    """Goes through a block once. Where some lines have a prompt, the others are output."""

    def __init__(self, lines: Sequence[str], start: int, crash_lines: Container[int], project: Identity) -> None:
        self.lines, self.start, self.crash_lines, self.project = lines, start, crash_lines, project
        self.typed = [after_prompt(line, project) for line in lines]
        if lines and lines[0].startswith("# ") and not any(self.typed):
            self.typed = after_root_prompt(lines, project)
        self.has_prompts = any(text is not None for text in self.typed)
        self.found = PostContents()
        self.position = 0  # of the next line to read
        self.has_unread = False
        self.closing_tries = MAX_CLOSING_TRIES

    def read(self) -> PostContents:
        """Return the block's commands and files."""
        while self.position < len(self.lines) and len(self.found.commands) < MAX_COMMANDS:
            first = self.position
            self.position += 1
            text = self._command_at(first)
            if text:
                self._add_command(self._take_files(self._continued(text)), first)
            elif self._shows_a_crash(first):
                self._keep_what_may_be_typed(first)
                self._mark_crashed()
        if self.found.commands and not self.has_prompts:
            self.found.shell_blocks[self.start] = "\n".join(self.lines).strip("\n") + "\n"
        return self.found

    def _shows_a_crash(self, position: int) -> bool:
        return self.start + position in self.crash_lines

    def _command_at(self, position: int) -> str:
        line = self.lines[position]
        if self.has_prompts:
            return RULES["right_prompt"].sub("", self.typed[position] or "").strip()
        if self._shows_a_crash(position) or is_output(line):
            return ""
        text = RULES["marker"].sub("", line).strip()
        if is_shell_statement(text) or is_command(text, self.project, any_program=True):
            return text
        if self.found.commands and RULES["may_be_a_command"].match(text):
            self.has_unread = True
        return ""

    def _add_command(self, text: str, first: int) -> None:
        if text.startswith("echo $") and self._shows_a_crash(first):
            self._mark_crashed()
        elif text:
            remark = RULES["remark"].search(text)
            lead = ""
            if remark:
                lead = remark[1]
            command = Command(text, self.start + first, self.start, lead, after_unread=self.has_unread)
            self.found.commands.append(command)

    def _keep_what_may_be_typed(self, crash: int) -> None:
        """Keep the lines between the crash and a program that was given no input, since it may have a prompt."""
        if not self.found.commands or self.found.commands[-1].crashed:
            return
        command = self.found.commands[-1]
        *launcher, program = [word for word in command.text.split() if not word.startswith("-")] or [""]
        if len(launcher) <= 1 and self.project.is_program(program_of(program)):
            for typed in typed_at_any_prompt(self.lines[command.line - self.start + 1 : crash]):
                made = (repairs.TookTypedLines(),)
                self.found.scraps.append(Block(typed, None, line=command.line, is_session=True, repairs=made))

    def _mark_crashed(self) -> None:
        if self.found.commands and not self.found.commands[-1].crashed:
            self.found.commands[-1] = replace(self.found.commands[-1], crashed=True)

    def _continued(self, text: str) -> str:
        """Join the lines that a backslash, an operator, an open quotation or a loop carries on."""
        limit = min(len(self.lines), self.position + MAX_COMMAND_LINES)
        while self.position < limit and len(text) < MAX_SHELL:
            following = self.lines[self.position]
            if not (RULES["goes_on"].search(text[-3:]) or RULES["more_options"].match(following)):
                break
            text = text.rstrip("\\^` ") + " " + RULES["second_prompt"].sub("", following).strip()
            self.position += 1
        may_be_open = RULES["opens"].search(text) and not RULES["here_document"].search(text)
        if may_be_open and not is_complete(text):
            return self._closed(text, limit)
        return text

    def _closed(self, text: str, limit: int) -> str:
        """Add the lines up to the first that makes the statement whole, if one does."""
        rest = _without_second_prompts(self.lines[self.position : limit])
        closers = (count for count, line in enumerate(rest, 1) if RULES["closes"].search(line))
        for count in islice(closers, self.closing_tries):
            whole = "\n".join([text, *rest[:count]])
            if is_complete(whole):
                self.position += count
                return whole
        self.closing_tries = 0  # or each further line would search the same lines again
        return text

    def _take_files(self, text: str) -> str:
        """Record the file that a command writes or shows, and return what is left of the command."""
        if "<<" in text and RULES["here_document"].search(text.partition("\n")[0]):
            return self._take_here_document(text)
        if echoed := RULES["echo_to_file"].fullmatch(text):
            self._add_file(echoed["name"], [echoed["single"] or echoed["double"]], self.position - 1)
            return ""
        shown = RULES["shows_a_file"].match(text)
        if not (shown and self.has_prompts):
            return text
        first = self.position
        while self.position < len(self.lines) and self.typed[self.position] is None:
            self.position += 1
        content = self.lines[first : self.position]
        is_a_log = any(self._shows_a_crash(at) and is_output(line) for at, line in enumerate(content, first))
        if shown["encoder"]:
            if block := decoded("\n".join(content), shown["encoder"], self.start + first):
                self.found.blocks.append(replace(block, name=shown["name"], ending=ending_of(shown["name"])))
            return ""
        if shown["numbered"]:
            content = without_numbers(content) or content
        if not is_a_log:
            self._add_file(shown["name"], content, first)
        return ""

    def _take_here_document(self, text: str) -> str:
        operator = next(RULES["here_document"].finditer(text))
        first = self.position
        while self.position < len(self.lines) and self.lines[self.position].strip("> \t") != operator["end"]:
            self.position += 1
        body = _without_second_prompts(self.lines[first : self.position])
        self.position += 1
        before, after = text[: operator.start()].rstrip(), text[operator.end() :]
        if written := RULES["writes_its_input"].search(before + after):
            self._add_file(written["cat"] or written["tee"], body, first)
            return (before + after)[: written.start()]
        python = RULES["python_on_input"].search(before)
        number = ""
        if self.found.blocks:
            number = str(len(self.found.blocks) + 1)
        if python:
            self._add_file(f"repro{number}.py", body, first)
            return f"{before.removesuffix(' -')} repro{number}.py{after}"
        ending = looks_like("\n".join(body)) or self.project.only_ending or ".txt"
        self._add_file(f"repro{number}{ending}", body, first)
        return f"{before} < repro{number}{ending}{after}"

    def _add_file(self, name: str, lines: Sequence[str], first: int) -> None:
        name, content = name.strip("'\""), "\n".join(lines).strip("\n")
        if content and not name.startswith(("/etc/", "/proc/", "/sys/")):
            start = self.start + first
            self.found.blocks.append(Block(content + "\n", ending_of(name), name, start, is_file=True))
            self.found.source_lines.update(range(start, start + len(lines)))


def _without_second_prompts(lines: Sequence[str]) -> Sequence[str]:
    """Remove the `> ` that a shell prints before each further line of a statement."""
    if lines and all(line.startswith(">") for line in lines[:2]):
        return [line.removeprefix(">").removeprefix(" ") for line in lines]
    return lines
