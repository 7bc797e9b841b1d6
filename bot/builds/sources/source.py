"""Commits, built by the config's recipe."""

import re
import shlex
import shutil
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from bot.builds.allow_list import name_of
from bot.builds.build_context import BuildContext
from bot.builds.build_log import BuildError, compiler_cache_hits, duration_in_words
from bot.builds.cache import exclusive_folder
from bot.builds.daily import counted_build
from bot.builds.environment import Environment, prefix
from bot.builds.failures import remembering_failure
from bot.builds.inputs import inputs_id
from bot.builds.packages import split_by_source
from bot.builds.sources.builder import DEPENDENCY_GRACE, Builder
from bot.builds.sources.pypi import MAKE_VENV
from bot.builds.sources.pypi_index import uv_variables
from bot.builds.store import fetch_or_build, is_shared
from bot.builds.work_tree import restore_times
from bot.git.checkout import check_out
from bot.git.repository import Repository
from bot.host.cache_entries import digest
from bot.host.scratch import empty_folder, scratch_folder
from bot.model.problems import ProblemKind, UnavailableError
from bot.model.revision import SHORT_HASH_LENGTH, Revision
from bot.sandbox.interface import Mount
from config.schema import SourceBuild

SOURCE = "/src"
BUILD = "/build"
DOWNLOADS = "/downloads"
_COMPILER_CACHE = "/ccache"
_VARIABLES = {
    "BUILD": BUILD,
    "HOME": DOWNLOADS,
    "DOWNLOADS": DOWNLOADS,
    # A program that the build runs must not end a sanitizer variant's build over a harmless finding.
    "ASAN_OPTIONS": "detect_leaks=0:detect_odr_violation=0",
    "UV_LINK_MODE": "copy",
    "CCACHE_DIR": _COMPILER_CACHE,
    "CCACHE_TEMPDIR": "/tmp",
    "CCACHE_STATSLOG": "/tmp/ccache.log",
    "CCACHE_COMPILERCHECK": "content",
    "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime",
}
_OFFLINE = {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off", "UV_OFFLINE": "1", "CCACHE_READONLY": "1"}
_FLAGS_VARIABLE = "COMPILER_FLAGS"
_COUNT_CACHE_HITS = "grep -s -E '^[a-z_]*cache_(hit|miss)$' /tmp/ccache.log | sort | uniq -c"
_CALLS_PYTHON = re.compile(r"\b(?:python3?|pip3?|uv)\s")
_USES_BUILD_FOLDER = re.compile(r"\$\{?BUILD\b")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def _wrap_compilers(folder: str, launcher: str) -> str:
    """Return shell lines after which each compiler is called through `launcher`, with $COMPILER_FLAGS last.

    Many Makefiles ignore CFLAGS or add their own -O2 after it. The flags are written into each wrapper, so that a
    ccache which a project puts in front of it sees them change. A C compiler is not given C++'s own headers, which are
    those without an ending, as in `-include cstdint`.
    """
    wrapper = f"""printf '#!/bin/sh\\nexec {launcher}%s "$@" %s\\n' "$real" "$flags" > {folder}/$name"""
    for_c = 'flags=$(echo "$flags " | sed "s/-include [a-z_]* //g")'
    return (
        f"rm -rf {folder}; mkdir -p {folder}; for name in cc c++ gcc g++ clang clang++; do\n"
        f"  flags=${_FLAGS_VARIABLE}; case $name in *++) ;; *) {for_c} ;; esac\n"
        f"  if real=$(command -v $name); then {wrapper}; chmod +x {folder}/$name; fi\n"
        f"done; PATH={folder}:$PATH"
    )


ENTER_CHECKOUT = f"""{_wrap_compilers("/tmp/compilers", launcher="ccache ")}
cd {SOURCE}
if [ -e Cargo.toml ] && [ ! -e target ]; then mkdir -p $BUILD/target; ln -s $BUILD/target target; fi"""


@dataclass
class Source(Builder):
    """Builds a commit in the sandbox. One that this entry doesn't serve is built by the first entry that does."""

    config: SourceBuild
    python: str  # for a recipe that needs one and names none
    _build_ids: dict[str, str] = field(default_factory=dict, init=False)
    _in_store: dict[str, bool] = field(default_factory=dict, init=False)

    compiles = True
    takes_commits = True

    def install(self, revision: Revision, context: BuildContext) -> Environment:
        """Return a commit's build: from the cache, from the shared store, or freshly compiled."""
        build = _SourceBuildJob(self._repository, self._entry_for(revision), self.python, revision, context)
        if revision.base:
            # Nothing that a pull request builds is kept: it lies in a folder that ends with the job.
            folder = context.holds.enter_context(scratch_folder(self.project.cache)) / "prefix"
            context.announce(build.step)
            build.compile(folder)
            return prefix(folder) + build.python()
        key = self._key(build)

        def make(folder: Path) -> None:
            limits = self.project.config.limits
            remedies = [build.entry.requirements, limits.build_minutes, limits.build_memory_mb, limits.build_disk_mb]
            failure_key = context.key(*key, revision.id, remedies)
            with remembering_failure(self.project.cache, failure_key, retry=context.is_manual):
                fetch_or_build(context.key(*key), folder, build.compile, self.project.cache, context.watcher)

        return prefix(context.cached(build.step, key, make)) + build.python()

    def is_built(self, revision: Revision, context: BuildContext) -> bool:
        """Tell whether a commit can be had without compiling."""
        if revision.base:
            return False
        key = self._key(_SourceBuildJob(self._repository, self._entry_for(revision), self.python, revision, context))
        if context.has_cached(key):
            return True
        shared_key = context.key(*key)
        if shared_key not in self._in_store:  # a bisection asks of each commit at each step
            self._in_store[shared_key] = is_shared(shared_key)
        return self._in_store[shared_key]

    def build_id(self, revision: Revision) -> str:
        """Return a hash that is equal for commits whose builds can't differ."""
        if revision.id not in self._build_ids:
            entry = self._entry_for(revision)
            inputs = inputs_id(self._repository, revision.id, entry)
            flags = entry.compiler_flags
            if entry.fallback_flags is not None:
                flags += f"\n{entry.fallback_flags}"
            self._build_ids[revision.id] = digest(inputs, entry.source, flags, entry.submodules)
        return self._build_ids[revision.id]

    def requirements(self, revision: Revision) -> list[str]:
        """List the entry's requirements too: one that was added after a commit was built goes beside that build."""
        return [*self._entry_for(revision).requirements, *self.wheels]

    def manual_commands(self, revision: Revision) -> str:
        """Return the commands for a clone of the repository."""
        entry = self._entry_for(revision)
        checkout = f"git checkout {revision.id}"
        if entry.submodules != ():
            paths = [re.sub("^!", ":!", glob) for glob in entry.submodules or ()]
            checkout += f" && git submodule update --init --recursive {shlex.join(paths)}".rstrip()
        variant = self.project.config.variants.get(revision.variant or "", {})
        lines = [
            checkout,
            "export PREFIX=$PWD/.repro/prefix BUILD=$PWD/.repro/build DOWNLOADS=$PWD/.repro/downloads",
            "export PATH=$PREFIX/bin:$PATH LD_LIBRARY_PATH=$PREFIX/lib:$LD_LIBRARY_PATH && mkdir -p $PREFIX $BUILD",
            *(f"export {name}={shlex.quote(value)}" for name, value in variant.items()),
        ]
        if flags := _compiler_flags(entry, variant):
            lines.append(f"export {_FLAGS_VARIABLE}={shlex.quote(flags)}")
            if fallback := _with_fallback_flags(entry):
                other_flags = shlex.quote(_compiler_flags(fallback, variant))
                lines.append(f"# If the build fails: export {_FLAGS_VARIABLE}={other_flags}")
            lines.append(_wrap_compilers("$PWD/.repro/compilers", launcher=""))
        if python := _python_for(entry, self.python):
            lines.append(f"uv venv --python {python} $PREFIX && export VIRTUAL_ENV=$PREFIX")
            lines.append(f"uv pip install {shlex.join(_build_wheels(entry))}")
        return "\n".join([*lines, "(", "set -e", entry.source.strip(), ")"])

    @cached_property
    def _repository(self) -> Repository:
        if not self.project.git:
            raise UnavailableError("building a commit needs a clone of the repository", ProblemKind.NO_CLONE)
        return Repository(self.project.git)

    def _key(self, build: "_SourceBuildJob") -> list[object]:
        return ["source", self.build_id(build.revision), *build.settings()]

    def _entry_for(self, revision: Revision) -> SourceBuild:
        for entry in (self.config, *self.project.config.builds):
            if not isinstance(entry, SourceBuild) or entry.programs != self.config.programs:
                continue
            if self._serves(entry, revision.base or revision.id):
                return entry
        message = f"no `source` entry of the config serves {revision.short}; see their `since` and `until`"
        raise UnavailableError(message, ProblemKind.NO_BUILD, revision.id)

    def _serves(self, entry: SourceBuild, commit: str) -> bool:
        if entry.since and not self._has_reached(commit, entry.since):
            return False
        return not (entry.until and self._has_reached(commit, entry.until))

    def _has_reached(self, commit: str, point: str) -> bool:
        if _DAY.fullmatch(point):
            return self._repository.day_of(commit).isoformat() >= point
        if not self._repository.resolve(point):
            message = f"the config's `since` or `until` names `{point}`, which the repository doesn't have"
            raise UnavailableError(message, ProblemKind.NO_BUILD, point)
        return self._repository.is_ancestor(point, commit)


@dataclass
class _SourceBuildJob:
    """The building of one revision by one entry."""

    repository: Repository
    entry: SourceBuild
    default_python: str
    revision: Revision
    context: BuildContext

    @property
    def step(self) -> str:
        """Name the build for a watcher."""
        if self.revision.variant:
            return f"Building {self.revision.short} ({self.revision.variant})"
        return f"Building {self.revision.short}"

    def python(self) -> Environment:
        """Return the Python of the build's virtual environment, if it has one."""
        if not self._python_version:
            return Environment()
        return self.context.python(self._python_version)

    def settings(self) -> list[object]:
        """List what shapes the build beside the commit and the recipe.

        A requirement counts only if it names a version, so that adding one for a repro throws no build away.
        """
        pinned = [wheel for wheel in _build_wheels(self.entry) if re.search(r"[<>=]", wheel)]
        return [self.context.toolchain_id(), self._variant, self._python_version, sorted(pinned, key=name_of)]

    def compile(self, folder: Path) -> None:
        """Run the recipe, which installs into `folder`."""
        if not self.repository.is_reachable(self._trusted):
            message = f"no branch or tag holds {self._trusted[:SHORT_HASH_LENGTH]}, so it is not built"
            raise UnavailableError(message, ProblemKind.UNKNOWN_REVISION, self._trusted)
        started = time.monotonic()
        with ExitStack() as stack:
            if not self.context.is_manual:
                stack.enter_context(counted_build(self.context.project))
            output = self._compile_or_fall_back(folder)
        summary = f"Built {self.revision.short} in {duration_in_words(time.monotonic() - started)}"
        hits, compilations = compiler_cache_hits(output)
        if compilations:
            summary += f"; the compiler cache had {hits} of {compilations} files"
        self.context.watcher.step(summary)

    def _compile_or_fall_back(self, folder: Path) -> str:
        fallback = _with_fallback_flags(self.entry)
        try:
            return self._compile_in_work_tree(folder, is_last_try=fallback is None)
        except BuildError as error:
            if fallback is None or not error.is_worth_another_try:
                raise
        self.context.watcher.step(f"{self.revision.short} does not build; trying it with the `fallback_flags`")
        empty_folder(folder)
        return replace(self, entry=fallback)._compile_in_work_tree(folder, is_last_try=True)

    def _compile_in_work_tree(self, folder: Path, *, is_last_try: bool) -> str:
        with ExitStack() as stack:
            work_tree = self._work_tree(stack)
            is_warm = (work_tree / "build").exists()
            try:
                return self._run_recipe(folder, work_tree, is_last_try=is_last_try and not is_warm)
            except BuildError as error:
                if not is_warm or not error.is_worth_another_try:
                    raise
            # What another commit left in $BUILD may be the cause.
            empty_folder(work_tree)
            empty_folder(folder)
            return self._run_recipe(folder, work_tree, is_last_try=is_last_try)

    @property
    def _trusted(self) -> str:
        return self.revision.base or self.revision.id

    @property
    def _variant(self) -> dict[str, str]:
        return self.context.project.config.variants.get(self.revision.variant or "", {})

    @property
    def _python_version(self) -> str | None:
        return _python_for(self.entry, self.default_python)

    @cached_property
    def _keeps_work_tree(self) -> bool:
        if self.revision.base:
            return False
        has_cargo = self.repository.run("ls-tree", self.revision.id, "--", "Cargo.toml")
        return bool(has_cargo or _USES_BUILD_FOLDER.search(self.entry.source))

    def _work_tree(self, stack: ExitStack) -> Path:
        cache = self.context.project.cache
        if not self._keeps_work_tree:
            return stack.enter_context(scratch_folder(cache))
        key = self.context.key(self.entry.source, self.entry.compiler_flags, *self.settings())
        return stack.enter_context(exclusive_folder(cache, "work-trees", key))

    def _run_recipe(self, folder: Path, work_tree: Path, *, is_last_try: bool) -> str:
        context, revision = self.context, self.revision
        tools = prefix(folder, writable=True) + self.python() + context.tools(compiler=True)
        tools += context.program("ccache") + context.program("git")
        if self._python_version:
            tools += context.program("uv")
        context.announce(self.step)
        variables = uv_variables() | _VARIABLES
        variables["UV_EXCLUDE_NEWER"] = str(self.repository.day_of(self._trusted) + DEPENDENCY_GRACE)
        with scratch_folder(context.project.cache) as scratch:
            checkout, downloads = scratch / "src", context.shared("downloads")
            mounts = check_out(context.project, revision.id, checkout, self._trusted, self.entry.submodules)
            if self._keeps_work_tree:
                restore_times(checkout, work_tree / "times.json")
            if revision.base:
                downloads = shutil.copytree(downloads, scratch / "downloads", symlinks=True)
                variables |= _OFFLINE
            mounts += [
                Mount(checkout, SOURCE, writable=True),
                Mount(work_tree / "build", BUILD, writable=True),
                Mount(downloads, DOWNLOADS, writable=True),
                Mount(context.shared("compiler"), _COMPILER_CACHE, writable=not revision.base),
            ]
            return context.build(
                self._script(),
                tools,
                failure=f"{revision.short} does not build",
                mounts=mounts,
                variables=variables | self._variant | {_FLAGS_VARIABLE: _compiler_flags(self.entry, self._variant)},
                network=not revision.base,
                on_failure=context.on_failure if is_last_try else None,
            )

    def _script(self) -> str:
        steps = ["set -e", ENTER_CHECKOUT]
        if self._python_version:
            wheels = shlex.join(_build_wheels(self.entry))
            install = f"uv pip install --quiet --only-binary :all: --compile-bytecode {wheels}"
            steps += [MAKE_VENV, f"{install} || env -u UV_EXCLUDE_NEWER {install}"]
        # In a shell of its own, the recipe can `exit` or `exec` and still have its cache hits counted.
        return "\n".join([*steps, "(", self.entry.source, ")", _COUNT_CACHE_HITS])


def _compiler_flags(entry: SourceBuild, variant: dict[str, str]) -> str:
    return f"{entry.compiler_flags} {variant.get(_FLAGS_VARIABLE, '')}".strip()


def _with_fallback_flags(entry: SourceBuild) -> SourceBuild | None:
    if entry.fallback_flags is None:
        return None
    return entry.model_copy(update={"compiler_flags": entry.fallback_flags, "fallback_flags": None})


def _python_for(entry: SourceBuild, default: str) -> str | None:
    """Return the version of Python whose virtual environment $PREFIX starts as, if the recipe needs one."""
    if entry.python:
        return entry.python
    if _CALLS_PYTHON.search(entry.source) or split_by_source(entry.requirements)[0]:
        return default
    return None


def _build_wheels(entry: SourceBuild) -> list[str]:
    return ["pip", *split_by_source(entry.requirements)[0]]
