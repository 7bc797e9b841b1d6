"""Pure algorithms over a probe: judge, search, bisect, reduce and verify, and the gates for what a run proves."""
