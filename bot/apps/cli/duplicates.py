"""`crashbot duplicates`: which threads report the same crash."""

import json

from bot.apps.cli.options import ConfigFile, Json, Repo, Sources
from bot.apps.cli.parse import read_reports


def duplicates(sources: Sources, repo: Repo = None, config: ConfigFile = None, as_json: Json = False) -> None:
    """Group the threads whose crashes have the same signature."""
    from bot.signature.duplicate_index import group_duplicates
    from bot.signature.signatures import signature_of

    found = {
        source: report.crash and signature_of(report.crash) for source, report in read_reports(sources, repo, config)
    }
    groups = group_duplicates({source: signature for source, signature in found.items() if signature})
    unsigned = [source for source, signature in found.items() if not signature]
    if as_json:
        print(json.dumps({"groups": groups, "without_signature": unsigned}))
        return
    for group in groups:
        print("Same signature:", *group, sep="\n  ")
    if not groups:
        print("No two threads have the same signature.")
    if unsigned:
        print("No crash, or too little of it to compare:", *unsigned, sep="\n  ")
