"""Compares crashes, and indexes them to find duplicates."""
