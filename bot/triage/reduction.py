"""Shrinks a repro in one warm sandbox, with the project's own reducer first if the config names one."""

import shlex
import time
from dataclasses import replace
from functools import partial

from bot.host.scratch import scratch_folder
from bot.investigate.reduce import reduce
from bot.investigate.reproduce import runs_to_settle
from bot.model.crash import Crash
from bot.model.outcome import Result
from bot.model.repro import Repro, ReproFile
from bot.sandbox.interface import Mount, Run, hand_over
from bot.triage.investigation import Investigation

_MAX_RUNS_OF_A_CUT = 8  # a flaky crash that is missed costs only a less small result
_MAX_TELLTALE_CHARACTERS = 60


def reduce_in(investigation: Investigation) -> Repro:
    """Return the smallest repro found that gives the same crash on the reported revision."""
    config, probe = investigation.case.project.config, investigation.probe
    deadline = time.monotonic() + config.limits.reduce_seconds
    still_crashes = partial(keeps_the_crash, investigation)
    probe.recording = False

    def improved(best: Repro) -> None:
        investigation.publish(replace(investigation.findings, reduced=best))

    repro = probe.as_it_ran(investigation.repro, investigation.reported.outcome)
    if config.reducer and repro.files:
        smaller = _by_own_reducer(investigation, repro, config.reducer, config.limits.reduce_seconds / 2)
        if smaller and still_crashes(smaller):
            repro = smaller
    return reduce(repro, still_crashes, seconds=deadline - time.monotonic(), improved=improved)


def keeps_the_crash(investigation: Investigation, candidate: Repro) -> bool:
    """Tell whether a smaller repro gives the same crash on the reported revision, with no further repair."""
    rate = investigation.reported.outcome
    runs = min(_MAX_RUNS_OF_A_CUT, runs_to_settle(rate)) if investigation.findings.flaky else 1
    outcome = investigation.probe(investigation.reported.revision, candidate, runs)
    if outcome.result is not Result.SAME_CRASH or outcome.repairs != candidate.repairs:
        return False
    return outcome.compared or not rate.compared


def _by_own_reducer(investigation: Investigation, repro: Repro, reducer: str, seconds: float) -> Repro | None:
    """Run the config's reducer on the largest file. Its test can only grep, so the caller judges the result again."""
    probe, reported = investigation.probe, investigation.reported
    assert reported.outcome.crash
    target = max(repro.files, key=lambda file: len(file.content))
    output_name = target.name.rpartition("/")[2]
    test = _test_script(target, reported.outcome.crash, probe.run(reported.revision, repro))
    files = repro.contents | {
        ".crashbot-test": test.encode(),
        ".crashbot-command": f"{repro.command}\nexit $?\n".encode(),
    }
    script = reducer.replace("{test}", "/work/.crashbot-test").replace("{file}", shlex.quote(target.name))
    script = script.replace("{output}", shlex.quote(f"/reduced/{output_name}"))

    with scratch_folder(investigation.case.project.cache) as scratch:
        mount = Mount(hand_over(scratch / "reduced"), "/reduced", writable=True)
        needs = probe.sessions.needs_of(reported.revision, repro)
        with probe.sessions.separate(needs, seconds=seconds, mounts=(mount,)) as session:
            session.run(script, files)
        result = mount.source / output_name
        if result.is_symlink() or not result.is_file() or result.stat().st_size >= len(target.data):
            return None
        smaller = ReproFile(target.name, result.read_bytes().decode("utf-8", "surrogateescape"))
    others = [file for file in repro.files if file is not target]
    return replace(repro, files=(smaller, *others))


def _test_script(target: ReproFile, crash: Crash, plain_run: Run) -> str:
    """Write the test that a reducer calls with each smaller file. It passes if the run ends as the plain one did."""
    name = shlex.quote(target.name)
    return f"""#!/bin/sh
folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT
cp -R /input/files/. "$folder"; cp "${{1:-{name}}}" "$folder"/{name}; cd "$folder"
said=$("$(command -v bash || command -v sh)" .crashbot-command 2>&1)
[ $? = {plain_run.status} ] && echo "$said" | grep -qF -e {shlex.quote(_telltale(crash, plain_run.output))}
"""


def _telltale(crash: Crash, output: str) -> str:
    """Pick words of the crash that a plain run prints. A silent crash has none."""
    function = crash.top_frame.function if crash.top_frame else None
    bare_name = (function or "").partition("(")[0].rpartition("::")[2]
    message = (crash.message or "").partition("\n")[0][:_MAX_TELLTALE_CHARACTERS]
    for words in (bare_name, message):
        if words and words in output:
            return words
    return ""
