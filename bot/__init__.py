"""Crashbot: reads a crash report, runs its repro, and says what it has shown."""

from bot.released import importer

importer.install()
