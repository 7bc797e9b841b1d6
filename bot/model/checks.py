"""The result of one check of `crashbot doctor`."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "skipped", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    """What was checked, how it went, and what to do about it."""

    name: str
    status: Status
    detail: str
    cure: str | None = None


def require(name: str, holds: object, detail: str, problem: str, cure: str) -> Check:
    """Make a check that is ok with `detail` if the condition holds, and else fails with `problem`."""
    if holds:
        return Check(name, "ok", detail)
    return Check(name, "failed", problem, cure)
