"""`python -m demo`: the whole path of a crash issue, against a local stand-in for GitHub."""
