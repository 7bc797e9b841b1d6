"""The schema of `.github/crashbot.yml`. A built-in profile is a file of the same schema."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _no_option(name: str) -> str:
    if not re.match(r"\w", name):
        raise ValueError(f"{name!r} must start with a letter or digit")
    return name


def _names_a_revision(url: str) -> str:
    if "{commit}" not in url and "{version}" not in url:
        raise ValueError("the URL must hold {commit} or {version}")
    return url


def _package_names(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names or ("",):
        if not re.fullmatch(r"\w([\w.-]*\w)?", name, re.ASCII):
            raise ValueError(f"{name!r} is not a package's name; give it without a version")
    return names


Name = Annotated[str, AfterValidator(_no_option)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Strings = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Pattern = Annotated[str, AfterValidator(_compiles)]
Url = Annotated[str, Field(pattern=r"^https?://\S+$")]
LabelName = Annotated[str, Field(min_length=1, max_length=50)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                (nearest,) = get_close_matches(str(key), cls.model_fields, n=1, cutoff=0)
                raise ValueError(f"unknown key `{key}`; the nearest known key is `{nearest}`")
        # A key with nothing after it, as when its entries are commented out, keeps its default.
        return {key: value for key, value in data.items() if value is not None}


class BuildEntry(Section):
    programs: Strings = ()  # globs; if given, it serves only a repro whose command calls one of them

    @property
    def packages(self) -> tuple[str, ...]:
        return getattr(self, "pypi", getattr(self, "conda", ()))


class PypiBuild(BuildEntry):
    pypi: Annotated[Names, AfterValidator(_package_names)]
    requirements: Names = ()
    index: Url | None = None  # a simple index of nightly wheels
    find_links: Url | None = None  # one page that links nightly wheels

    @property
    def is_nightly(self) -> bool:
        return bool(self.index or self.find_links)


class CondaBuild(BuildEntry):
    conda: Annotated[Names, AfterValidator(_package_names)]
    requirements: Names = ()


class DownloadBuild(BuildEntry):
    download: Annotated[Url, AfterValidator(_names_a_revision)]
    hosts: Names = ()  # where the URL may redirect to


class SourceBuild(BuildEntry):
    source: str
    requirements: Names = ()
    python: str | None = None  # makes $PREFIX a virtual environment of this Python


def build_kind(build: Any) -> str | None:
    kinds = ("pypi", "conda", "download", "source")
    if not isinstance(build, dict | Section):
        return None
    keys = [str(key) for key in dict(build)]
    exact = [kind for kind in kinds if kind in keys]
    return next(iter(exact or [kind for key in keys for kind in get_close_matches(key, kinds, cutoff=0.5)]), None)


Build = Annotated[
    Annotated[PypiBuild, Tag("pypi")]
    | Annotated[CondaBuild, Tag("conda")]
    | Annotated[DownloadBuild, Tag("download")]
    | Annotated[SourceBuild, Tag("source")],
    Discriminator(
        build_kind,
        custom_error_type="build_kind",
        custom_error_message="a build needs one of the keys `pypi`, `conda`, `download` or `source`",
    ),
]


class Limits(Section):
    seconds: int = Field(60, gt=0, le=3600)
    memory_mb: int = Field(2048, ge=16)
    disk_mb: int = Field(512, gt=0)
    processes: int = Field(512, ge=8, le=8192)
    build_minutes: int = Field(120, gt=0)
    build_memory_mb: int = Field(16384, ge=64)
    build_disk_mb: int = Field(65536, gt=0)
    builds_per_day: int = Field(50, ge=0)
    search_runs: int = Field(60, gt=0)  # of candidates other than the repro as posted
    search_seconds: int = Field(300, gt=0)
    reduce_seconds: int = Field(300, gt=0)
    rechecks_per_day: int = Field(20, ge=0)


class Rename(Section):
    """A spelling that changed between releases. Listed oldest first."""

    old: Pattern
    new: str
    where: Literal["command", "files"] = "command"


class Labels(Section):
    """Each label's name, or `false` to switch it off."""

    crash: LabelName | Literal[False] = "crash"
    reproduced: LabelName | Literal[False] = "crash: reproduced"
    not_reproduced: LabelName | Literal[False] = "crash: not reproduced"
    needs_info: LabelName | Literal[False] = "crash: needs info"
    fixed: LabelName | Literal[False] = "crash: fixed"
    no_longer_crashes: LabelName | Literal[False] = "crash: no longer crashes"
    regression: LabelName | Literal[False] = "crash: regression"
    flaky: LabelName | Literal[False] = "crash: flaky"
    duplicate: LabelName | Literal[False] = "crash: duplicate"


class RepoConfig(Section):
    mode: Literal["auto", "on-command", "dry-run"] = "auto"
    trigger_labels: Strings = ()  # in `on-command` mode, adding one of these asks for a triage
    ignore_commands: Strings = ()  # short names that belong to another bot; `/crashbot NAME` still works
    labels: Labels = Labels()
    components: dict[LabelName, Strings] = {}  # label -> globs over the crashing file's path

    builds: tuple[Build, ...] = ()
    tools: Names = ()
    image: Name | None = None
    run: dict[Annotated[str, Field(pattern=r"^\.\S+$")], str] = {}
    variants: dict[Name, dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], str]] = {}
    limits: Limits = Limits()
    reducer: str | None = None  # a shell command with {test}, {file} and {output}

    names: Strings = ()  # what reports call the project, beside its repository's and packages' names
    programs: Strings = ()  # globs for the project's own executables
    tags: Strings = ("v{version}", "{version}")
    trace_flags: dict[str, str] = {}  # program -> the option without which it prints no trace
    skip_frames: tuple[Pattern, ...] = ()  # functions or files never to blame
    renames: tuple[Rename, ...] = ()
    submodules: dict[str, str] = {}  # path -> OWNER/NAME upstream

    @property
    def packages(self) -> tuple[str, ...]:
        """The published names of the project."""
        return tuple(name for build in self.builds for name in build.packages)
