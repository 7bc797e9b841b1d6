"""Words what the reporter, or a maintainer, can do to get a repro running."""

from bot.model.report import Report
from bot.model.repro import Repro
from config.loading import CONFIG_PATH
from config.schema import RepoConfig

_MAX_FILES_ASKED = 10


def wanted_from_reporter(report: Report, repro: Repro) -> tuple[str, ...]:
    """List what the thread does not hold. Each item completes "Please add ..."."""
    files = tuple(f"the file `{name}`" for name in report.missing[:_MAX_FILES_ASKED])
    if files and not report.candidates:
        return (*files, "the command that crashes")
    if files:
        return files
    if repro.files and not repro.guessed:
        return (f"the command that runs `{repro.files[0].name}`",)
    return ("a script or input that crashes, and the command to run it",)


def for_missing_module(module: str) -> str:
    """Tell a maintainer how to allow a package that the repro imports."""
    return (
        f"The repro imports `{module}`, which I may not install. A maintainer can add its package to `allow_packages` "
        f"in `{CONFIG_PATH}`, or say `/repro --with {module}`."
    )


def for_missing_check(config: RepoConfig, *, compiled: bool) -> str:
    """Tell a maintainer how to get a build with the assertion or the sanitizer that fired."""
    if compiled and config.variants:
        return f"It takes a build that has that check, and none of the variants in `{CONFIG_PATH}` gave one."
    line = "variants: {checked: {COMPILER_FLAGS: FLAGS}}" if compiled else "builds: [{source: COMMAND}]"
    return f"It takes a build that has that check: add `{line}` to `{CONFIG_PATH}`."
