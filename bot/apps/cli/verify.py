"""`crashbot verify`"""

import json
from typing import Annotated

from typer import Option

from bot.apps.cli import options


def verify(
    source: options.Source,
    head: Annotated[str, Option("--head", metavar="REV", help="The branch or commit with the fix.")],
    target: Annotated[
        str | None, Option("--target", metavar="REV", help="Where it would merge; the default branch.")
    ] = None,
    repo: options.Repo = None,
    config: options.ConfigFile = None,
    git: options.GitFolder = None,
    day: options.Day = None,
    sandbox: options.Sandbox = None,
    as_json: options.Json = False,
) -> None:
    """Check that a branch stops a report's crash, in every variant of the config."""
    from bot.apps.cli.terminal import show, working_on
    from bot.apps.json_output import verification_json
    from bot.comment.quoting import fence
    from bot.comment.verification_reply import verification_line
    from bot.triage.requests import verify_head

    with working_on(source, repo, config, git, day, sandbox) as case:
        verification = verify_head(case, head, target=target)
    line = verification_line(verification, case.project)
    if as_json:
        print(json.dumps(verification_json(verification) | {"comment": line}))
    else:
        details = [outcome.detail for check in verification.results for outcome in (check.base, check.head)]
        show("\n\n".join([line, *map(fence, dict.fromkeys(filter(None, details)))]))
