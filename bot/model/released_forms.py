"""Writes objects as the first release hashed them.

That release took its fingerprints from `repr()`. The table below spells out the classes and fields that it had, so
those fingerprints can still be recognised however the types change. Never add to the table.
"""

from collections.abc import Mapping
from datetime import date
from hashlib import sha256

from pydantic import BaseModel

from bot.model.crash import Crash, Frame
from bot.model.report import Report, Thread
from bot.model.repro import Repro, ReproFile
from bot.model.revision import Revision
from config.schema import CondaBuild, DownloadBuild, Labels, Limits, PypiBuild, Rename, RepoConfig, SourceBuild

_KEY_LENGTH = 16

# Each class's name at that release, and its fields in their order.
_FORMS: dict[type, tuple[str, str]] = {
    Thread: ("Thread", "title body comments"),
    Frame: ("Frame", "function file line module"),
    Crash: ("Crash", "kind message frames top_frame format internal text compiler_pass"),
    ReproFile: ("ReproFile", "name content"),
    Repro: ("Repro", "files command inferred repairs"),
    Report: (
        "Report",
        "title text crash repro missing links commit version other_versions good_version python os arch",
    ),
    Revision: ("Revision", "id is_commit build package day exact yanked python variant base"),
    PypiBuild: ("PypiBuild", "programs pypi requirements index find_links"),
    CondaBuild: ("CondaBuild", "programs conda requirements"),
    DownloadBuild: ("DownloadBuild", "programs download hosts"),
    SourceBuild: ("SourceBuild", "programs source requirements python"),
    Rename: ("Rename", "old new where"),
    Labels: ("Labels", "crash reproduced not_reproduced needs_info fixed regression flaky duplicate"),
    Limits: (
        "Limits",
        "seconds memory_mb disk_mb processes build_minutes build_memory_mb build_disk_mb builds_per_day "
        "reduce_seconds rechecks_per_day",
    ),
    RepoConfig: (
        "RepoConfig",
        "mode trigger_labels ignore_commands labels components builds tools image run variants limits reducer names "
        "programs tags trace_flags skip_frames renames submodules",
    ),
}

# What a config key stood for at that release when the file left it out. Today's default may differ.
_DEFAULTS: dict[str, object] = {
    "tags": ("v{version}", "{version}"),
    "seconds": 60,
    "memory_mb": 2048,
    "disk_mb": 512,
    "processes": 512,
    "build_minutes": 120,
    "build_memory_mb": 16384,
    "build_disk_mb": 65536,
    "builds_per_day": 50,
    "reduce_seconds": 300,
    "rechecks_per_day": 20,
}


def released_repr(value: object) -> str:
    """Return what `repr(value)` gave at the first release."""
    if type(value) in _FORMS:
        name, fields = _FORMS[type(value)]
        pairs = [f"{field}={released_repr(_released_value(value, field))}" for field in fields.split()]
        return f"{name}({', '.join(pairs)})"
    if isinstance(value, tuple):
        items = ", ".join(map(released_repr, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, Mapping):
        entries = [f"{released_repr(key)}: {released_repr(item)}" for key, item in value.items()]
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, str):
        return str.__repr__(value)  # a repair is a string too
    if isinstance(value, date):
        return f"datetime.date({value.year}, {value.month}, {value.day})"
    return repr(value)


def released_ascii(value: object) -> str:
    """Return what `ascii(value)` gave at the first release."""
    return released_repr(value).encode("ascii", "backslashreplace").decode()


def stored_key(value: object) -> str:
    """Hash a value to a short key. Such keys stand in posted comments and in Redis, so this can never change."""
    return sha256(released_ascii(value).encode()).hexdigest()[:_KEY_LENGTH]


def _released_value(owner: object, field: str) -> object:
    is_left_out = isinstance(owner, BaseModel) and field not in owner.model_fields_set
    if is_left_out and field in _DEFAULTS:
        return _DEFAULTS[field]
    return getattr(owner, field)
