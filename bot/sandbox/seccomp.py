"""The seccomp filter for bubblewrap. It refuses what Docker's default does for a container without capabilities."""

import errno
import platform
import socket
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from bot.host.cache_entries import digest
from bot.host.scratch import scratch_folder
from bot.sandbox.interface import SandboxError

_FORMAT = 1
# Calls with a higher number are newer than this list, and answer as on a kernel that lacks them.
_LAST_REVIEWED_CALL = 452  # fchmodat2
_REFUSED = {
    "namespaces": "setns unshare sethostname setdomainname",
    "mounts": "mount umount umount2 pivot_root chroot fsopen fsconfig fsmount fspick move_mount open_tree "
    "mount_setattr swapon swapoff quotactl quotactl_fd open_by_handle_at name_to_handle_at",
    "the kernel itself": "init_module finit_module delete_module create_module query_module get_kernel_syms "
    "kexec_load kexec_file_load reboot syslog acct bpf perf_event_open lookup_dcookie fanotify_init",
    "keys": "add_key request_key keyctl",
    "clocks": "settimeofday stime clock_settime clock_settime64 clock_adjtime clock_adjtime64",
    "hardware": "iopl ioperm vm86 vm86old vhangup",
    "memory placement": "mbind get_mempolicy set_mempolicy set_mempolicy_home_node move_pages migrate_pages",
    "other processes": "kcmp pidfd_getfd process_madvise",
    "frequent sources of kernel bugs": "userfaultfd io_uring_setup io_uring_enter io_uring_register",
    "obsolete": "_sysctl sysfs ustat uselib nfsservctl afs_syscall getpmsg putpmsg security tuxcall vserver bdflush "
    "break ftime gtty idle lock mpx nice oldfstat oldlstat oldolduname oldstat olduname prof profil readdir "
    "sgetmask ssetmask sigaction sigpending sigsuspend stty ulimit",
}
# Allowed only with some arguments. The flags of `clone3` can't be inspected; libc then falls back to `clone`.
_CONDITIONAL = ("clone", "clone3", "personality", "socket")
_NAMESPACE_FLAGS = 0x7E020000  # every CLONE_NEW* that `clone` takes
_PERSONALITIES = (0x0, 0x8, 0x20000, 0x20008, 0xFFFFFFFF)  # Linux and its 32-bit form, each with UNAME26; a query
_SOCKET_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, 16)  # the last is AF_NETLINK


def filter_file(cache: Path) -> Path:
    """Return the compiled filter, which is made once for each machine."""
    path = cache / "programs" / f"seccomp-{digest(_FORMAT, platform.machine(), _REFUSED, _LAST_REVIEWED_CALL)}.bpf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(cache) as scratch:
            with (scratch / "filter").open("wb") as file:
                _compile(file)
            (scratch / "filter").replace(path)
    return path


def _compile(file: IO[bytes]) -> None:
    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError):
        raise SandboxError("libseccomp is not installed") from None

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    architectures = [seccomp.Arch.NATIVE]
    if platform.machine() == "x86_64":  # for a repro that is compiled with -m32
        rules.add_arch(seccomp.Arch.X86)
        architectures.append(seccomp.Arch.X86)
    refused = " ".join(_REFUSED.values()).split()
    for name in sorted(_known_calls(seccomp, architectures)):
        if name in refused:
            rules.add_rule(seccomp.ERRNO(errno.EPERM), name)
        elif name not in _CONDITIONAL:
            rules.add_rule(seccomp.ALLOW, name)
    rules.add_rule(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, _NAMESPACE_FLAGS, 0))
    for name, values in (("personality", _PERSONALITIES), ("socket", _SOCKET_FAMILIES)):
        for value in values:
            rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, value))
    rules.export_bpf(file)


def _known_calls(seccomp: Any, architectures: list[Any]) -> set[str]:
    names = set()
    for architecture in architectures:
        for number in range(_LAST_REVIEWED_CALL + 1):
            with suppress(ValueError):  # the numbers have gaps
                names.add(seccomp.resolve_syscall(architecture, number).decode())
    return names
