"""A clean run counts only on a build that could have shown the crash."""

import re
import shlex
from dataclasses import dataclass, field, replace

from bot.builds.catalog import Catalog
from bot.investigate.reproduce import settle
from bot.model.crash import Crash
from bot.model.outcome import Outcome, Result
from bot.model.repro import Repro
from bot.model.revision import Revision
from bot.triage.sandbox_probe import SandboxProbe

_SANITIZERS = {"AddressSanitizer": "__asan_init", "LeakSanitizer": "__[al]san_init", "ThreadSanitizer": "__tsan_init"}
_SANITIZERS |= {"MemorySanitizer": "__msan_init", "runtime error:": "__ubsan_handle"}
_ASSERTED = re.compile(r"Assertion [`'](.{4,120}).*' failed|Assertion failed: \(?(.{4,120}?)\)?, f(?:unction|ile) ")


def missing_check(bench: SandboxProbe, revision: Revision, crash: Crash) -> str | None:
    """Looks in the build itself for the assertion's text, or the sanitizer, that fired for the reporter."""
    text = f"{crash.message}\n{crash.text}"
    symbol = next((symbol for name, symbol in _SANITIZERS.items() if name in text), None)
    if symbol and crash.kind in ("memory-error", "leak", "race", "undefined-behavior"):
        search, lack = f"-e {shlex.quote(symbol)}", "it lacks the reporter's sanitizer"
    elif crash.kind == "assertion" and (asserted := _ASSERTED.search(text)):
        # The binary holds the expression as written, but a trace may have lost or wrapped parts of it.
        piece = max(re.split(r"[\"\\']", asserted[1] or asserted[2]), key=len).strip()
        search, lack = f"-F -e {shlex.quote(piece)}", "it lacks the assertion that failed"
    else:
        return None
    # Headers hold the assertion too, and count only where the repro is compiled against them.
    headers = "" if bench.compiles_repros else "--exclude-dir=include"
    return lack if bench.box(revision).run(f"LC_ALL=C grep -rqa {headers} {search} $PREFIX").status == 1 else None


@dataclass
class PythonControl:
    """The Python can be the bug, so another one is trusted only after the crash was seen under it."""

    catalog: Catalog
    bench: SandboxProbe
    reported: Revision
    rate: Outcome
    _shown: dict[str | None, bool] = field(default_factory=dict)

    def checked(self, revision: Revision, repro: Repro, outcome: Outcome) -> Outcome:
        python = revision.python
        if outcome.result is Result.SAME_CRASH:
            self._shown[python] = True
        if not outcome.result.is_clean or not python or self.reported.python in (python, None):
            return outcome
        if python not in self._shown:
            self._shown[python] = self._crashes_under(python, repro)
        return (
            outcome
            if self._shown[python]
            else replace(outcome, inconclusive=f"the crash was not seen on Python {python}")
        )

    def _crashes_under(self, python: str, repro: Repro) -> bool:
        builder = self.catalog.builder_of(self.reported)
        timeline = self.catalog.timeline(builder, self.reported)
        here = [release.id for release in timeline].index(self.reported.id)
        fitting = [index for index, release in enumerate(timeline) if python in builder.pythons(release)]
        if not fitting:
            return False
        control = replace(timeline[min(fitting, key=lambda index: abs(index - here))], python=python)
        return settle(self.bench, control, repro, self.rate).result is Result.SAME_CRASH
