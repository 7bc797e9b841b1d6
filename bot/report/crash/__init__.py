"""Decides whether a thread reports a crash, which one, and which frame to blame."""
