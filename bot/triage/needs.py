"""What a repro needs before it can run."""

from bot.investigate.commands import runnable
from bot.triage.advice import wanted_from_reporter

__all__ = ["runnable", "wanted_from_reporter"]
