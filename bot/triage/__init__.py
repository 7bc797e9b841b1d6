"""Joins reading, builds, the sandbox and the algorithms into the triage of one report."""
