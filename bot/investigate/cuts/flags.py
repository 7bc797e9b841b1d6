"""Cuts of a command: its flags, their values, and the names of files that are gone."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from bot.investigate.cuts.text import Keep
from bot.report.repro.shell import Word, parse_statements

# -passes=inline,dce
_FIRST_ITEM = re.compile(r"(?<=[=('\"])[\w.+-]+,")
_LATER_ITEM = re.compile(r",[\w.+-]+(?=[,)'\"]|$)")


def cut_flags(command: str, keep: Keep) -> None:
    """Drop flags, with or without the word after them, and items of a flag's list."""
    while smaller := next(filter(keep, _smaller_commands(command)), None):
        command = smaller


def without_argument(command: str, name: str) -> str:
    """Return the command without the words that name this file."""
    for words in reversed(_commands_in(command)):
        for word in reversed(words):
            if word.text.strip("'\"").removeprefix("./") == name:
                command = _replaced(command, word, word, "")
    return command


def _smaller_commands(command: str) -> Iterator[str]:
    for words in _commands_in(command):
        for word, following in zip_longest(words, words[1:]):
            if word.text.lstrip("'\"").startswith("-"):
                yield from _without_flag(command, word, following)


def _without_flag(command: str, flag: Word, following: Word | None) -> Iterator[str]:
    may_take_a_value = following is not None and "=" not in flag.text
    if following and may_take_a_value and not following.text.startswith(("-", "<", ">")):
        yield _replaced(command, flag, following, "")
    yield _replaced(command, flag, flag, "")
    for item in (*_FIRST_ITEM.finditer(flag.text), *_LATER_ITEM.finditer(flag.text)):
        yield _replaced(command, flag, flag, flag.text[: item.start()] + flag.text[item.end() :])


def _commands_in(command: str) -> list[list[Word]]:
    return [words for statement in parse_statements(command) for words in statement.commands]


def _replaced(command: str, first: Word, last: Word, new: str) -> str:
    """Replace a run of words, whose places are counted in bytes."""
    data = command.encode("utf-8", "surrogateescape")
    before, after = (part.decode("utf-8", "surrogateescape") for part in (data[: first.start], data[last.end :]))
    return before + new + after if new else before.rstrip(" ") + after
