"""Joins builds, sandbox and algorithms: the probe, and the investigations that run on it."""
