"""Starts git, with hooks off and nothing inherited that would point it at another repository."""

import os
import subprocess
from collections.abc import Mapping, Sequence

from bot.host.faults import fault_in
from bot.model.problems import Problem, ProblemKind
from config.errors import CrashbotError

TIMEOUT_SECONDS = 3600
_QUOTED_CHARACTERS = 500

_ALWAYS = {"core.hooksPath": os.devnull, "core.fsmonitor": "false", "gc.autoDetach": "false"}
# Transport settings are the only GIT_ variables kept; GIT_TRACE and its kin would print the token.
_INHERITED = ("GIT_SSL_", "GIT_SSH", "GIT_PROXY_", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")


class GitError(CrashbotError):
    """Git ended with an error. Its `problem` tells a fault of the network or the disk from a refusal."""

    def __init__(self, message: str, kind: ProblemKind = ProblemKind.BUILD_FAILED) -> None:
        super().__init__(message)
        self.problem = Problem(kind)


def environment(settings: Mapping[str, str], *, online: bool = False) -> dict[str, str]:
    """Return git's variables. Settings travel in them, since other users can read a command line."""
    variables = {}
    for name, value in os.environ.items():
        if not name.startswith("GIT_") or name.startswith(_INHERITED):
            variables[name] = value
    variables |= {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C", "TZ": "UTC"}
    if not online:
        variables |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_CONFIG_GLOBAL": os.devnull}
    pairs = {**_ALWAYS, **settings}
    for number, (key, value) in enumerate(pairs.items()):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables | {"GIT_CONFIG_COUNT": str(len(pairs))}


def run_git(arguments: Sequence[str], variables: Mapping[str, str], stdin: str = "") -> str:
    """Run git and return its output as text."""
    return run_git_for_bytes(arguments, variables, stdin).decode("utf-8", "replace")


def run_git_for_bytes(arguments: Sequence[str], variables: Mapping[str, str], stdin: str = "") -> bytes:
    """Run git and return its output."""
    try:
        done = subprocess.run(
            ["git", *arguments],
            input=stdin.encode("utf-8", "replace"),
            capture_output=True,
            env=variables,
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise CrashbotError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {TIMEOUT_SECONDS // 60} minutes", ProblemKind.NETWORK) from None
    except ValueError:
        raise GitError("git: an argument holds a character that no name can have") from None
    if done.returncode:
        said = " ".join(done.stderr.decode("utf-8", "replace").split())[-_QUOTED_CHARACTERS:]
        raise GitError(f"git: {said}", fault_in(said) or ProblemKind.BUILD_FAILED)
    return done.stdout
