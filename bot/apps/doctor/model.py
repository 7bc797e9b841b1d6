"""The result of one check."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "skipped", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str
    cure: str | None = None


def require(name: str, holds: object, detail: str, problem: str, cure: str) -> Check:
    return Check(name, "ok", detail) if holds else Check(name, "failed", problem, cure)
