"""Runs every benchmark. Arguments (`PAIRS... --git OWNER/NAME=DIR`) go to those on real histories."""

import subprocess
import sys

SELF_CONTAINED = ("reading", "bisection", "history", "triage", "search", "receiver", "sweep", "source_builds")
ON_PAIRS = ("fixes", "guided", "suspects")


def main() -> int:
    arguments = sys.argv[1:]
    runs = [[name] for name in SELF_CONTAINED] + [[name, *arguments] for name in ON_PAIRS]
    runs += [["history", argument.partition("=")[2]] for argument in arguments if "=" in argument]
    failures = 0
    for name, *options in runs:
        print(f"\n== {name}", flush=True)
        failures += subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode != 0
    return 1 if failures else 0


sys.exit(main())
