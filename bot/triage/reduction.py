"""Shrinks a repro in one warm sandbox, with the project's own reducer first if the config names one."""

import shlex
import time
from dataclasses import replace

from bot.host.scratch import scratch_folder
from bot.investigate.flakiness import runs_needed
from bot.investigate.reduce import reduce
from bot.investigate.repairs import spellings
from bot.model.crash import Crash
from bot.model.outcome import Result
from bot.model.repro import Repro, ReproFile
from bot.sandbox.interface import Mount, hand_over
from bot.triage.investigation import Investigation

_RUNS_A_CANDIDATE = 8  # a missed flaky crash costs only a smaller result


def reduce_in(session: Investigation) -> Repro:
    revision, rate = session.reported.revision, session.reported.outcome
    config, bench = session.case.project.config, session.bench
    deadline = time.monotonic() + config.limits.reduce_seconds
    runs = 1 if rate.crashes == rate.runs else min(_RUNS_A_CANDIDATE, runs_needed(rate.crashes, rate.runs))
    bench.recording = False

    def still_crashes(candidate: Repro) -> bool:
        outcome = bench(revision, candidate, runs)
        as_written = outcome.repairs == candidate.repairs
        return outcome.result is Result.SAME_CRASH and as_written and (outcome.compared or not rate.compared)

    repro = next(each for each in spellings(session.repro, config.renames) if each.repairs == rate.repairs)
    if config.reducer and repro.files:
        smaller = _by_own_reducer(session, repro, config.reducer, config.limits.reduce_seconds / 2)
        repro = smaller if smaller and still_crashes(smaller) else repro
    return reduce(
        repro, still_crashes, seconds=deadline - time.monotonic(), improved=lambda best: session.update(reduced=best)
    )


def _by_own_reducer(session: Investigation, repro: Repro, reducer: str, seconds: float) -> Repro | None:
    """Its test can only compare the status and grep, so its result is kept only if our own judge agrees."""
    target = max(repro.files, key=lambda file: len(file.content))
    name, output = shlex.quote(target.name), f"/reduced/{target.name.rpartition('/')[2]}"
    crash = session.reported.outcome.crash
    assert crash
    plain = session.bench.box(session.reported.revision).run(repro.command or "", repro.contents)
    test = f"""#!/bin/sh
folder=$(mktemp -d); trap 'rm -rf "$folder"' EXIT
cp -R /input/files/. "$folder"; cp "${{1:-{name}}}" "$folder"/{name}; cd "$folder"
said=$("$(command -v bash || command -v sh)" .crashbot-command 2>&1)
[ $? = {plain.status} ] && echo "$said" | grep -qF -e {shlex.quote(_telltale(crash, plain.output))}
"""
    files = repro.contents | {
        ".crashbot-test": test.encode(),
        ".crashbot-command": f"{repro.command}\nexit $?\n".encode(),
    }
    script = (
        reducer.replace("{test}", "/work/.crashbot-test")
        .replace("{file}", name)
        .replace("{output}", shlex.quote(output))
    )
    with scratch_folder(session.case.project.cache) as scratch:
        mount = Mount(hand_over(scratch / "reduced"), "/reduced", writable=True)
        with session.bench.special_box(session.reported.revision, seconds=seconds, mounts=(mount,)) as box:
            box.run(script, files)
        result = mount.source / output.removeprefix("/reduced/")
        if result.is_symlink() or not result.is_file() or result.stat().st_size >= len(target.data):
            return None
        content = result.read_bytes().decode("utf-8", "surrogateescape")
    return replace(
        repro, files=tuple(ReproFile(file.name, content) if file is target else file for file in repro.files)
    )


def _telltale(crash: Crash, output: str) -> str:
    """Words of the crash that a plain run prints; a silent one has none."""
    function = crash.top_frame.function if crash.top_frame else None
    words = [(function or "").partition("(")[0].rpartition("::")[2], (crash.message or "").partition("\n")[0][:60]]
    return next((each for each in words if each and each in output), "")
