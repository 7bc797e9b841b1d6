"""Fetches the files that a thread links: attachments, gists, files on GitHub and Compiler Explorer links."""

from bot.attachments.fetching import Fetched, LinkFailure, fetch_links

__all__ = ["Fetched", "LinkFailure", "fetch_links"]
