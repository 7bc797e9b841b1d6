"""Finds the repro in a thread: its files, and the command that runs them."""
