"""Triages a whole backlog, and writes it up as one page."""
