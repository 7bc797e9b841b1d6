"""Makes readers of code that has a place for an input: the string in a doc's example, or an undefined variable."""

import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import dedent

from bot.git.repository import Repository
from bot.investigate.repairs.editing import unknown_names, with_content
from bot.model.outcome import Outcome
from bot.model.repro import Repair, Repro
from bot.report.repro.languages import are_kin, ending_of, language_of
from bot.report.text.markdown import parts

INPUT = "input"  # the name of the file that each reader is given

_MAX_DOCS = 5
_MAX_DOC_BYTES = 200_000
_MAX_EXAMPLE_LINES = 60
_DOC = re.compile(r"(?i)(?:[^/]{1,80}/)?(?:readme(?:\.md|\.markdown)?|src/lib\.rs)")
# //! # use ring::Ring;
_CRATES_OWN_DOCS = re.compile(r"^//! ?(?:#(?: |$))?(.*)", re.MULTILINE)
# Ring::parse("1 2 3")
_STRING = re.compile(r'r#"[^#]{0,2000}"#|R"\([^)]{0,2000}\)"|`[^`]{1,2000}`|"(?:[^"\\\n]|\\.){1,500}"')
# println!("{ring}");
_LINE_WITHOUT_AN_INPUT = re.compile(
    r'(?i)^\s{0,80}(?:#|//|import\b|[\w.]{0,40} ?"[\w./-]{1,200}"$|extern\b)|print|cout|assert|panic|\blog\.'
)
_C_TEXT = f'({{ static char text[1 << 16]; fread(text, 1, sizeof text - 1, fopen("{INPUT}", "rb")); text; }})'
# For each language: expressions for the input, first as text and then as bytes.
_EXPRESSIONS = {
    ".rs": (f'(&*std::fs::read_to_string("{INPUT}").unwrap().leak())', f'(&*std::fs::read("{INPUT}").unwrap().leak())'),
    ".go": (
        f'func() string {{ data, _ := os.ReadFile("{INPUT}"); return string(data) }}()',
        f'func() []byte {{ data, _ := os.ReadFile("{INPUT}"); return data }}()',
    ),
    ".c": (_C_TEXT,),
    ".cpp": (_C_TEXT,),
}


class DefinedVariable(Repair):
    """The thread shows its input apart from the code that uses it."""

    wording = "read `{0}` from the file `input`"


def examples(repository: Repository, commit: str, ending: str) -> Iterator[tuple[str, str]]:
    """Yield the path and the code of each example in the docs, with the input in the place of its first string."""
    if ending not in _EXPRESSIONS:
        return
    paths = sorted(filter(_DOC.fullmatch, repository.paths(commit)), key=lambda path: path.count("/"))
    for path in paths[:_MAX_DOCS]:
        text = repository.text(commit, path, _MAX_DOC_BYTES) or ""
        for code in _blocks_of_code(text, ending, is_a_crate=path.endswith(".rs")):
            if reader := _with_the_input(code, _EXPRESSIONS[ending][0]):
                yield path, reader


def with_variable_defined(repro: Repro, outcome: Outcome) -> Iterator[Repro]:
    """Yield a repro with the input in the place of the one variable that its compiler misses."""
    names = unknown_names(outcome.detail)
    if len(names) != 1 or not names[0].islower() or len(repro.files) != 1:
        return
    name, file = names[0], repro.files[0]
    for expression in _EXPRESSIONS.get(ending_of(file.name), ()):
        source = re.sub(rf"(?<![\w.\"]){name}(?![\w\"(:!])", expression, file.content)
        if source != file.content:
            yield replace(with_content(repro, file, source, DefinedVariable(name)), guessed=True)


def _blocks_of_code(text: str, ending: str, *, is_a_crate: bool) -> Iterator[str]:
    if is_a_crate:
        text = "\n".join(_CRATES_OWN_DOCS.findall(text))
    for part in parts(text):
        code = dedent("\n".join(part.lines)) + "\n"
        is_rust_by_default = is_a_crate and not part.tag
        is_in_the_language = is_rust_by_default or are_kin(language_of(code, part.tag), ending)
        if part.fenced and is_in_the_language and len(part.lines) <= _MAX_EXAMPLE_LINES:
            yield code


def _with_the_input(code: str, expression: str) -> str | None:
    for string in _STRING.finditer(code):
        line_start = code.rfind("\n", 0, string.start()) + 1
        line = code[line_start:].partition("\n")[0]
        if not _LINE_WITHOUT_AN_INPUT.search(line):
            return code[: string.start()] + expression + code[string.end() :]
    return None
