"""Picks the package that provides an import. Its name comes from the config or the project, never from an issue."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bot.builds.installed import parse_requirements
from bot.git.process import GitError
from bot.git.repository import Repository
from config.schema import CONDA_PREFIX


@cache
def package_data() -> dict[str, Any]:
    """Return what is known of Python's packages: who provides a module, and which have a build for the CPU."""
    return tomllib.loads((files("bot.builds") / "data/python_packages.toml").read_text("utf-8"))


def name_of(requirement: str) -> str:
    """Return the canonical name in a requirement or a conda spec."""
    return canonicalize_name(re.split(r"[^\w.-]", requirement.removeprefix(CONDA_PREFIX), maxsplit=1)[0])


def provider_of(module: str, allowed: Iterable[str]) -> str | None:
    """Return the first of the allowed requirements that provides a module."""
    top = module.partition(".")[0]
    spellings = [module, *package_data()["providers"].get(top, []), top, f"py{top}", f"python-{top}", f"{top}-python"]
    names = {canonicalize_name(spelling) for spelling in spellings}
    for requirement in allowed:
        if name_of(requirement) in names:
            return requirement
    return None


def applicable(requirements: Iterable[Requirement], python: str, extras: Iterable[str] | None = None) -> list[str]:
    """Return the requirements that hold on Linux for this Python and these extras (by default, any), unmarked."""
    system = {"python_version": python, "python_full_version": f"{python}.0", "sys_platform": "linux"}
    system["platform_system"] = "Linux"
    kept = []
    for requirement in requirements:
        marker = requirement.marker
        wanted = re.findall(r'extra == "([^"]+)"', str(marker)) if extras is None else extras
        with suppress(UndefinedComparison, UndefinedEnvironmentName):
            if not marker or any(marker.evaluate(system | {"extra": extra}) for extra in ("", *wanted)):
                kept.append(str(requirement).partition(";")[0].strip())
    return kept


def declared_at(repository: Repository, commit: str) -> list[Requirement]:
    """Return the dependencies and extras in a commit's `pyproject.toml`."""
    try:
        project = tomllib.loads(repository.run("cat-file", "blob", f"{commit}:pyproject.toml"))["project"]
        groups = [project.get("dependencies", []), *project.get("optional-dependencies", {}).values()]
        return parse_requirements(line for group in groups for line in group)
    except (GitError, ValueError, LookupError, TypeError, AttributeError):
        return []
