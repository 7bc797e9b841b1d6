"""Writes drivers: short programs that pass an input file to one of a library's public functions."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from bot.git.repository import Repository

_MAX_LINES = 20_000
_MAX_LINE_LENGTH = 300
_SIDE_PATH = re.compile(r"(?i)(?:^|[/_.])(?:tests?|examples?|bench\w{0,9}|fuzz|internal|vendor|third.?party|cmd)[/_.]")

# impl<'a> FromStr for Ring<'a> {
_RUST_IMPL = re.compile(r"impl(?:<[^>]{0,200}>)? (?:[\w:]{1,80}(?:<[^>]{0,80}>)? for )?(\w{1,80})")
# pub fn parse<'a>(text: &'a str) -> Ring {
_RUST_FUNCTION = re.compile(
    r"(?P<indent> {0,8})(?:pub fn|fn(?= from_str\()) (?P<name>\w{1,80})(?P<generics><.{0,200}>)?"
    r"\(\w{1,80}: (?:&(?:'\w{1,20} )?(?:str|\[u8\])|&?[A-Z]|impl \w{1,9}<\S{1,9}>)"
    r"(?P<others>(?:, \w{1,80}: [^,()]{1,80}){0,3})\)"
)
# S: AsRef<str>
_RUST_TEXT = re.compile(r"(?:&(?:'\w{1,20} )?|(?:AsRef|Into)<)(?:str\b|String>|(?P<bytes>\[u8\]))")
_RUST_DRIVER = """\
use std::str::FromStr;

fn main() {{
    let bytes = std::fs::read(std::env::args().nth(1).unwrap()).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let _ = {call};
}}
"""
# func Unmarshal(data []byte, into any) error {
_GO_FUNCTION = re.compile(
    r"func (?!Must)(?P<name>[A-Z]\w{0,80})\(\w{1,80} (?P<type>string|\[\]byte|io\.Reader)"
    r"(?P<target>, \w{1,80} (?:any|interface\{\}))?(?:, \w{1,80} \.\.\.[\w.*]{1,80})?\)"
)
_GO_ARGUMENTS = {"string": "string(data)", "[]byte": "data", "io.Reader": "bytes.NewReader(data)"}
_GO_DRIVER = """\
package main

func main() {{
	data, _ := os.ReadFile(os.Args[1])
	{call}
}}
"""
# ring_t *ring_parse(const char *text, size_t length, int flags);
_C_FUNCTION = re.compile(
    r"(?!typedef|return)[A-Za-z_][^;={}]{0,200}?[ *&](?P<name>\w{1,80}) ?\( ?(?:const )?"
    r"(?:(?:unsigned )?char|uint8_t|(?:std::)?string(?:_view)?)\b[^,()]{0,80}(?P<others>(?:,[^,()]{1,80}){0,6})\)"
)
_C_LENGTH = re.compile(r"(?:len|length|size|sz|\bn) ?$")
# The buffer is no longer than its text, so that a sanitizer sees a read past its end.
_C_DRIVER = """\
FILE *input = fopen(argv[1], "rb");
fseek(input, 0, SEEK_END);
size_t size = ftell(input);
char *text = (char *)calloc(size + {terminator}, 1);
rewind(input);
size = fread(text, 1, size, input);
{call};
"""


@dataclass(frozen=True)
class Driver:
    """A program that calls one function. The repairs of fragments add its imports."""

    function: str  # as the program calls it
    source: str


def drivers(repository: Repository, commit: str, ending: str) -> Iterator[Driver]:
    """Yield a driver for each function of a commit that takes text first. It may raise GitError."""
    if ending not in _LANGUAGES:
        return
    globs, line_pattern, read = _LANGUAGES[ending]
    listing = repository.run("--no-literal-pathspecs", "grep", "-IzE", line_pattern, commit, "--", *globs)
    entries = (line.removeprefix(f"{commit}:").partition("\0") for line in listing.split("\n")[:_MAX_LINES])
    for path, of_one_file in groupby(entries, key=lambda entry: entry[0]):
        if not _SIDE_PATH.search(path):
            yield from read(line[:_MAX_LINE_LENGTH] for _, _, line in of_one_file)


def _in_rust(lines: Iterable[str]) -> Iterator[Driver]:
    owner = None
    for line in lines:
        if block := _RUST_IMPL.match(line):
            owner = block[1]
        elif (function := _RUST_FUNCTION.match(line)) and (text := _RUST_TEXT.search(line)):
            name = f"{owner}::{function['name']}" if owner and function["indent"] else function["name"]
            # A crate that deserializes into any type calls its own tree of values `Value`.
            chosen_type = "::<Value>" if re.search(r"\bT\b(?!: (?:AsRef|Into))", function["generics"] or "") else ""
            arguments = ["&bytes[..]" if text["bytes"] else "&*text"]
            arguments += map(_rust_default, function["others"].split(", ")[1:])
            yield Driver(name, _RUST_DRIVER.format(call=f"{name}{chosen_type}({', '.join(arguments)})"))


def _rust_default(parameter: str) -> str:
    if parameter.endswith("str"):
        return '""'
    return "&mut Default::default()" if "&" in parameter else "Default::default()"


def _in_go(lines: Iterable[str]) -> Iterator[Driver]:
    package = "main"
    for line in lines:
        if line.startswith("package "):
            package = line.removeprefix("package ").partition(" ")[0]
        elif package != "main" and (function := _GO_FUNCTION.match(line)):
            name = f"{package}.{function['name']}"
            target = ", new(interface{})" if function["target"] else ""  # an old module does not know `any`
            yield Driver(name, _GO_DRIVER.format(call=f"{name}({_GO_ARGUMENTS[function['type']]}{target})"))


def _in_c(lines: Iterable[str]) -> Iterator[Driver]:
    for function in filter(None, map(_C_FUNCTION.match, lines)):
        required = [parameter for parameter in function["others"].split(",")[1:] if "=" not in parameter]
        arguments = ["0"] * len(required)
        takes_the_length = bool(required and _C_LENGTH.search(required[0]))
        if takes_the_length:
            arguments[0] = "size"
        call = f"{function['name']}({', '.join(['text', *arguments])})"
        yield Driver(function["name"], _C_DRIVER.format(terminator=int(not takes_the_length), call=call))


# For each ending of the config's `run`: the files to search, the lines to take from them, and their reader.
_LANGUAGES: dict[str, tuple[tuple[str, ...], str, Callable[[Iterable[str]], Iterator[Driver]]]] = {
    ".rs": (("*.rs",), r"^impl[ <]|fn .*(str|String|u8\])[,)>]", _in_rust),
    ".go": (("*.go",), r"^package |^func [A-Z]", _in_go),
    ".c": (("*.h",), r"^[A-Za-z_].*\(.*(char|uint8_t)", _in_c),
    ".cpp": (("*.h", "*.hpp"), r"^[A-Za-z_].*\(.*(char|uint8_t|string)", _in_c),
}
