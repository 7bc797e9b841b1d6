"""Undoes what terminals, CI systems, editors and mail programs do to pasted text."""

import re

MAX_CHARACTERS = 1_000_000  # of a longer text, the first and the last half of this are read
MAX_LINES = 40_000  # likewise
MAX_LINE = 2_000  # of a longer line in a log, the start and the end are read

_COLOUR = re.compile(
    r"(?:\x1b|␛|\ufffd|\^\[|\\x1b|\\033|\\u001b|\\e)\[[0-9;?]{0,20}[mKGHJhl]|\x1b\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\)"
    r"|\x1b\(B|\x00"
)
_COLOUR_STARTS = ("\x1b", "␛", "\ufffd", "^[", "\\x1b", "\\033", "\\u001b", "\\e[", "\0")
_BARE_COLOUR = re.compile(r"\[(?:\d{1,3};){0,5}\d{1,2}m")
_SPACES = re.compile("[\xa0\u2007\u2009\u202f]")
_INVISIBLE = re.compile("[\ufeff\u200b]")
_SINGLE_QUOTES = re.compile("[\u2018\u2019]")
_DOUBLE_QUOTES = re.compile("[\u201c\u201d]")
_STRING = re.compile(r"""(?<!\w)[a-zA-Z]{0,2}(?:"[^"\n]{1,200}"|'[^'\n]{1,200}')(?!\w)""")

_LOG_PREFIX = re.compile(
    r"""^(?:
        [ ]{0,3}>(?!>>[ ])[ ]?                                                   # a quotation
      | (?:[^\t\n]{1,80}\t[^\t\n]{1,80}\t)?\[?\d{4}-\d\d-\d\dT[\d:.]{8,20}Z\]?[ ]?  # GitHub Actions, Jenkins
      | \[\d\d:\d\d:\d\d(?:\.\d+)?\][ ](?=[ \t\#])                               # a clock before a frame
      | \#\#\[error\]
      | [ ]*\d{1,3}>(?!>)                                                        # MSBuild
      | \#[ ]\|(?:[ ]|$)                                                         # lit
      | \#\d{1,3}[ ]\d+\.\d{1,3}(?:[ ]|$)                                        # docker build
      | [a-z][\w.-]{0,60}[-_]\d{1,2}[ ]+\|[ ]?                                   # docker compose
      | \[(?:rank\d+|default\d+|build|task[ ][^\]\n]{1,40}|\d+,\d+)\](?:<std\w+>)?:?[ ]?  # torchrun, IDEs, mpirun
      | \[[\w.-]{1,60}:\d{3,7}\][ ]                                              # Open MPI
      | \[(?:error|ERROR|info|INFO|std(?:err|out))\]:?(?:[ ]|$)                  # sbt, Maven
      | \([\w .]{0,40}pid=\d+[^)\n]{0,40}\)[ ]?                                  # Ray, vLLM
      | [A-Z][a-z]{2}[ ]{1,2}\d{1,2}[ ]\d\d:\d\d:\d\d[ ]\S{1,64}[ ][\w.@-]{1,64}\[\d+\]:[ ]?  # the journal
      | \d\d-\d\d[ ][\d:.]{12}[ ]+\d+[ ]+\d+[ ][A-Z][ ][\w.-]{1,40}[ ]*:[ ]      # logcat
      | E(?=[ ]+(?:\#\d+|\d+[ ]+\S+)[ ]+0x)                                      # pytest, around a native trace
      | \d{1,4}:[ ](?=[ ]*\#\d|==\d)                                             # ctest -V
    ){1,8}""",
    re.MULTILINE | re.VERBOSE,
)


def clean(text: str) -> str:
    """The text with plain line ends, spaces and quotes, and without colour codes."""
    text = head_and_tail(text, MAX_CHARACTERS).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        lines = text.split("\n")
        text = "\n".join([*lines[: MAX_LINES // 2], "[...]", *lines[-MAX_LINES // 2 :]])
    if any(start in text for start in _COLOUR_STARTS):
        text = _COLOUR.sub("", text)
    if "[0m" in text:  # the escape character itself was lost in the paste
        text = _BARE_COLOUR.sub("", text)
    if text.isascii():
        return text
    # Odd characters that stand only inside string literals may be what sets off the crash.
    for odd, plain in ((_SPACES, " "), (_INVISIBLE, ""), (_SINGLE_QUOTES, "'"), (_DOUBLE_QUOTES, '"')):
        if odd.search(text) and odd.search(_STRING.sub("", text)):
            text = odd.sub(plain, text)
    return text


def head_and_tail(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[...]\n{text[-(limit // 2) :]}"


def log_lines(text: str) -> list[str]:
    """The lines as the program printed them, without what a log collector put before each."""
    return [shorten(line.rstrip()) for line in _LOG_PREFIX.sub("", text).split("\n")]


def shorten(line: str) -> str:
    return line if len(line) <= MAX_LINE else f"{line[: MAX_LINE - 505]} ... {line[-500:]}"
