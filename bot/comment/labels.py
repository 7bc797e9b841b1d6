"""The labels that the findings earn. A guess sets none."""

from dataclasses import dataclass
from fnmatch import fnmatch

from bot.model.findings import Findings, Verdict
from config.schema import RepoConfig

# Each label's key in the config, with its colour and its description.
_APPEARANCES = {
    "crash": ("b60205", "Reports a crash"),
    "reproduced": ("d93f0b", "Crashbot ran the repro and saw the crash"),
    "not_reproduced": ("c5def5", "The repro passes on the reported revision"),
    "needs_info": ("fbca04", "Something is missing before the repro can run"),
    "fixed": ("0e8a16", "The repro crashes on an older revision and passes on a newer one"),
    "no_longer_crashes": ("c2e0c6", "The repro crashes on an older revision and gives an ordinary error on the newest"),
    "regression": ("5319e7", "The repro passes on an older revision"),
    "flaky": ("e99695", "Only some runs crash"),
    "duplicate": ("cfd3d7", "A maintainer marked it as the same crash as another issue"),
}
_COMPONENT_COLOUR = "1d76db"


@dataclass(frozen=True)
class Label:
    """A label as GitHub shows it."""

    name: str
    colour: str
    description: str


def all_labels(config: RepoConfig) -> list[Label]:
    """List every label that Crashbot may set under this config."""
    return _labels(config, list(_APPEARANCES), list(config.components))


def labels_for(findings: Findings, config: RepoConfig) -> list[Label]:
    """List the labels that these findings earn."""
    if not findings.crash:
        return []
    claims = {
        "crash": True,
        "reproduced": findings.verdict is Verdict.REPRODUCED,
        "not_reproduced": findings.not_reproduced,
        "needs_info": findings.verdict is Verdict.NEEDS_INFO,
        "fixed": findings.fixed,
        "no_longer_crashes": findings.no_longer_crashes,
        "regression": findings.regression,
        "flaky": findings.flaky,
        "duplicate": findings.duplicate_of is not None,
    }
    earned = [key for key, holds in claims.items() if holds]
    components = [name for name, globs in config.components.items() if _lies_in(findings, globs)]
    return _labels(config, earned, components)


def _lies_in(findings: Findings, globs: tuple[str, ...]) -> bool:
    """Tell whether the crashing file matches one of a component's globs."""
    if findings.site:
        return any(fnmatch(findings.site, glob) for glob in globs)
    frame = findings.located.top_frame if findings.located else None
    if frame is None or not frame.file:
        return False
    # The trace's own path may start with any folders of the reporter's machine.
    path = frame.file.replace("\\", "/")
    return any(fnmatch(path, glob) or fnmatch(path, f"*/{glob}") for glob in globs)


def _labels(config: RepoConfig, keys: list[str], components: list[str]) -> list[Label]:
    labels = []
    for key in keys:
        if name := getattr(config.labels, key):
            labels.append(Label(name, *_APPEARANCES[key]))
    return labels + [Label(name, _COMPONENT_COLOUR, "The crash lies in this component") for name in components]
