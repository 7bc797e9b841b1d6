"""Revision to Environment, and the cache of environments."""
