"""An environment: the read-only folders and the variables with which a revision runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bot.sandbox.interface import SYSTEM_PATH, Mount

PREFIX = "/opt/env"
PYTHON = "/opt/python"


@dataclass(frozen=True)
class Environment:
    """Folders that each have a `bin`, of which the first leads the PATH, and further variables."""

    mounts: tuple[Mount, ...] = ()
    extra_variables: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __add__(self, other: "Environment") -> "Environment":
        """Join two environments. Ours comes first on each search path; of other variables, the other's wins."""
        taken = {mount.target for mount in self.mounts}
        mounts = (*self.mounts, *(mount for mount in other.mounts if mount.target not in taken))
        variables = dict(self.extra_variables)
        for name, value in other.extra_variables.items():
            if name in variables and name.endswith("PATH"):
                value = f"{variables[name]}:{value}"
            variables[name] = value
        return Environment(mounts, variables)

    @property
    def variables(self) -> dict[str, str]:
        """Return all variables that a command needs in order to use this environment."""
        path = ":".join([*(f"{mount.target}/bin" for mount in self.mounts), SYSTEM_PATH])
        return {"PREFIX": PREFIX, "PATH": path, **self.extra_variables}

    def has(self, program: str) -> bool:
        """Tell whether one of the folders holds a program."""
        paths = [mount.source / "bin" / program for mount in self.mounts]
        return any(path.is_symlink() or path.exists() for path in paths)

    def folder(self, target: str) -> Path | None:
        """Return the host's folder that a command sees at `target`."""
        for mount in self.mounts:
            if mount.target == target:
                return mount.source
        return None


def prefix(folder: Path, *, writable: bool = False) -> Environment:
    """Return an environment that has `folder` as its $PREFIX."""
    return Environment((Mount(folder, PREFIX, writable),))


def with_variables(variables: Mapping[str, str]) -> Environment:
    """Return an environment of variables alone."""
    return Environment(extra_variables=variables)
