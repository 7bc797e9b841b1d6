"""Sessions at a program's prompt: what was typed there is a script."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.report.identity import Identity
from bot.report.repro.languages import looks_like
from bot.report.repro.lines import after_prompt, is_command, is_fed_input
from bot.report.rules import Rules

RULES = Rules("repro/sessions")

MAX_BANNER = 30  # lines of commands and greetings before an unknown prompt
MAX_ANSWER = 3  # lines that a program prints between the last prompt and its crash


@dataclass(frozen=True)
class Session:
    """What was typed at a prompt."""

    start: int  # the first line with the prompt
    typed: str
    ending: str | None
    is_known: bool = False  # the prompt tells the language; otherwise `ending` is a guess


def starts_session(line: str) -> bool:
    """Tell whether a line begins with the prompt of a well-known interpreter."""
    return _language_at(line) is not None


def has_own_prompt(line: str, project: Identity) -> bool:
    """Tell whether a line begins with a prompt that bears the name of the project or of one of its programs."""
    prompt = RULES["named_prompt"].match(line)
    return prompt is not None and project.is_program((prompt["name"] or "").lower())


def find_session(lines: Sequence[str], project: Identity, *, is_tagged: bool) -> Session | None:
    """Return the session that a block shows, if any. In a block tagged as code, `>` alone is no prompt."""
    for start, line in enumerate(lines):
        if language := _language_at(line):
            typed = _typed(lines[start:], RULES[f"prompt.{language}"], RULES[f"continuation.{language}"])
            return Session(start, typed, f".{language}", is_known=True)
    for start, line in enumerate(lines[:MAX_BANNER]):
        if prompt := _unknown_prompt(line, lines[:start], project, is_tagged=is_tagged):
            typed = _typed(lines[start:], prompt, RULES["any_continuation"])
            return Session(start, typed, looks_like(typed))
    return None


def typed_at_any_prompt(lines: Sequence[str]) -> list[str]:
    """Guess what was typed: the lines that begin as the last one does, and then all, since a prompt survives errors."""
    filled = [line for line in lines if line.strip()]
    prompts = filter(None, map(RULES["odd_prompt"].match, reversed(filled[-MAX_ANSWER:])))
    prompt = next((found[0] for found in prompts), "")
    prompted = [line for line in filled if line.startswith(prompt)]
    guesses = ("".join(f"{line.removeprefix(prompt)}\n" for line in each) for each in (prompted, filled))
    return list(filter(None, dict.fromkeys(guesses)))


def _language_at(line: str) -> str | None:
    return RULES.classify("prompt", line)


def _unknown_prompt(line: str, above: Sequence[str], project: Identity, *, is_tagged: bool) -> re.Pattern[str] | None:
    """Return the pattern for the prompt with which a line begins, if the lines above it bear out that it is one."""
    pattern = RULES["bare_prompt"] if RULES["bare_prompt"].match(line) else RULES["named_prompt"]
    prompt = pattern.match(line)
    if not prompt or after_prompt(line, project) is not None:
        return None
    if has_own_prompt(line, project):
        return pattern
    typed = line[prompt.end() :]
    if is_command(typed, project, any_program=True) or is_fed_input(typed) or any(map(_is_left_open, above)):
        return None  # it is a shell's first or second prompt
    is_first = not "".join(above).strip()
    if is_first or any(_starts_a_program(other, project) for other in above):
        return pattern
    is_greeting = not is_tagged and any(name in above[0].lower() for name in project.names)
    if is_greeting or RULES["greeting"].match(above[0]):
        return pattern
    return None


def _is_left_open(line: str) -> bool:
    return "<<" in line or line.endswith(("\\", "'", '"', "do"))


def _starts_a_program(line: str, project: Identity) -> bool:
    return after_prompt(line, project) is not None or is_command(line, project, any_program=True)


def _typed(lines: Sequence[str], first: re.Pattern[str], further: re.Pattern[str]) -> str:
    typed, is_typing = [], False
    for line in lines:
        prompt = first.match(line)
        if is_typing and not prompt:
            prompt = further.match(line)
        is_typing = prompt is not None
        if prompt:
            typed.append(line[prompt.end() :])
    return "\n".join(typed).strip("\n") + "\n"
