"""Repositories, mirrors, checkouts and tags."""
