"""Reads what an environment holds: its Python distributions, and the project's own programs and modules.

A build wrote these files, so no link among them is followed out of the environment.
"""

import csv
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from email.parser import HeaderParser
from pathlib import Path, PurePosixPath

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

_MAX_METADATA_BYTES = 16 << 20
_VENV_PROGRAMS = ("python", "python3*", "?thon", "pydoc.bat", "activate*", "deactivate*")


@dataclass(frozen=True)
class Distribution:
    """An installed Python distribution."""

    root: Path
    info: Path  # its `.dist-info` folder

    @property
    def name(self) -> str:
        """Return its canonical name."""
        return canonicalize_name(self.info.stem.partition("-")[0])

    @property
    def version(self) -> str:
        """Return its version."""
        return self.info.stem.partition("-")[2]

    @property
    def is_from_checkout(self) -> bool:
        """Tell whether it was installed from a folder or a file, and not from an index."""
        return "file://" in _read(self.root, self.info / "direct_url.json")

    def requirements(self) -> list[Requirement]:
        """Return its dependencies, with those of all its extras."""
        headers = HeaderParser().parsestr(_read(self.root, self.info / "METADATA"))
        return parse_requirements(headers.get_all("Requires-Dist", []))

    def files(self) -> list[str]:
        """Return its files' paths below the environment's root."""
        site = self.info.parent.relative_to(self.root)
        paths = []
        with suppress(csv.Error):
            for row in filter(None, csv.reader(_read(self.root, self.info / "RECORD").splitlines())):
                paths.append(row[0].removeprefix("../../../") if row[0].startswith("../") else f"{site}/{row[0]}")
        return paths


def parse_requirements(lines: Iterable[object]) -> list[Requirement]:
    """Parse the lines that name a package of an index, and pass over all others."""
    requirements = []
    for line in lines:
        with suppress(InvalidRequirement):
            requirement = Requirement(str(line))
            if not requirement.url:
                requirements.append(requirement)
    return requirements


def site_packages(root: Path) -> Path | None:
    """Return an environment's folder of Python packages."""
    for folder in sorted(root.glob("lib/python3.*/site-packages")):
        if folder.resolve() == root.resolve() / folder.relative_to(root):  # conda has a link `python3.1`
            return folder
    return None


def python_version(root: Path) -> str | None:
    """Return the version of an environment's Python, as `3.12`."""
    folder = site_packages(root)
    if not folder:
        return None
    return folder.parent.name.removeprefix("python")


def distributions(root: Path) -> list[Distribution]:
    """List an environment's Python distributions."""
    folder = site_packages(root)
    if not folder:
        return []
    return [Distribution(root, info) for info in sorted(folder.glob("*.dist-info"))]


def conda_files(root: Path, package: str) -> list[str]:
    """Return the files of a conda package, and of the parts that it was split into, which have its version."""
    records = {}
    for path in root.glob("conda-meta/*.json"):
        name, version, _ = path.stem.rsplit("-", 2)
        records[name] = (version, path)
    files: list[str] = []
    own_version = records.get(package, ("", root))[0]
    waiting = [package]
    while waiting:
        version, path = records.pop(waiting.pop(), ("", root))
        if version and version == own_version:
            record = json.loads(path.read_bytes())
            files += record["files"]
            waiting += [dependency.split()[0] for dependency in record["depends"]]
    return files


def unowned_files(root: Path) -> list[str]:
    """Return the programs and top-level modules that no distribution from an index, and no venv, put there."""
    foreign = set()
    for distribution in distributions(root):
        if not distribution.is_from_checkout:
            for file in map(PurePosixPath, distribution.files()):
                foreign |= {file, *file.parents}
    paths = list(root.glob("bin/*"))
    if (root / "pyvenv.cfg").exists():
        paths = [path for path in paths if not any(map(path.match, _VENV_PROGRAMS))]
    if folder := site_packages(root):
        paths += folder.glob("[!_]*")
    relative = (PurePosixPath(path.relative_to(root)) for path in paths)
    return [str(path) for path in relative if path not in foreign]


def programs_among(files: Iterable[str]) -> list[str]:
    """Return the names of the files that lie in `bin`."""
    paths = map(PurePosixPath, files)
    return sorted({path.name for path in paths if str(path.parent) == "bin"})


def modules_among(files: Iterable[str]) -> list[str]:
    """Return the top-level Python modules that some files make up."""
    names = set()
    for file in files:
        top = file.partition("/site-packages/")[2].partition("/")[0]
        if top.endswith((".py", ".so")):
            top = top.partition(".")[0]
        if top.isidentifier() and top != "__pycache__":
            names.add(top)
    return sorted(names)


def _read(root: Path, path: Path) -> str:
    if not path.resolve().is_relative_to(root.resolve()) or not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_MAX_METADATA_BYTES)
