"""Joins reading, builds, the sandbox and the algorithms into the triage of one report."""

from bot.triage.likely_commits import add_history
from bot.triage.steps import commit_to_compile, first_look, has_something_to_run, needs_compiling, open_case, triage

__all__ = [
    "add_history",
    "commit_to_compile",
    "first_look",
    "has_something_to_run",
    "needs_compiling",
    "open_case",
    "triage",
]
