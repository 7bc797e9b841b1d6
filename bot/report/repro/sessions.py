"""Interactive sessions (Python, IPython, SQL shells, Julia, Node, R) as the script that was typed."""

import re
from collections.abc import Sequence

from bot.report.repro.languages import looks_like

_PROMPTS = (
    (".py", re.compile(r"\s*>>>(?: |$)"), re.compile(r"\s*\.\.\.(?: |$)")),
    (".py", re.compile(r"\s*In \[\d+\]:(?: |$)"), re.compile(r"\s*\.\.\.+:(?: |$)")),
    (
        ".sql",
        re.compile(r"(?:D|sqlite>|mysql>|\w+=[#>]|\S* ?:\)) (?=[A-Za-z.])"),
        re.compile(r"(?:\s*(?:\.\.\.|-)>|\w+-[#>]|[·‣>]) |  (?=\S)"),
    ),
    (".jl", re.compile(r"julia> "), re.compile(r" {7}")),
)
_BARE_PROMPTS = re.compile(r"> "), re.compile(r"(?:\.\.\.|[+|]) ")  # also a shell's, and a quotation's
_SQL = re.compile(r"(?i)^D (?:select|create|insert|with|from|copy|update|pivot)\b|;\s*$")
_ANY_PROMPT = re.compile("|".join(first.pattern for _, first, _ in _PROMPTS))


def starts_session(line: str) -> bool:
    return bool(_ANY_PROMPT.match(line)) and (not line.startswith("D ") or bool(_SQL.search(line)))


def script_of(lines: Sequence[str]) -> tuple[str, str] | None:
    """The typed lines and their language; None if this is no session."""
    if opening := next(filter(starts_session, lines), None):
        ending, first, further = next(prompts for prompts in _PROMPTS if prompts[1].match(opening))
        return _typed(lines, first, further), ending
    if not any(line.startswith("> ") for line in lines) or any("<<" in line for line in lines):
        return None
    script = _typed(lines, *_BARE_PROMPTS)
    language = looks_like(script)
    return (script, language) if language in (".js", ".r", ".sql") else None


def _typed(lines: Sequence[str], first: re.Pattern[str], further: re.Pattern[str]) -> str:
    typed, is_typing = [], False
    for line in lines:
        prompt = first.match(line) or (further.match(line) if is_typing else None)
        is_typing = prompt is not None
        if prompt:
            typed.append(line[prompt.end() :])
    return "\n".join(typed).strip("\n") + "\n"
