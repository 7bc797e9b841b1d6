"""Tries each of the sandbox's guards, with small commands that end by themselves, on things made for the purpose."""

import os
import secrets
import socket
from collections.abc import Callable, Iterator
from dataclasses import replace

from bot.host.scratch import scratch_folder
from bot.model.checks import Check, require
from bot.sandbox.interface import Guards, Mount, Run, Sandbox, SandboxSpec, hand_over
from config.cache import cache_folder

_SMALL = Guards(seconds=30, memory_mb=64, disk_mb=4, processes=32, output_mb=1)
_PLANTED_VARIABLE = "CRASHBOT_DOCTOR_SECRET"
_ANOTHER = "Run no stranger's code here until it holds; choose another back end with CRASHBOT_SANDBOX."
_CGROUPS = f"An engine needs the cgroup controller for it, which `docker info` warns of if it is missing. {_ANOTHER}"

Runner = Callable[[str], Run]


def check_guards(sandbox: Sandbox) -> Iterator[Check]:
    """Try each guard, and yield whether it holds."""
    secret = secrets.token_hex(16)
    os.environ[_PLANTED_VARIABLE] = secret
    try:
        with scratch_folder(cache_folder()) as folder:
            (folder / "secret").write_text(secret)
            (folder / "secret").chmod(0o644)
            mounts = (Mount(hand_over(folder / "environment"), "/opt/env"),)
            with sandbox.open(SandboxSpec(mounts, guards=_SMALL)) as session:
                yield _guard("network", _has_no_network(session.run), "a repro can't connect", "a repro has a network")
                seen = session.run(f"cat '{folder}/secret' '/proc/1/root{folder}/secret'").output
                yield _guard("files", secret not in seen, "a host file is out of sight", "a repro read a host file")
                seen = session.run("env; cat /proc/[0-9]*/environ").output
                yield _guard("variables", secret not in seen, "ours stay outside", "a repro read one of ours")
                yield _guard(
                    "user", _is_unprivileged(session.run), "not root, no capabilities", "a repro has privileges"
                )
                holds = session.run("touch /opt/env/mark || touch /mark").status != 0
                yield _guard("read-only", holds, "a build can't be changed", "a repro wrote outside its folders")
                yield from _check_caps(session.run)
        with sandbox.open(SandboxSpec(guards=replace(_SMALL, seconds=0.3))) as session:
            yield _guard("time", session.run("sleep 1.5").limit == "time", "capped", "a repro outlasted its limit")
    finally:
        del os.environ[_PLANTED_VARIABLE]


def _check_caps(run: Runner) -> Iterator[Check]:
    holds = run("for folder in /work /tmp /dev/shm; do head -c 8M /dev/zero > $folder/a && exit; done").status != 0
    yield _guard("disk", holds, "capped", "a repro wrote 8 MB where 4 are allowed")
    holds = "started all" not in run("sh -c 'for i in $(seq 48); do sleep 3 & done; echo started all'").output
    yield _guard("processes", holds, "capped", "a repro started 48 where 32 are allowed", _CGROUPS)
    holds = run("head -c 4M /dev/zero; sleep 1").limit == "output"
    yield _guard("output", holds, "capped", "a repro printed 4 MB where 1 is allowed")
    holds = run("head -c 128M /dev/zero | tail | { sleep 1; wc -c; }").limit == "memory"
    yield _guard("memory", holds, "capped", "a repro held 128 MB where 64 are allowed", _CGROUPS)


def _has_no_network(run: Runner) -> bool:
    """Tell whether a repro is offline. With a route, its loopback may be another machine's, so that comes first."""
    if run("tail -n +2 /proc/net/route").output.strip():
        return False
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return run(f"echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}").status != 0


def _is_unprivileged(run: Runner) -> bool:
    user, *status = run("id -u; grep CapEff /proc/self/status").output.split() or [""]
    return user != "0" and status == ["CapEff:", "0" * 16]


def _guard(name: str, holds: bool, detail: str, problem: str, cure: str = _ANOTHER) -> Check:
    return require(f"guard: {name}", holds, detail, problem, cure)
