"""Runs one command under guard."""
