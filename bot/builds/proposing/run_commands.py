"""Finds the config's `run` entries by trying commands on the project's own tests and examples."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from bot.builds.proposing.build_systems import RUST_RUN_COMMAND
from bot.sandbox.interface import Run, SandboxSession

_MAX_PROGRAMS = 3
_MAX_ENDINGS_TRIED = 6
_MAX_ENDINGS_KEPT = 3
_MAX_SAMPLES = 8
_MAX_SAMPLE_BYTES = 64 * 1024
_SECONDS_FOR_A_SAMPLE = 3
_TIMED_OUT = 124
_NOT_STARTED = (126, 127)
_SAMPLE_FOLDER = re.compile(
    r"(?:^|/)(?:t|\w{0,40}tests?\w{0,40}|spec|examples?|samples?|demos?|bench\w{0,20}|fixtures|corpus|regress\w{0,20}|scripts)/",
    re.IGNORECASE,
)
_NEVER_INPUT = re.compile(
    r"\.(?:h|hpp|in|am|mk|cmake|build|rake|out|output|expect|expected|result|ok|err|log|std\w+|snap|lock)"
)
# A project has such files whatever its input is, so they count only if the program tells them from nonsense.
_COMMON_ENDING = re.compile(r"\.(?:c|cc|cpp|rs|go|py|sh|bat|pl|md|rst|txt|ya?ml|toml|json|html|m4|ac|png|jpg|svg)")
_NONSENSE = b"\x01) ] } nonsense ( [ { \" '\n"
_PLAIN_WORD = "marigold"
_FROM_STANDARD_INPUT = "< {file}"
_OTHER_USAGES = ("-f {file}", "run {file}", "check {file}", "{file} output", _FROM_STANDARD_INPUT)
_MAX_SUBCOMMANDS = 2
# x [script]    compile a script and execute it
_SUBCOMMAND_THAT_RUNS = re.compile(
    r"^ {0,8}([a-z]{1,12})(?: [\[<]|  ).{0,120}\b(?:[Rr]un|[Ee]xecute|[Ee]valuate)", re.MULTILINE
)
_SYSTEM_LIBRARIES = ("-lm", "-ldl", "-pthread")
# Libraries are added, split and renamed over the years, and static ones may need each other in any order.
_ALL_LIBRARIES = "-Wl,--start-group $(find $PREFIX/lib -maxdepth 1 -name '*.so' -o -name '*.a') -Wl,--end-group"
_EMPTY_PROGRAMS = {
    ".c": "int main(void) { return 0; }",
    ".cpp": "int main() {}",
    ".rs": "fn main() {}",
    ".go": "package main\nfunc main() {}",
}


def starts(session: SandboxSession, program: str) -> bool:
    """Tell whether a program gets past its loader."""
    return _ask_for_help(session, program).status not in _NOT_STARTED


def _ask_for_help(session: SandboxSession, program: str) -> Run:
    return session.run(f"timeout {_SECONDS_FOR_A_SAMPLE} {shlex.quote(program)} --help")


def compiles_a_repro(session: SandboxSession, ending: str, command: str) -> bool:
    """Tell whether a `run` command builds and runs an empty program."""
    name = f"main{ending}"
    script = command.replace("{file}", name)
    if ending == ".rs":  # rustc does not look for a crate that nothing uses
        use_all = f"""echo "$crates" | sed -E 's,.*/lib(.*).rlib,extern crate \\1;,' >> {name}"""
        script = f"crates=$(ls $PREFIX/lib/*.rlib) && {use_all} && {script}"
    return session.run(script, {name: _EMPTY_PROGRAMS[ending].encode()}).status == 0


def library_commands(root: Path, dependencies: list[str], *, is_cpp: bool) -> dict[str, str]:
    """Return the commands that compile a repro against the library in $PREFIX, if there is one.

    `dependencies` are the files of the packages that it was built with, which a static library doesn't name itself.
    """
    if any(root.glob("lib/lib*.rlib")):
        return {".rs": RUST_RUN_COMMAND}
    if not any(root.glob("include/*")):
        return {}
    words = ["-g $COMPILER_FLAGS {file} -I$PREFIX/include"]
    # Reporters write both <ring.h> and <ring/ring.h>. These folders come last, so that they hide no system header.
    words += [f"-idirafter $PREFIX/include/{shlex.quote(path.name)}" for path in sorted(root.glob("include/*/"))]
    words.append("-idirafter .")  # for a header that is not installed, and is taken from the repository
    words += _link_words(root, dependencies)
    link = " ".join([*words, "-o repro && ./repro"])
    if is_cpp:
        return {".cpp": f"c++ {link}"}
    return {".c": f"cc {link}", ".cpp": f"c++ {link}"}


def _link_words(root: Path, dependencies: list[str]) -> list[str]:
    files = [*root.glob("lib/lib*.so"), *root.glob("lib/lib*.a")]
    own = sorted({f"-l{shlex.quote(path.stem.removeprefix('lib'))}" for path in files})
    if not own:
        return list(_SYSTEM_LIBRARIES)
    needed = []
    if any(path.suffix == ".a" for path in files):
        needed = [f"-l{name}" for name in re.findall(r"(?m)^lib/lib([\w+-]+)\.so$", "\n".join(dependencies))]
    for description in root.glob("lib/pkgconfig/*.pc"):
        if not description.is_symlink() and description.is_file():
            needed += re.findall(r"(?<!\S)-l[\w+.-]+(?!\S)", description.read_text("utf-8", "replace"))
    others = [word for word in dict.fromkeys([*needed, *_SYSTEM_LIBRARIES]) if word not in own]
    return [_ALL_LIBRARIES, *others]


def _on_a_sample(command: str, name: str) -> str:
    return f"timeout {_SECONDS_FOR_A_SAMPLE} {command.replace('{file}', name)}"


@dataclass
class InputFinder:
    """Tries a build's programs on the files of a checkout."""

    session: SandboxSession
    folder: Path
    tracked: list[str]
    readme: str
    _help_texts: dict[str, str] = field(default_factory=dict, init=False)  # by program

    def commands(self, programs: list[str]) -> dict[str, str]:
        """Return a command for each kind of file that the first program to read any was seen to read."""
        if not programs:
            return {}
        samples = self._samples(filter(_SAMPLE_FOLDER.search, self.tracked))
        for program in programs[:_MAX_PROGRAMS]:
            if found := self._commands_of(program, samples):
                return found
        # A project that keeps its tests elsewhere may still have a library in its own language.
        others = self._samples(
            name for name in self.tracked if not _COMMON_ENDING.fullmatch(PurePosixPath(name).suffix)
        )
        if found := self._commands_of(programs[0], others, only_by_samples=True):
            return found
        # A converter of text may accept anything, and its tests may be all in one file.
        for command in self._candidates(programs[0], ".txt"):
            if self._converts_text(command):
                return {".txt": command}
        return {}

    def _converts_text(self, command: str) -> bool:
        run = self.session.run(_on_a_sample(command, "input.txt"), {"input.txt": f"{_PLAIN_WORD}\n".encode()})
        return run.status == 0 and _PLAIN_WORD in run.output

    def _commands_of(
        self, program: str, samples: dict[str, list[Path]], *, only_by_samples: bool = False
    ) -> dict[str, str]:
        found: dict[str, str] = {}
        shown = {ending for ending, _ in self._readme_usages(program)}
        endings = sorted({*samples, *shown}, key=lambda ending: (ending not in shown, -len(samples[ending]), ending))
        for ending in endings[:_MAX_ENDINGS_TRIED]:
            # The commonest kind of file may need the tests' own harness, so that none runs alone.
            is_likely = ending in shown or (not _COMMON_ENDING.fullmatch(ending) and not found)
            for command in self._candidates(program, ending):
                if self._reads(
                    command, ending, samples[ending][:_MAX_SAMPLES], is_likely=is_likely and not only_by_samples
                ):
                    found[ending] = command
                    break
        return dict(list(found.items())[:_MAX_ENDINGS_KEPT])

    def _samples(self, names: Iterable[str]) -> dict[str, list[Path]]:
        """Return those of the files that may be inputs by their ending, the smallest first."""
        samples: dict[str, list[Path]] = defaultdict(list)
        for name in names:
            path = self.folder / name
            if not re.fullmatch(r"\.\d?[a-zA-Z]\w{0,9}", path.suffix) or _NEVER_INPUT.fullmatch(path.suffix):
                continue
            if not path.is_symlink() and path.is_file() and 0 < path.stat().st_size <= _MAX_SAMPLE_BYTES:
                samples[path.suffix].append(path)
        for paths in samples.values():
            paths.sort(key=lambda path: path.stat().st_size)
        return samples

    def _readme_usages(self, program: str) -> Iterator[tuple[str, str]]:
        """Yield the ending and the arguments of each line of the README that gives the program a file."""
        usage = (
            rf"(?m)^[\s$>%`]*(?:\S*/)?{re.escape(program)} ((?:[\w=<.-]{{1,30}} ){{0,4}}?)([\w./-]+\.[a-zA-Z]\w*)`?\s*$"
        )
        for arguments, file in re.findall(usage, self.readme):
            yield PurePosixPath(file).suffix, f"{arguments}{{file}}"

    def _candidates(self, program: str, ending: str) -> Iterator[str]:
        shown = [arguments for its_ending, arguments in self._readme_usages(program) if its_ending == ending]
        for arguments in dict.fromkeys(["{file}", *sorted(shown, key=len), *_OTHER_USAGES]):
            yield f"{shlex.quote(program)} {arguments}"
        if program not in self._help_texts:
            self._help_texts[program] = _ask_for_help(self.session, program).output
        for subcommand in _SUBCOMMAND_THAT_RUNS.findall(self._help_texts[program])[:_MAX_SUBCOMMANDS]:
            yield f"{shlex.quote(program)} {subcommand} {{file}}"

    def _reads(self, command: str, ending: str, samples: list[Path], *, is_likely: bool) -> bool:
        """Tell whether a command succeeds on such a file, and not merely because it ignores it."""
        name = f"input{ending}"
        script = _on_a_sample(command, name)

        def status(content: bytes) -> int:
            return self.session.run(script, {name: content}).status

        def output(content: bytes) -> str:
            return self.session.run(script, {name: content}).output

        contents = [sample.read_bytes() for sample in samples]
        reads_standard_input = command.endswith(_FROM_STANDARD_INPUT)
        if status(_NONSENSE) != 0:
            if is_likely and not reads_standard_input:
                contents.append(b"\n")
            # A prompt that doesn't see the end of its input would run into the time limit with every sample.
            return next((each for each in map(status, contents) if each in (0, _TIMED_OUT)), None) == 0
        if not is_likely:
            return False
        # It accepts anything, as a formatter may. Then it must at least look at the file.
        if output(b"") != output(next(iter(contents), _NONSENSE)):
            return True
        return not reads_standard_input and self.session.run(script).status != 0
