"""Runs in the sandbox, under Python 3.6 or later: imports the main module of the distribution that is named."""

import csv
import importlib
import re
import sys
import sysconfig
from collections import Counter
from pathlib import Path


def plain(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()


def main(distribution: str) -> None:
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


if __name__ == "__main__":
    main(sys.argv[1])
