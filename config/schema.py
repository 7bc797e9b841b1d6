"""The schema of `.github/crashbot.yml`. A built-in profile is a file of the same schema."""

import re
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

BUILD_KINDS = ("pypi", "conda", "download", "source")
CONDA_PREFIX = "conda-forge::"  # marks a requirement that comes from conda-forge and not from a Python index
DEFAULT_ALLOWED_PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "pyarrow",
    "polars",
    "pillow",
    "opencv-python-headless",
    "matplotlib",
    "scikit-learn",
    "torch",
    "onnx",
    "pyyaml",
    "pytest",
    "pytz",
    "setuptools",
    "typing-extensions",
)

_PACKAGE_NAME = r"\w([\w.-]*\w)?"
_CONDA_SPEC = re.compile(
    r"""
    (conda-forge::)? \w[\w.+-]*                              # the name
    ( \s* ([<>]=?|[=!~]=|=|\s) \s* [\d*][\w.*+!]*            # a version
      ( \s* [,|] \s* ([<>]=?|[=!~]=|=)? [\d*][\w.*+!]* )*    # further bounds
      ( [\s=] [\w.*+]+ )?                                    # a build string
    )?
    ( \[ [^\]]+ \] )?
    """,
    re.VERBOSE | re.ASCII,
)
_PLACEHOLDER = re.compile(r"(?<![$%])\{([a-z_]+)\}")  # `${name}` is the shell's
_TYPO_SIMILARITY = 0.7
_KIND_SIMILARITY = 0.5


def _as_list(value: Any) -> Any:
    """Let one entry stand for a list of one."""
    if isinstance(value, str):
        return [value]
    return value


def _as_text(value: Any) -> Any:
    """Undo YAML's reading of an unquoted day."""
    if isinstance(value, date):
        return value.isoformat()
    return value


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _check_name(name: str) -> str:
    if not re.match(r"\w", name):
        raise ValueError(f"{name!r} must start with a letter or digit")
    return name


def _check_package_names(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names or ("",):
        if not re.fullmatch(_PACKAGE_NAME, name, re.ASCII):
            raise ValueError(f"{name!r} is not a package's name; give it without a version")
    return names


def _check_conda_spec(spec: str) -> str:
    if not _CONDA_SPEC.fullmatch(spec):
        raise ValueError(f"{spec!r} is not a conda-forge package, such as `cmake` or `llvmdev=21`")
    return spec


def _check_requirement(text: str) -> str:
    if text.startswith(CONDA_PREFIX):
        return _check_conda_spec(text)
    try:
        Requirement(text)
    except InvalidRequirement:
        raise ValueError(f"{text!r} is not a requirement, such as `numpy` or `numpy<2`") from None
    return text


def _check_python(version: str) -> str:
    if not re.fullmatch(r"3(\.\d+(\.\d+)?)?(\.\*)?", version):
        raise ValueError(f"{version!r} is not a version of Python, such as 3.12")
    return version


def _check_command(command: str) -> str:
    if not command.strip():
        raise ValueError("the command is empty")
    return command


def _placeholders(*known: str) -> AfterValidator:
    """Return a check that refuses a misspelt placeholder. Other words in braces may be awk's or jq's."""

    def check(text: str) -> str:
        for word in _PLACEHOLDER.findall(text):
            meant = get_close_matches(word, known, n=1, cutoff=_TYPO_SIMILARITY)
            if meant and word not in known:
                raise ValueError(f"unknown placeholder {{{word}}}; the nearest known one is {{{meant[0]}}}")
        return text

    return AfterValidator(check)


def _check_download_url(url: str) -> str:
    if "{commit}" not in url and "{version}" not in url:
        raise ValueError("the URL must hold {commit} or {version}")
    return url


Name = Annotated[str, AfterValidator(_check_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]
Strings = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
PackageNames = Annotated[Names, AfterValidator(_check_package_names)]
CondaSpecs = Annotated[tuple[Annotated[Name, AfterValidator(_check_conda_spec)], ...], BeforeValidator(_as_list)]
Requirements = Annotated[tuple[Annotated[Name, AfterValidator(_check_requirement)], ...], BeforeValidator(_as_list)]
Pattern = Annotated[str, AfterValidator(_check_pattern)]
Command = Annotated[str, AfterValidator(_check_command)]
Url = Annotated[str, Field(pattern=r"^https?://\S+$")]
LabelName = Annotated[str, Field(min_length=1, max_length=50)]
FileEnding = Annotated[str, Field(pattern=r"^\.\S+$")]
Variables = dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], str]
TagPatterns = Annotated[tuple[Annotated[str, _placeholders("version")], ...], BeforeValidator(_as_list)]
PointInHistory = Annotated[Name, BeforeValidator(_as_text)]  # a commit, a tag, or a day as 2025-08-28


class Section(BaseModel):
    """A mapping of the config, in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                (nearest,) = get_close_matches(str(key), cls.model_fields, n=1, cutoff=0)
                raise ValueError(f"unknown key `{key}`; the nearest known key is `{nearest}`")
        # A key with nothing after it, as when its entries are commented out, keeps its default.
        return {key: value for key, value in data.items() if value is not None}


class BuildEntry(Section):
    """One way to get a revision."""

    programs: Strings = ()  # globs; if given, it serves only a repro whose command calls one of them

    @property
    def packages(self) -> tuple[str, ...]:
        """Return the names under which this entry's releases are published."""
        return ()


class PypiBuild(BuildEntry):
    """Wheels from PyPI or a nightly index."""

    pypi: PackageNames
    requirements: Requirements = ()
    index: Url | None = None  # a simple index of nightly wheels
    find_links: Url | None = None  # one page that links nightly wheels

    @property
    def packages(self) -> tuple[str, ...]:
        """Return the distribution's names."""
        return self.pypi

    @property
    def is_nightly(self) -> bool:
        """Tell whether the wheels come from an index of the project's own."""
        return bool(self.index or self.find_links)


class CondaBuild(BuildEntry):
    """Packages from conda-forge."""

    conda: PackageNames
    requirements: CondaSpecs = ()

    @property
    def packages(self) -> tuple[str, ...]:
        """Return the package's names."""
        return self.conda


class DownloadBuild(BuildEntry):
    """Archives that the project's CI keeps."""

    download: Annotated[Url, AfterValidator(_check_download_url)]
    hosts: Names = ()  # where the URL may redirect to
    requirements: Requirements = ()


class SourceBuild(BuildEntry):
    """A shell recipe that builds a commit and installs it into $PREFIX."""

    source: Command
    requirements: Requirements = ()
    python: Annotated[str, AfterValidator(_check_python)] | None = None  # makes $PREFIX a virtual environment
    compiler_flags: str = ""  # added last to every call of a C or C++ compiler
    fallback_flags: str | None = None  # take their place for a commit that does not build with them
    submodules: Strings | None = None  # globs for the paths to check out; by default all
    since: PointInHistory | None = None  # the first commit that the recipe serves
    until: PointInHistory | None = None  # the first commit that it no longer serves
    ignore: Strings | None = None  # globs for files that can't change the build; by default docs and test data


def build_kind(build: Any) -> str | None:
    """Name the kind of a `builds` entry. A misspelt key gives the nearest kind, so that the error can name it."""
    if not isinstance(build, dict | Section):
        return None
    keys = [str(key) for key in dict(build)]
    for kind in BUILD_KINDS:
        if kind in keys:
            return kind
    for key in keys:
        if near := get_close_matches(key, BUILD_KINDS, cutoff=_KIND_SIMILARITY):
            return near[0]
    return None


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
    """What one run, one build and one day may use."""

    seconds: int = Field(60, gt=0, le=3600)
    memory_mb: int = Field(2048, ge=16)
    disk_mb: int = Field(512, gt=0)
    processes: int = Field(512, ge=8, le=8192)
    cpus: int = Field(4, gt=0)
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

    @model_validator(mode="after")
    def _check_replacement(self) -> Self:
        try:
            re.sub(self.old, self.new, "")
        except (re.error, IndexError) as error:
            raise ValueError(f"`new` is no replacement for `old`: {error}") from None
        return self


class Tests(Section):
    """Where the project's own tests lie, for a report that has no repro."""

    paths: Strings = ()  # globs; by default any folder named like test, tests, spec, regress, fixtures or fuzz
    split: Pattern | None = None  # the line that starts each case in a larger file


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
    """A repository's settings for Crashbot."""

    mode: Literal["auto", "on-command", "dry-run"] = "auto"
    trigger_labels: Strings = ()  # in `on-command` mode, adding one of these asks for a triage
    trigger_types: Strings = ()  # and so does giving an issue one of these types
    close_duplicates: bool = False  # `/duplicate` also closes the issue
    ignore_commands: Strings = ()  # short names that belong to another bot; `/crashbot NAME` still works
    labels: Labels = Labels()
    components: dict[LabelName, Strings] = {}  # label -> globs over the crashing file's path

    builds: tuple[Build, ...] = ()
    tools: CondaSpecs = ()
    libraries: CondaSpecs = ()  # for compilers, CMake and pkg-config to find
    image: Name | None = None
    run: dict[FileEnding, Annotated[Command, _placeholders("file")]] = {}
    env: Variables = {}  # for repros
    allow_packages: Requirements = DEFAULT_ALLOWED_PACKAGES  # what a repro's imports may pull in
    package_index: Url | None = None  # a further simple index for a repro's packages
    variants: dict[Name, Variables] = {}
    limits: Limits = Limits()
    tests: Tests = Tests()
    use_model: bool = True  # false refuses the operator's language model
    reducer: Annotated[Command, _placeholders("test", "file", "output")] | None = None

    names: Strings = ()  # what reports call the project, beside its repository's and packages' names
    programs: Strings = ()  # globs for the project's own executables
    tags: TagPatterns = ("v{version}", "{version}")
    trace_flags: dict[str, str] = {}  # program -> the option without which it prints no trace
    skip_frames: tuple[Pattern, ...] = ()  # functions or files never to blame
    renames: tuple[Rename, ...] = ()
    submodules: dict[str, str] = {}  # path -> OWNER/NAME upstream

    @property
    def packages(self) -> tuple[str, ...]:
        """Return the published names of the project."""
        return tuple(name for build in self.builds for name in build.packages)

    @property
    def input_endings(self) -> list[str]:
        """List the endings whose `run` entry gives a file to a program, and does not compile it against the project."""
        return [ending for ending, command in self.run.items() if "$PREFIX/" not in command]

    @property
    def compiled_endings(self) -> list[str]:
        """List the endings whose `run` entry compiles a file against the project."""
        return [ending for ending in self.run if ending not in self.input_endings]
