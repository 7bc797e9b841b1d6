"""Repairs a fragment of Rust, or one of a crate's own tests, that does not compile as a program."""

import re
from collections.abc import Iterator

from bot.investigate.repairs.editing import (
    AddedFlag,
    WrappedInMain,
    files_ending_in,
    unused_functions,
    with_command,
    with_content,
)
from bot.investigate.repairs.installation import Installation
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repair, Repro

# pub fn main() {
_MAIN = re.compile(r"\bfn main ?\(")
# --extern ring=$PREFIX/lib/libring.rlib
_LINKED_CRATE = re.compile(r"--extern (\w+)=")
# use super::*;
_INSIDE_THE_CRATE = re.compile(r"\b(?:crate|super)::")
# error[E0433]: failed to resolve: use of undeclared type `Ring`
_UNKNOWN_NAME = re.compile(r"cannot find (?:\w+ ){1,6}`|cannot find function, |use of undeclared type")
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
    """The compiler says where the names that it doesn't know can be had."""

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
    # The config's command is that of the newest commit, and an older one may lack some of its crates.
    crates = [crate for crate in _LINKED_CRATE.findall(command) if crate in installation.crates()]
    unknown = _UNKNOWN_CRATE.search(outcome.detail)
    if not _MAIN.search(file.content):
        yield with_content(repro, file, _with_main(file.content), WrappedInMain(file.name))
    elif suggested := [line for line in _SUGGESTED_IMPORT.findall(outcome.detail) if line not in file.content]:
        yield with_content(repro, file, "\n".join([file.content, *suggested, ""]), AddedImports(" ".join(suggested)))
    elif crates and (_UNKNOWN_NAME.search(outcome.detail) or _INSIDE_THE_CRATE.search(outcome.detail)):
        if not any(isinstance(repair, ImportedTheCrate) for repair in repro.repairs):
            source = _INSIDE_THE_CRATE.sub(f"{crates[0]}::", file.content)
            # At the end, the imports move no line and stand before no inner attribute.
            imports = "".join(f"use {crate}::*;\n" for crate in crates)
            yield with_content(repro, file, source + imports, ImportedTheCrate(", ".join(crates)))
    elif crates and unknown and (flag := f"--extern {unknown[1]}") not in command:
        # The crate's own dependencies lie on the search path.
        yield with_command(repro, command.replace("--extern", f"{flag} --extern", 1), AddedFlag(flag))


def _with_main(source: str) -> str:
    if "fuzz_target!" in source:
        return _FUZZ_TARGET + _LIBFUZZER.sub("", source)
    if tests := _TEST.findall(source):
        calls = "".join(f"    {name}();\n" for name in tests)
        return f"{source.replace('#[test]', '')}\nfn main() {{\n{calls}}}\n"
    source += "".join(f";\n{name}()" for name in unused_functions(source, _PLAIN_FUNCTION))
    if _PROPAGATES_AN_ERROR.search(source):
        return f"fn run() -> Result<(), Failed> {{\n{source};\nOk(())\n}}\n{_MAIN_THAT_REPORTS_AN_ERROR}"
    return f"fn main() {{\n{source};\n}}\n"
