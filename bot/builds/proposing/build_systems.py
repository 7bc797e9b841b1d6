"""First drafts of a config, from the build files in a checkout."""

import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, product
from pathlib import Path

from bot.builds.installed import parse_requirements
from bot.builds.proposing.draft import Draft, Keys
from bot.host.text_files import read_text
from config.errors import InputError

MAKE = "make -j$(nproc)"
# Crates are added and renamed over the years, so the command links those that a commit's build has.
RUST_RUN_COMMAND = (
    "rustc -g --edition 2021 {file} $(ls $PREFIX/lib/*.rlib | sed -E 's,.*/lib(.*).rlib,--extern \\1=&,') "
    "-L $PREFIX/lib/deps -o repro && ./repro"
)
_MAX_SUBFOLDERS = 3
_OTHER_FOLDER = re.compile(r"(?i)test|example|sample|doc|bench|fuzz|third|3rd|vendor|extern|deps|contrib|binding|\A\.")
_HEADER_GLOBS = ("*.h", "*.hpp", "src/*.h", "src/*.hpp", "include/*")
_SOURCE_FOLDERS = (".", "src", "source")
_COMPILERS = {".c": "cc", ".cpp": "c++ -std=c++20"}
_MAIN = re.compile(r"^(?:int |auto )?main ?\(", re.MULTILINE)
_MAX_GUESSED_PROGRAMS = 10
_GO_RUN_SECONDS = 180  # a repro may need parts of the standard library that are not compiled yet
# Options for parts that no repro needs, such as FOO_BUILD_TESTS and --enable-docs.
_SIDE_PART = re.compile(
    r"(?:^|[_-])(?:(?:unit_?)?test(?:s|ing)?|docs?|documentation|manpages?|examples?|samples?"
    r"|bench(?:marks?)?|fuzz(?:ing|ers?)?|developer_mode|python|bindings?)$",
    re.IGNORECASE,
)
_SIDE_TARGETS = ("check", "man", "manual", "contrib")
_NEGATION = re.compile(r"(?:^|[_-])(?:no|disable|skip|without)[_-]", re.IGNORECASE)
_ASSERTIONS = re.compile(r"(?:^|[_-])assert(?:s|ions?)?$", re.IGNORECASE)
_CMAKE_OPTION = re.compile(r"(?:\b|_)option\s*\(\s*(\w+)", re.IGNORECASE)
_MESON_OPTION = re.compile(r"\boption\s*\(\s*'([\w-]+)'\s*,\s*type\s*:\s*'(boolean|feature)'")
_AUTOCONF_OPTION = re.compile(r"AC_ARG_ENABLE\(\s*\[?([\w-]+)")
_BOOTSTRAP_SCRIPT = re.compile(r"\A(?:auto(?:gen|conf)|bootstrap|buildconf|reconf)(?:\.sh)?")
# For each back end of Python packages: how to ask for a debug build in a folder that lasts.
_PYTHON_BACK_ENDS = {
    "scikit_build_core": "-Cbuild-dir=$BUILD -Ccmake.build-type=Debug -Cinstall.strip=false",
    "mesonpy": "-Cbuild-dir=$BUILD -Csetup-args=-Dbuildtype=debug",
    "maturin": "-Cbuild-args=--profile=dev",
}
_CARGO_SETTINGS = (
    "RUSTFLAGS=--cap-lints=warn",  # an old commit that denies warnings would not build with a newer compiler's
    "CARGO_PROFILE_DEV_DEBUG=line-tables-only",
    "CARGO_PROFILE_DEV_OPT_LEVEL=0",
    "CARGO_PROFILE_DEV_PANIC=unwind",  # a repro can't link a crate that was built to abort
)
# The `target` folder also holds what other commits left there, so only the files that Cargo lists are kept.
_LIST_CARGOS_PRODUCTS = "--message-format=json-render-diagnostics > /tmp/made.json"
_CARGO_VARIANTS = {"all-features": {"CARGO_FLAGS": "--all-features"}}
_PYTHON_TOOLS = {"Cargo.toml": ("rust",), "CMakeLists.txt": ("cmake", "ninja"), "meson.build": ("ninja",)}


def propose(folder: Path) -> Keys:
    """Return a config that is guessed from a checkout's build files. Nothing is built."""
    return drafts_for(folder)[0].config_keys()


def drafts_for(folder: Path) -> list[Draft]:
    """List the ways in which a checkout might be built, the likeliest first."""
    drafts = list(_drafts_in(folder))
    if drafts:
        return drafts
    for name in _subfolders_with_build_files(folder):
        for draft in _drafts_in(folder / name):
            build, install = _inside(name, draft.build), _inside(name, draft.install)
            drafts.append(replace(draft, build=build, install=install, subfolder=name))
    if not drafts:
        drafts += _without_a_build_file(folder)
    if not drafts:
        raise InputError(
            f"{folder}: found no project in any of {', '.join(_READERS)}; give the top folder of a checkout"
        )
    return drafts


def _without_a_build_file(folder: Path) -> Iterator[Draft]:
    """Draft a Go package from before modules, a program whose sources lie in one folder, and then a library."""
    if any(folder.glob("*.go")):
        yield from _go(folder, f"module {_import_path(folder)}")
    headers = list(chain.from_iterable(map(folder.glob, _HEADER_GLOBS)))
    # Beside a header that is named as the project, a `main` is only a demonstration.
    is_a_library = any(header.stem.lower() in folder.resolve().name.lower() for header in headers)
    for home, (ending, compiler) in product(_SOURCE_FOLDERS, _COMPILERS.items()):
        programs = [path for path in folder.glob(f"{home}/*{ending}") if _MAIN.search(read_text(path))]
        if len(programs) == 1 and not is_a_library and not _OTHER_FOLDER.search(programs[0].name):
            name = folder.resolve().name if programs[0].stem == "main" else programs[0].stem
            line = f"{compiler} {home}/*{ending} -Iinclude -lm -o $BUILD/{shlex.quote(name)}"
            yield Draft("no build system", (line,), makes_its_build_file=True)
    if headers:
        # Its install lines copy the headers, and compile any sources beside them.
        yield Draft("no build system", ("true",), makes_its_build_file=True)


def _import_path(folder: Path) -> str:
    """Find the path by which a Go package without a go.mod is imported: its own files name it, or its clone does."""
    name = folder.resolve().name
    files = [*sorted(folder.glob("*.md")), *sorted(folder.glob("*/*.go")), *folder.glob(".git/config")]
    path = re.search(rf"\bgithub\.com/[\w.-]{{1,80}}/{re.escape(name)}\b", "\n".join(map(read_text, files)))
    return path[0] if path else name


def _subfolders_with_build_files(folder: Path) -> list[str]:
    """List the folders, up to two deep, that may hold the project's own build files: the shortest names first."""
    names = set()
    for path in (*folder.glob("*/*"), *folder.glob("*/*/*")):
        name = str(path.parent.relative_to(folder))
        if path.name in _READERS and not _OTHER_FOLDER.search(name):
            names.add(name)
    return sorted(names, key=lambda name: (name.count("/"), len(name), name))[:_MAX_SUBFOLDERS]


def _inside(subfolder: str, lines: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"(cd {shlex.quote(subfolder)} && {line})" for line in lines)


def _drafts_in(folder: Path) -> Iterator[Draft]:
    for marker, reader in _READERS.items():
        if (folder / marker).is_file():
            for draft in reader(folder, read_text(folder / marker)):
                yield replace(draft, build_file=marker)


def _pyproject(folder: Path, text: str) -> Iterator[Draft]:
    document = _parse_toml(text, "pyproject.toml")
    project = document.get("project") or document.get("tool", {}).get("poetry") or {}
    build_system = document.get("build-system", {})
    if not project and not (build_system and (folder / "setup.py").is_file()):
        return  # it only holds tools' settings, as in many C++ projects
    draft = _python_package(folder, project.get("name") or _name_in_setup(folder), build_system)
    yield replace(draft, programs=tuple(project.get("scripts", ())))


def _setup_py(folder: Path, text: str) -> Iterator[Draft]:
    yield _python_package(folder, _name_in_setup(folder), {})


def _name_in_setup(folder: Path) -> str | None:
    for file in (folder / "setup.cfg", folder / "setup.py"):
        if file.is_file() and (name := re.search(r"""(?m)\bname\s*=\s*["']?(\w[\w.-]*)(?:["']|$)""", read_text(file))):
            return name[1]
    return None


def _python_package(folder: Path, name: str | None, build_system: Keys) -> Draft:
    """Draft a build without isolation, whose random folder in each compile command would defeat ccache."""
    requirements = []
    for requirement in parse_requirements(build_system.get("requires", ["setuptools", "wheel"])):
        # Without its lower bound, an older commit gets the version of its own day.
        bounds = sorted(str(bound) for bound in requirement.specifier if not bound.operator.startswith(">"))
        if not requirement.marker or requirement.marker.evaluate():
            requirements.append(requirement.name + ",".join(bounds))
    if "setuptools" in requirements and "wheel" not in requirements:
        requirements.append("wheel")  # the setuptools of an older commit's day makes no wheel without it
    has_cython = any(requirement.lower().startswith("cython") for requirement in requirements)
    if not has_cython and any(chain(folder.glob("*/*.pyx"), folder.glob("*/*/*.pyx"), folder.glob("*.pyx"))):
        requirements.append("cython")  # without it, a setup script looks for the C files that only an sdist has
    back_end = str(build_system.get("build-backend", "")).partition(".")[0]
    command = ["uv pip install --no-build-isolation", _PYTHON_BACK_ENDS.get(back_end), "."]
    tools: list[str] = []
    for marker, needed in _PYTHON_TOOLS.items():
        if (folder / marker).exists():
            tools += needed
    return Draft(
        "Python",
        build=(" ".join(filter(None, command)),),
        variants={},  # the interpreter would have to load a sanitizer's runtime first
        tools=tuple(dict.fromkeys(tools)),
        requirements=tuple(requirements),
        published_as=name,
    )


def _cargo(folder: Path, text: str) -> Iterator[Draft]:
    manifest = _parse_toml(text, "Cargo.toml")
    name = manifest.get("package", {}).get("name")
    selection = [] if name else [f"-p {shlex.quote(crate)}" for crate in _main_crates(folder, manifest)]
    draft = Draft(
        "Cargo",
        build=(" ".join([*_CARGO_SETTINGS, "cargo build", *selection, "$CARGO_FLAGS", _LIST_CARGOS_PRODUCTS]),),
        install=(
            "mkdir -p $PREFIX/bin",
            """grep -o '"executable":"[^"]*' /tmp/made.json | cut -d '"' -f 4 | xargs -r cp -t $PREFIX/bin""",
        ),
        compiler_flags=(),
        variants=_CARGO_VARIANTS,
        tools=("rust",),
    )
    if (folder / "src/main.rs").exists():
        draft = replace(draft, programs=(name,) if name else ())
        if not (folder / "src/lib.rs").exists():
            yield draft
            return
    keep_crates = (
        "mkdir -p $PREFIX/lib/deps",
        """tr '"' '\\n' < /tmp/made.json | grep -E '[.](rlib|so)$' | xargs -r cp -t $PREFIX/lib/deps""",
        "find $PREFIX/lib/deps -name '*.rlib' ! -name '*-*' -exec ln {} $PREFIX/lib ';'",
    )
    yield replace(draft, install=(*draft.install, *keep_crates), run={".rs": RUST_RUN_COMMAND} if name else {})


def _main_crates(folder: Path, manifest: Keys) -> list[str]:
    """List a workspace's crate after which the others are named, and its programs. An empty list stands for all."""
    workspace = manifest.get("workspace", {})
    members = {}
    for glob in workspace.get("members", ()):
        for file in sorted(folder.glob(f"{glob}/Cargo.toml".lstrip("/"))):
            name = _parse_toml(read_text(file), "Cargo.toml").get("package", {}).get("name")
            if name and not _OTHER_FOLDER.search(str(file.parent.relative_to(folder))):
                members[name] = file.parent
    core = min(members, key=len, default="")
    if "default-members" in workspace or not all(name.startswith(core) for name in members):
        return []
    return [name for name, path in members.items() if name == core or (path / "src/main.rs").exists()]


def _go(folder: Path, text: str) -> Iterator[Draft]:
    run = (
        "cp -r $PREFIX/module module && mkdir module/repro && cp {file} module/repro/main.go "
        "&& cp -rs $PREFIX/go-cache /tmp && cd module && CGO_ENABLED=0 GOCACHE=/tmp/go-cache "
        'go run -exec "env -C $OLDPWD" ./repro'  # the program starts where its data files lie
    )
    module = re.search(r'(?m)^module\s+"?([\w./-]+)', text)
    before_modules = [f"[ -e go.mod ] || go mod init {module[1]}"] if module else []
    yield Draft(
        "Go",
        # The build cache is kept, or each run of a repro would compile the standard library anew.
        build=(
            "export CGO_ENABLED=0 GOCACHE=$PREFIX/go-cache",
            *before_modules,
            "[ -e go.sum ] || go mod tidy -e",
            "go mod vendor -e",  # a module that only the tests need may be gone
            "standard=$(go list -e -deps -f '{{if .Standard}}{{.ImportPath}}{{end}}' ./... encoding/json log testing)",
            "GOCACHE=$DOWNLOADS/go-std go build $standard && cp -r $DOWNLOADS/go-std/. $GOCACHE",
            "GOBIN=$PREFIX/bin go install $(go list -e ./... | grep -vE '/(tests?|examples?|benchmarks?)(/|$)')",
        ),
        install=("mkdir -p $PREFIX/module && cp -r ./* $PREFIX/module",),
        makes_its_build_file=True,
        compiler_flags=(),
        variants={},
        tools=("go",),
        run={".go": run},
        limits={"seconds": _GO_RUN_SECONDS},
    )


def _cmake(folder: Path, text: str) -> Iterator[Draft]:
    text = "\n".join([text, *map(read_text, sorted(folder.glob("cmake/*.cmake")))])
    options = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_INSTALL_PREFIX=$PREFIX", "-DCMAKE_INSTALL_LIBDIR=lib"]
    options.append("-DCMAKE_POLICY_VERSION_MINIMUM=3.5")  # CMake 4 refuses the minimum that old commits ask for
    if "FetchContent" in text:
        options.append("-DFETCHCONTENT_BASE_DIR=$DOWNLOADS/cmake")
    names = _CMAKE_OPTION.findall(text)
    if re.search(r"BUILD_TESTING|include\s*\(\s*CTest", text):
        names.append("BUILD_TESTING")
    switches = [f"-D{name}={'ON' if is_on else 'OFF'}" for name, is_on in _wanted_switches(names).items()]
    draft = Draft("CMake", build=(), install=("cmake --install $BUILD",), tools=("cmake", "ninja"))
    draft = replace(draft, programs=tuple(re.findall(r"(?i)add_executable\(\s*([\w-]+)", text)[:_MAX_GUESSED_PROGRAMS]))
    if library := re.search(r"(?i)add_library\(\s*([\w-]+)", text):
        link = f"-g $COMPILER_FLAGS {{file}} -I$PREFIX/include -L$PREFIX/lib -l{library[1]} -o repro && ./repro"
        draft = replace(draft, run={".c": f"cc {link}", ".cpp": f"c++ {link}"})
    for chosen in _with_and_without(switches):
        yield replace(draft, build=(" ".join(["cmake -B $BUILD -G Ninja", *options, *chosen]), "cmake --build $BUILD"))


def _meson(folder: Path, text: str) -> Iterator[Draft]:
    kinds: dict[str, str] = {}
    for file in (folder / "meson.options", folder / "meson_options.txt"):
        if file.is_file():
            kinds.update(_MESON_OPTION.findall(read_text(file)))
    values = {"boolean": {True: "true", False: "false"}, "feature": {True: "enabled", False: "disabled"}}
    switches = [f"-D{name}={values[kinds[name]][is_on]}" for name, is_on in _wanted_switches(list(kinds)).items()]
    for chosen in _with_and_without(switches):
        setup = " ".join(["meson setup --reconfigure $BUILD --buildtype debug --prefix $PREFIX --libdir lib", *chosen])
        yield Draft("Meson", (setup, "ninja -C $BUILD"), ("meson install -C $BUILD",), tools=("meson", "ninja"))


def _autotools(folder: Path, text: str) -> Iterator[Draft]:
    wanted = _wanted_switches(_AUTOCONF_OPTION.findall(text))
    switches = [f"--{'enable' if is_on else 'disable'}-{name}" for name, is_on in wanted.items()]
    steps = (" ".join(["./configure --prefix=$PREFIX", *switches]), MAKE)
    draft = Draft("autotools", steps, ("make install",))
    if (folder / "configure").is_file():
        # A checkout's times are in no order, so Make would run the very versions of these that the authors had.
        yield replace(draft, build=("export ACLOCAL=true AUTOCONF=true AUTOHEADER=true AUTOMAKE=true", *steps))
    draft = replace(draft, tools=("autoconf", "automake", "libtool", "pkg-config"))
    yield replace(draft, build=("autoreconf --force --install", *steps))
    for script in sorted(folder.iterdir()):
        if script.is_file() and _BOOTSTRAP_SCRIPT.fullmatch(script.name):
            yield replace(draft, build=(f"NOCONFIGURE=1 {_call(folder, script.name)}", *steps))
    yield replace(draft, build=("autoconf", *steps))  # for a project that writes its config.h.in by hand


def _configure(folder: Path, text: str) -> Iterator[Draft]:
    if "Generated by GNU Autoconf" in text and (folder / "configure.ac").is_file():
        return
    script = _call(folder, "configure")
    if "prefix" in text.lower():
        yield Draft("configure", (f"{script} --prefix=$PREFIX", MAKE), ("make install",))
    yield Draft("configure", (script, MAKE), ("make install PREFIX=$PREFIX",))


def _make(folder: Path, text: str) -> Iterator[Draft]:
    where = "PREFIX=$PREFIX"
    if re.search(r"(?m)^prefix\s*[:?]?=", text):
        where = "prefix=$PREFIX"
    draft = Draft("Make", (f"{MAKE} {where}",), (f"make install {where}",))
    if targets := _main_targets(text):
        yield replace(draft, build=(f"{MAKE} {' '.join(targets)} {where}",))
    yield draft
    # The first target may only print help.
    for target in ("all", "linux", "build"):
        # Lua and its forks list their platforms in a variable.
        if re.search(rf"(?m)^(?:[\w$() -]+ )?{target}\b[\w ]*:|^PLAT\w*\s*=.* {target}\b", text):
            yield replace(draft, build=(f"{MAKE} {target} {where}",))


def _main_targets(makefile: str) -> list[str]:
    """List the targets of `all` that are no tests, docs or examples. The list is empty if it has none of those."""
    first_rule = re.search(r"(?m)^([\w-]{1,80}) ?:(?!=)(.*)", makefile)
    if not first_rule or first_rule[1] != "all" or not re.fullmatch(r"[\w ./-]+", first_rule[2]):
        return []  # a project that makes something else by default has already left its side parts out
    targets = first_rule[2].split()
    main = [target for target in targets if not (_SIDE_PART.search(target) or target in _SIDE_TARGETS)]
    if main == targets:
        return []
    return [target for target in main if not target.startswith("-")]


def _rake(folder: Path, text: str) -> Iterator[Draft]:
    yield Draft("Rake", ("rake --jobs $(nproc)",), tools=("ruby",))


def _scons(folder: Path, text: str) -> Iterator[Draft]:
    yield Draft("SCons", ("scons -j$(nproc)",), tools=("scons",))


def _script(folder: Path, text: str) -> Iterator[Draft]:
    yield Draft("build.sh", (_call(folder, "build.sh"),))


def _build_program(name: str, folder: Path, text: str) -> Iterator[Draft]:
    if _MAIN.search(text):
        yield Draft(name, (f"cc {name} -o /tmp/build && /tmp/build",))


def _wanted_switches(names: list[str]) -> dict[str, bool]:
    """Decide which of a project's options to set: tests and docs off, and assertions on."""
    wanted = {}
    for name in names:
        is_negated = bool(_NEGATION.search(name))
        if _SIDE_PART.search(name):
            wanted[name] = is_negated
        elif _ASSERTIONS.search(name):
            wanted[name] = not is_negated
    return wanted


def _with_and_without(switches: list[str]) -> list[list[str]]:
    """List the switches and then none, since a project's only program may be one of its examples."""
    if not switches:
        return [[]]
    return [switches, []]


def _call(folder: Path, script: str) -> str:
    if (folder / script).stat().st_mode & 0o100:
        return f"./{shlex.quote(script)}"
    return f"sh {shlex.quote(script)}"


def _parse_toml(text: str, name: str) -> Keys:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name}: {error}") from None


_READERS: dict[str, Callable[[Path, str], Iterator[Draft]]] = {
    "pyproject.toml": _pyproject,
    "setup.py": _setup_py,
    "Cargo.toml": _cargo,
    "go.mod": _go,
    "CMakeLists.txt": _cmake,
    "meson.build": _meson,
    "configure.ac": _autotools,
    "configure.in": _autotools,
    "configure": _configure,
    "GNUmakefile": _make,
    "Makefile": _make,
    "makefile": _make,
    "Rakefile": _rake,
    "SConstruct": _scons,
    "build.sh": _script,
    "build.c": partial(_build_program, "build.c"),
    "nob.c": partial(_build_program, "nob.c"),
}
