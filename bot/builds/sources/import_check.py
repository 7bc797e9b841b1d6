"""Runs in the sandbox, under Python 3.6 or later: checks that an installed distribution works.

`import NAME` imports its main module. `run PROGRAM...` succeeds if one of its programs starts.
"""

import csv
import importlib
import re
import subprocess
import sys
import sysconfig
from collections import Counter
from pathlib import Path

START_SECONDS = 60
NOT_STARTED = (126, 127)


def plain(name: str) -> str:
    """Return a name without case or separators."""
    return re.sub(r"[-_.]", "", name).lower()


def import_main_module(distribution: str) -> None:
    """Import the module that is named as the distribution or, failing that, its largest."""
    records = Path(sysconfig.get_paths()["purelib"]).glob("*.dist-info/RECORD")
    record = next(path for path in records if plain(path.parent.name.split("-")[0]) == plain(distribution))
    paths = [Path(row[0]) for row in csv.reader(record.read_text("utf-8").splitlines())]
    packages = {path.parent for path in paths if path.name == "__init__.py"}
    sizes: Counter[str] = Counter()
    for path in paths:
        owners = [parent for parent in path.parents if parent in packages]
        if owners:
            sizes[".".join(owners[-1].parts)] += 1
        elif len(path.parts) == 1 and path.suffix in (".py", ".so"):
            sizes[path.name.split(".")[0]] += 1
    names = [name for name in sizes if re.fullmatch(r"\w+(\.\w+)*", name)]
    if names:
        importlib.import_module(max(names, key=lambda name: (plain(name) == plain(distribution), sizes[name])))


def starts(program: str) -> bool:
    """Tell whether a program gets past its own imports and libraries."""
    done = subprocess.run([program, "--help"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=START_SECONDS)
    return done.returncode not in NOT_STARTED and b"Traceback (most recent call last)" not in done.stdout


if __name__ == "__main__":
    if sys.argv[1] == "import":
        import_main_module(sys.argv[2])
    else:
        sys.exit(not any(map(starts, sys.argv[2:])))
