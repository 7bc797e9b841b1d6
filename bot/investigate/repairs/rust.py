"""Repairs a fragment of Rust, or one of a crate's own tests, that does not compile as a program."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product

from bot.investigate.repairs.editing import (
    AddedFlag,
    WrappedInMain,
    files_ending_in,
    unknown_names,
    unused_functions,
    with_command,
    with_content,
)
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro

_CHOICES_OF_IMPORTS = 3

# pub fn main() {
_MAIN = re.compile(r"\bfn main ?\(")
# --extern ring=$PREFIX/lib/libring.rlib
_LINKED_CRATE = re.compile(r"--extern (\w+)=")
# use super::*;
_INSIDE_THE_CRATE = re.compile(r"\b(?:crate|super)::")
# help: use ring::buffer::Ring;
_SUGGESTED_IMPORT = re.compile(r"^help: (use [\w:]+;)$", re.MULTILINE)
# error[E0432]: unresolved import `serde`
_UNKNOWN_CRATE = re.compile(
    r"(?:unresolved import|(?:undeclared|unlinked) crate(?: or module)?|find (?:crate for|module or crate))"
    r" `([a-z]\w*)`"
)
# let ring = Ring::parse(text)?;
_PROPAGATES_AN_ERROR = re.compile(r"\)\?\s{0,80}(?:[;.,)]|$)")
# #[test] fn parses() {
_TEST = re.compile(r"#\[test\][^{]{0,200}?\bfn (\w+)")
# #[cfg(feature = "sizes")]
_TEST_ATTRIBUTE = re.compile(r"#!?\[(?:test|ignore|should_panic|cfg\((?:test|feature)).{0,200}?\]")
# mod tests {
_TEST_MODULE = re.compile(r"\bmod \w{0,40}tests? \{")
# fn parses() {
_PLAIN_FUNCTION = re.compile(r"^(?:pub )?fn (\w{1,80})\(\) ", re.MULTILINE)
# Not every crate's errors implement `Error`, and an `unwrap` would turn an ordinary one into a panic.
_MAIN_THAT_REPORTS_AN_ERROR = """
struct Failed;

impl<E: std::fmt::Debug> From<E> for Failed {
    fn from(error: E) -> Self {
        eprintln!("error: {error:?}");
        Failed
    }
}

fn main() {
    std::process::exit(run().is_err() as i32);
}
"""
# use libfuzzer_sys::fuzz_target;
_LIBFUZZER = re.compile(
    r"#!\[.{0,200}\]|(?:#\[macro_use\]\s{1,9})?(?:extern crate|use) libfuzzer_sys.{0,200};|libfuzzer_sys::"
)
_FUZZ_TARGET = """\
macro_rules! fuzz_target {
    (|$text:ident: &str| $($body:tt)*) => {
        fuzz_target!(|data| { let $text: &str = &String::from_utf8_lossy(data); $($body)* });
    };
    (|$text:ident: String| $($body:tt)*) => {
        fuzz_target!(|data| { let $text = String::from_utf8_lossy(data).into_owned(); $($body)* });
    };
    (|$data:ident $(: &[u8])?| $($body:tt)*) => {
        fn main() {
            let Some(Ok(input)) = std::env::args().nth(1).map(std::fs::read) else { std::process::exit(2) };
            let $data: &[u8] = &input;
            $($body)*;
        }
    };
}
"""


class AddedImports(Repair):
    """The compiler or the repository shows where the unknown names can be had."""

    wording = "added `{0}`"


class ImportedTheCrate(Repair):
    """The code uses the crate's items without importing them, as its own tests may."""

    wording = "imported the items of `{0}`"


def repairs(repro: Repro, outcome: Outcome, installation: Installation) -> Iterator[Repro]:
    """Yield the repro with the next change that it needs to compile."""
    files = files_ending_in(repro, ".rs")
    if outcome.result is not Result.FAILS or not files:
        return
    file, command = files[0], repro.command or ""
    crates = _linked_crates(command, installation.crates())
    if not _MAIN.search(file.content):
        yield with_content(repro, file, _with_main(file.content), WrappedInMain(file.name))
        return
    names = unknown_names(outcome.detail)
    # The compiler suggests the standard library's items, even where the crate has one of the same name.
    own = [name for name in names if _modules_with(name, installation)]
    suggested = [line for line in _SUGGESTED_IMPORT.findall(outcome.detail) if line not in file.content]
    imports = [line for line in suggested if _name_in(line) not in own]
    has_the_crate = any(isinstance(repair, ImportedTheCrate) for repair in repro.repairs)
    if crates and not (imports or has_the_crate) and (names or _INSIDE_THE_CRATE.search(outcome.detail)):
        source = _INSIDE_THE_CRATE.sub(f"{crates[0]}::", file.content)
        # At the end, the imports move no line and stand before no inner attribute.
        everything = "".join(f"use {crate}::*;\n" for crate in crates)
        yield with_content(repro, file, source + everything, ImportedTheCrate(", ".join(crates)))
        return
    if crates and not imports:
        found = (line for name in own for line in _imports_of(name, crates[0], installation))
        imports = [line for line in found if line not in file.content]
    for lines in _one_for_each_name(imports) if imports else ():
        yield with_content(repro, file, "\n".join([file.content, *lines, ""]), AddedImports(" ".join(lines)))
    unknown = _UNKNOWN_CRATE.search(outcome.detail)
    if crates and unknown and not imports and (flag := f"--extern {unknown[1]}") not in command:
        # The crate's own dependencies lie on the search path.
        yield with_command(repro, command.replace("rustc ", f"rustc {flag} ", 1), AddedFlag(flag))


def _imports_of(name: str, crate: str, installation: Installation) -> Iterator[str]:
    """Yield imports of a public item from its own module, and from those above, since its own may be private."""
    for modules in _modules_with(name, installation):
        for depth in range(len(modules), 0, -1):
            yield f"use {'::'.join([crate, *modules[:depth], name])};"


def _modules_with(name: str, installation: Installation) -> list[list[str]]:
    """List the path, below its crate, of each module that defines a public item of this name."""
    found = []
    for path, text in installation.files_defining(name, ".rs").items():
        _, is_in_a_crate, below = path.rpartition("src/")
        if is_in_a_crate and re.search(rf"(?m)^pub (?:\w{{1,9}} ){{1,3}}{name}\b", text):
            found.append([part for part in below.removesuffix(".rs").split("/") if part not in ("mod", "lib")])
    return found


def _name_in(line: str) -> str:
    return line.rpartition("::")[2].removesuffix(";")


def _linked_crates(command: str, built: list[str]) -> list[str]:
    """List the crates that a repro can use. A command may name them, but an older commit may lack some of those."""
    if named := _LINKED_CRATE.findall(command):
        return [crate for crate in named if crate in built]
    return built if "--extern" in command else []


def _one_for_each_name(imports: list[str]) -> list[tuple[str, ...]]:
    """List choices among the imports, with one for each name."""
    by_name = defaultdict(list)
    for line in imports:
        by_name[_name_in(line)].append(line)
    return list(islice(product(*by_name.values()), _CHOICES_OF_IMPORTS))


def _with_main(source: str) -> str:
    if "fuzz_target!" in source:
        return _FUZZ_TARGET + _LIBFUZZER.sub("", source)
    if tests := _TEST.findall(source):
        calls = "".join(f"    {name}();\n" for name in tests)
        return f"{_outside_the_tests(source)}\nfn main() {{\n{calls}}}\n"
    source += "".join(f";\n{name}()" for name in unused_functions(source, _PLAIN_FUNCTION))
    if _PROPAGATES_AN_ERROR.search(source):
        return f"fn run() -> Result<(), Failed> {{\n{source};\nOk(())\n}}\n{_MAIN_THAT_REPORTS_AN_ERROR}"
    return f"fn main() {{\n{source};\n}}\n"


def _outside_the_tests(source: str) -> str:
    """Remove the module around unit tests, and the attributes that leave them out of a program."""
    if _TEST_MODULE.search(source):
        source = "".join(_TEST_MODULE.sub("", source, count=1).rsplit("}", 1))
    return _TEST_ATTRIBUTE.sub("", source)
