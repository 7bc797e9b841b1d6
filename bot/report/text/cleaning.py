"""Undoes what terminals, CI systems, editors and mail programs do to pasted text."""

from bot.report.rules import Rules

RULES = Rules("text/cleaning")

MAX_CHARACTERS = 1_000_000  # of a longer text, the first and the last half of this are read
MAX_LINES = 40_000  # likewise
MAX_LINE = 2_000  # of a longer line in a log, the start and the end are read
LINE_END = 500  # characters of such a line's end

_CUT = " ... "
_PLAIN_CHARACTERS = {"odd_space": " ", "invisible": "", "curly_single_quote": "'", "curly_double_quote": '"'}


def clean(text: str) -> str:
    """Return the text with plain line ends, spaces and quotes, and without colour codes."""
    text = head_and_tail(text, MAX_CHARACTERS).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        lines = text.split("\n")
        text = "\n".join([*lines[: MAX_LINES // 2], "[...]", *lines[-MAX_LINES // 2 :]])
    text = without_colours(text)
    if text.isascii():
        return text
    return _with_plain_characters(text)


def without_colours(text: str) -> str:
    """Return the text without a terminal's colour codes."""
    if any(start in text for start in RULES.table["colour_starts"]):
        text = RULES["colour"].sub("", text)
    if "[0m" in text:  # the escape character itself was lost in the paste
        text = RULES["bare_colour"].sub("", text)
    return text


def _with_plain_characters(text: str) -> str:
    """Replace odd spaces and quotes, unless they stand only in string literals, where they may set off the crash."""
    for rule, plain in _PLAIN_CHARACTERS.items():
        odd = RULES[rule]
        if odd.search(text) and odd.search(RULES["string_literal"].sub("", text)):
            text = odd.sub(plain, text)
    return text


def head_and_tail(text: str, limit: int) -> str:
    """Return a text without its middle, if it is longer than `limit`."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[...]\n{text[-(limit // 2) :]}"


def log_lines(text: str) -> list[str]:
    """Return the lines as the program printed them, without what a log collector put before each."""
    shortened = text
    if len(text) > MAX_LINE:
        shortened = "\n".join(map(_shortened, text.split("\n")))
    if "](" in shortened:
        shortened = RULES["path_as_a_link"].sub(r"\1", shortened)
    return [line.rstrip() for line in RULES["log_prefix"].sub("", shortened).split("\n")]


def _shortened(line: str) -> str:
    if len(line) <= MAX_LINE:
        return line
    return line[: MAX_LINE - LINE_END - len(_CUT)] + _CUT + line[-LINE_END:]
