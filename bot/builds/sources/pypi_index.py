"""The releases that a Python package index offers."""

import json
import os
import re
import time
from collections import defaultdict
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NotRequired, TypedDict

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from bot.builds.environment import PREFIX
from bot.builds.pythons import fitting_pythons
from bot.host.cache_entries import digest
from bot.host.scratch import scratch_folder
from bot.model.problems import ProblemKind, UnavailableError
from config.schema import PypiBuild

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

FRESH_SECONDS = 300
_REQUEST_SECONDS = 60


class Listed(TypedDict):
    """What an index says of one release."""

    day: str | None
    yanked: bool
    pythons: list[str]  # empty if it has no wheel for this Linux
    has_sdist: NotRequired[bool]  # absent from listings that version 0.1 saved


def default_index() -> str:
    """Return the URL of PyPI, or of the operator's mirror."""
    return os.environ.get("CRASHBOT_PYPI_URL") or "https://pypi.org/simple"


def uv_variables() -> dict[str, str]:
    """Return the variables with which uv installs into $PREFIX."""
    return {"VIRTUAL_ENV": PREFIX, "UV_DEFAULT_INDEX": default_index(), "UV_NO_PROGRESS": "1", "UV_HTTP_TIMEOUT": "180"}


def list_releases(cache: Path, build: PypiBuild, name: str) -> dict[str, Listed]:
    """List a distribution's releases. The answer is kept for a few minutes, since a sweep asks once an issue."""
    url = build.find_links or build.index or default_index()
    saved = cache / "listings" / f"{digest(url, name)}.json"
    with suppress(OSError, ValueError):
        if time.time() - saved.stat().st_mtime < FRESH_SECONDS:
            return dict(json.loads(saved.read_bytes()))
    releases = _summarise(name, _files(url, name, one_page=bool(build.find_links)))
    saved.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(cache) as scratch:
        (scratch / "listing").write_text(json.dumps(releases))
        (scratch / "listing").replace(saved)
    return releases


def forget_listings(cache: Path) -> None:
    """Make the next listing fresh, as when a release has just come out."""
    for saved in cache.glob("listings/*.json"):
        saved.unlink(missing_ok=True)


def _files(url: str, name: str, *, one_page: bool) -> list["DistributionPackage"]:
    # Imported here: with a fresh listing on disk, a triage needs neither.
    import pypi_simple
    import requests

    from bot.host.downloading import kind_of_status

    try:
        if one_page:
            page = requests.get(url, timeout=_REQUEST_SECONDS)
            page.raise_for_status()
            return pypi_simple.ProjectPage.from_html(name, page.content, url).packages
        with pypi_simple.PyPISimple(url) as index:
            return index.get_project_page(name, timeout=_REQUEST_SECONDS).packages
    except pypi_simple.NoSuchProjectError:
        return []
    except (requests.RequestException, ValueError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        kind = kind_of_status(status) if status else ProblemKind.NETWORK
        message = f"the package index did not list `{name}`: {status or type(error).__name__}"
        raise UnavailableError(message, kind, name) from None


def _summarise(name: str, files: list["DistributionPackage"]) -> dict[str, Listed]:
    by_version: dict[str, list[DistributionPackage]] = defaultdict(list)
    wheels: dict[str, set[tuple[Tag, str | None]]] = defaultdict(set)
    spellings: dict[Version, str] = {}
    for file in files:
        with suppress(InvalidWheelFilename, ValueError):
            if file.version and canonicalize_name(file.project or "") == canonicalize_name(name):
                version = spellings.setdefault(Version(file.version), str(Version(file.version)))
                by_version[version].append(file)
                wheels[version] |= {(tag, file.requires_python) for tag in parse_wheel_filename(file.filename)[3]}
    return {
        version: Listed(
            day=_day_of(version, its_files),
            yanked=all(file.is_yanked for file in its_files),
            pythons=fitting_pythons(wheels[version]),
            has_sdist=any(file.package_type == "sdist" for file in its_files),
        )
        for version, its_files in by_version.items()
    }


def _day_of(version: str, files: list["DistributionPackage"]) -> str | None:
    """Date a release. A page of nightlies has no upload times, but a number such as 3.1.0rc20241203 holds the day."""
    uploads = [file.upload_time for file in files if file.upload_time]
    if uploads:
        return min(uploads).date().isoformat()
    with suppress(ValueError):
        if digits := re.search(r"(?<!\d)20\d{6}", version):
            return date.fromisoformat(digits[0]).isoformat()
    return None
