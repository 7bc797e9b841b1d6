"""The types that all other packages share, and their stored forms."""
