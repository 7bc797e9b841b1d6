"""Looks into a build and its source: what is installed, and which checks are compiled in."""

import json
import re
import shlex
from contextlib import suppress
from functools import partial

from bot.builds.catalog import Catalog
from bot.git.process import GitError
from bot.investigate.gates import BuildChecks, SourceChecks
from bot.investigate.repairs.installation import DEFINING_WORDS, Installation
from bot.model.crash import Crash
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.triage.sandbox_probe import SandboxProbe

# The words of each sanitizer's reports, with the symbol that a build with it holds.
_SANITIZER_SYMBOLS = {
    "AddressSanitizer": "__asan_init",
    "LeakSanitizer": "__asan_init",
    "ThreadSanitizer": "__tsan_init",
    "MemorySanitizer": "__msan_init",
    "runtime error:": "__ubsan_handle",
}
_SANITIZER_FLAGS = {
    "__asan_init": "address",
    "__tsan_init": "thread",
    "__msan_init": "memory",
    "__ubsan_handle": "undefined",
}
_ASSERTION_SYMBOL = "__assert_fail"
# Assertion `width > 0' failed.
# Assertion failed: (width > 0), function wrap, file wrap.c, line 6.
# assertion failed: width > 0
_ASSERTED = re.compile(
    r"Assertion [`'](.{4,400})' failed"
    r"|Assertion failed: \(?(.{4,120}?)\)?, f(?:unction|ile) "
    r"|assertion failed: (.{4,120})"
)
_QUOTES = re.compile(r"[\"\\']")
_MAX_PIECE_LENGTH = 120
_MAX_HEADERS = 2000
_LIST_HEADERS = f"cd $PREFIX/include && find . -name '*.h' -o -name '*.hpp' | cut -c3- | sort | head -{_MAX_HEADERS}"
_MAX_OUTLINE_LINES = 5000
_OUTLINE_HEADERS = (
    f"cd $PREFIX/include && grep -rE '^(\\s*# *include|namespace )' * | cut -c-300 | head -{_MAX_OUTLINE_LINES}"
)
_MAX_CALLS = 1000
_MAX_CALL_LENGTH = 200
_MAX_DEFINITIONS = 20
_MAX_PROJECT_FILE_BYTES = 1024 * 1024
# The project's own packages come first, so that they win over the standard library's of the same name.
_LIST_GO_PACKAGES = (
    "cd $PREFIX/module && go list -f '. {{.ImportPath}}' . ; go list -e -f '{{.Name}} {{.ImportPath}}' ./... std"
)
_GO_PACKAGE = re.compile(r"^([\w.]{1,100}) ([\w./-]{1,300})$", re.MULTILINE)


def sanitizer_of(crash: Crash) -> str | None:
    """Name the symbol of the sanitizer that found this crash. A plain signal shows without one."""
    if crash.kind not in ("memory-error", "leak", "race", "undefined-behavior"):
        return None
    return _sanitizer_in(crash)


def variant_like_the_reporters(crash: Crash, variants: dict[str, dict[str, str]]) -> str | None:
    """Name the variant that is built with the sanitizer that printed this crash, if there is one."""
    symbol = _sanitizer_in(crash)
    return variant_with_sanitizer(variants, _SANITIZER_FLAGS[symbol]) if symbol else None


def variant_with_sanitizer(variants: dict[str, dict[str, str]], sanitizer: str = "address") -> str | None:
    """Name the first variant whose variables switch on a sanitizer, as in `-fsanitize=address` or `ASAN=1`."""
    abbreviation = {"undefined": "ubsan"}.get(sanitizer, f"{sanitizer[0]}san")
    for name, variables in variants.items():
        text = json.dumps([name, variables]).lower()
        if abbreviation in text or ("sanitize" in text and sanitizer in text):
            return name
    return None


def has_only_ubsan(name: str, variables: dict[str, str]) -> bool:
    """Tell whether a variant's only sanitizer is that for undefined behaviour."""
    sanitizers = [each for each in _SANITIZER_FLAGS.values() if variant_with_sanitizer({name: variables}, each)]
    return sanitizers == ["undefined"]


def asserted_text(crash: Crash) -> str | None:
    """Return a piece of the failed assertion that a build with that assertion holds literally."""
    asserted = _ASSERTED.search(f"{crash.message}\n{crash.text}")
    if crash.kind not in ("assertion", "panic", "abort") or asserted is None:
        return None
    expression = asserted[1] or asserted[2] or asserted[3]
    # Quotes are escaped differently in the source, the binary and the trace.
    return max(_QUOTES.split(expression[:_MAX_PIECE_LENGTH]), key=len).strip()


def _sanitizer_in(crash: Crash) -> str | None:
    text = f"{crash.message}\n{crash.text}"
    return next((symbol for words, symbol in _SANITIZER_SYMBOLS.items() if words in text), None)


class Inspector:
    """Answers questions about the builds of one case."""

    def __init__(self, catalog: Catalog, probe: SandboxProbe) -> None:
        self._catalog = catalog
        self._probe = probe

    def installation(self, revision: Revision) -> Installation:
        """Describe what a revision installs. Raise UnavailableError where there is no working build."""
        listing = self._probe.remembered("installation", revision, Repro(), partial(self._list_parts, revision))
        programs, modules, headers = map(tuple, json.loads(listing))
        return Installation(
            self._catalog.project.config,
            programs,
            modules,
            headers,
            requirement_for=partial(self._requirement_for, revision),
            go_packages=partial(self._go_packages, revision),
            crates=partial(self._crates, revision),
            header_outline=partial(self._output_of, "header-outline", _OUTLINE_HEADERS, revision),
            project_file=partial(self._project_file, revision),
            documented_calls=partial(self._documented_calls, revision),
            files_defining=partial(self._files_defining, revision),
        )

    def build_checks(self, revision: Revision, repro: Repro, crash: Crash) -> BuildChecks:
        """Search a build for assertions, for sanitizers, and for the check that failed in `crash`."""
        asserted = asserted_text(crash)
        patterns = [_ASSERTION_SYMBOL, *_SANITIZER_FLAGS, *filter(None, [asserted])]
        # Headers hold assertions too, and count only where the repro is compiled against them.
        skipped = "" if self._probe.sessions.needs_of(revision, repro).compiler else "--exclude-dir=include"
        wanted = " ".join(f"-e {shlex.quote(pattern)}" for pattern in patterns)
        script = f"LC_ALL=C grep -rahoF {skipped} {wanted} $PREFIX | sort -u"

        def search() -> str:
            return self._probe.run(revision, repro, script).output

        found = set(self._probe.remembered(f"checks:{asserted}", revision, repro, search).splitlines())
        return BuildChecks(_ASSERTION_SYMBOL in found, frozenset(found & _SANITIZER_FLAGS.keys()), asserted in found)

    def source_checks(self, revision: Revision, crash: Crash) -> SourceChecks:
        """Search the crashing file at a revision for assertions, and for the one that failed."""
        repository, commit = self._catalog.repository, self._catalog.commit_of(revision)
        file = crash.top_frame.file if crash.top_frame else None
        if repository is None or commit is None or file is None:
            return SourceChecks()
        path = repository.find_path(commit, file)
        if path is None:
            return SourceChecks()
        with suppress(GitError):  # a partial clone may lack the file
            source = " ".join(repository.run("cat-file", "blob", f"{commit}:{path}").split())
            asserted = asserted_text(crash)
            has_assertions = any(call in source.lower() for call in ("assert(", "assert (", "assert!("))
            return SourceChecks(has_assertions, asserted is not None and _asserts(source, asserted))
        return SourceChecks()

    def _list_parts(self, revision: Revision) -> str:
        environment = self._probe.sessions.environment(self._probe.sessions.needs_of(revision, Repro()))
        programs = self._catalog.programs(revision, environment)
        modules = self._catalog.modules(revision, environment)
        headers = []
        # The include folder of a conda or Python environment is mostly other packages'.
        if self._catalog.builder_of(revision).takes_commits and not modules:
            headers = self._probe.run(revision, Repro(), f"{{ {_LIST_HEADERS}; }} 2> /dev/null").output.splitlines()
        return json.dumps([programs, modules, headers])

    def _output_of(self, question: str, script: str, revision: Revision) -> str:
        def look_up() -> str:
            return self._probe.run(revision, Repro(), script).output

        return self._probe.remembered(question, revision, Repro(), look_up)

    def _project_file(self, revision: Revision, path: str) -> str | None:
        repository, commit = self._catalog.repository, self._catalog.commit_of(revision)
        if repository is None or commit is None:
            return None
        found = repository.find_path(commit, path)
        return found and repository.text(commit, found, _MAX_PROJECT_FILE_BYTES)

    def _documented_calls(self, revision: Revision, program: str) -> list[str]:
        repository, commit = self._catalog.repository, self._catalog.commit_of(revision)
        if repository is None or commit is None:
            return []

        def search() -> str:
            call = rf"^[[:space:]$>%`]*([^ ]*/)?{program.replace('+', '[+]')} "
            with suppress(GitError):  # which is also how git says that nothing matches
                lines = repository.run("grep", "-hIE", call, commit, "--").splitlines()[:_MAX_CALLS]
                return "\n".join(line.partition(f"{program} ")[2].strip()[:_MAX_CALL_LENGTH] for line in lines)
            return ""

        return self._probe.remembered(f"calls:{program}", revision, Repro(), search).splitlines()

    def _files_defining(self, revision: Revision, name: str, ending: str) -> dict[str, str]:
        repository, commit = self._catalog.repository, self._catalog.commit_of(revision)
        if repository is None or commit is None:
            return {}
        listing = ""
        with suppress(GitError):  # which is also how git says that nothing matches
            listing = repository.run("grep", "-lIwEz", f"({DEFINING_WORDS}) {name}", commit, "--")
        paths = [entry.removeprefix(f"{commit}:") for entry in listing.split("\0") if entry.endswith(ending)]
        return {path: repository.text(commit, path, _MAX_PROJECT_FILE_BYTES) or "" for path in paths[:_MAX_DEFINITIONS]}

    def _crates(self, revision: Revision) -> list[str]:
        return re.findall(r"\blib(\w+)\.rlib", self._output_of("crates", "ls $PREFIX/lib", revision))

    def _go_packages(self, revision: Revision) -> dict[str, str]:
        packages: dict[str, str] = {}
        listed = _GO_PACKAGE.findall(self._output_of("go-packages", _LIST_GO_PACKAGES, revision))
        for name, path in listed:
            if "internal" not in path.split("/") and not path.startswith("vendor/"):
                packages.setdefault(name, path)
        return packages

    def _requirement_for(self, revision: Revision, module: str) -> str | None:
        def look_up() -> str:
            environment = self._probe.sessions.environment(self._probe.sessions.needs_of(revision, Repro()))
            return self._catalog.requirement_for(module, revision, environment) or ""

        return self._probe.remembered(f"requirement:{module}", revision, Repro(), look_up) or None


def _asserts(source: str, expression: str) -> bool:
    """Tell whether an expression stands in an assertion. A fix often moves the very same one into an `if`."""
    statements = (statement for statement in re.split(r"[;{}]", source) if expression in statement)
    return any("assert" in statement.partition(expression)[0].lower() for statement in statements)
