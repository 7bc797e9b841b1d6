"""Cleans a thread's text, and splits it into posts, blocks and links."""
