"""What can keep a repro from running, and who can act on each kind."""

from dataclasses import dataclass
from enum import Enum, StrEnum

from config.errors import CrashbotError


class Audience(Enum):
    """The one reader who is told of a problem."""

    REPORTER = "reporter"
    MAINTAINER = "maintainer"
    OPERATOR = "operator"  # the job waits, and the log and the metrics tell
    PASSING = "passing"  # the job waits, and nobody needs to act


class ProblemKind(StrEnum):
    """The kinds of problem. Their values are stored."""

    UNKNOWN_REVISION = "unknown-revision"  # the report names one that the project doesn't have
    COMMAND_NOT_STARTED = "command-not-started"
    MISSING_MODULE = "missing-module"
    NO_BUILD = "no-build"  # the config offers no build of this revision
    BUILD_FAILED = "build-failed"
    MISSING_CHECK = "missing-check"  # the build lacks the assertion or the sanitizer that fired
    NO_CLONE = "no-clone"
    NO_SANDBOX = "no-sandbox"
    DISK_FULL = "disk-full"
    BUILD_BUDGET = "build-budget"  # today's source builds are used up
    NETWORK = "network"  # an index, a mirror or a host did not answer


_AUDIENCES = {
    ProblemKind.UNKNOWN_REVISION: Audience.REPORTER,
    ProblemKind.COMMAND_NOT_STARTED: Audience.REPORTER,
    ProblemKind.MISSING_MODULE: Audience.MAINTAINER,
    ProblemKind.NO_BUILD: Audience.MAINTAINER,
    ProblemKind.BUILD_FAILED: Audience.MAINTAINER,
    ProblemKind.MISSING_CHECK: Audience.MAINTAINER,
    ProblemKind.NO_CLONE: Audience.OPERATOR,
    ProblemKind.NO_SANDBOX: Audience.OPERATOR,
    ProblemKind.DISK_FULL: Audience.OPERATOR,
    ProblemKind.BUILD_BUDGET: Audience.PASSING,
    ProblemKind.NETWORK: Audience.PASSING,
}


@dataclass(frozen=True)
class Problem:
    """Why something could not run. It says nothing of the bug."""

    kind: ProblemKind
    subject: str = ""  # the module, program or revision that it is about

    @property
    def audience(self) -> Audience:
        """Name the reader who can act on it."""
        return _AUDIENCES[self.kind]

    @property
    def is_ours(self) -> bool:
        """Tell whether it is a fault of our machine or network, which must be waited out and never be an answer."""
        return self.audience in (Audience.OPERATOR, Audience.PASSING)


class UnavailableError(CrashbotError):
    """There is no build of a revision, or it is broken. It says nothing of the bug."""

    def __init__(self, message: str, kind: ProblemKind = ProblemKind.NO_BUILD, subject: str = "") -> None:
        super().__init__(message)
        self.problem = Problem(kind, subject)
