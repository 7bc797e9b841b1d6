"""Each guard, in both back ends. Each test also shows that its probe succeeds where the guard is lifted."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from bot.host.scratch import reap_scratch
from bot.model.case import CancelledError
from bot.sandbox.choose import choose_sandbox
from bot.sandbox.interface import Guards, Mount, SandboxSpec, hand_over
from config.errors import InputError

SMALL = Guards(seconds=30, memory_mb=64, disk_mb=4, processes=32, output_mb=1)


def run(sandbox, script, files=None, mounts=(), env=None, mirrors=(), **guards):
    with sandbox.open(SandboxSpec(mounts, env or {}, replace(SMALL, **guards), mirrors=mirrors)) as box:
        return box.run(script, files or {})


def alive(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", marker]]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_a_loopback_listener_is_out_of_reach_even_for_a_build(sandbox, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"echo > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert run(sandbox, connect).status != 0
        assert run(sandbox, connect, network=True).status != 0
        monkeypatch.setenv("CRASHBOT_BUILD_NETWORK", "host")
        assert run(sandbox, connect, network=True).status == 0


@pytest.mark.parametrize("role", ["mirror", "proxy"])
def test_a_build_reaches_a_configured_server_on_loopback(sandbox, monkeypatch, role):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def greet():
            with listener.accept()[0] as connection:
                connection.sendall(b"hello " + connection.recv(100))

        threading.Thread(target=greet, daemon=True).start()
        port = listener.getsockname()[1]
        mirrors = (f"http://127.0.0.1:{port}/simple",)
        run(sandbox, "true", network=True, mirrors=mirrors)  # fetches the relay before a proxy is in the way
        if role == "proxy":
            monkeypatch.setenv("http_proxy", f"localhost:{port}")
            mirrors = ()
        talk = f"exec 3<> /dev/tcp/127.0.0.1/{port}; echo build >&3; cat <&3"
        assert run(sandbox, talk, network=True, mirrors=mirrors).output == "hello build\n"


CALLS = """
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
#define TRY(name, first) \\
    if (syscall(SYS_##name, first, 0, 0, 0, 0) >= 0 || (errno != EPERM && errno != ENOSYS)) puts(#name);
int main(void) {
    TRY(getpid, 0) TRY(add_key, 0) TRY(keyctl, -1) TRY(perf_event_open, 0) TRY(bpf, -1) TRY(unshare, 0)
    TRY(setns, -1) TRY(get_mempolicy, 0) TRY(personality, 0x40000) TRY(clone3, 0) TRY(kcmp, 0)
}
"""


def test_system_calls_that_no_repro_needs_are_refused(sandbox):
    assert run(sandbox, "cc calls.c && ./a.out", {"calls.c": CALLS.encode()}, memory_mb=256).output == "getpid\n"


def test_the_sanitizers_work_under_the_filter(sandbox):
    leak = b"#include <stdlib.h>\nint main(void) { for (int i = 0; i < 9; i++) malloc(9); }"
    done = run(sandbox, "cc -w -fsanitize=address a.c && ./a.out", {"a.c": leak}, memory_mb=512)
    assert "LeakSanitizer: detected memory leaks" in done.output


def test_an_engine_caps_the_cpus(docker):
    if os.cpu_count() == 1:
        pytest.skip("one CPU needs no cap")
    quota = "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us 2> /dev/null"
    assert run(choose_sandbox("docker"), quota, cpus=1).output.split()[0] == "100000"


def test_host_files_are_out_of_sight(sandbox, tmp_path):
    (tmp_path / "notes").write_text("planted")
    (tmp_path / "notes").chmod(0o644)
    script = f"cat {tmp_path}/notes /proc/1/root{tmp_path}/notes"
    assert "planted" not in run(sandbox, script).output
    assert "planted" in run(sandbox, "cat /opt/notes", mounts=(Mount(tmp_path / "notes", "/opt/notes"),)).output


def test_the_workers_variables_stay_outside(sandbox, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "planted")
    script = "env; cat /proc/[0-9]*/environ"
    assert "planted" not in run(sandbox, script, network=True).output
    assert "planted" in run(sandbox, script, env={"GIVEN": "planted"}).output


def test_it_is_not_root_and_has_no_privileges(sandbox):
    lines = run(sandbox, "id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status; unshare --user true").output.split()
    assert lines[0] != "0"
    assert lines[1:5] == ["CapEff:", "0" * 16, "NoNewPrivs:", "1"]
    assert "unshare:" in lines


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be mistaken for the sandbox's user")
def test_root_is_dropped_and_not_merely_renamed(sandbox, tmp_path):
    (tmp_path / "key").write_text("planted")
    (tmp_path / "key").chmod(0o600)
    assert "Permission denied" in run(sandbox, "cat /opt/key", mounts=(Mount(tmp_path / "key", "/opt/key"),)).output


def test_environments_and_the_root_are_read_only(sandbox, tmp_path):
    folder = hand_over(tmp_path / "env")
    done = run(sandbox, "touch /opt/env/mark /mark /input/mark", mounts=(Mount(folder, "/opt/env"),))
    assert done.output.count("Read-only file system") == 3
    assert not (folder / "mark").exists()
    run(sandbox, "touch /opt/env/mark", mounts=(Mount(folder, "/opt/env", writable=True),))
    assert (folder / "mark").exists()


def test_time_is_capped_and_nothing_is_left_running(sandbox):
    done = run(sandbox, "trap '' TERM; setsid sleep 20.01 & sleep 20.01", seconds=1.5)
    assert done.limit == "time"
    assert eventually(lambda: not alive("20.01"))


def test_memory_is_capped(sandbox):
    hold = "head -c 150M /dev/zero | tail | { sleep 1; wc -c; }"
    assert run(sandbox, hold).limit == "memory"
    assert run(sandbox, hold, memory_mb=512).limit is None


def test_pages_that_forks_share_count_once(sandbox):
    forks = "perl -e '$a = 1; $a x= 30_000_000; for (1..5) { fork or sleep(1), exit }; 1 while wait > 0'"
    done = run(sandbox, forks, memory_mb=100)
    assert (done.status, done.limit) == (0, None)


def test_a_sigkill_from_the_repro_itself_is_no_limit(sandbox):
    done = run(sandbox, "timeout -s KILL 0.1 sleep 5")
    assert (done.status, done.limit) == (137, None)


def test_an_interrupted_start_leaves_no_bubblewrap(tmp_path):
    def interrupt(_signal, _frame):
        raise CancelledError

    def left():
        return [p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in (p.info["cmdline"] or ())]

    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        with choose_sandbox("bubblewrap").open(SandboxSpec(env={"MARK": str(tmp_path)})) as box:
            for milliseconds in range(2, 60, 2):
                with suppress(CancelledError):
                    signal.setitimer(signal.ITIMER_REAL, milliseconds / 1000)
                    box.run("sleep 40")
    finally:
        signal.signal(signal.SIGALRM, before)
    assert eventually(lambda: not left())


def test_processes_are_capped(sandbox):
    spawn = "sh -c 'for i in $(seq 60); do sleep 20 & done; echo started all'"
    assert "started all" not in run(sandbox, spawn).output
    assert "started all" in run(sandbox, spawn, processes=128, memory_mb=256).output


@pytest.mark.parametrize("folder", ["/work", "/tmp", "/dev/shm"])
def test_each_temporary_folder_is_capped(sandbox, folder):
    done = run(sandbox, f"head -c 1M /dev/zero > {folder}/a && echo fits; head -c 8M /dev/zero > {folder}/b")
    assert "fits" in done.output
    assert "No space left" in done.output


def test_a_builds_folder_is_capped(sandbox, tmp_path):
    mounts = (Mount(hand_over(tmp_path / "out"), "/out", writable=True),)
    grow = "for i in $(seq 40); do head -c 4M /dev/urandom > /out/$i; sleep 0.1; done"
    assert run(sandbox, grow, mounts=mounts, memory_mb=512).limit == "disk"


def test_output_is_capped_and_its_ends_are_kept(sandbox):
    assert run(sandbox, "head -c 20M /dev/zero; sleep 5").limit == "output"
    done = run(sandbox, "echo first; head -c 3M /dev/zero; echo last", output_mb=8)
    assert done.output.startswith("first") and done.output.endswith("last\n")
    assert len(done.output) < 1_100_000


def test_each_command_starts_afresh(sandbox):
    with sandbox.open(SandboxSpec(guards=SMALL)) as box:
        box.run("mkdir locked; touch locked/a /tmp/b; chmod 0 locked; sleep 20.02 &", {"old.txt": b""})
        assert (
            box.run("ls -A /work /tmp; cat sub/new.txt", {"sub/new.txt": b"new"}).output == "/tmp:\n\n/work:\nsub\nnew"
        )
        assert eventually(lambda: not alive("20.02"))


@pytest.mark.parametrize("name", ["../escape", "/escape", "a/../../escape"])
def test_a_file_cannot_be_placed_outside(name):
    with pytest.raises(InputError, match="leads out"):
        run(choose_sandbox(), "true", {name: b""})


def test_cancelling_ends_the_command(sandbox):
    def check():
        if alive("20.03"):
            raise CancelledError

    with pytest.raises(CancelledError), sandbox.open(SandboxSpec(guards=SMALL, check=check)) as box:
        box.run("sleep 20.03")
    assert eventually(lambda: not alive("20.03"))


def test_a_killed_worker_leaves_no_sandbox_and_no_folder(sandbox, tmp_path):
    job = (
        "from bot.sandbox.choose import choose_sandbox; from bot.sandbox.interface import SandboxSpec\n"
        f"with choose_sandbox({sandbox.name!r}).open(SandboxSpec()) as box: box.run('sleep 50.04')"
    )
    with subprocess.Popen([sys.executable, "-c", job], env=os.environ | {"CRASHBOT_CACHE": str(tmp_path)}) as worker:
        assert eventually(lambda: alive("50.04"))
        (folder,) = (tmp_path / "tmp").iterdir()
        os.utime(folder, (0, 0))
        reap_scratch(tmp_path)
        assert folder.exists()
        worker.kill()
    assert eventually(lambda: not alive("50.04"))
    reap_scratch(tmp_path)
    assert not folder.exists()
