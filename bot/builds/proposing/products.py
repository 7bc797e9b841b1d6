"""Looks at what a build made, and writes the lines that put it into $PREFIX where the project's own don't."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from bot.builds.proposing.draft import Draft

_SURVEY_FILE = ".survey"
_INSTALLED_MARK = ".installed"
_MAX_SURVEY_BYTES = 1 << 20
_MAX_PROGRAMS = 12
_HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx")
_SOURCE_ENDINGS = (".c", ".cc", ".cpp", ".cxx")
_HEADER_FOLDERS = (".", "src", "lib")
_LIBRARY = re.compile(r"\Alib[\w+.-]+\.(?:a|so(?:\.\d+)*)")
_SIDE_PATH = re.compile(
    r"CMakeFiles|meson-private|(?:^|[/_.-])(?:(?:unit|conf)?tests?|testing|examples?|samples?|bench\w{0,20}|fuzz\w{0,20})"
    r"(?:[/_.\d-]|$)",
    re.IGNORECASE,
)
# Lists the compiled programs, libraries and headers that are not in the commit, and the first object file.
_SURVEY = f"""
{{ git ls-files --others | sed 's,^,./,'; find $BUILD -type f; }} | while read -r file; do
  case ${{file##*/}} in
    *.a | *.so | *.so.* | *.h | *.hpp) echo "$file" ;;
    *.o) [ -n "$has_object" ] || echo "$file"; has_object=1 ;;
    *) if [ -x "$file" ] && [ ! -L "$file" ] && head -c 4 "$file" | grep -qa ELF; then echo "$file"; fi ;;
  esac
done | sed "s,^$BUILD/,\\$BUILD/," > $PREFIX/{_SURVEY_FILE}"""


def surveying(draft: Draft) -> Draft:
    """Return a draft that also lists what it built, and that outlasts a failure of the project's own install step."""
    lines = [_SURVEY]
    if draft.install:
        lines.append(f"if {' && '.join(draft.install)}; then touch $PREFIX/{_INSTALLED_MARK}; fi")
    return replace(draft, install=tuple(lines))


def with_install_lines(draft: Draft, root: Path, tracked: list[str], name: str) -> Draft:
    """Return the draft with lines that keep all that a repro may need, given the $PREFIX of its survey."""
    made = _Products.read(root)
    own_install_works = (root / _INSTALLED_MARK).exists() and any(root.glob("[!.]*/*"))
    lines: list[str] = []
    installed_programs: set[str] = set()
    if own_install_works:
        lines += draft.install
        installed_programs = {path.name for path in root.glob("bin/*")}
    programs = made.programs(name)
    if installed_programs:  # the others are the build's own helpers
        wanted = {name} - installed_programs
        programs = [path for path in programs if path.name in wanted]
    lines += _copy_lines(programs, "bin")
    names = {path.name for path in programs}
    if "a.out" in names and name not in names:
        lines.append(f"ln -s a.out $PREFIX/bin/{shlex.quote(name)}")
    if not own_install_works or not any(root.glob("lib*/lib*")):
        lines += _copy_lines(made.libraries(), "lib")
    has_programs = bool(programs or installed_programs)
    made_nothing_usable = not has_programs and not made.libraries()
    is_the_wrong_target = draft.system == "Make" and not made.has_compiled_code() and _own_sources(tracked)
    if made_nothing_usable and (made.has_a_plugin() or is_the_wrong_target):
        return replace(draft, install=tuple(lines))  # its headers and sources would only pass for a library
    lacks_headers = not own_install_works or not any(root.glob("include/*"))
    if lacks_headers and (made.libraries() or not has_programs):
        lines += _header_lines(tracked, draft.subfolder, made)
    if made_nothing_usable:
        lines += _library_lines(tracked, name)
    return replace(draft, install=tuple(lines))


@dataclass(frozen=True)
class _Products:
    paths: list[PurePosixPath]

    @classmethod
    def read(cls, root: Path) -> "_Products":
        """Read a survey, the shallowest paths first."""
        file = root / _SURVEY_FILE
        if file.is_symlink() or not file.is_file():
            return cls([])
        with file.open(encoding="utf-8", errors="replace") as opened:
            paths = map(PurePosixPath, opened.read(_MAX_SURVEY_BYTES).splitlines())
        return cls(sorted(paths, key=lambda path: (len(path.parts), path)))

    def programs(self, name: str) -> list[PurePosixPath]:
        """List the programs that are no tests or examples, the one that is named as the project first."""
        kept = []
        for path in self.paths:
            if path.suffix in (*_HEADER_ENDINGS, ".o") or _is_library(path):
                continue
            if path.name == name or not _SIDE_PATH.search(str(path)):
                kept.append(path)
        return sorted(_one_of_each_name(kept), key=lambda path: path.name != name)[:_MAX_PROGRAMS]

    def libraries(self) -> list[PurePosixPath]:
        """List the libraries that are no part of the tests."""
        libraries = [path for path in self.paths if _LIBRARY.fullmatch(path.name)]
        return _one_of_each_name([path for path in libraries if not _SIDE_PATH.search(str(path))])

    def has_compiled_code(self) -> bool:
        """Tell whether the build compiled anything at all, if only a test."""
        return any(path.suffix not in _HEADER_ENDINGS for path in self.paths)

    def has_a_plugin(self) -> bool:
        """Tell whether the build made a shared object that another program loads, such as a module for Lua."""
        return any(path.suffix == ".so" and not _SIDE_PATH.search(str(path)) for path in self.paths)

    def header_folders(self) -> list[PurePosixPath]:
        """List the folders that hold generated headers: each `include`, and the top of the build."""
        folders = []
        for path in self.paths:
            if path.suffix in _HEADER_ENDINGS and not _SIDE_PATH.search(str(path)):
                folders += [parent for parent in path.parents if parent.name == "include"]
                if len(path.parent.parts) == 1 and path.parent.name in ("$BUILD", "build"):
                    folders.append(path.parent)
        return list(dict.fromkeys(folders))


def _is_library(path: PurePosixPath) -> bool:
    return path.suffix == ".a" or ".so" in path.suffixes


def _one_of_each_name(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    by_name: dict[str, PurePosixPath] = {}
    for path in paths:
        by_name.setdefault(path.name, path)
    return list(by_name.values())


def _quote(path: PurePosixPath) -> str:
    if path.parts[:1] == ("$BUILD",):
        return "/".join(["$BUILD", *map(shlex.quote, path.parts[1:])])
    return shlex.quote(str(path))


def _copy_lines(paths: list[PurePosixPath], folder: str) -> list[str]:
    """Return a line that copies files. It fails only if none exists, since another commit may lack some of them."""
    if not paths:
        return []
    # A shared library's version changes between commits, and its links are needed too.
    words = dict.fromkeys(re.sub(r"\.so(\.\d+)*$", ".so*", _quote(path)) for path in paths)
    line = f"mkdir -p $PREFIX/{folder}; cp {' '.join(words)} $PREFIX/{folder}"
    if folder == "lib":
        return [f"{line} || true"]
    if len(words) > 1:
        return [f"{line} || ls $PREFIX/{folder}/*"]
    return [line]


def _header_lines(tracked: list[str], subfolder: str, made: _Products) -> list[str]:
    headers = [PurePosixPath(path) for path in tracked if path.endswith(_HEADER_ENDINGS)]
    sources = []
    for folder in (PurePosixPath(top, "include") for top in (subfolder, *_HEADER_FOLDERS)):
        if any(header.is_relative_to(folder) for header in headers):
            sources.append(f"{_quote(folder)}/*")
    if not sources:
        beside_sources = [header for header in headers if str(header.parent) in (subfolder, *_HEADER_FOLDERS)]
        sources = [f"{_quote(header.parent)}/*{header.suffix}" for header in beside_sources]
        # Those include the headers in the folders below `src`. Below the top lie tests and other projects.
        homes = {header.parent for header in beside_sources if header.parent.name}
        with_subfolders = homes & {header.parent.parent for header in headers}
        sources += [f"{_quote(home)}/*/" for home in sorted(with_subfolders)]
    for folder in made.header_folders():
        sources.append(f"{_quote(folder)}/*" if folder.name == "include" else f"{_quote(folder)}/*.h")
    if not sources:
        return []
    return [f"mkdir -p $PREFIX/include; cp -r {' '.join(dict.fromkeys(sources))} $PREFIX/include || true"]


def _own_sources(tracked: list[str]) -> list[PurePosixPath]:
    sources = [PurePosixPath(path) for path in tracked if path.endswith(_SOURCE_ENDINGS)]
    return [path for path in sources if str(path.parent) in _HEADER_FOLDERS and not _SIDE_PATH.search(path.name)]


def _library_lines(tracked: list[str], name: str) -> list[str]:
    """Return a line that makes a library of sources which the project expects its users to compile themselves."""
    own = _own_sources(tracked)
    if not own:
        return []
    globs = " ".join(dict.fromkeys(f"{path.parent}/*{path.suffix}" for path in own))
    without_main = rf"$(grep -LE '\bmain ?\(|_MAIN\b' {globs} | grep -vi test)"
    archive = f"$PREFIX/lib/{shlex.quote(f'lib{name}.a')}"
    add = f"cc -c -I. -I$PREFIX/include $file -o $file.o && ar q {archive} $file.o || true"
    return [f"mkdir -p $PREFIX/lib; for file in {without_main}; do {add}; done"]
