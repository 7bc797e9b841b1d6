"""Serves the old names in `aliases` through Python's import system, each with a DeprecationWarning."""

import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from bot.released.aliases import MOVED_MODULES, RENAMED_MEMBERS, RENAMED_NAMES

_OLD_MODULES = {*MOVED_MODULES, *(address.partition(":")[0] for address in RENAMED_NAMES)}
_OLD_PACKAGES = {module.rpartition(".")[0] for module in _OLD_MODULES} - {"bot"}
_MODULES_WITH_RENAMED_MEMBERS = {address.partition(":")[0] for address in RENAMED_MEMBERS}


def install() -> None:
    """Let old names be imported from now on."""
    sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Take over the modules that the table names, whether or not they still have a file."""
        if name not in _OLD_MODULES | _OLD_PACKAGES | _MODULES_WITH_RENAMED_MEMBERS:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # a folder without `__init__.py` holds only old byte code
            return ModuleSpec(name, _AliasLoader(None), is_package=True)
        spec.loader = _AliasLoader(spec.loader)
        return spec


class _AliasLoader(Loader):
    """Loads a module as usual, if it still exists, and then gives it its old names."""

    def __init__(self, real: Loader | None) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)  # for tracebacks, `python -m` and package data

    def exec_module(self, module: ModuleType) -> None:
        """Run the module's own code, and add the aliases."""
        from bot.released.members import accept_old_members

        if self._real:
            self._real.exec_module(module)
        vars(module).setdefault("__getattr__", partial(_look_up, module.__name__))
        for address, renames in RENAMED_MEMBERS.items():
            home, _, owner = address.partition(":")
            if home == module.__name__:
                setattr(module, owner, accept_old_members(getattr(module, owner), renames))


def _look_up(old_module: str, name: str) -> Any:
    from bot.released.members import show_old_parameters

    address = RENAMED_NAMES.get(f"{old_module}:{name}") or _address_after_move(old_module, name)
    if address is None:
        raise AttributeError(f"module {old_module!r} has no attribute {name!r}")
    home, _, new_name = address.partition(":")
    warnings.warn(f"{old_module}.{name} is now {home}.{new_name}", DeprecationWarning, stacklevel=2)
    thing = getattr(import_module(home), new_name)
    show_old_parameters(thing, RENAMED_MEMBERS.get(address, {}))
    return thing


def _address_after_move(old_module: str, name: str) -> str | None:
    if name.startswith("__"):
        return None
    for home in MOVED_MODULES.get(old_module, "").split():
        if name in vars(import_module(home)):
            return f"{home}:{name}"
    return None
