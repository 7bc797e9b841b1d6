"""A repro's packages, as a layer of their own beside any kind of build. Adding one never rebuilds anything."""

import shlex
from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bot.builds import installed
from bot.builds.allow_list import applicable, name_of, package_data
from bot.builds.build_context import BuildContext
from bot.builds.environment import PREFIX, PYTHON, Environment, with_variables
from bot.builds.sources.pypi_index import default_index, uv_variables
from bot.host import conda_forge
from bot.sandbox.interface import Mount
from config.schema import CONDA_PREFIX

_WHEELS = "/opt/packages"
_CONDA_PACKAGES = "/opt/conda-packages"


def for_the_cpu(requirement: str) -> str:
    """Return the requirement, or the one for its CPU build if there is a better one."""
    cpu_build = package_data()["cpu_builds"].get(name_of(requirement))
    parsed = installed.parse_requirements([requirement])
    if not cpu_build or not parsed:
        return requirement
    return f"{cpu_build}{parsed[0].specifier}"


def split_by_source(requirements: Sequence[str]) -> tuple[list[str], list[str]]:
    """Sort requirements into those for a Python index and the specs for conda-forge."""
    wheels, specs = [], []
    for requirement in map(for_the_cpu, dict.fromkeys(requirements)):
        if requirement.startswith(CONDA_PREFIX):
            specs.append(requirement.removeprefix(CONDA_PREFIX))
        else:
            wheels.append(requirement)
    return wheels, specs


@dataclass
class PackageLayers:
    """Adds packages to one environment, in the versions that were out on one day."""

    context: BuildContext
    base: Environment
    day: date | None

    def add(self, requirements: Sequence[str]) -> Environment:
        """Return the base with whichever of the requirements it lacks."""
        wheels, specs = split_by_source(self._expand_extras(requirements))
        wheels = [wheel for wheel in wheels if not self._is_satisfied(wheel)]
        environment = self.base
        if wheels:
            environment += self._wheel_layer(wheels)
        if specs:
            environment += self._conda_layer(specs)
        return environment

    @property
    def _python(self) -> str | None:
        """Return the version of the base's Python."""
        for root in (self.base.folder(PREFIX), self.base.folder(PYTHON)):
            if root and (version := installed.python_version(root)):
                return version
        return None

    @property
    def _present(self) -> dict[str, installed.Distribution]:
        root = self.base.folder(PREFIX)
        if not root:
            return {}
        return {distribution.name: distribution for distribution in installed.distributions(root)}

    def _expand_extras(self, requirements: Sequence[str]) -> list[str]:
        """Replace `mylib[numpy]` with what that extra needs, so that no second copy of `mylib` hides the first."""
        expanded = []
        seen = set()
        waiting = list(requirements)
        while waiting:
            text = waiting.pop(0)
            if text in seen:
                continue
            seen.add(text)
            parsed = installed.parse_requirements([text])
            distribution = self._present.get(name_of(text))
            if parsed and parsed[0].extras and distribution:
                waiting += applicable(distribution.requirements(), self._python or "3", parsed[0].extras)
            else:
                expanded.append(text)
        return expanded

    def _is_satisfied(self, text: str) -> bool:
        requirement = Requirement(text)
        distribution = self._present.get(canonicalize_name(requirement.name))
        return distribution is not None and requirement.specifier.contains(distribution.version, prereleases=True)

    def _wheel_layer(self, wheels: list[str]) -> Environment:
        """Install wheels without the dependencies that the base has, which would otherwise hide the base's own."""
        context = self.context
        excluded = sorted(self._present.keys() - set(map(name_of, wheels)))
        words = ["uv", "pip", "install", "--only-binary", ":all:", "--compile-bytecode", "--target", _WHEELS]
        words += ["--python", "python", "--excludes", "excluded.txt"]
        if index := context.project.config.package_index:
            words += ["--index", index]
        command = shlex.join([*words, *wheels])
        if self.day:
            # An index can lack the versions of that day for this Python.
            command = f"{command} --exclude-newer {self.day} || {command}"
        names = ", ".join(wheels)

        def install(folder: Path) -> None:
            context.build(
                f"{{ {command}; }} && rm -rf $UV_CACHE_DIR",
                self.base + context.program("uv"),
                failure=f"{names} could not be installed",
                mounts=[Mount(folder, _WHEELS, writable=True)],
                variables=uv_variables() | {"UV_CACHE_DIR": f"{_WHEELS}/.uv"},
                files={"excluded.txt": "\n".join(excluded).encode()},
            )

        # Scripts name their interpreter by its path, which depends on whether the build has a Python of its own.
        key = ["wheels", default_index(), command, excluded, self._python, bool(self._present)]
        folder = context.cached(f"Installing {names}", key, install)
        return Environment((Mount(folder, _WHEELS),), {"PYTHONPATH": _WHEELS})

    def _conda_layer(self, specs: list[str]) -> Environment:
        context, python = self.context, self._python
        constraints = [f"python={python}"] if python else []
        # These can take gigabytes, so a month's revisions share one layer.
        before = self.day and self.day.replace(day=monthrange(self.day.year, self.day.month)[1])
        names = ", ".join(specs)

        def install(folder: Path) -> None:
            conda_forge.install_as_of(context.project.cache, specs, folder, _CONDA_PACKAGES, before, constraints)
            if installed.site_packages(folder):
                context.build(
                    f"python -m compileall -qq -j 0 -x /tests?/ {_CONDA_PACKAGES}/lib/python3.*/site-packages; true",
                    Environment((Mount(folder, _CONDA_PACKAGES, writable=True),)),
                    failure=f"{names} could not be byte-compiled",
                    network=False,
                )

        folder = context.cached(f"Installing {names}", ["conda-packages", specs, constraints, before], install)
        layer = Environment((Mount(folder, _CONDA_PACKAGES),))
        if not python or not installed.site_packages(folder):
            return layer
        # The layer has its own copies of dependencies, so the build's packages go before it.
        folders = [f"{root}/lib/python{python}/site-packages" for root in (PREFIX, _CONDA_PACKAGES)]
        # Conda's extensions count on their own Python to find the libraries beside it.
        return layer + with_variables({"PYTHONPATH": ":".join(folders), "LD_LIBRARY_PATH": f"{_CONDA_PACKAGES}/lib"})
