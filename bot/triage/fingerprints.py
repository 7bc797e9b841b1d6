"""The keys under which a job keeps what it has found, so that it can resume after it was killed or put off."""

import hashlib
import json

from bot.model.case import Case
from bot.model.crash import Crash
from bot.model.released_forms import released_repr
from bot.model.repro import Repro
from bot.model.revision import Revision

VERSION = 2
_RELEASED_VERSION = 1
_LENGTH = 24


def probe_fingerprint(case: Case, revision: Revision, repro: Repro, reported: Crash) -> str:
    """Return a key that changes with anything that could change what the repro does on this revision."""
    facts = {
        "revision": [revision.id, revision.build, revision.package, revision.python, revision.variant, revision.base],
        "files": [[file.name, file.content] for file in repro.files],
        "command": repro.command,
        "repairs": repro.repairs,
        "packages": [*case.wheels, *repro.packages],
        "config": case.project.config.model_dump(mode="json", exclude_defaults=True),
        "crash": [reported.kind, reported.message, [[frame.function, frame.file] for frame in reported.frames]],
    }
    return _digest(VERSION, facts)


def released_probe_fingerprint(case: Case, revision: Revision, repro: Repro, reported: Crash) -> str | None:
    """Return the key that version 1 gave the same probe, or None for one that it could not have run."""
    if repro.packages:
        return None
    return _digest(_RELEASED_VERSION, released_repr((revision, repro, case.project.config, case.wheels, reported)))


def _digest(version: int, facts: object) -> str:
    return hashlib.sha256(json.dumps([version, facts], sort_keys=True).encode()).hexdigest()[:_LENGTH]
