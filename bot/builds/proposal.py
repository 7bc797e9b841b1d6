"""Proposes a repository's config from the files in its checkout."""

import re
import tomllib
from pathlib import Path
from typing import Any

from bot.host.text_files import read_text
from config.errors import InputError

Keys = dict[str, Any]


def propose(folder: Path) -> Keys:
    """The first build system that is found decides; a Python package's native code is built by its own back end."""
    for marker, reader in _READERS.items():
        if (folder / marker).is_file():
            return reader(folder, read_text(folder / marker))
    raise InputError(f"{folder}: found none of {', '.join(_READERS)}; give the top folder of a checkout")


def _python(folder: Path, text: str) -> Keys:
    document = _toml(text, "pyproject.toml")
    project = document.get("project") or document.get("tool", {}).get("poetry")
    if not project:  # only tools' settings, as C++ projects have
        others = [marker for marker in list(_READERS)[1:] if (folder / marker).is_file()]
        if not others:
            raise InputError(f"{folder}/pyproject.toml names no project")
        return _READERS[others[0]](folder, read_text(folder / others[0]))
    programs = {"programs": list(project["scripts"])} if project.get("scripts") else {}
    return _python_package(folder, project.get("name")) | programs


def _setup_py(folder: Path, text: str) -> Keys:
    name = re.search(r"""\bname\s*=\s*["']([\w.-]+)["']""", text)
    return _python_package(folder, name[1] if name else None)


def _python_package(folder: Path, name: str | None) -> Keys:
    tools = [
        tool for marker, tool in {"Cargo.toml": "rust", "CMakeLists.txt": "cmake"}.items() if (folder / marker).exists()
    ]
    builds = [*([{"pypi": name}] if name else []), {"source": "uv pip install ."}]
    return {"builds": builds} | ({"tools": tools} if tools else {})


def _cargo(folder: Path, text: str) -> Keys:
    name = _toml(text, "Cargo.toml").get("package", {}).get("name")
    if not name or not (folder / "src/lib.rs").exists() or (folder / "src/main.rs").exists():
        recipe = (
            "cargo build --bins\nmkdir -p $PREFIX/bin\n"
            "find target/debug -maxdepth 1 -type f -executable -exec cp {} $PREFIX/bin ';'\n"
        )
        return {"builds": [{"source": recipe}], "tools": ["rust"]} | ({"programs": [name]} if name else {})
    crate = name.replace("-", "_")
    recipe = (
        f"cargo build --lib\nmkdir -p $PREFIX/lib\ncp -r target/debug/deps target/debug/lib{crate}.rlib $PREFIX/lib\n"
    )
    link = f"--extern {crate}=$PREFIX/lib/lib{crate}.rlib -L $PREFIX/lib/deps"
    run = f"rustc -g --edition 2021 {{file}} {link} -o repro && ./repro"
    return {"builds": [{"source": recipe}], "tools": ["rust"], "run": {".rs": run}}


def _go(folder: Path, text: str) -> Keys:
    recipe = (
        "go mod vendor\nCGO_ENABLED=0 GOBIN=$PREFIX/bin go install ./...\n"
        "mkdir -p $PREFIX/module\ncp -r ./* $PREFIX/module\n"
    )
    run = (
        "cp -r $PREFIX/module module && mkdir module/repro && cp {file} module/repro/main.go "
        "&& cd module && CGO_ENABLED=0 go run ./repro"
    )
    return {"builds": [{"source": recipe}], "tools": ["go"], "run": {".go": run}, "limits": {"seconds": 180}}


def _cmake(folder: Path, text: str) -> Keys:
    recipe = (
        "cmake -B crashbot-build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_INSTALL_PREFIX=$PREFIX "
        "-DCMAKE_INSTALL_LIBDIR=lib -DFETCHCONTENT_BASE_DIR=$DOWNLOADS/cmake\n"
        "cmake --build crashbot-build --target install\n"
    )
    keys: Keys = {"builds": [{"source": recipe}], "tools": ["cmake", "ninja"]}
    if programs := re.findall(r"(?i)add_executable\(\s*([\w-]+)", text):
        keys["programs"] = programs[:10]
    if library := re.search(r"(?i)add_library\(\s*([\w-]+)", text):
        link = f"{{file}} -I$PREFIX/include -L$PREFIX/lib -l{library[1]} -o repro && ./repro"
        keys["run"] = {".c": f"cc -g $CFLAGS {link}", ".cpp": f"c++ -g $CXXFLAGS {link}"}
    return keys | {"variants": {"asan": dict.fromkeys(("CFLAGS", "CXXFLAGS"), "-fsanitize=address")}}


def _meson(folder: Path, text: str) -> Keys:
    recipe = "meson setup crashbot-build --prefix $PREFIX --libdir lib\nmeson install -C crashbot-build\n"
    return {"builds": [{"source": recipe}], "tools": ["meson", "ninja"]}


def _autotools(folder: Path, text: str) -> Keys:
    recipe = "autoreconf --install\n./configure --prefix=$PREFIX\nmake -j$(nproc) install\n"
    return {"builds": [{"source": recipe}], "tools": ["autoconf", "automake", "libtool"]}


def _make(folder: Path, text: str) -> Keys:
    return {"builds": [{"source": "make -j$(nproc) install PREFIX=$PREFIX"}]}


def _toml(text: str, name: str) -> Keys:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name}: {error}") from None


_READERS = {
    "pyproject.toml": _python,
    "setup.py": _setup_py,
    "Cargo.toml": _cargo,
    "go.mod": _go,
    "CMakeLists.txt": _cmake,
    "meson.build": _meson,
    "configure.ac": _autotools,
    "Makefile": _make,
}
