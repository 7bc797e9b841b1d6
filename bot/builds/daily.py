"""What a project's source builds share within a day: their count, and which commit is the newest."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock

from bot.host.cache_entries import digest
from bot.model.case import Project
from bot.model.problems import ProblemKind, UnavailableError


@contextmanager
def counted_build(project: Project) -> Iterator[None]:
    """Count a build against today's budget, unless a fault of ours ends it."""
    cap = project.config.limits.builds_per_day
    with _today(project) as state:
        if state.get("builds", 0) >= cap:
            message = f"today's {cap} source builds are used up (`limits: {{builds_per_day: {cap}}}`)"
            raise UnavailableError(message, ProblemKind.BUILD_BUDGET)
        state["builds"] = state.get("builds", 0) + 1
    try:
        yield
    except UnavailableError as error:
        if error.problem.is_ours:
            with _today(project) as state:
                state["builds"] = max(0, state.get("builds", 0) - 1)
        raise


def newest_of_the_day(project: Project, tip: str) -> str:
    """Return the first tip seen today, so that all of a day's issues share one build."""
    with _today(project) as state:
        return str(state.setdefault("newest", tip))


@contextmanager
def _today(project: Project) -> Iterator[dict[str, Any]]:
    path = project.cache / "daily" / f"{digest(project.scope)}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    state: dict[str, Any] = {"day": datetime.now(UTC).date().isoformat()}
    with FileLock(f"{path}.lock"):
        with suppress(OSError, ValueError):
            saved = json.loads(path.read_text())
            if saved["day"] == state["day"]:
                state = saved
        yield state
        path.write_text(json.dumps(state))
