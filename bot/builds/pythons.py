"""Which Pythons a release's wheels fit, and which one to take."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag

from bot.host.conda_forge import ARCH

_OLDEST_MINOR = 6  # uv installs for none older
_YEAR_OF_3_0 = 2011  # as the yearly October releases count back: 3.11 came out in 2022
_OLDEST_DEFAULT_MINOR = 8
_UNTIL_MID_APRIL = timedelta(days=105)


def fitting_pythons(wheels: Iterable[tuple[Tag, str | None]]) -> list[str]:
    """List the Pythons that a release can be installed for, from each wheel's tag and Requires-Python."""
    all_wheels = list(wheels)
    # A pure wheel beside compiled ones lacks the code that crashes.
    usable = [wheel for wheel in all_wheels if _is_ours(wheel[0].platform)]
    if not usable:
        usable = [wheel for wheel in all_wheels if wheel[0].platform == "any"]
    fitting = []
    for minor in range(_OLDEST_MINOR, date.today().year - _YEAR_OF_3_0 + 1):
        if any(_fits(tag, minor) and _allows(requires, minor) for tag, requires in usable):
            fitting.append(f"3.{minor}")
    return fitting


def python_of(day: date | None) -> str:
    """Return the newest Python that had been out for half a year on a day."""
    year = ((day or date.today()) - _UNTIL_MID_APRIL).year
    return f"3.{max(_OLDEST_DEFAULT_MINOR, year - _YEAR_OF_3_0 - 1)}"


def pythons_until(day: date | None) -> list[str]:
    """List the Pythons that an sdist of some day can be expected to compile for."""
    return [f"3.{minor}" for minor in range(_OLDEST_DEFAULT_MINOR, _minor(python_of(day)) + 2)]


def nearest(wanted: str, offered: Sequence[str]) -> str:
    """Return the offered Python that is closest to the wanted one."""
    return min(offered, key=lambda version: abs(_minor(version) - _minor(wanted)))


def _minor(version: str) -> int:
    return int(version.split(".")[1])


def _is_ours(platform: str) -> bool:
    return platform.startswith(("manylinux", "linux")) and platform.endswith(ARCH)


def _fits(tag: Tag, minor: int) -> bool:
    family, built_for = tag.interpreter[:3], tag.interpreter[3:] or "0"
    if family not in ("py3", "cp3") or not built_for.isdecimal():
        return False
    if tag.abi == "abi3" or (family, tag.abi) == ("py3", "none"):
        return int(built_for) <= minor
    return int(built_for) == minor and tag.abi in ("none", f"cp3{minor}", f"cp3{minor}m")


def _allows(requires_python: str | None, minor: int) -> bool:
    with suppress(InvalidSpecifier):
        return SpecifierSet(requires_python or "").contains(f"3.{minor}.99")
    return True
