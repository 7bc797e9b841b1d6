"""`crashbot init`"""

import sys
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, confirm

from bot.apps.cli import options
from config.errors import InputError

if TYPE_CHECKING:
    from bot.builds.proposing.proving import Proof

# Each file that `init` offers beside the config: its template, its place, and what it is.
_EXTRAS = (
    ("workflow.yml", ".github/workflows/crashbot.yml", "the workflow that runs Crashbot as an Action"),
    ("issue_form.yml", ".github/ISSUE_TEMPLATE/crash.yml", "an issue form that asks for version, repro and trace"),
)
_WHAT_TO_TRY = (
    "Add what is missing to `tools` or `libraries`, or change the recipe. "
    "`crashbot build --shell` tries it again, and opens a shell in the tree if it fails."
)


def init(
    folder: Annotated[Path, Argument(help="The top folder of a checkout.")] = Path(),
    write: Annotated[bool, Option("--write", help="Save it as .github/crashbot.yml, if there is none.")] = False,
    build: Annotated[bool, Option("--build", help="Build the checkout, and mend the config until it works.")] = False,
    extras: Annotated[bool, Option("--extras", help="Also save a workflow and an issue form, unasked.")] = False,
    sandbox: options.Sandbox = None,
    history_minutes: Annotated[
        float, Option(min=0, metavar="N", help="With --build, how long to go on finding recipes for older commits.")
    ] = 15,
) -> None:
    """Propose a .github/crashbot.yml for a checkout. Without --build, nothing is built or run."""
    from bot.builds.proposing.build_systems import drafts_for
    from config.loading import CONFIG_PATH

    path = folder / CONFIG_PATH
    if write and path.exists():
        raise InputError(f"{path} exists already; without --write the proposal is printed")
    if build:
        proof = _prove(folder, sandbox, history_minutes)
        if proof.error:
            _report_failure(proof)
            raise Exit(1)
        text = proof.draft.config_text(["Written by `crashbot init --build`.", *proof.seen])
        _tell("\n".join(proof.seen))
    else:
        text = drafts_for(folder)[0].config_text(["A guess from the build files. `crashbot init --build` proves one."])
    if write:
        _save(path, text)
    else:
        print(text, end="")
        _tell(f"\n`--write` saves this as {CONFIG_PATH}.")
    if write or extras:
        _offer_extras(folder, unasked=extras)
        _tell("Try it on an old crash: crashbot triage ISSUE_URL --git .")


def _prove(folder: Path, sandbox: str | None, history_minutes: float) -> "Proof":
    from bot.apps.cli.build_progress import showing_progress
    from bot.builds.proposing.proving import prove
    from bot.sandbox.choose import choose_sandbox
    from config.cache import cache_folder

    with showing_progress() as watcher:
        return prove(folder, cache_folder(), choose_sandbox(sandbox), watcher, history_minutes)


def _report_failure(proof: "Proof") -> None:
    from bot.builds.build_log import BuildError

    print(
        proof.draft.config_text(["The best config that `crashbot init --build` found. It does not work yet."]), end=""
    )
    _tell(f"\nNo config worked, so none was saved. With {proof.draft.system}: {proof.error}\n")
    if isinstance(proof.error, BuildError):
        _tell(f"The whole log is in {proof.error.log}")
    _tell(_WHAT_TO_TRY)


def _offer_extras(folder: Path, *, unasked: bool) -> None:
    for template, place, what in _EXTRAS:
        path = folder / place
        if path.exists():
            continue
        if unasked or (sys.stdin.isatty() and confirm(f"Add {place}, {what}?", err=True)):
            _save(path, (files("bot.builds") / "data" / template).read_text("utf-8"))
        elif not sys.stdin.isatty():
            _tell(f"`crashbot init --extras` adds {place}, {what}.")


def _save(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    print(f"Wrote {path}")


def _tell(text: str) -> None:
    print(text, file=sys.stderr)
