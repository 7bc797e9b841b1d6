"""The labels that the findings earn. A guess sets none."""

from dataclasses import dataclass
from fnmatch import fnmatch

from bot.model.findings import Findings, Verdict
from bot.model.outcome import Result
from config.schema import RepoConfig

_LOOKS = {
    "crash": ("b60205", "Reports a crash"),
    "reproduced": ("d93f0b", "Crashbot ran the repro and saw the crash"),
    "not_reproduced": ("c5def5", "The repro passes on the reported revision"),
    "needs_info": ("fbca04", "Something is missing before the repro can run"),
    "fixed": ("0e8a16", "The repro crashes on an older revision and passes on a newer one"),
    "regression": ("5319e7", "The repro passes on an older revision"),
    "flaky": ("e99695", "Only some runs crash"),
    "duplicate": ("cfd3d7", "A maintainer marked it as the same crash as another issue"),
}
_COMPONENT_COLOUR = "1d76db"


@dataclass(frozen=True)
class Label:
    name: str
    colour: str
    description: str


def all_labels(config: RepoConfig) -> list[Label]:
    return _labels(config, list(_LOOKS), list(config.components))


def labels_for(findings: Findings, config: RepoConfig) -> list[Label]:
    if not findings.crash:
        return []
    verdict, reported = findings.verdict, findings.reported
    seen = any(row.outcome.result is Result.SAME_CRASH for row in findings.probed)
    earned = {
        "crash": True,
        "reproduced": verdict is Verdict.REPRODUCED,
        "not_reproduced": verdict is Verdict.NOT_REPRODUCED
        and reported
        and not (reported.outcome.inconclusive or seen),
        "needs_info": verdict is Verdict.NEEDS_INFO,
        "fixed": findings.fixed,
        "regression": findings.cause or any(duplicate.regression for duplicate in findings.duplicates),
        "flaky": findings.flaky,
        "duplicate": findings.duplicate_of,
    }
    frame = findings.located.top_frame if findings.located else None
    path = (findings.site or (frame and frame.file) or "").replace("\\", "/")
    components = [
        name
        for name, globs in config.components.items()
        if path and any(fnmatch(path, glob) or (not findings.site and fnmatch(path, f"*/{glob}")) for glob in globs)
    ]
    return _labels(config, [key for key, holds in earned.items() if holds], components)


def _labels(config: RepoConfig, keys: list[str], components: list[str]) -> list[Label]:
    own = [Label(name, *_LOOKS[key]) for key in keys if (name := getattr(config.labels, key))]
    return own + [Label(name, _COMPONENT_COLOUR, "The crash lies in this component") for name in components]
