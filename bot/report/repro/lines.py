"""What one line of a post is: a prompt with a command, a program's output, or prose."""

import re
from collections.abc import Sequence

from bot.report.identity import Identity
from bot.report.repro.languages import DATA, SOURCES, ending_of

PROMPT = re.compile(
    r"""^[ \t]*+(?:\([\w .:/-]{1,40}\)[ ]?){0,2}(?:
        \[?[\w.-]{1,40}@[\w.-]{1,60}(?:[: ][^$#%\n]{0,160})?[$#%]       # user@host:~/src$
      | [\w.-]{1,40}@[\w.-]{1,60}[ ][~/][^>\n]{0,160}>                   # fish
      | \[[^\]\n]{1,100}\][ ]?[$%#]
      | (?:ba|z)?sh-[\d.]+[$#] | [~/][^\s$#]{0,160}[ ]?[$#] | [\w.-]{1,40}:[^\s$]{0,100}(?:[ ]\w+)?\$
      | (?:PS[ ])?[A-Z]:\\[^>\n]{0,200}>[ ]?(?=\S) | PS[ ]?>
      | [╰└]─+[$\#>➤]
      | ➜[ ]+\S+(?:[ ]git:\(\S+\))?(?:[ ]✗)? | [$\u276f»λ] | %(?=[ ][a-zA-Z./~][^=\n]*$|[ ][\w./~+-]+[ ][^=])
    )(?:(?<=[> ])|[ ]+|$|(?<=\$)(?=\./))""",
    re.VERBOSE,
)
OUTPUT = re.compile(
    r"""[ \t]*+(?:
        (?:[A-Za-z]:)?[^\s:]{1,300}+[:(]\d+(?:[:,]\d+)?\)?:[ ](?:fatal[ ])?(?:error|warning|note|remark)\b
      | (?:error|warning|ERROR|WARNING)(?:\[\w+\])?:[ ] | Traceback[ ]\(most | \((?:gdb|lldb)\) | ={5,}
      | \[(?:New[ ]Thread|Thread[ ]debugging) | \#\d+[ ]+0x | File[ ]"[^"\n]+",[ ]line[ ]\d
      | [\w.]+(?:Error|Exception):[ ]
      | PLEASE[ ](?:submit|ATTACH) | [~^]*\^[~^]*$ | \S+\.[cm]?js:\d+$ | [\w+-]+:[ ](?:note|error|warning):[ ]
      | (?:[A-Za-z]:)?[^\s:]{1,300}+(?<=[a-z]):\d+(?::\d+)?:[ ](?=[A-Z]) | \[?\d{4}-\d\d-\d\d[ T][\d:.,]+\]?:?[ ]
      | (?<![ \t])(?:Output|Result|Error):$ | Error[ ]compiling | Target:[ ]\w+-\w+-
      | \d+\.\s+Program[ ]arguments | -{20,}$ | \[\d\d:\d\d:\d\d\]
    )""",
    re.VERBOSE,
)
# A comment or a string in source code.
QUOTES_A_CRASH = re.compile(r"\s*(?://|# (?! |\|)|; |/?\* |assert\b|raise\b|print)|.*(?:[\"']\)?;|\S  ?(?:#|//) .*)$")
MIN_WORDS = 6  # of a line that is prose by its length alone
_PUNCTUATION_OF_CODE = re.compile(r"[(\[=%@]")
_STRING_OR_COMMENT = re.compile(r"\"[^\"]*\"|(?:#|//).*")
_WORDS = re.compile(r"(?<![A-Za-z'])[A-Za-z][a-z']*+[,.:;?!]? ")
_SENTENCE = re.compile(
    r"(?:[A-Za-z][a-z']*,? ){3}[A-Za-z]|[A-Z][a-z]+(?: [A-Za-z][a-z]*){0,3}[:.?!]?$|\*\*\w|#{2,6} \w|</?\w+>"
    r"|[-*] \[?\w|\[[^\]\n]+\]\(|https?://"
)
_KEYWORD = re.compile(
    r"(?:for|if|elif|else|while|with|assert|return|raise|from|import|del|try|except|finally|pass|break|continue|yield"
    r"|await|global"
    r"|define|declare|static|const|unsigned|extern|pub|ret|br|store|call|unreachable)\b"
)

TOOLS = re.compile(
    r"(?:python[\d.]*t?|py|pypy3?|pytest|node|deno|bun|ruby|perl|php|lua|luajit|julia|Rscript|java|javac|go|cargo"
    r"|rustc|swiftc?|zig"
    r"|gcc|g\+\+|cc|c\+\+|clang(?:\+\+|-cl|-tidy|-format)?|gfortran|nvcc|opt|llc|lli|[\w-]+-(?:opt|translate)|cython"
    r"|cythonize|tsc"
    r"|gdb|lldb|valgrind|uvx?|poetry|pipenv|pixi|npx|bazel|torchrun)(?:-\d+(?:\.\d+)?)?"
)
_COMMAND = re.compile(
    r"(?:[A-Z_][A-Z0-9_]*=\S* +){0,10}(?:sudo |time )?\"?((?:[A-Za-z]:)?[\w./\\~${}+-]{1,300}+)\"?(?: +(\S.*))?$"
)
_BUILDS_FIRST = re.compile(r"^(?:(?:cd|make|ninja|cmake) [^&\n]{0,300}&& ){1,5}")
_NO_ARGUMENTS = re.compile(r"[=:(+*]|- (?!<)|version\b|v?\d+\.\d|(?:[a-z']+,? ){4}")  # code, a version or a sentence
_NUMBERED = re.compile(r"\s*(\d{1,5})(?:\t| \| ?| |$)")
_OPTION = re.compile(r"(?:^| )-")
_ARGUMENT = re.compile(r"(?:^| )(?:--?[A-Za-z]|[\w./\\~:-]*\w\.[a-z]\w{0,6}(?: |$)|<<?-? ?['\"]?\w)")


def program_of(word: str) -> str:
    """`C:\\bin\\clang-17.exe` gives `clang`."""
    name = re.split(r"[\\/]", word.strip("\"'"))[-1].removesuffix(".exe").removesuffix(".EXE")
    return "python" if re.fullmatch(r"python[\d.]*[dt]?|py", name) else re.sub(r"(?<=[a-z+])-\d+(?:\.\d+)?$", "", name)


def is_command(line: str, project: Identity, *, any_program: bool = False) -> bool:
    """Whether a line without a prompt is a command. `any_program` where it stands in a code block."""
    found = _COMMAND.match(_BUILDS_FIRST.sub("", line.strip()))
    if not found or not re.search(r"[a-z]", found[1]):
        return False
    path, program, arguments = found[1], program_of(found[1]), found[2] or ""
    known = bool(project.is_program(program) or TOOLS.fullmatch(program))
    if _NO_ARGUMENTS.match(arguments):
        return False
    if not arguments:
        return any_program and path.startswith("./")
    if not _ARGUMENT.search(arguments):
        return (path.startswith("./") or (any_program and known)) and not is_prose(line)
    if known or path.startswith(("./", "../")):
        return True
    is_statement = _KEYWORD.fullmatch(program) or line.endswith((";", "{"))
    is_typical = _OPTION.search(arguments) or ending_of(arguments) in SOURCES or DATA.search(arguments)
    return any_program and program.islower() and bool(is_typical) and not is_statement


def without_numbers(lines: Sequence[str]) -> Sequence[str]:
    """A listing as `cat -n` or an editor shows it, without the number before each line."""
    bare = []
    for number, line in enumerate(lines, 1):
        numbered = _NUMBERED.match(line)
        if not numbered or int(numbered[1]) != number:
            return lines
        bare.append(line[numbered.end() :])
    return bare if len(bare) > 1 else lines


def is_prose(line: str) -> bool:
    text = line.strip()
    is_statement = _KEYWORD.match(text) and (_PUNCTUATION_OF_CODE.search(text) or len(text.split()) <= MIN_WORDS)
    if is_statement or text.endswith((";", "{", "}", "(")) or text.startswith(("//", "# ", ";", "/*")):
        return False
    return bool(_SENTENCE.match(text)) or len(_WORDS.findall(_STRING_OR_COMMENT.sub("", text))) >= MIN_WORDS
