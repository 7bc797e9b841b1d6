"""Keeps programs that were written against a release working, by serving its names from the table in `aliases`."""
