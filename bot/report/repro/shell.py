"""Shell transcripts and scripts: the commands, and the files that they write or show."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from bot.report.identity import Identity
from bot.report.repro.languages import ending_of, looks_like
from bot.report.repro.lines import OUTPUT, PROMPT, is_command, without_numbers
from bot.report.repro.model import Command, Offer, Snippet

MAX_COMMAND_LINES = 200

_HEREDOC = re.compile(r"(?<!<)<<-? ?(['\"]?)([A-Za-z_]\w*)\1")
_WRITTEN = re.compile(r"^cat\b[^|]*?> ?([^\s<>|&]+)|\btee ([^\s<>|&-][^\s<>|&]*)")
_ECHOED = re.compile(r"""echo (?:'([^'\\]+)'|"([^"\\$`]+)") ?> ?([\w./-]+\.\w+)""")
_REMARK = re.compile(r" # ([^\n]{1,80})$")  # says more of this command than the words above them all
_SHOWN = re.compile(r"(?:cat|bat|type|more|less|Get-Content) +(-n )?([^\s<>|&-][^\s<>|&]*)$")
_QUOTED = re.compile(r"""'[^']*'|"(?>(?:[^"\\]|\\.)*)"|\\.|(?<!\S)#.*""")
_WRITES = re.compile(r"(?:export|echo|printf|cat|set) ")


def read_shell(
    lines: Sequence[str], start: int, crash_lines: Container[int], project: Identity, offer: Offer, lead: str
) -> None:
    """Adds to `offer`. Where some lines have a prompt, the others are output."""
    prompted = any(PROMPT.match(line) for line in lines)
    number, last = 0, None
    while number < len(lines):
        line, first = lines[number], number
        prompt = PROMPT.match(line)
        text = line[prompt.end() :] if prompt else re.sub(r"^\s*(?:[>+!] ?|# (?=\./))?", "", line)
        number += 1
        unprompted = not prompted and start + first not in crash_lines and not OUTPUT.match(line)
        if not (prompt or (unprompted and (_WRITES.match(text) or is_command(text, project, any_program=True)))):
            if last is not None and start + first in crash_lines:
                offer.commands[last] = replace(offer.commands[last], crashed=True)
            continue
        text, number = _continued(text.strip(), lines, number)
        if heredoc := _HEREDOC.search(text.partition("\n")[0]):
            end = next(
                (at for at in range(number, len(lines)) if lines[at].lstrip("> \t").rstrip() == heredoc[2]), len(lines)
            )
            text = _heredoc(text, heredoc, lines[number:end], start + number, offer)
            number = end + 1
        elif echoed := _ECHOED.fullmatch(text):
            _add_file(echoed[3], [echoed[1] or echoed[2]], start + first, offer)
            text = ""
        elif prompt and (shown := _SHOWN.match(text)):
            end = next((at for at in range(number, len(lines)) if PROMPT.match(lines[at])), len(lines))
            if not any(start + at in crash_lines and OUTPUT.match(lines[at]) for at in range(number, end)):
                content = without_numbers(lines[number:end]) if shown[1] else lines[number:end]
                _add_file(shown[2], content, start + number, offer)
            text, number = "", end
        if text.startswith("echo $") and last is not None and start + first in crash_lines:
            offer.commands[last] = replace(offer.commands[last], crashed=True)
        elif text:
            last = len(offer.commands)
            remark = _REMARK.search(text)
            offer.commands.append(Command(text, start + first, lead=remark[1] if remark else lead))


def _continued(text: str, lines: Sequence[str], number: int) -> tuple[str, int]:
    """Joins the lines that a backslash, a caret, a backtick, an operator or an open quotation carries on."""
    limit = min(len(lines), number + MAX_COMMAND_LINES)
    while number < limit and len(text) < 20_000:
        following = lines[number]
        if quote := re.search(r"""(?<![A-Za-z])['"]""", _QUOTED.sub("", text)):
            if not any(quote[0] in line for line in lines[number:limit]):
                break
            text += "\n" + following
        elif re.search(r"(?:\\| \^| `|&&|\|)$", text[-3:]) or re.match(r"\s+--?[a-z]|--[a-z]", following):
            text = text.rstrip("\\^` ") + " " + re.sub(r"^\s*>>? ", "", following).strip()
        else:
            break
        number += 1
    return text, number


def _heredoc(text: str, heredoc: re.Match[str], body: Sequence[str], start: int, offer: Offer) -> str:
    """Saves the body as a file, and gives the command that is left."""
    if body and all(line.startswith(">") for line in body):
        body = [line[2:] for line in body]
    if written := _WRITTEN.search(text):
        _add_file(written[1] or written[2], body, start, offer)
        return ""
    name = "repro" + (".py" if re.search(r"\bpython", text) else looks_like("\n".join(body)) or ".txt")
    _add_file(name, body, start, offer)
    if re.search(r"\bpython[\d.]* +(?:- +)?<<", text):
        return re.sub(r"(?:- +)?" + re.escape(heredoc[0]), name, text, count=1)
    return text.replace(heredoc[0], f"< {name}", 1)


def _add_file(name: str, lines: Sequence[str], start: int, offer: Offer) -> None:
    name = name.strip("'\"")
    content = "\n".join(lines).strip("\n")
    if content and not name.startswith(("/etc/", "/proc/", "/sys/")) and not name.endswith(".log"):
        offer.snippets.append(Snippet(content + "\n", ending_of(name), name, line=start, certain=True))
        offer.source_lines.update(range(start, start + len(lines)))
