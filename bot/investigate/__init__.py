"""Reproduce, bisect, reduce and verify: small algorithms over a probe."""
